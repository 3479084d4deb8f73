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
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEM, ITEMS, SUPPORT
from fpdist.kernels.itemsets import Array
from fpdist.measures import MEASURES


@dataclass(frozen=True)
class Schema:
    """How a result's tables look. Segment columns lead each."""

    dictionary: ItemDictionary
    segment_cols: Sequence[str]
    measures: Sequence[str]
    as_dictionary: bool = False
    """Leave items as a dictionary and indices, which Parquet takes several times faster."""

    def itemset_batches(self, itemsets: ItemsetArray) -> Iterator[pa.RecordBatch]:
        return map(self._itemset_batch, itemsets.blocks(self.dictionary.block_items))

    def rule_batches(self, rules: RuleArray) -> Iterator[pa.RecordBatch]:
        items = len(rules.antecedents.items) + len(rules.consequents.items)
        parts = -(-items // self.dictionary.block_items)
        for rows in np.array_split(np.arange(len(rules)), parts) if parts else []:
            yield self.rule_batch(rules if parts == 1 else rules.take(rows))

    def rule_batch(self, rules: RuleArray) -> pa.RecordBatch:
        counts = rules.counts(self.dictionary)
        columns = {
            ANTECEDENT: self._lists(rules.antecedents),
            CONSEQUENT: self._lists(rules.consequents),
        }
        columns |= {name: MEASURES[name].of(counts) for name in self.measures}
        return self._batch(self.dictionary.segment_of(rules.consequents), columns)

    def no_itemsets(self) -> pa.RecordBatch:
        return self._itemset_batch(ItemsetArray.allocate(0, 0))

    def no_rules(self) -> pa.RecordBatch:
        return self.rule_batch(RuleArray.concat([]))

    def items(self) -> pa.Table:
        dictionary = self.dictionary
        columns = {ITEM: dictionary.decode(np.arange(len(dictionary))), FREQ: dictionary.freq}
        return pa.table(self._batch(dictionary.segment, columns))

    def segments(self) -> pa.Table:
        columns = {"baskets": self.dictionary.baskets, "min_count": self.dictionary.min_count}
        return pa.table(self._batch(np.arange(len(self.dictionary.baskets)), columns))

    def _itemset_batch(self, itemsets: ItemsetArray) -> pa.RecordBatch:
        support = itemsets.counts / self.dictionary.baskets_of(itemsets)
        columns = {ITEMS: self._lists(itemsets), FREQ: itemsets.counts, SUPPORT: support}
        return self._batch(self.dictionary.segment_of(itemsets), columns)

    def _lists(self, sets: ItemsetArray) -> pa.Array:
        return self.dictionary.lists(sets, as_dictionary=self.as_dictionary)

    def _batch(self, segment: Array, columns: dict[str, Any]) -> pa.RecordBatch:
        segments = [whole(values).take(segment) for values in self.dictionary.segments.columns]
        return pa.record_batch([*segments, *columns.values()], [*self.segment_cols, *columns])
