"""The support counts of given itemsets: from a table of them, or from their supersets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, ItemsetIndex, rows_by
from fpdist.engine.dataset import Constant, Dataset, Routed
from fpdist.errors import DataError
from fpdist.fpgrowth.count import Totals
from fpdist.fpgrowth.partition import Groups, Partitioning
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.shard import Shard, received, shard
from fpdist.fpgrowth.workload import Workload
from fpdist.kernels.itemsets import Array
from fpdist.kernels.supersets import PLANES, WORDS, count_supersets
from fpdist.settings import Settings


class SupportIndex(Protocol):
    batch_size: int
    """How many items, in all its itemsets, one call should ask about."""

    def counts_of(self, itemsets: ItemsetArray) -> Array: ...

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        """For each of these places in `itemsets.items`, the count of the rest of its itemset."""


class ItemsetTable:
    """Every itemset that can be asked for, with its count."""

    batch_size = 1 << 17  # so that the work stays in the processor's cache

    def __init__(self, itemsets: ItemsetArray) -> None:
        self.itemsets, self._index = itemsets, ItemsetIndex(itemsets)

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        return self._counts_at(self._index.rows_of(itemsets))

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        return self._counts_at(self._index.rows_less_each(itemsets)[places])

    def _counts_at(self, rows: Array) -> Array:
        if rows.min(initial=0) < 0:
            raise DataError("The result lacks some of its itemsets. Mine again.")
        return self.itemsets.counts[rows]


class SupersetIndex:
    """Tid-lists of baskets, whose counts add up, or of closed itemsets, whose `largest` is right.

    They are given as ascending ranks, and `rank` has the rank of each item.
    """

    def __init__(self, sets: ItemsetArray, rank: Array, largest: bool) -> None:
        self._sets, self._rank, self._largest = sets, rank, largest
        self._tid_lists = sets.transposed(len(rank))
        # Any call may read most of the sets, so the batches must grow as the sets do.
        self.batch_size = max(len(sets.items) // 4, BLOCK_ITEMS)

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        first_equal = ItemsetIndex(itemsets).first_equal
        distinct = np.flatnonzero(first_equal == np.arange(len(itemsets)))
        sought = itemsets.take(distinct).relabelled(self._rank)
        order = np.argsort(sought.lasts)
        sought = sought.take(order).with_counts(np.zeros(len(order), np.int64))
        bits = np.empty((1 + PLANES + min(len(self._rank), len(sought.items)), WORDS), np.int64)
        row_of = np.zeros(len(self._rank), np.int32)
        count_supersets(
            self._sets.packed, self._tid_lists.packed, sought.packed, self._largest, row_of, bits
        )
        counts = np.empty(len(itemsets), np.int64)
        counts[distinct[order]] = sought.counts
        return counts[first_equal]

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        counts = np.empty(len(places), np.int64)
        for rest, _, stretch in itemsets.split_at(places, self.batch_size):
            counts[stretch] = self.counts_of(rest)
        return counts


@dataclass(frozen=True)
class FromItemsets:
    """A result that has every subset of its itemsets holds their counts itself."""

    item_freq: Array
    longest: int
    partitions: int = 1

    def route(self, blocks: Iterator[ItemsetArray]) -> Iterator[Routed[ItemsetArray]]:
        for families in blocks:
            for itemsets, _ in expand(families, 2, self.longest):
                for partition, rows in rows_by(self.partition_of(itemsets)):
                    yield Routed(partition, itemsets.take(rows))

    def index(self, blocks: Iterator[ItemsetArray]) -> ItemsetTable:
        items = len(self.item_freq)
        singles = ItemsetArray.of(np.ones(items, np.int64), np.arange(items), self.item_freq)
        return ItemsetTable(ItemsetArray.concat([*blocks, singles]))

    def partition_of(self, itemsets: ItemsetArray) -> Array:
        # The high bits, since the low ones choose the slot in the partition's hash table.
        return (itemsets.hashes() >> np.uint64(32)) % np.uint64(self.partitions)


@dataclass(frozen=True)
class Supersets:
    """Encoded baskets, whose counts add up, or closed itemsets, of which the largest counts."""

    blocks: Dataset[BasketBlock]
    totals: Totals
    combine: np.ufunc = np.add


@dataclass(frozen=True)
class FromSupersets:
    """Any other result counts them in supersets, which are sharded as they are for mining."""

    plan: Partitioning
    combine: np.ufunc

    @classmethod
    def of(
        cls, supersets: Supersets, dictionary: ItemDictionary, budget: float | None
    ) -> "FromSupersets":
        """In partitions that each fit the `budget` of bytes or, without one, undivided."""
        ranking, partitions = Ranking.of(dictionary, Settings()), 1
        if budget:
            cores = supersets.blocks.cores
            workload = Workload.of(dictionary, ranking, supersets.totals)
            partitions = max(cores, workload.groups_needed(cores, budget))
        ranks = np.arange(len(ranking))
        groups = Groups.of(ranks, ranks, np.ones_like(ranks), partitions)
        plan = Partitioning(dictionary, ranking, groups, supersets.totals.checksum)
        return cls(plan, supersets.combine)

    @property
    def partitions(self) -> int:
        return len(self.plan.groups)

    def route(self, blocks: Iterator[BasketBlock]) -> Iterator[Routed[Shard]]:
        return shard(Constant(self.plan), blocks, self.combine)

    def index(self, blocks: Iterator[Shard]) -> SupersetIndex:
        parts = list(received(self.plan, blocks))
        if self.combine is np.maximum:  # `min_length` may have hidden a closed single item
            freq = self.plan.dictionary.freq[self.plan.ranking.item]
            parts.append(ItemsetArray.of(np.ones_like(freq), np.arange(len(freq)), freq))
        sets = ItemsetArray.concat(parts).merged(self.combine)
        return SupersetIndex(sets, self.plan.ranking.rank, self.combine is np.maximum)

    def partition_of(self, itemsets: ItemsetArray) -> Array:
        """That of its last item, which gets every basket that could hold it."""
        last = np.maximum.reduceat(self.plan.ranking.rank[itemsets.items], itemsets.offsets[:-1])
        partitions: Array = last % self.partitions
        return partitions
