"""Where the support counts that rules need come from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand
from fpdist.arrays.itemsets import ItemsetArray, rows_by
from fpdist.engine.dataset import Constant, Dataset, Routed
from fpdist.fpgrowth.count import Totals
from fpdist.fpgrowth.partition import Groups, Partitioning
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.shard import Shard, received, shard
from fpdist.fpgrowth.workload import Workload
from fpdist.kernels.itemsets import Array
from fpdist.rules.support import ItemsetTable, SupersetIndex
from fpdist.settings import Settings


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
        sets = ItemsetArray.concat(list(received(self.plan, blocks))).merged(self.combine)
        return SupersetIndex(sets, self.plan.ranking.rank, self.combine is np.maximum)

    def partition_of(self, itemsets: ItemsetArray) -> Array:
        """That of its last item, which gets every basket that could hold it."""
        last = np.maximum.reduceat(self.plan.ranking.rank[itemsets.items], itemsets.offsets[:-1])
        partitions: Array = last % self.partitions
        return partitions
