"""The support counts of itemsets that were not mined, from the sets that hold them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, rows_by
from fpdist.engine.dataset import Constant, Dataset, Routed
from fpdist.fpgrowth.checksums import verified
from fpdist.fpgrowth.partition import Groups, Partitioning
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.shard import shard
from fpdist.fpgrowth.totals import Totals
from fpdist.fpgrowth.workload import Workload
from fpdist.kernels.itemsets import Array
from fpdist.kernels.supersets import PLANES, WORDS, count_supersets
from fpdist.rules.lookup import Source


@dataclass(frozen=True)
class Supersets:
    """Encoded baskets, whose counts add up, or closed itemsets, of which the largest counts."""

    blocks: Dataset[BasketBlock]
    totals: Totals
    combine: np.ufunc = np.add


class SupersetIndex:
    """Tid-lists of baskets, whose counts add up, or of closed itemsets, whose `largest` is right.

    They are given as ascending ranks, and `rank` has the rank of each item.
    """

    def __init__(self, sets: ItemsetArray, rank: Array, largest: bool = False) -> None:
        self._sets, self._rank, self._largest = sets, rank, largest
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
        most_items = min(len(self._rank), len(sought.items))
        bits = np.empty((1 + PLANES + most_items, WORDS), np.int64)
        row_of = np.zeros(len(self._rank), np.int32)
        count_supersets(
            self._sets.packed, self._tid_lists.packed, sought.packed, self._largest, row_of, bits
        )
        counts[searched] = sought.counts
        return counts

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


def sharding(
    supersets: Supersets, dictionary: ItemDictionary, budget: float | None
) -> Partitioning:
    """Into partitions that each fit the `budget` of bytes or, without one, undivided."""
    ranking, partitions = Ranking.by_frequency(dictionary), 1
    if budget:
        workload = Workload.of(dictionary, ranking, supersets.totals)
        partitions = workload.groups_needed(supersets.blocks.cores, budget)
    groups = Groups.in_turn(len(ranking), partitions)
    return Partitioning(dictionary, ranking, groups, supersets.totals.checksum)


@dataclass(frozen=True)
class ByLastItem(Source):
    """Supersets that are sharded as for mining. An itemset's last item has all that can hold it."""

    plan: Partitioning

    @property
    def partitions(self) -> int:
        return len(self.plan.groups)

    def destinations(self, itemsets: ItemsetArray) -> Iterable[tuple[int, Array]]:
        last = np.maximum.reduceat(self.plan.ranking.rank[itemsets.items], itemsets.offsets[:-1])
        return rows_by(last % self.partitions)


@dataclass(frozen=True)
class FromSupersets(ByLastItem):
    """For results that lack some subsets: closed, maximal or constrained ones."""

    of_equal_sets: np.ufunc
    """How their counts combine."""

    def route(self, blocks: Iterator[BasketBlock]) -> Iterator[Routed[Any]]:
        return shard(Constant(self.plan), blocks, self.of_equal_sets)

    def index(self, blocks: Iterator[Any]) -> SupersetIndex:
        parts: list[ItemsetArray] = list(verified(blocks, self.plan.checksum))
        are_closed_itemsets = self.of_equal_sets is np.maximum
        if are_closed_itemsets:  # `min_length` may have hidden a closed single item
            freq = self.plan.dictionary.freq[self.plan.ranking.item]
            parts.append(ItemsetArray.singles(np.arange(len(freq)), freq))
        sets = ItemsetArray.concat(parts).merged(self.of_equal_sets)
        return SupersetIndex(sets, self.plan.ranking.rank, largest=are_closed_itemsets)
