"""The support counts of given itemsets: from a table of them, or from their supersets."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand, sizes
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, ItemsetIndex, at
from fpdist.engine.dataset import Constant, Dataset, Routed
from fpdist.errors import DataError
from fpdist.fpgrowth.partition import Groups, Partitioning
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.shard import Shard, received, shard
from fpdist.fpgrowth.totals import Totals
from fpdist.fpgrowth.workload import Workload
from fpdist.kernels.itemsets import Array
from fpdist.kernels.supersets import PLANES, WORDS, count_supersets, sum_values
from fpdist.rules.lookup import Index
from fpdist.settings import Settings

UNKNOWN = 0  # as a count that is still to be looked up


class SupportIndex(Index, Protocol):
    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        """For each of these places in `itemsets.items`, the count of the rest of its itemset."""


def table_bytes(itemsets: Any, items: Any) -> Any:
    """What an `ItemsetTable` takes while it is built."""
    return 4 * items + 64 * itemsets


class ItemsetTable:
    """Itemsets with their counts, and then all the single items."""

    batch_size = 1 << 17  # so that the work stays in the processor's cache

    def __init__(self, itemsets: ItemsetArray, singles: int, whole: bool) -> None:
        self._itemsets, self._singles, self._whole = itemsets, singles, whole
        self._index = ItemsetIndex(itemsets)

    @classmethod
    def of(
        cls, families: list[ItemsetArray], longest: int, item_freq: Array, whole: bool = True
    ) -> "ItemsetTable":
        """Unless it is the `whole` result, an itemset that it lacks has an UNKNOWN count."""
        singles = ItemsetArray.of(np.ones_like(item_freq), np.arange(len(item_freq)), item_freq)
        members = [sizes(block, 2, longest) for block in families]
        rows = len(singles) + int(sum(some.sum() for some in members))
        widest = (
            (some * f.lengths.clip(max=longest)).sum()
            for some, f in zip(members, families, strict=True)
        )
        # Filled in place, which takes half the memory of joining. Unused pages cost nothing.
        out, row = ItemsetArray.allocate(rows, len(singles) + int(sum(widest))), 0
        parts = (some for block in families for some, _ in expand(block, 2, longest))
        for some in chain(parts, [singles]):
            start, rows_here = out.offsets[row], slice(row, row := row + len(some))
            out.offsets[1:][rows_here], out.counts[rows_here] = (
                start + some.offsets[1:],
                some.counts,
            )
            out.items[start : start + len(some.items)] = some.items
        return cls(out.with_items(out.items[: out.offsets[-1]]), len(singles), whole)

    def longer_itemsets(self) -> ItemsetArray:
        every = self._itemsets
        rows = len(every) - self._singles
        items = every.items[: every.offsets[rows]]
        return ItemsetArray(every.offsets[: rows + 1], items, every.counts[:rows])

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        return self._counts_at(self._index.rows_of(itemsets), whole=True)

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        rows = self._index.rows_less_each(itemsets, present=self._whole)
        return self._counts_at(at(rows, places), self._whole)

    def _counts_at(self, rows: Array, whole: bool) -> Array:
        if rows.min(initial=0) >= 0:
            return self._itemsets.counts[rows]
        if whole:
            raise DataError("The result lacks some of its itemsets. Mine again.")
        return np.where(rows < 0, UNKNOWN, self._itemsets.counts[rows])


class SupersetIndex:
    """Tid-lists of baskets, whose counts add up, or of closed itemsets, whose `largest` is right.

    They are given as ascending ranks, and `rank` has the rank of each item.
    """

    def __init__(
        self, sets: ItemsetArray, rank: Array, largest: bool = False, values: Array | None = None
    ) -> None:
        self._sets, self._rank, self._largest, self._values = sets, rank, largest, values
        self._tid_lists = sets.transposed(len(rank))
        self.size = len(sets.items)
        self.batch_size = batch_size_for(self.size)

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        sought, place = distinct_by_last(itemsets, self._rank)
        counts: Array = self.count(sought)[place]
        return counts

    def count(self, sought: ItemsetArray) -> Array:
        """Of itemsets as `distinct_by_last` gives them."""
        counts: Array = self._tid_lists.counts[sought.lasts]  # right for single items, in baskets
        searched = (sought.lengths > 1) | self._largest
        sought = sought.where(searched).with_counts(np.zeros(searched.sum(), np.int64))
        bits = np.empty((1 + PLANES + self._distinct_items(sought), WORDS), np.int64)
        row_of = np.zeros(len(self._rank), np.int32)
        count_supersets(
            self._sets.packed, self._tid_lists.packed, sought.packed, self._largest, row_of, bits
        )
        counts[searched] = sought.counts
        return counts

    def add_values(self, sought: ItemsetArray, sums: Array) -> None:
        """For each of their items, its value in the baskets that hold all of its itemset."""
        assert self._values is not None
        rows, row_of = 1 + self._distinct_items(sought), np.zeros(len(self._rank), np.int32)
        work = row_of, np.empty(rows, np.int64), np.empty((rows, 64))
        sum_values(
            self._sets.packed, self._values, self._tid_lists.packed, sought.packed, *work, sums
        )

    def _distinct_items(self, sought: ItemsetArray) -> int:
        return min(len(self._rank), len(sought.items))

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        counts = np.empty(len(places), np.int64)
        for rest, _, stretch in itemsets.split_at(places, self.batch_size):
            counts[stretch] = self.counts_of(rest)
        return counts


def batch_size_for(items: int) -> int:
    """Any call may read most of the supersets, so the batches must grow as they do."""
    return max(items // 4, BLOCK_ITEMS)


def distinct_by_last(
    itemsets: ItemsetArray, rank: Array | None = None
) -> tuple[ItemsetArray, Array]:
    """Each itemset once, as ranks, in the order of their last items; and the place of each."""
    distinct, place = itemsets.distinct()
    distinct = distinct if rank is None else distinct.relabelled(rank)
    order = np.argsort(distinct.lasts)
    moved_to = np.empty_like(order)
    moved_to[order] = np.arange(len(order))
    return distinct.take(order), moved_to[place]


@dataclass(frozen=True)
class Supersets:
    """Encoded baskets, whose counts add up, or closed itemsets, of which the largest counts."""

    blocks: Dataset[BasketBlock]
    totals: Totals
    combine: np.ufunc = np.add


def sharding(
    supersets: Supersets, dictionary: ItemDictionary, budget: float | None
) -> Partitioning:
    """Into partitions that each fit the `budget` of bytes or, without one, undivided."""
    ranking, partitions = Ranking.of(dictionary, Settings()), 1
    if budget:
        cores = supersets.blocks.cores
        workload = Workload.of(dictionary, ranking, supersets.totals)
        partitions = workload.groups_needed(cores, budget)
    ranks = np.arange(len(ranking))
    groups = Groups.of(ranks, ranks, np.ones_like(ranks), partitions)
    return Partitioning(dictionary, ranking, groups, supersets.totals.checksum)


def last_items_partition(plan: Partitioning, itemsets: ItemsetArray) -> Array:
    """It gets every basket that could hold the itemset."""
    last = np.maximum.reduceat(plan.ranking.rank[itemsets.items], itemsets.offsets[:-1])
    partitions: Array = last % len(plan.groups)
    return partitions


@dataclass(frozen=True)
class FromSupersets:
    """Any other result counts them in supersets, which are sharded as they are for mining."""

    plan: Partitioning
    combine: np.ufunc

    @property
    def partitions(self) -> int:
        return len(self.plan.groups)

    def route(self, blocks: Iterator[BasketBlock]) -> Iterator[Routed[Shard]]:
        return shard(Constant(self.plan), blocks, self.combine)

    def index(self, blocks: Iterator[Shard]) -> SupersetIndex:
        parts = [some.transactions for some in received(self.plan, blocks)]
        if self.combine is np.maximum:  # `min_length` may have hidden a closed single item
            freq = self.plan.dictionary.freq[self.plan.ranking.item]
            parts.append(ItemsetArray.of(np.ones_like(freq), np.arange(len(freq)), freq))
        sets = ItemsetArray.concat(parts).merged(self.combine)
        return SupersetIndex(sets, self.plan.ranking.rank, self.combine is np.maximum)

    def partition_of(self, itemsets: ItemsetArray) -> Array:
        return last_items_partition(self.plan, itemsets)
