"""An evaluation's or a comparison's tables hold items. A page is chosen from item numbers."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.baskets import in_blocks, segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import Sums, number_rows, whole, with_freq
from fpdist.columns import FREQ, ITEM, ITEMS, segment_column
from fpdist.engine.dataset import Dataset, Routed
from fpdist.present.report.choose import SIDES
from fpdist.present.report.tables import as_table
from fpdist.store.findings import LargeTable


def blocks_of(table: LargeTable, segments: int) -> Dataset[pa.Table]:
    """The table's rows, with its leading segment columns under their inner names."""
    names = [*map(segment_column, range(segments)), *table.schema.names[segments:]]
    return table.batches.map_partitions(
        lambda batches: (rows.rename_columns(names) for rows in in_blocks(batches, names[segments]))
    )


def dictionary_of(tables: Sequence[Dataset[pa.Table]]) -> ItemDictionary:
    """The items and segments in these tables. All that it counts is their mentions."""

    def summed(parts: Iterator[pa.Table]) -> list[pa.Table]:
        sums = Sums(parts)
        return [sums.table()] if sums.rows else []

    def of_one(blocks: Dataset[pa.Table]) -> list[pa.Table]:
        per_task = blocks.flat_map(_mentions).map_partitions(summed)
        return (
            per_task.map(lambda part: Routed(0, part)).shuffle(1).map_partitions(summed).collect()
        )

    parts = summed(part for blocks in tables for part in of_one(blocks))
    no_items = with_freq(pa.table({ITEM: pa.array([], "string")}), np.zeros(0, int))
    items = parts[0] if parts else no_items
    segment, segments = number_rows(segments_of(items))
    sizes = np.bincount(segment, items[FREQ], minlength=1).astype(np.int64)
    return ItemDictionary.of(segments, sizes, np.ones_like(sizes), items)


def numbered(blocks: Dataset[pa.Table], dictionary: ItemDictionary) -> Dataset[pa.Table]:
    """As rules. An itemset is one with nothing in its antecedent."""

    def of_block(rows: pa.Table) -> pa.Table:
        lists = _lists(rows)
        right = dictionary.encode(rows, lists[-1])
        if lists == SIDES:
            left = dictionary.encode(rows, lists[0])
        else:
            left = ItemsetArray.of(np.zeros(len(rows), np.int64), np.zeros(0))
        numbers = rows.drop_columns([*segments_of(rows).column_names, *lists])
        return as_table(left, right, dict(zip(numbers.column_names, numbers.columns, strict=True)))

    return blocks.map(of_block)


def _lists(rows: pa.Table) -> list[str]:
    """The names of its columns of items."""
    return [ITEMS] if ITEMS in rows.column_names else SIDES


def _mentions(rows: pa.Table) -> Iterator[pa.Table]:
    """For each column of items: its distinct items by segment, and how many rows have each."""
    for name in _lists(rows):
        lists = whole(rows[name])
        items, owners = lists.flatten(), pc.list_parent_indices(lists)
        items = items.dictionary_decode() if pa.types.is_dictionary(items.type) else items
        columns = {each: rows[each].take(owners) for each in segments_of(rows).column_names}
        codes, distinct = number_rows(pa.table({**columns, ITEM: items}))
        yield with_freq(distinct, np.bincount(codes))
