"""The records behind a pattern."""

from collections.abc import Iterator, Sequence

import numpy as np

from patternmine.data.transactions import Transactions
from patternmine.numeric import bitsets
from patternmine.numeric.ragged import Ragged, offsets_of
from patternmine.report.figures import LISTED_CASES
from patternmine.runtime.errors import BudgetError, UsageError
from patternmine.runtime.words import counted

MAX_EVIDENCE_ROWS = 100_000_000
EXPORTED_EVIDENCE_ROWS = 100_000
"""A workbook or a JSON file takes in the evidence unasked while it is no longer than this."""
_MOST_LISTED = 2000


class Holders:
    """The bitsets of just the items that some patterns use."""

    def __init__(self, transactions: Transactions, items: np.ndarray) -> None:
        used = np.unique(items)
        self._bits = transactions.bitsets(used)
        self._row_of = np.zeros(len(transactions.item_counts), np.int64)
        self._row_of[used] = np.arange(len(used))
        self.everyone = bitsets.pack(np.ones(len(transactions), bool))

    def of(self, items: Sequence[int] | np.ndarray) -> np.ndarray:
        """The records that hold all these items."""
        return np.bitwise_and.reduce(self._bits[self._row_of[items]], axis=0) if len(items) else self.everyone

    def rows(self, sets: Ragged) -> Iterator[np.ndarray]:
        return (bitsets.members(self.of(sets[number])) for number in range(len(sets)))


def supporting_rows(transactions: Transactions, sets: Ragged, counts: np.ndarray) -> Ragged:
    if counts.sum() > MAX_EVIDENCE_ROWS:
        raise BudgetError(
            f"The evidence would be {counts.sum():,} rows, past the limit of {MAX_EVIDENCE_ROWS:,}. "
            "Ask for a few by number with --evidence, or raise the thresholds."
        )
    rows = list(Holders(transactions, sets.values).rows(sets))
    return Ragged(
        offsets_of(np.array([len(each) for each in rows], np.int64)), np.concatenate([np.empty(0, np.int64), *rows])
    )


def chosen_numbers(numbers: Sequence[int] | None, total: int, what: str) -> np.ndarray:
    """Positions from the numbers that a table shows, which start at 1. None is all."""
    for number in numbers or ():
        if not 1 <= number <= total:
            raise UsageError(f"There is no {what} {number}: the result has {counted(total, what)}.")
    return np.arange(total) if numbers is None else np.array(numbers, np.int64) - 1


def listed_cases(transactions: Transactions, sets: Ragged) -> list[list[str]]:
    """The first ids behind each pattern: as many as a report has room for, which for most patterns is all."""
    rows = [held[:_MOST_LISTED].copy() for held in Holders(transactions, sets.values).rows(sets)]
    sizes = np.array([len(held) for held in rows], np.int64)
    room = LISTED_CASES * 10 / max(10, transactions.ids.nbytes / max(1, len(transactions)))  # fewer where ids are long
    most = next((most for most in (_MOST_LISTED, 500, 200, 100, 50, 20) if np.minimum(sizes, most).sum() <= room), 5)
    return [transactions.ids.take(held[:most]).to_pylist() for held in rows]
