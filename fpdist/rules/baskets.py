"""Counting given itemsets in the baskets, apart for each size class of basket.

Significance, adjusted lift, evaluation and comparison all rest on this step. It is a partitioned
lookup over the baskets, which are sharded as they are for mining.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock, segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray, rows_by
from fpdist.arrays.values import Sums, as_indices, find_rows, renumbered, with_freq
from fpdist.columns import FREQ
from fpdist.engine.dataset import Dataset, Routed, T, U
from fpdist.fpgrowth.checksums import verified, with_checksums
from fpdist.fpgrowth.shard import cut, merged_if_it_pays, ranked
from fpdist.kernels.itemsets import Array
from fpdist.rules.lookup import Query, look_up
from fpdist.rules.support import (
    ByLastItem,
    SupersetIndex,
    Supersets,
    batch_size_for,
    distinct_by_last,
    sharding,
)
from fpdist.settings import ResourceSettings

BASKETS_SHARE = 1 / 3  # of a task's memory budget; the rest is for their index, and the requests
CLASS_COLUMN = "size_class"


@dataclass(frozen=True)
class SizeClasses:
    """The classes that counts are kept apart by. Each is a column of the counts."""

    classes: Array
    """Ascending. A column takes the baskets up to its class."""

    @classmethod
    def one(cls) -> "SizeClasses":
        return cls(np.array([np.inf]))

    def __len__(self) -> int:
        return len(self.classes)

    def columns_of(self, block: BasketBlock) -> Array:
        """For each basket."""
        if len(self) == 1:
            return np.zeros(len(block.weights), np.int64)
        # A class that counting did not see means other baskets, which the checksum will report.
        return np.searchsorted(self.classes[:-1], block.size_classes())


@dataclass(frozen=True)
class BasketCounter:
    baskets: Supersets
    source: "_BySizeClass"
    totals: Array
    """The number of baskets, by segment and size class."""

    @classmethod
    def of(
        cls,
        baskets: Supersets,
        dictionary: ItemDictionary,
        settings: ResourceSettings,
        by_size: bool = False,
    ) -> "BasketCounter":
        """Without `by_size`, all baskets are one class."""
        budget = BASKETS_SHARE * baskets.blocks.memory_budget(settings)
        classes = SizeClasses(baskets.totals.size_classes()) if by_size else SizeClasses.one()
        source = _BySizeClass(sharding(baskets, dictionary, budget), classes)
        return cls(baskets, source, _totals(baskets, dictionary, classes))

    @property
    def partitions(self) -> int:
        return self.source.partitions

    def look_up(self, blocks: Dataset[T], query: Query[T, U]) -> Dataset[U]:
        """The query gets a row for each itemset, with a count for each size class."""
        shards = self.baskets.blocks.map_partitions(self.source.route)
        return look_up(blocks, query, self.source, shards)


def _totals(baskets: Supersets, dictionary: ItemDictionary, classes: SizeClasses) -> Array:
    """The baskets of each size class in each of the dictionary's segments."""
    if len(classes) == 1:
        sums = baskets.totals.segments
    else:
        tables = baskets.blocks.map(partial(_block_totals, classes)).map_partitions(_summed)
        if dictionary.segments.num_columns:  # or the driver would get every task's segments
            tables = tables.map(partial(Routed, 0)).shuffle(1).map_partitions(_summed)
        sums = Sums(tables.collect())

    # The last row takes the segments that the dictionary lacks, whose number is -1.
    totals = np.zeros((len(dictionary.baskets) + 1, len(classes)), np.int64)
    if sums.rows:
        table = sums.table()
        segment = np.broadcast_to(find_rows(segments_of(table), dictionary.segments), len(table))
        column = as_indices(table[CLASS_COLUMN]) if len(classes) > 1 else np.zeros(1, np.int64)
        np.add.at(totals, (segment, column), as_indices(table[FREQ]))
    return totals[:-1]


def _block_totals(classes: SizeClasses, block: BasketBlock) -> pa.Table:
    """The segment columns, the size class's column, and how many baskets have both."""
    pairs = block.segment_of_basket.astype(np.int64) * len(classes) + classes.columns_of(block)
    distinct, places = renumbered(pairs)
    segment, column = np.divmod(distinct, len(classes))
    segments = {name: block.segments[name].take(segment) for name in block.segments.column_names}
    baskets = np.bincount(places, block.weights, len(distinct)).astype(np.int64)
    return with_freq(pa.table({**segments, CLASS_COLUMN: column}), baskets)


def _summed(tables: Iterator[pa.Table]) -> list[pa.Table]:
    sums = Sums(tables)
    return [sums.table()] if sums.rows else []


class _Shard(NamedTuple):
    column: int
    transactions: ItemsetArray


@dataclass(frozen=True)
class _BySizeClass(ByLastItem):
    classes: SizeClasses

    def route(self, blocks: Iterator[BasketBlock]) -> Iterator[Routed[Any]]:
        return with_checksums(self._shards, self.partitions, blocks)

    def _shards(self, block: BasketBlock) -> Iterator[Routed[_Shard]]:
        in_rank_order = ranked(block, self.plan.dictionary, self.plan.ranking)
        column_of_basket = self.classes.columns_of(block)
        for group, transactions, baskets in cut(block, in_rank_order, self.plan):
            for column, rows in rows_by(column_of_basket[baskets]):
                yield Routed(group, _Shard(column, merged_if_it_pays(transactions.take(rows))))

    def index(self, blocks: Iterator[Any]) -> "_ClassIndexes":
        parts = defaultdict(list)
        for column, transactions in verified(blocks, self.plan.checksum):
            parts[column].append(transactions)
        rank, indexes = self.plan.ranking.rank, {}
        for column in list(parts):  # each class's parts are let go as soon as they are joined
            indexes[column] = SupersetIndex(ItemsetArray.concat(parts.pop(column)), rank)
        return _ClassIndexes(indexes, rank, len(self.classes))

    def no_counts(self, itemsets: int) -> Array:
        return np.zeros((itemsets, len(self.classes)), np.int64)


class _ClassIndexes:
    """An index for each size class that a partition has."""

    def __init__(self, indexes: dict[int, SupersetIndex], rank: Array, classes: int) -> None:
        self._indexes, self._rank, self._classes = indexes, rank, classes
        self.batch_size = batch_size_for(sum(index.size for index in indexes.values())) // 2

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        sought, place = distinct_by_last(itemsets, self._rank)
        counts = np.zeros((self._classes, len(sought)), np.int64)
        for column, index in self._indexes.items():
            counts[column] = index.count(sought)
        in_order: Array = counts.T[place]
        return in_order
