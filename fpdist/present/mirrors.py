"""A rule and its mirror image, A -> C and C -> A, are about the same baskets: show them once."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from fpdist.columns import ANTECEDENT, CONSEQUENT

Row = dict[str, Any]


class Mirrored(NamedTuple):
    rule: Row
    mirror: Row | None


def with_mirrors(rules: Iterable[Row], segment_cols: Sequence[str]) -> list[Mirrored]:
    """Of A -> C and C -> A only the first, with the other beside it."""

    def key(rule: Row, left: str, right: str) -> str:
        return repr([rule[name] for name in (*segment_cols, left, right)])

    pairs: dict[str, Mirrored] = {}
    for rule in rules:
        other_way = key(rule, CONSEQUENT, ANTECEDENT)
        if other_way in pairs:
            pairs[other_way] = Mirrored(pairs[other_way].rule, rule)
        else:
            pairs[key(rule, ANTECEDENT, CONSEQUENT)] = Mirrored(rule, None)
    return list(pairs.values())
