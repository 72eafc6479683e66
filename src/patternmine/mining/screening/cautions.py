"""Say when a pattern rests mostly on one address, one person, one day or a default time."""

from collections.abc import Sequence

import numpy as np

from patternmine.data.meaning.dates import NO_DAY
from patternmine.data.transactions import Transactions

_DEFAULT_MINUTES = (0, 1, 720)


def _majority(values: np.ndarray, unknown: int) -> tuple[int, int]:
    """The value that more than half have, if any, and how many have it. Such a value is always the median."""
    middle = int(np.partition(values, len(values) // 2)[len(values) // 2])
    count = int(np.count_nonzero(values == middle))
    return middle, count if middle != unknown and 2 * count > len(values) else 0


class Cautions:
    def __init__(self, transactions: Transactions) -> None:
        self._context, self._transactions = transactions.context, transactions
        self._heaps: list[int] = []
        if "minute" in self._context:
            counts = np.bincount(self._context["minute"] + 1, minlength=1441)[1:]
            # 00:01 is compared with other minutes past the hour, and noon and midnight with other full hours.
            self._heaps = [
                minute for minute in _DEFAULT_MINUTES if counts[minute] > 1.5 * np.median(counts[minute % 60 :: 60]) + 5
            ]

    def about(self, items: Sequence[int] | np.ndarray, rows: np.ndarray, expected: float) -> str:
        """`expected` is how many of these records there would be with no pattern."""
        context, total, found = self._context, len(rows), []
        for role, phrase in (("address", "are at one address"), ("person", "involve one person")):
            if role in context and (count := _majority(context[role][rows], -1)[1]):
                found.append(f"{count:,} of the {total:,} {phrase}")
        if "day" in context and (count := _majority(context["day"][rows], NO_DAY)[1]) and np.ptp(context["day"]) != 0:
            found.append(f"{count:,} of the {total:,} are dated the same day")
        if "minute" in context:
            found += self._default_time(items, context["minute"][rows], expected)
        return "; ".join(found) + "." * bool(found)

    def _default_time(self, items: Sequence[int] | np.ndarray, minutes: np.ndarray, expected: float) -> list[str]:
        transactions = self._transactions
        about_time = any(transactions.fields[transactions.field_of_item[item]].part == "time of day" for item in items)
        heaped = {minute: int(np.count_nonzero(minutes == minute)) for minute in self._heaps}
        count = sum(heaped.values())
        if 2 * count > len(minutes) or (about_time and 5 * count > len(minutes) and len(minutes) - count < expected):
            times = " or ".join(f"{minute // 60:02}:{minute % 60:02}" for minute, held in heaped.items() if held)
            return [f"{count:,} of the {len(minutes):,} are timed {times}, probably a default"]
        return []
