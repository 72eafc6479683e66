"""Say each thing once, at the most general level that holds."""

from functools import cache

import numpy as np

from patternmine.data.meaning.names import words
from patternmine.data.transactions import Transactions
from patternmine.mining.evidence import Holders
from patternmine.mining.screening.scope import Scope
from patternmine.mining.screening.significance import LEAST_EFFECT, Tested, stands_out
from patternmine.numeric import bitsets
from patternmine.numeric.ragged import Ragged
from patternmine.numeric.statistics import log_fisher

_ECHO_LOG_P = np.log(0.001)
_MOST_VALUES = 5
_EMPTY_WORDS = {"other", "under", "unknown", "without", "level", "value", "group", "class"}


class Tables:
    """2x2 tables about rules, among the records where all of a rule's columns are known."""

    def __init__(self, transactions: Transactions, items: np.ndarray) -> None:
        self.holders, self._owner = Holders(transactions, items), transactions.field_of_item
        self._known = {
            number: bitsets.pack(transactions.fields[number].known) for number in np.unique(self._owner[items])
        }

    def known(self, items: list[int]) -> np.ndarray:
        return np.bitwise_and.reduce([self._known[number] for number in self._owner[items]])

    def productivity(self, items: list[int], among: np.ndarray) -> list[tuple[int, int, int, int]]:
        """Each antecedent against the consequent, which is the last item, given the other antecedents."""
        among, then = among & self.known(items), self.holders.of(items[-1:])
        given = (self.holders.of(items[:at] + items[at + 1 : -1]) & among for at in range(len(items) - 1))
        return [
            bitsets.two_by_two(rows, self.holders.of([item]), then) for item, rows in zip(items, given, strict=False)
        ]


def all_hold(tables: list[list[tuple[int, int, int, int]]], log_p: float, effect: float) -> np.ndarray:
    """For each list of tables, whether every one shows this effect at this level."""
    both, left, right, total = np.array([table for each in tables for table in each], np.int64).reshape(-1, 4).T
    holds = (both > 0) & (both * total >= effect * left * right) & (log_fisher(both, left, right, total) <= log_p)
    return np.bincount(np.repeat(np.arange(len(tables)), [len(each) for each in tables]), ~holds, len(tables)) == 0


def restatements(rules: Tested, transactions: Transactions) -> np.ndarray:
    """Rules whose consequent is already in an antecedent's wording, as "DOMESTIC BATTERY" has "Domestic is true"."""

    @cache
    def stems(item: int) -> frozenset[str]:
        field = transactions.fields[transactions.field_of_item[item]]
        value = field.values[item - transactions.field_starts[transactions.field_of_item[item]]]
        if field.part == "time of day":
            return frozenset({"night"} if value in ("night", "evening") else {"day"})
        text = words(field.column if value.casefold() in ("true", "yes", "y") else value)
        return (
            frozenset(
                word.removesuffix("s") for word in text.split() if word.isalpha() and (len(word) > 4 or word == "day")
            )
            - _EMPTY_WORDS
        )

    def restates(item: int, other: int) -> bool:
        return (
            bool(stems(item) & stems(other)) and transactions.field_of_item[item] != transactions.field_of_item[other]
        )

    return np.array(
        [
            any(restates(item, then) for item in rules.antecedents[at].tolist())
            for at, then in enumerate(rules.consequents.tolist())
        ],
        bool,
    )


def only_more_rows(rules: Tested, transactions: Transactions, tables: Tables) -> np.ndarray:
    """Rules that hold only because an incident with more rows has more values of a column, whichever they are."""
    strata = {
        number: [bitsets.pack(field.codes.lengths.clip(max=_MOST_VALUES) == size + 1) for size in range(_MOST_VALUES)]
        for number, field in enumerate(transactions.fields)
        if isinstance(field.codes, Ragged) and field.kind not in ("multi", "basket", "flag")
    }
    itemsets, explained = rules.itemsets, np.zeros(len(rules), bool)
    for number in range(len(rules)) if strata else ():
        items = itemsets[number].tolist()
        for owner in strata.keys() & transactions.field_of_item[items].tolist():
            both, left, right, total = np.array([tables.productivity(items, rows) for rows in strata[owner]]).T
            expected = (left * right / np.maximum(total, 1)).sum(axis=1)
            explained[number] |= not stands_out(both.sum(axis=1), left.sum(axis=1), expected / left.sum(axis=1)).all()
    return explained


def covered_by_broader(rules: Tested, scope: Scope, tables: Tables, log_critical: np.ndarray) -> np.ndarray:
    """Rules about a beat or an offence that say no more than a passing rule about its district or category."""
    itemsets = rules.itemsets
    lists = [itemsets[number].tolist() for number in range(len(rules))]
    passing, holders = set(map(frozenset, lists)), tables.holders
    owners, counts = [], []
    for number, items in enumerate(lists):
        for at, item in enumerate(items):
            rest = items[:at] + items[at + 1 :]
            for broader in scope.relations.ancestors.get(item, ()):
                if frozenset([*rest, broader]) in passing:
                    given, left, right = ([], rest, [item]) if item == items[-1] else (rest[:-1], [item], rest[-1:])
                    among = holders.of([*given, broader]) & tables.known(items)
                    counts.append(bitsets.two_by_two(among, holders.of(left), holders.of(right)))
                    owners.append(number)
    both, left_count, right_count, total = np.array(counts, np.int64).reshape(-1, 4).T
    improves = stands_out(both, left_count, right_count / np.maximum(total, 1))
    improves &= log_fisher(both, left_count, right_count, total) <= log_critical[itemsets.lengths[owners]]
    return np.bincount(np.array(owners, np.int64), ~improves, len(rules)) > 0


def echoes(rules: Tested, scope: Scope, tables: Tables) -> np.ndarray:
    """Rules, best first, that fall apart without the records of a better rule on the same kinds of column.

    A ward echoes the district that it overlaps, and a category echoes the one offence in it that has the pattern.
    """
    itemsets, overlapping = rules.itemsets, dict[int, dict[int, float]]()
    for item, other, inside, covered in zip(*(column.tolist() for column in scope.relations.overlaps), strict=True):
        if max(inside, covered) >= 0.05:
            overlapping.setdefault(item, {}).setdefault(other, inside)
    kept_with: dict[tuple[tuple[int, ...], int], list[list[int]]] = {}
    suspects, counts = [], []
    for number in range(len(rules)):
        items = itemsets[number].tolist()
        aligned = sorted(items, key=lambda item: (scope.group_of_item[item], item))
        kinds, explained = tuple(scope.group_of_item[aligned].tolist()), None
        for first in (aligned[0], *overlapping.get(aligned[0], ())):
            for peer in kept_with.get((kinds, first), ()):
                changed = [(own, other) for own, other in zip(aligned, peer, strict=True) if own != other]
                shares = [overlapping.get(own, {}).get(other, 0) for own, other in changed]
                # A narrower rule that has come this far improves on the broader one, so it is no echo of that.
                if all(shares) and not (len(changed) == 1 and shares[0] >= 0.9):
                    rows = tables.holders.of([other for _, other in changed])
                    explained = rows if explained is None else explained | rows
        kept_with.setdefault((kinds, aligned[0]), []).append(aligned)
        if explained is not None:
            suspects.append(number)
            counts.append(tables.productivity(items, ~explained))
    echo = np.zeros(len(rules), bool)
    echo[suspects] = ~all_hold(counts, _ECHO_LOG_P, LEAST_EFFECT)
    return echo
