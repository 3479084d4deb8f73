"""The tables that users see, from item numbers. Segment columns lead, under their inner names."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from fpdist.batch import keys
from fpdist.batch.catalog import Catalog
from fpdist.batch.count import FREQ, ITEM
from fpdist.batch.encode import ITEMS
from fpdist.batch.rules import Rules
from fpdist.batch.sets import Sets
from fpdist.measures import MEASURES

ANTECEDENT, CONSEQUENT = "antecedent", "consequent"


def itemset_batch(itemsets: Sets, catalog: Catalog) -> pa.RecordBatch:
    segment = catalog.segment[itemsets.firsts]
    return pa.record_batch(
        {
            **catalog.segment_columns(segment),
            ITEMS: catalog.lists(itemsets),
            FREQ: itemsets.counts,
            "support": itemsets.counts / catalog.baskets[segment],
        }
    )


def itemset_batches(itemsets: Sets, catalog: Catalog) -> Iterator[pa.RecordBatch]:
    return (itemset_batch(block, catalog) for block in itemsets.blocks(catalog.block_items))


def rule_batch(rules: Rules, catalog: Catalog, measures: Sequence[str]) -> pa.RecordBatch:
    counts = rules.counts(catalog)
    return pa.record_batch(
        {
            **catalog.segment_columns(catalog.segment[rules.consequents.firsts]),
            ANTECEDENT: catalog.lists(rules.antecedents),
            CONSEQUENT: catalog.lists(rules.consequents),
            **{name: MEASURES[name].of(counts) for name in measures},
        }
    )


def rule_batches(
    rules: Rules, catalog: Catalog, measures: Sequence[str]
) -> Iterator[pa.RecordBatch]:
    items = len(rules.antecedents.items) + len(rules.consequents.items)
    parts = -(-items // catalog.block_items)
    for rows in np.array_split(np.arange(len(rules)), parts) if parts else []:
        yield rule_batch(rules if parts == 1 else rules.take(rows), catalog, measures)


def read_itemsets(table: pa.Table, catalog: Catalog) -> Sets:
    itemsets = catalog.encode(table, ITEMS).relabelled(np.arange(len(catalog)))
    return itemsets.with_counts(keys.numbers(table[FREQ]).copy())


def read_rules(table: pa.Table, catalog: Catalog) -> Rules:
    """The counts are whole numbers, so the stored ratios give them back exactly."""
    antecedents, consequents = catalog.encode(table, ANTECEDENT), catalog.encode(table, CONSEQUENT)
    baskets = catalog.baskets[catalog.segment[consequents.firsts]]
    confidence, lift, support = (np.asarray(table[c]) for c in ("confidence", "lift", "support"))
    freq = np.rint(support * baskets)
    return Rules(
        antecedents.with_counts(np.rint(freq / confidence).astype(np.int64)),
        consequents.with_counts(np.rint(confidence / lift * baskets).astype(np.int64)),
        freq.astype(np.int64),
    )


def item_table(catalog: Catalog) -> pa.Table:
    items = catalog.decode(np.arange(len(catalog)))
    return pa.table({**catalog.segment_columns(catalog.segment), ITEM: items, FREQ: catalog.freq})


def segment_table(catalog: Catalog) -> pa.Table:
    segments = catalog.segment_columns(np.arange(len(catalog.baskets)))
    return pa.table({**segments, "baskets": catalog.baskets, "min_count": catalog.min_count})
