"""Sets of records as rows of 64-bit words, in plain NumPy."""

import numpy as np

from patternmine.runtime.threads import parallel_map

VECTOR_WORDS = 8
_CACHED_WORDS = 1 << 16


def words_for(size: int) -> int:
    return -(-size // (64 * VECTOR_WORDS)) * VECTOR_WORDS


def pack(mask: np.ndarray) -> np.ndarray:
    """Booleans along the last axis as words, padded with zeros."""
    packed = np.zeros((*mask.shape[:-1], words_for(mask.shape[-1]) * 8), np.uint8)
    packed[..., : (mask.shape[-1] + 7) // 8] = np.packbits(mask, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(bits: np.ndarray, size: int | None = None) -> np.ndarray:
    return np.unpackbits(bits.view(np.uint8), axis=-1, count=size, bitorder="little").view(bool)


def members(bits: np.ndarray) -> np.ndarray:
    """The positions of one bitset's bits."""
    words = np.flatnonzero(bits)
    places = np.flatnonzero(unpack(bits[words]))
    return (words[places >> 6] << 6) | (places & 63)


def size_of(bits: np.ndarray) -> int:
    return int(np.bitwise_count(bits).sum())


def two_by_two(among: np.ndarray, left: np.ndarray, right: np.ndarray) -> tuple[int, int, int, int]:
    """Among some records: how many are in both sets, in the left, in the right, and how many there are."""
    left = left & among
    return size_of(left & right), size_of(left), size_of(right & among), size_of(among)


def count_common(bits: np.ndarray, combinations: np.ndarray) -> np.ndarray:
    """For each row of `combinations`, how many bits all the bitsets that it names share."""
    counts = np.empty(len(combinations), np.int64)
    step = max(1, _CACHED_WORDS // max(1, bits.shape[1]))

    def count(start: int) -> None:
        chosen = combinations[start : start + step]
        common = bits[chosen[:, 0]]
        for column in chosen.T[1:]:
            common &= bits[column]
        counts[start : start + step] = np.bitwise_count(common).sum(axis=1, dtype=np.uint32)

    parallel_map(count, range(0, len(combinations), step), "Counting")
    return counts
