"""The tables that users see, from item numbers. And back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays import values as keys
from fpdist.arrays.baskets import ITEMS
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.batch.count import FREQ, ITEM
from fpdist.batch.rules import Rules
from fpdist.kernels.itemsets import Array
from fpdist.measures import MEASURES

ANTECEDENT, CONSEQUENT = "antecedent", "consequent"


@dataclass(frozen=True)
class Form:
    """How a result's tables look. Segment columns lead each."""

    catalog: ItemDictionary
    segment_cols: Sequence[str]
    measures: Sequence[str]
    for_files: bool = False
    """Leave items as a dictionary and indices, which Parquet takes several times faster."""

    def itemset_batches(self, itemsets: ItemsetArray) -> Iterator[pa.RecordBatch]:
        return map(self._itemset_batch, itemsets.blocks(self.catalog.block_items))

    def rule_batches(self, rules: Rules) -> Iterator[pa.RecordBatch]:
        items = len(rules.antecedents.items) + len(rules.consequents.items)
        parts = -(-items // self.catalog.block_items)
        for rows in np.array_split(np.arange(len(rules)), parts) if parts else []:
            yield self.rule_batch(rules if parts == 1 else rules.take(rows))

    def rule_batch(self, rules: Rules) -> pa.RecordBatch:
        counts = rules.counts(self.catalog)
        columns = {
            ANTECEDENT: self._lists(rules.antecedents),
            CONSEQUENT: self._lists(rules.consequents),
        }
        columns |= {name: MEASURES[name].of(counts) for name in self.measures}
        return self._batch(self.catalog.segment_of(rules.consequents), columns)

    def no_itemsets(self) -> pa.RecordBatch:
        return self._itemset_batch(ItemsetArray.allocate(0, 0))

    def no_rules(self) -> pa.RecordBatch:
        return self.rule_batch(Rules.concat([]))

    def items(self) -> pa.Table:
        catalog = self.catalog
        columns = {ITEM: catalog.decode(np.arange(len(catalog))), FREQ: catalog.freq}
        return pa.table(self._batch(catalog.segment, columns))

    def segments(self) -> pa.Table:
        columns = {"baskets": self.catalog.baskets, "min_count": self.catalog.min_count}
        return pa.table(self._batch(np.arange(len(self.catalog.baskets)), columns))

    def _itemset_batch(self, itemsets: ItemsetArray) -> pa.RecordBatch:
        support = itemsets.counts / self.catalog.baskets_of(itemsets)
        columns = {ITEMS: self._lists(itemsets), FREQ: itemsets.counts, "support": support}
        return self._batch(self.catalog.segment_of(itemsets), columns)

    def _lists(self, sets: ItemsetArray) -> pa.Array:
        return self.catalog.lists(sets, as_dictionary=self.for_files)

    def _batch(self, segment: Array, columns: dict[str, Any]) -> pa.RecordBatch:
        segments = [keys.whole(values).take(segment) for values in self.catalog.segments.columns]
        return pa.record_batch([*segments, *columns.values()], [*self.segment_cols, *columns])


def read_itemsets(table: pa.Table, catalog: ItemDictionary) -> ItemsetArray:
    itemsets = catalog.encode(table, ITEMS).relabelled(np.arange(len(catalog)))
    return itemsets.with_counts(keys.numbers(table[FREQ]).copy())


def read_rules(table: pa.Table, catalog: ItemDictionary) -> Rules:
    """The counts are whole numbers, so the stored ratios give them back exactly."""
    antecedents, consequents = catalog.encode(table, ANTECEDENT), catalog.encode(table, CONSEQUENT)
    baskets = catalog.baskets_of(consequents)
    confidence, lift, support = (np.asarray(table[c]) for c in ("confidence", "lift", "support"))
    freq = np.rint(support * baskets)
    return Rules(
        antecedents.with_counts(np.rint(freq / confidence).astype(np.int64)),
        consequents.with_counts(np.rint(confidence / lift * baskets).astype(np.int64)),
        freq.astype(np.int64),
    )
