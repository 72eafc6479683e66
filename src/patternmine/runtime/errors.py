"""The errors that patternmine raises on purpose. Each names the cause, the place and the fix."""

import difflib
from collections.abc import Iterable


class PatternmineError(Exception):
    """The root of every deliberate error."""

    exit_code = 1


class DataError(PatternmineError, ValueError):
    """The input cannot be read or used as it is."""


class UsageError(PatternmineError, ValueError):
    """A flag, argument or setting is wrong."""

    exit_code = 2


class BudgetError(PatternmineError):
    """The thresholds would give more results than the budget allows."""


class OutputError(PatternmineError, OSError):
    """A result could not be written."""


def not_found(what: str, name: str, choices: Iterable[str]) -> UsageError:
    """An error for a mistyped name that suggests the nearest real one."""
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return UsageError(f"There is no {what} '{name}'. Did you mean '{by_folded[nearest[0]]}'?")
    listed = ", ".join(list(by_folded.values())[:30]) + (", ..." if len(by_folded) > 30 else "")
    return UsageError(f"There is no {what} '{name}'." + (f" Choose from: {listed}." if listed else ""))
