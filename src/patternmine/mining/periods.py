"""Cut time into periods, and find the latest one and its baseline."""

import re
from dataclasses import dataclass

import numpy as np

from patternmine.data.meaning.dates import MONTHS, NO_DAY
from patternmine.data.transactions import Transactions
from patternmine.runtime.errors import DataError, UsageError
from patternmine.runtime.words import counted

_NAMED = {"day": (1, "d"), "week": (1, "w"), "month": (1, "m"), "quarter": (3, "m"), "year": (12, "m")}
_STRAY_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Periods:
    """Periods are numbered so that the latest is 0 and earlier ones are negative."""

    of_record: np.ndarray
    baseline: np.ndarray
    size: int
    unit: str
    """"D" or "M", as NumPy names them."""
    latest_start: int
    notes: list[str]

    def start(self, period: np.ndarray | int) -> np.ndarray:
        return np.asarray(self.latest_start + period * self.size).astype(f"M8[{self.unit}]").astype("M8[D]")

    def name(self, period: int) -> str:
        first, last = self.start(period), self.start(period + 1) - 1
        if self.unit == "M" and self.size == 1:
            return f"{MONTHS[int(str(first)[5:7]) - 1]} {str(first)[:4]}"
        return str(first) if first == last else f"{first} to {last}"


def find_periods(transactions: Transactions, window: str | int, until: str | None, baseline: int) -> Periods:
    """A named window follows the calendar. One such as "28d" ends on the last day with records, or on `until`."""
    context = transactions.context
    days = context.get("day", context.get("month"))
    if days is None or (days == NO_DAY).all():
        raise DataError(
            "trends needs a date, and none was found. Name its column with --time, or use --compare for two groups."
        )
    size, unit, rolling = _parse_window(str(window))
    if unit == "D" and "day" not in context:
        raise DataError(f"'{transactions.roles['time']}' gives only months, so --window cannot be days or weeks.")
    dated = days != NO_DAY
    notes = [f"{counted(np.count_nonzero(~dated), 'record')} with no date could not be used."] * bool((~dated).any())
    ticks = np.where(dated, days, 0).astype("M8[D]").astype(f"M8[{unit}]").astype(np.int64)
    last = _last_busy(ticks[dated], 1 if unit == "M" else max(size, 7)) if until is None else _parse_until(until, unit)
    # Day 0 of 1970 was a Thursday, and calendar weeks start on Monday.
    start = last - size + 1 if rolling else last - (last + 3 * (unit == "D")) % size
    of_record = np.where(
        dated & (ticks <= (start + size if until is None and not rolling else last + 1) - 1), (ticks - start) // size, 1
    )
    if later := np.count_nonzero(dated & (of_record > 0)):
        notes.append(f"{counted(later, 'record')} dated after the latest period were left out. --until sets its end.")
    earlier, counts = np.unique(of_record[of_record < 0], return_counts=True)
    busy = earlier[counts >= _STRAY_SHARE * counts.max(initial=0)][-baseline:]
    periods = Periods(of_record, busy, size, unit, start, notes)
    if not (of_record == 0).any():
        raise DataError(f"No record falls in {periods.name(0)}. Check --until.")
    if not len(busy):
        raise DataError(
            f"No record is earlier than {periods.name(0)}, so there is nothing to compare it with. Try a shorter "
            "--window."
        )
    return periods


def _last_busy(ticks: np.ndarray, span: int) -> int:
    """The last tick, ignoring a few mistyped dates that lie far beyond the rest."""
    distinct, counts = np.unique(ticks, return_counts=True)
    running = np.append(0, np.cumsum(counts))
    recent = running[1:] - running[np.searchsorted(distinct, distinct - span, "right")]
    return int(distinct[recent >= min(recent.max(), max(5, _STRAY_SHARE * recent.max()))][-1])


def _parse_window(window: str) -> tuple[int, str, bool]:
    sized = re.fullmatch(r"([1-9]\d{0,4}) ?(d|w|m|y|days?|weeks?|months?|years?|)", window.strip().lower())
    if not sized and window.lower() not in _NAMED:
        raise UsageError(
            f"--window is day, week, month, quarter, year, or a length such as 28d, 2w or 6m, not '{window}'."
        )
    size, unit = (int(sized[1]), sized[2][:1] or "d") if sized else _NAMED[window.lower()]
    return size * {"w": 7, "y": 12}.get(unit, 1), "D" if unit in "dw" else "M", bool(sized)


def _parse_until(until: str, unit: str) -> int:
    try:
        if not re.fullmatch(r"\d{4}(-\d\d){0,2}", str(until)):
            raise ValueError(until)
        last_day = (np.datetime64(str(until)) + 1).astype("M8[D]") - 1
    except ValueError as error:
        raise UsageError(f"--until is a date such as 2024-03-31, or a month such as 2024-03, not '{until}'.") from error
    return int(last_day.astype(f"M8[{unit}]").astype(np.int64))


def still_unreported(transactions: Transactions, periods: Periods) -> float | None:
    """The share of earlier periods' records that were reported later, after their period's end, than data now runs."""
    if "report_day" not in transactions.context:
        return None
    reported = transactions.context["report_day"].astype(np.int64)
    rows = np.flatnonzero(np.isin(periods.of_record, periods.baseline) & (reported != NO_DAY))
    if not len(rows):
        return None
    grace = max(0, int(reported.max()) - int(periods.start(1).astype(np.int64)) + 1)
    return float(np.mean(reported[rows] >= periods.start(periods.of_record[rows] + 1).astype(np.int64) + grace))
