"""Turn a search's prefix tree into flat lists of items."""

import numpy as np

from patternmine.mining.kernels.layout import count_of, depth_of, item_of
from patternmine.numeric.simd import BLOCK_BYTES, copy_block
from patternmine.runtime.jit import kernel


@kernel
def measure(nodes: np.ndarray) -> tuple[int, int]:
    """How many itemsets the nodes hold, and how many items those have in all."""
    itemsets = items = 0
    for position in range(len(nodes)):
        listed = count_of(nodes[position]) > 0
        itemsets += listed
        items += listed * (depth_of(nodes[position]) + 1)
    return itemsets, items


@kernel
def flatten(
    nodes: np.ndarray,
    item_ids: np.ndarray,
    path: np.ndarray,
    values: np.ndarray,
    base: int,
    ends: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill one stretch of the result, whose `values` begin at `base` in the whole."""
    block, size, row = BLOCK_BYTES // path.itemsize, 0, 0
    for position in range(len(nodes)):
        node = nodes[position]
        length = depth_of(node) + 1
        path[np.uint64(length - 1)] = item_ids[item_of(node)]
        if count_of(node):
            # Copying a whole block avoids a loop of unpredictable length. The next itemset overwrites the excess.
            copied = 0
            while copied < length and size + copied + block <= len(values):
                copy_block(path, copied, values, size + copied)
                copied += block
            for rest in range(copied, length):
                values[size + rest] = path[rest]
            size += length
            ends[np.uint64(row)], counts[np.uint64(row)] = base + size, count_of(node)
            row += 1
