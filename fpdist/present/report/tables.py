"""The kinds of table that a page can hold: their columns, and what their rules are chosen by.

`assets/kinds.js` has the other half of each: what follows from these columns, and the wording.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.columns import ADJUSTED_LIFT, CONSEQUENT_VALUE, CUSTOMERS, EXTRA_VALUE, VALUE
from fpdist.engine.dataset import Dataset
from fpdist.engine.top import top
from fpdist.measures import ALWAYS, MEASURES, SHORTHANDS, Counts
from fpdist.model.model import Model
from fpdist.present.report.choose import SIDES, Choice, choose
from fpdist.present.report.leaders import Array

COUNTS = SHORTHANDS["counts"]
MOST_ITEMSETS = 25


@dataclass(frozen=True)
class PageTable:
    kind: str
    choice: Choice
    shown: Sequence[str] = ()
    """The columns to show, besides those that its kind always shows."""

    @property
    def found(self) -> int:
        return int(self.choice.per_segment.sum())

    @property
    def held(self) -> int:
        return len(self.choice.rules or [])


def mined_rules(model: Model, limit: int) -> PageTable:
    dictionary = model.dictionary

    def with_counts(rules: RuleArray) -> pa.Table:
        counts = dict(zip(COUNTS, rules.counts(dictionary), strict=True))
        return as_table(*rules.sides, counts | rules.measured)

    choice = choose(model.rules().map(with_counts), _by_strength, dictionary, limit)
    asked = model.settings.measure_columns
    if table := choice.rules:
        for name in asked:
            if name not in (*ALWAYS, *table.column_names):
                table = table.append_column(name, [MEASURES[name].of(_counts(table))])
    return PageTable("mined", choice._replace(rules=table), asked)


def evaluated_rules(rules: Dataset[pa.Table], dictionary: ItemDictionary, limit: int) -> PageTable:
    choice = choose(rules, _by_success_and_failure, dictionary, limit)
    shown = ["change", "support", ADJUSTED_LIFT, VALUE, CONSEQUENT_VALUE]
    return PageTable("evaluated", choice, shown)


def changes(
    name: str, rows: Dataset[pa.Table], dictionary: ItemDictionary, limit: int
) -> PageTable:
    """Of the itemsets or the rules."""
    shown = [
        f"{stem}_{when}" for stem in ("lift", CUSTOMERS, VALUE) for when in ("before", "after")
    ]
    return PageTable(f"changed_{name}", choose(rows, _by_change, dictionary, limit), shown)


def commonest_itemsets(model: Model) -> pa.Table | None:
    """The most frequent itemsets of two items or more, for a page without rules."""

    def commonest(blocks: list[ItemsetArray]) -> ItemsetArray:
        sets = ItemsetArray.concat(blocks)
        return sets.take(np.argsort(-sets.counts, kind="stable")[:MOST_ITEMSETS])

    best = top(model.expanded_itemsets(shortest=2), commonest)
    return pa.table({"items": _lists(best), "freq": best.counts}) if len(best) else None


def _by_strength(rules: pa.Table) -> list[list[Array]]:
    """Like the next two, it is one of the `Rankings` that `choose` takes."""
    counts = _counts(rules)
    confidence, lift = (MEASURES[name].of(counts) for name in ("confidence", "lift"))
    freq = counts.both.astype(float)
    extra_baskets = freq - counts.a * (counts.c / counts.n)
    rankings = [[extra_baskets, confidence], [lift, freq], [confidence, freq], [freq, confidence]]
    if EXTRA_VALUE in rules.column_names:
        rankings.insert(0, [np.asarray(rules[EXTRA_VALUE]), confidence])
    return _nan_last(rankings)


def _by_success_and_failure(rules: pa.Table) -> list[list[Array]]:
    """A page of only the rules that did best would hide how the others did."""
    names = "freq", "antecedent_freq", "lift", "mined_confidence", "mined_lift"
    freq, fired, lift, confidence, mined_lift = (np.asarray(rules[n], float) for n in names)
    with np.errstate(invalid="ignore"):
        extra_baskets = freq - freq / lift
    shortfall = fired * confidence - freq
    return _nan_last([[key, confidence] for key in (extra_baskets, shortfall, mined_lift, -fired)])


def _by_change(rows: pa.Table) -> list[list[Array]]:
    moved, p_value = np.abs(rows["extra_baskets"]), np.asarray(rows["p_value"])
    return _nan_last([[moved, -p_value], [-p_value, moved]])


def _nan_last(rankings: list[list[Array]]) -> list[list[Array]]:
    return [[np.fmax(key, -np.inf) for key in keys] for keys in rankings]


def _counts(rules: pa.Table) -> Counts:
    return Counts(*(np.asarray(rules[name]) for name in COUNTS))


def _lists(sets: ItemsetArray) -> pa.Array:
    return pa.LargeListArray.from_arrays(sets.offsets, sets.items)


def as_table(left: ItemsetArray, right: ItemsetArray, columns: dict[str, Any]) -> pa.Table:
    """Rules as `choose` takes them."""
    return pa.table(dict(zip(SIDES, map(_lists, (left, right)), strict=True)) | columns)
