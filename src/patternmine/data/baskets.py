"""Lists of items as one field. A basket's item is its own text, exactly as written."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patternmine.data.fields import Field
from patternmine.numeric.ragged import Ragged, batches, code_type
from patternmine.runtime.errors import DataError
from patternmine.runtime.threads import parallel_map, thread_count

_ITEMS_PER_THREAD = 1 << 16
_ITEMS_PER_SORT = 1 << 16


def basket_field(baskets: Iterable[Iterable[Any]] | pa.Array | pa.ChunkedArray) -> Field:
    lists = _as_list_array(baskets)
    items, offsets = lists.flatten(), np.zeros(len(lists) + 1, np.int64)
    np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy(), out=offsets[1:])
    if pa.types.is_dictionary(items.type):
        items = items.dictionary_decode()
    if items.null_count or pa.types.is_floating(items.type):
        missing = pc.is_null(items, nan_is_null=True).to_numpy(zero_copy_only=False)
        items, offsets = items.filter(~missing), offsets - np.append(0, np.cumsum(missing))[offsets]
    spans = batches(offsets, max(_ITEMS_PER_THREAD, -(-len(items) // thread_count()))) or [(0, 0)]
    encoded = parallel_map(lambda span: items[offsets[span[0]] : offsets[span[1]]].dictionary_encode(), spans)
    texts = [part.dictionary.cast(pa.string()) for part in encoded]
    together = pa.concat_arrays(texts).dictionary_encode()
    order = pc.sort_indices(together.dictionary).to_numpy()
    code_of = np.empty(len(order), np.int32)
    code_of[order] = np.arange(len(order))
    tables = np.split(code_of[together.indices.to_numpy()], np.cumsum([len(text) for text in texts])[:-1])

    def recode(number: int) -> list[Ragged]:
        start, stop = spans[number]
        rows = Ragged(offsets[start : stop + 1] - offsets[start], encoded[number].indices.to_numpy())
        pieces = batches(rows.offsets, _ITEMS_PER_SORT)
        return [_without_repeats(rows.slice(*piece), tables[number], len(order)) for piece in pieces]

    parts = [part for pieces in parallel_map(recode, range(len(spans))) for part in pieces]
    return Field("", "basket", together.dictionary.take(order).to_pylist(), Ragged.concatenate(parts))


def _without_repeats(rows: Ragged, code_of: np.ndarray, size: int) -> Ragged:
    codes = code_of.take(rows.values)
    keys: np.ndarray = np.repeat(
        np.arange(len(rows), dtype=np.int32 if len(rows) * size < 2**31 else np.int64) * size, rows.lengths
    )
    keys += codes
    keys.sort()
    codes = codes.astype(code_type(size))
    if (keys[1:] == keys[:-1]).any():
        return Ragged.from_pairs(rows.row_numbers(), codes, len(rows))
    return Ragged(rows.offsets, codes)


def _as_list_array(baskets: Any) -> pa.Array:
    if isinstance(baskets, pa.ChunkedArray):
        baskets = baskets.combine_chunks()
    if not isinstance(baskets, pa.Array):
        rows = list(baskets)
        if not all(row is None or (isinstance(row, Iterable) and not isinstance(row, str | bytes)) for row in rows):
            raise DataError("Each basket must be a list of items, as in [['knife', 'night'], ['day']].")
        rows = [row if row is None or isinstance(row, list) else list(row) for row in rows]
        try:
            baskets = pa.array(rows, pa.list_(pa.string()), from_pandas=True)
        except (pa.ArrowTypeError, pa.ArrowInvalid):
            texts = [[str(item) for item in row or () if item is not None and item == item] for row in rows]
            baskets = pa.array(texts, pa.list_(pa.string()))
    if not hasattr(baskets.type, "value_field") or pa.types.is_nested(baskets.type.value_type):
        raise DataError(f"Baskets must be an Arrow array of lists of items, not of {baskets.type}.")
    return baskets
