"""Brute force for what needs the baskets again, on rows of (items, segment, weight)."""

from collections import defaultdict
from math import floor, log2

import pyarrow as pa

from tests import oracle


def table(rows, kind=None, **more):
    items, stores, weights = zip(*rows, strict=True) if rows else ([], [], [])
    return pa.table(
        {
            "items": pa.array(items, pa.list_(kind or pa.int64())),
            "store": pa.array(stores, pa.string()),
            "times": pa.array(weights, pa.int64()),
            **more,
        }
    )


def roles(rows):
    return {"segment_cols": ["store"] * any(row[1] for row in rows), "weight_col": "times"}


def counted(rows, options, segment=...):
    """(items, segment, weight) of the baskets that count."""
    sets = (
        (set(i) - {None}, s, w) for i, s, w in rows if i is not None and w and segment in (s, ...)
    )
    return [row for row in sets if len(row[0]) <= options.get("max_basket_size", 99)]


def count(baskets, items):
    return sum(weight for basket, _, weight in baskets if basket >= set(items))


def by_size(baskets):
    classes = defaultdict(list)
    for row in baskets:
        classes[floor(log2(len(row[0]) ** 2)) if row[0] else None].append(row)
    return list(classes.values())


def expected_count(classes, antecedent, consequent, given=()):
    """Of the rule, if within each class its consequent depended on the `given` items alone."""
    return sum(
        count(some, antecedent) * count(some, (*given, *consequent)) / count(some, given)
        for some in classes
        if count(some, given)
    )


def key(row):
    return row.get("store"), tuple(row["antecedent"]), tuple(row["consequent"])


def best_sellers(baskets, min_count, excluded=()):
    items = {item for basket, _, _ in baskets for item in basket} - set(excluded)
    counts = sorted((-count(baskets, [item]), item) for item in items)
    return [item for freq, item in counts if -freq >= min_count]


def hit_rate(rules, sellers, trials, k, fillers=None):
    """`trials` has a (segment, weight, [(hidden, rest)]) for each basket."""
    sums = [0, 0, 0, 0]
    for segment, weight, pairs in trials:
        for hidden, rest in pairs if len(pairs) > 1 else []:
            found = [row[0] for row in oracle.recommendations(rules, rest, segment)]
            more = [i for i in (fillers or {}).get(segment, []) if i not in {*rest, *found}]
            lacking = [item for item in sellers.get(segment, []) if item not in rest]
            outcome = hidden in (found + more)[:k], hidden in lacking[:k], bool(found), 1
            sums = [old + weight * new / len(pairs) for old, new in zip(sums, outcome, strict=True)]
    shares = (some / sums[3] if sums[3] else None for some in sums[:3])
    return dict(zip(["hit_rate", "best_sellers", "coverage"], shares, strict=True)) | {
        "baskets": round(sums[3])
    }
