"""Counting given itemsets in baskets, by size class and with their values.

Significance, adjusted lift, values, evaluation and comparison all rest on this one step. It is a
partitioned lookup over the baskets, which are sharded as they are for mining.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock, segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import as_families, labels
from fpdist.arrays.itemsets import ItemsetArray, rows_by
from fpdist.arrays.values import Sums, as_indices, find_rows, renumbered, with_freq
from fpdist.columns import FREQ
from fpdist.engine.dataset import Dataset, Routed, T, U
from fpdist.fpgrowth.partition import Partitioning
from fpdist.fpgrowth.shard import Shard, cut, last_shards, ranked, received
from fpdist.kernels.itemsets import Array
from fpdist.rules.lookup import Query, look_up
from fpdist.rules.support import (
    SupersetIndex,
    Supersets,
    batch_size_for,
    distinct_by_last,
    last_items_partition,
    sharding,
)
from fpdist.settings import Settings

VALUE, OWN_VALUE = -2, -1  # the columns of a lookup's answer that follow the counts
SIZE_CLASS = "size_class"


def to_count(itemsets: ItemsetArray) -> ItemsetArray:
    """Ask for the itemsets' counts: a column for each size class."""
    return as_families(itemsets, False)


def to_value(itemsets: ItemsetArray, own: Array | bool = True) -> ItemsetArray:
    """Ask for the VALUE of each itemset, and the OWN_VALUE of its items at the `own` places."""
    return as_families(itemsets, own)


@dataclass(frozen=True)
class BasketCounter:
    baskets: Supersets
    source: "_FromBaskets"
    sizes: Array
    """The number of baskets, by segment and size class."""

    @classmethod
    def of(
        cls,
        baskets: Supersets,
        dictionary: ItemDictionary,
        settings: Settings,
        by_size: bool = False,
    ) -> "BasketCounter":
        """Without `by_size`, all baskets are one class."""
        plan = sharding(baskets, dictionary, baskets.blocks.memory_budget(settings) / 3)
        totals = baskets.totals.segments
        if by_size:
            sums = baskets.blocks.map(_sizes).map_partitions(_summed)
            if dictionary.segments.num_columns:  # or the driver would get every task's segments
                sums = sums.map(partial(Routed, 0)).shuffle(1).map_partitions(_summed)
            totals = Sums(sums.collect())
        classes, sizes = _by_segment_and_class(totals, dictionary)
        source = _FromBaskets(plan, classes if by_size else None, bool(settings.value_col))
        return cls(baskets, source, sizes)

    def look_up(
        self,
        blocks: Dataset[T],
        needs: Callable[[T], Iterator[ItemsetArray]],
        finish: Callable[[T, Array], U],
    ) -> Dataset[U]:
        """`needs` yields what `to_count` and `to_value` make, and `finish` gets a row for each."""
        return look_up(blocks, Query(needs, finish), self.source, self.baskets.blocks)


def _sizes(block: BasketBlock) -> pa.Table:
    segment = np.zeros(len(block.weights), np.int64) + block.segment_of_basket
    codes, places = renumbered(segment << 8 | block.size_classes())
    columns = {name: block.segments[name].take(codes >> 8) for name in block.segments.column_names}
    baskets = np.bincount(places, block.weights, len(codes)).astype(np.int64)
    return with_freq(pa.table({**columns, SIZE_CLASS: codes & 255}), baskets)


def _summed(tables: Iterator[pa.Table]) -> list[pa.Table]:
    sums = Sums(tables)
    return [sums.table()] if sums.rows else []


def _by_segment_and_class(totals: Sums, dictionary: ItemDictionary) -> tuple[Array, Array]:
    """The size classes that occur, and the baskets of each in each of the dictionary's segments."""
    if not totals.rows:
        return np.zeros(1, np.int64), np.zeros((len(dictionary.baskets), 1), np.int64)
    table = totals.table()
    by_size = SIZE_CLASS in table.column_names
    classes, column = renumbered(as_indices(table[SIZE_CLASS]) if by_size else np.zeros(1, int))
    sizes = np.zeros((len(dictionary.baskets) + 1, len(classes)), np.int64)
    segment = find_rows(segments_of(table), dictionary.segments)
    np.add.at(sizes, (segment + np.zeros(len(table), int), column), as_indices(table[FREQ]))
    return classes, sizes[:-1]  # the last row has the segments that the dictionary lacks


@dataclass(frozen=True)
class _FromBaskets:
    plan: Partitioning
    classes: Array | None
    with_values: bool

    @property
    def partitions(self) -> int:
        return len(self.plan.groups)

    def route(self, blocks: Iterator[BasketBlock]) -> Iterator[Routed[Shard]]:
        checksum = 0
        for block in blocks:
            checksum += block.checksum
            yield from self._shards(block)
        yield from last_shards(self.plan, checksum)

    def _shards(self, block: BasketBlock) -> Iterator[Routed[Shard]]:
        baskets, rank = ranked(block, self.plan.dictionary, self.plan.ranking)
        values = block.values_by_rank(rank) if self.with_values else None
        column = np.zeros(len(baskets), np.int64)
        if self.classes is not None:
            column = np.searchsorted(self.classes, block.size_classes())
        # With its row for a count, a transaction still tells which basket it was cut from.
        numbered = baskets.with_counts(np.arange(1, len(baskets) + 1))
        for group, transactions in cut(block, self.plan, (numbered, rank)):
            for size_class, chosen in rows_by(column[transactions.counts - 1]):
                rows = transactions.counts[chosen] - 1
                some = transactions.take(chosen).with_counts(baskets.counts[rows])
                if values is None:
                    yield Routed(group, Shard(some.merged(), size_class=size_class))
                    continue
                shift = np.repeat(baskets.offsets[rows] - some.offsets[:-1], some.lengths)
                own = values[shift + np.arange(len(some.items))]
                yield Routed(group, Shard(some, size_class=size_class, values=own))

    def index(self, blocks: Iterator[Shard]) -> "_BasketIndex":
        by_class = defaultdict(list)
        for shard in received(self.plan, blocks):
            by_class[shard.size_class].append(shard)
        rank, indexes = self.plan.ranking.rank, {}
        while by_class:
            size_class, shards = by_class.popitem()
            values = [shard.values for shard in shards if shard.values is not None]
            transactions = ItemsetArray.concat([shard.transactions for shard in shards])
            joined = np.concatenate(values) if values else None
            indexes[size_class] = SupersetIndex(transactions, rank, values=joined)
        classes = 1 if self.classes is None else len(self.classes)
        return _BasketIndex(indexes, rank, classes, self.with_values)

    def partition_of(self, itemsets: ItemsetArray) -> Array:
        return last_items_partition(self.plan, replace(itemsets, items=itemsets.items >> 1))


class _BasketIndex:
    def __init__(
        self, indexes: dict[int, SupersetIndex], rank: Array, classes: int, with_values: bool
    ) -> None:
        self._indexes, self._classes, self._with_values = indexes, classes, with_values
        self._labels = labels(rank)
        self.batch_size = batch_size_for(sum(index.size for index in indexes.values())) // 2

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        width = self._classes + 2 * self._with_values
        answer = np.zeros((len(itemsets), width), np.float64 if self._with_values else np.int64)
        if not len(itemsets):
            return answer
        itemsets = itemsets.relabelled(self._labels)
        valued = itemsets.sums(itemsets.items & 1) > 0
        plain = itemsets.with_items(itemsets.items >> 1)

        sought, place = distinct_by_last(plain.where(~valued))
        counts = np.zeros((self._classes, len(sought)), np.int64)
        for size_class, index in self._indexes.items():
            counts[size_class] = index.count(sought)
        answer[~valued, : self._classes] = counts.T[place]

        if valued.any():
            sought, place = distinct_by_last(plain.where(valued))
            sums = np.zeros(len(sought.items))
            for index in self._indexes.values():
                index.add_values(sought, sums)
            asked = itemsets.where(valued)
            shift = np.repeat(sought.offsets[place] - asked.offsets[:-1], asked.lengths)
            each = sums[shift + np.arange(len(asked.items))]
            answer[valued, VALUE] = np.add.reduceat(each, asked.offsets[:-1])
            answer[valued, OWN_VALUE] = np.add.reduceat(
                each * (asked.items & 1), asked.offsets[:-1]
            )
        return answer
