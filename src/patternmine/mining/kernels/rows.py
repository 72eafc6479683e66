"""Index the records by item, and project the records of one item onto short bitsets."""

import numpy as np

from patternmine.mining.kernels.layout import CURSOR, LIMIT, Database, Workspace, open_frame, signed
from patternmine.numeric.bitsets import VECTOR_WORDS
from patternmine.numeric.simd import BLOCK_BYTES, copy_block
from patternmine.runtime.jit import helper, kernel


@kernel
def count_rows(
    offsets: np.ndarray,
    codes: np.ndarray,
    rank_of: np.ndarray,
    first: int,
    last: int,
    counts: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Add some of one field's records to the counts of its items, and its frequent items to the records' sizes."""
    spare = len(counts) - 1
    for row in range(first, last):
        size = 0
        for entry in range(offsets[row], offsets[row + 1]):
            rank = rank_of[np.uint32(codes[np.uint32(entry)])]
            counts[rank] += 1
            size += rank != spare
        sizes[row] += size


@kernel
def list_rows(
    offsets: np.ndarray,
    codes: np.ndarray,
    rank_of: np.ndarray,
    first: int,
    last: int,
    cursors: np.ndarray,
    places: np.ndarray,
) -> None:
    """Add some of one field's records to the row lists of its frequent items.

    Infrequent items have the spare last rank, whose cursor never moves. That saves a branch which is hard to predict.
    """
    spare = len(cursors) - 1
    for row in range(first, last):
        for entry in range(offsets[row], offsets[row + 1]):
            rank = rank_of[np.uint32(codes[np.uint32(entry)])]
            places[cursors[rank], 0] = row
            cursors[rank] += rank != spare


@kernel
def set_columns(
    offsets: np.ndarray, codes: np.ndarray, rank_of: np.ndarray, first: int, last: int, columns: np.ndarray
) -> None:
    """Set some of one field's records in whole-column bitsets. Infrequent items land in the spare last column."""
    for row in range(first, last):
        word, bit = np.uint32(row >> 6), np.uint64(1) << np.uint64(row & 63)
        for entry in range(offsets[row], offsets[row + 1]):
            columns[rank_of[np.uint32(codes[np.uint32(entry)])], word] |= bit


@kernel
def fill_entries(
    starts: np.ndarray, stops: np.ndarray, places: np.ndarray, cursors: np.ndarray, entries: np.ndarray
) -> None:
    """Write the items of some records into them, most frequent first, which sorts them.

    `cursors` has each record's start and next free place. `places` turns from rows into the item's record's start
    and the item's own place.
    """
    for rank in range(len(starts) - 1):
        for occurrence in range(starts[rank], stops[rank]):
            row = places[np.uint32(occurrence), 0]
            place = cursors[row, 1]
            cursors[row, 1] = place + 1
            entries[place] = rank
            places[np.uint32(occurrence), 0], places[np.uint32(occurrence), 1] = cursors[row, 0], place


@helper
def gather(db: Database, space: Workspace, root: int, with_rarer: bool) -> int:
    """Copy the records of `root`, up to it or whole, into `space.records` and tally their items. Returns the size.

    The copies let every later pass be one flat loop, where the end of a record is no branch to mispredict.
    """
    entries, records, boundary, size = db.entries, space.records, len(db.counts), 0
    block = BLOCK_BYTES // entries.itemsize
    for occurrence in range(db.starts[root], db.starts[root + 1]):
        start, stop = signed(db.places[np.uint32(occurrence), 0]), signed(db.places[np.uint32(occurrence), 1])
        while with_rarer and entries[np.uint32(stop)] != boundary:
            stop += 1
        copy_block(entries, start, records, size)
        for copied in range(block, stop - start, block):
            copy_block(entries, start + copied, records, size + copied)
        size += stop - start + 1
        records[np.uint32(size - 1)] = boundary
    for item in range(boundary if with_rarer else root):
        space.tally[item] = 0
    for position in range(size):
        space.tally[records[position]] += 1
    space.tally[root] = db.counts[root]
    return size


@helper
def project(db: Database, space: Workspace, root: int, with_rarer: bool) -> int:
    """Put the bitsets of `root` and its frequent companions in the first frame, with the cursor on `root`.

    Returns the words in a bitset, or 0 where the workspace is too small.
    """
    items = len(db.counts) if with_rarer or db.column_words else root + 1
    size = 0 if db.column_words else gather(db, space, root, with_rarer)
    end = root_slot = 0
    for item in range(items):
        count = db.counts[item] if db.column_words else space.tally[item]
        if count >= db.min_count:
            space.item[end], space.support[end] = item, count
            root_slot = end if item == root else root_slot
            end += 1
    open_frame(space.frames, 0, 0, end, -1, 0)
    space.frames[0, CURSOR], space.frames[0, LIMIT] = root_slot, root_slot + 1
    if db.column_words:
        return db.column_words
    words = (db.counts[root] + 64 * VECTOR_WORDS - 1) // (64 * VECTOR_WORDS) * VECTOR_WORDS
    if (end + 1) * words > len(space.pool):
        return 0
    for word in range(end * words):
        space.pool[word] = 0
    if end > 1:
        _set_bits(db, space, size, end, words)
    for word in range(words):
        rest = min(max(db.counts[root] - 64 * word, 0), 64)
        space.pool[root_slot * words + word] = ~np.uint64(0) >> np.uint64(64 - rest) if rest else np.uint64(0)
    return words


@helper
def _set_bits(db: Database, space: Workspace, size: int, end: int, words: int) -> None:
    records, slot_of, boundary, kept = space.records, space.slot_of, len(db.counts), 0
    space.tally[boundary] = db.min_count
    for position in range(size):
        records[np.uint32(kept)] = item = records[position]
        kept += space.tally[item] >= db.min_count
    for slot in range(end):
        slot_of[space.item[slot]] = slot * words
    slot_of[boundary], row = end * words, 0  # the marks land in a spare slot
    for position in range(kept):
        item = records[position]
        space.pool[np.uint64(slot_of[item] + (row >> 6))] |= np.uint64(1) << np.uint64(row & 63)
        row += item == boundary
