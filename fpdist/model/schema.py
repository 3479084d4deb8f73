"""The tables that users see, from item numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import whole
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEM, ITEMS, SUPPORT, VALUE
from fpdist.kernels.itemsets import Array


@dataclass(frozen=True)
class Schema:
    """How a result's tables look. Segment columns lead each."""

    dictionary: ItemDictionary
    segment_cols: Sequence[str]
    measures: Sequence[str]
    """The columns of rules, after their two sides."""
    valued: bool = False
    """Whether itemsets have a value."""
    as_dictionary: bool = False
    """Leave items as a dictionary and indices, which Parquet takes several times faster."""

    def itemset_batches(
        self, itemsets: ItemsetArray, value: Array | None
    ) -> Iterator[pa.RecordBatch]:
        done = 0
        for some in itemsets.blocks(self.dictionary.block_items):
            yield self._itemset_batch(some, None if value is None else value[done:][: len(some)])
            done += len(some)

    def rule_batches(self, rules: RuleArray) -> Iterator[pa.RecordBatch]:
        return map(self.rule_batch, rules.blocks(self.dictionary.block_items))

    def rule_batch(self, rules: RuleArray) -> pa.RecordBatch:
        return self.with_rules(rules, {n: rules.measure(n, self.dictionary) for n in self.measures})

    def no_itemsets(self) -> pa.RecordBatch:
        return self._itemset_batch(
            ItemsetArray.allocate(0, 0), np.zeros(0) if self.valued else None
        )

    def no_rules(self) -> pa.RecordBatch:
        return self.rule_batch(RuleArray.concat([]))

    def items(self) -> pa.Table:
        dictionary = self.dictionary
        columns = {ITEM: dictionary.decode(np.arange(len(dictionary))), FREQ: dictionary.freq}
        return pa.table(self.batch(dictionary.segment, columns))

    def segments(self) -> pa.Table:
        columns = {"baskets": self.dictionary.baskets, "min_count": self.dictionary.min_count}
        return pa.table(self.batch(np.arange(len(self.dictionary.baskets)), columns))

    def with_itemsets(self, itemsets: ItemsetArray, columns: dict[str, Any]) -> pa.RecordBatch:
        segment = self.dictionary.segment_of(itemsets)
        return self.batch(segment, {ITEMS: self._lists(itemsets), **columns})

    def with_rules(self, rules: RuleArray, columns: dict[str, Any]) -> pa.RecordBatch:
        sides = dict(zip((ANTECEDENT, CONSEQUENT), map(self._lists, rules.sides), strict=True))
        return self.batch(self.dictionary.segment_of(rules.consequents), sides | columns)

    def _itemset_batch(self, itemsets: ItemsetArray, value: Array | None) -> pa.RecordBatch:
        support = itemsets.counts / self.dictionary.baskets_of(itemsets)
        columns = {FREQ: itemsets.counts, SUPPORT: support}
        return self.with_itemsets(itemsets, columns | ({} if value is None else {VALUE: value}))

    def _lists(self, sets: ItemsetArray) -> pa.Array:
        return self.dictionary.lists(sets, as_dictionary=self.as_dictionary)

    def batch(self, segment: Array, columns: dict[str, Any]) -> pa.RecordBatch:
        """The columns, after the segment columns of rows in these segments, given by number.

        A segment column that is named like one of the others, such as rank, becomes segment_rank.
        """
        segments = [whole(values).take(segment) for values in self.dictionary.segments.columns]
        names = [f"segment_{n}" if n.lower() in columns else n for n in self.segment_cols]
        return pa.record_batch([*segments, *columns.values()], [*names, *columns])
