"""Brute force with sets and fractions. It shares no code with the product."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def subsets(items, least=1, most=None):
    most = len(items) if most is None else min(most, len(items))
    return (frozenset(part) for size in range(least, most + 1) for part in combinations(sorted(items), size))


def all_counts(baskets):
    return Counter(part for basket in baskets for part in subsets(set(basket)))


def itemsets(baskets, min_count, kind="all", max_len=None):
    frequent = {items: count for items, count in all_counts(baskets).items() if count >= min_count}
    with_empty = frequent | {frozenset(): len(baskets)}
    keep = {
        "all": lambda items: True,
        "closed": lambda items: not any(items < other and frequent[other] == frequent[items] for other in frequent),
        "maximal": lambda items: not any(items < other for other in frequent),
        "generators": lambda items: (
            not any(other < items and with_empty[other] == frequent[items] for other in with_empty)
        ),
    }[kind]
    return {items: count for items, count in frequent.items() if keep(items) and len(items) <= (max_len or len(items))}


def rules(baskets, min_count, min_confidence=0, min_lift=0, kind="all", max_len=None, max_consequent=None):
    counts, found = all_counts(baskets), {}
    for items, count in itemsets(baskets, min_count, kind, max_len).items():
        for then in subsets(items, 1, min(len(items) - 1, max_consequent or len(items))):
            confidence = Fraction(count, counts[items - then])
            lift = confidence / Fraction(counts[then], len(baskets))
            if confidence >= min_confidence and lift >= min_lift:
                found[items - then, then] = (count, float(confidence), float(lift))
    return found


def itemsets_in(result):
    rows = result.to_arrow().to_pylist()
    found = {frozenset(row["items"]): row["count"] for row in rows}
    assert len(found) == len(rows) == len(result)
    return found


def rules_in(result):
    rows = result.to_arrow().to_pylist()
    found = {
        (frozenset(row["antecedents"]), frozenset(row["consequents"])): (row["count"], row["confidence"], row["lift"])
        for row in rows
    }
    assert len(found) == len(rows) == len(result)
    return found


def baskets_in(transactions):
    frame = transactions.to_pandas()
    return [set(frame.columns[row]) for row in frame.to_numpy()]
