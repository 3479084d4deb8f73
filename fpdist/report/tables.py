"""The kinds of table that a page can hold: their columns, and what their rules are chosen by.

`assets/kinds.js` has the other half of each: what follows from these columns, and the wording.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.families import expand
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.fpgrowth.rank import lengths
from fpdist.measures import ALWAYS, MEASURES, SHORTHANDS, Counts
from fpdist.model.model import Model
from fpdist.report.choose import SIDES, Choice, choose
from fpdist.report.leaders import Array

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

    def as_table(rules: RuleArray) -> pa.Table:
        counts = dict(zip(COUNTS, rules.counts(dictionary), strict=True))
        return _table(rules.antecedents, rules.consequents, counts)

    choice = choose(model.rules().map(as_table), _by_strength, dictionary, limit)
    asked = model.settings.measure_columns
    if table := choice.rules:
        for name in asked:
            if name not in (*ALWAYS, *table.column_names):
                table = table.append_column(name, [MEASURES[name].of(_counts(table))])
    return PageTable("mined", choice._replace(rules=table), asked)


def commonest_itemsets(model: Model) -> pa.Table | None:
    """The most frequent itemsets of two items or more, for a page without rules."""

    def commonest(tables: Iterator[pa.Table]) -> list[pa.Table]:
        best: list[pa.Table] = []
        for table in tables:
            pool = pa.concat_tables([*best, table])
            best = [pool.take(pc.sort_indices(pool, [("freq", "descending")])[:MOST_ITEMSETS])]
        return best

    def longer(itemsets: ItemsetArray) -> pa.Table:
        table = pa.table({"items": _lists(itemsets), "freq": itemsets.counts})
        return table.filter(itemsets.lengths > 1)

    limits = lengths(model.settings)
    expanded = model.itemsets().families.flat_map(lambda families: expand(families, *limits))
    parts = expanded.map(lambda block: longer(block[0])).map_partitions(commonest).collect()
    return next(iter(commonest(iter(parts))), None)


def _by_strength(rules: pa.Table) -> list[list[Array]]:
    counts = _counts(rules)
    confidence, lift = (MEASURES[name].of(counts) for name in ("confidence", "lift"))
    freq = counts.both.astype(float)
    extra_baskets = freq - counts.a * (counts.c / counts.n)
    return [[extra_baskets, confidence], [lift, freq], [confidence, freq], [freq, confidence]]


def _counts(rules: pa.Table) -> Counts:
    return Counts(*(np.asarray(rules[name]) for name in COUNTS))


def _lists(sets: ItemsetArray) -> pa.Array:
    return pa.LargeListArray.from_arrays(sets.offsets, sets.items)


def _table(left: ItemsetArray, right: ItemsetArray, columns: dict[str, Array]) -> pa.Table:
    return pa.table(dict(zip(SIDES, map(_lists, (left, right)), strict=True)) | columns)
