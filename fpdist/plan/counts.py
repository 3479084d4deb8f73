"""Where the counts that rules need come from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import members
from fpdist.arrays.itemsets import ItemsetArray, rows_by
from fpdist.batch.count import Totals
from fpdist.batch.groups import Groups
from fpdist.batch.lookup import Lookup, Supersets, Table
from fpdist.batch.rank import Ranking
from fpdist.engine.dataset import Blocks, Letter
from fpdist.kernels.itemsets import Array
from fpdist.plan.transactions import Shuffle
from fpdist.settings import Settings


class Source(Protocol):
    """The part of a source of counts that travels to the tasks."""

    def send(self, index: int, blocks: Iterator[Any]) -> Iterator[Letter]:
        """Divide the source's blocks among the owners."""

    def lookup(self, owner: int, letters: Iterator[Any]) -> Lookup:
        """Make one owner's part ready for questions."""

    def owners_of(self, itemsets: ItemsetArray) -> Array: ...


@dataclass(frozen=True)
class FromItemsets:
    """A result that has every subset of its itemsets holds their counts itself."""

    catalog: ItemDictionary
    longest: int
    owners: int = 1

    def send(self, _: int, blocks: Iterator[ItemsetArray]) -> Iterator[Letter]:
        for families in blocks:
            for itemsets, _rows in members(families, 2, self.longest):
                for owner, rows in rows_by(self.owners_of(itemsets)):
                    yield Letter(owner, itemsets.take(rows))

    def lookup(self, _: int, letters: Iterator[ItemsetArray]) -> Table:
        items = len(self.catalog)
        singles = ItemsetArray.of(np.ones(items, np.int64), np.arange(items), self.catalog.freq)
        return Table(ItemsetArray.concat([*letters, singles]))

    def owners_of(self, itemsets: ItemsetArray) -> Array:
        # The high bits, since the low ones choose the slot in the owner's table.
        return (itemsets.hashes() >> np.uint64(32)) % np.uint64(self.owners)


@dataclass(frozen=True)
class FromSupersets:
    """Any other result counts them in the baskets, or in its closed itemsets."""

    shuffle: Shuffle

    @classmethod
    def of(
        cls, catalog: ItemDictionary, supersets: "SupersetBlocks", owners: int
    ) -> "FromSupersets":
        ranking = Ranking.of(catalog, Settings())
        ranks = np.arange(len(ranking))
        groups = Groups.of(ranks, ranks, np.ones_like(ranks), owners)
        return cls(
            Shuffle(catalog, ranking, groups, supersets.totals.fingerprint, supersets.combine)
        )

    def send(self, index: int, blocks: Iterator[Any]) -> Iterator[Letter]:
        return self.shuffle.send(index, blocks)

    def lookup(self, owner: int, letters: Iterator[Any]) -> Supersets:
        sets = self.shuffle.receive(owner, letters, room=float("inf"))
        assert isinstance(sets, ItemsetArray)
        combine = self.shuffle.combine
        return Supersets(sets.merged(combine), self.shuffle.ranking.rank, combine is np.maximum)

    def owners_of(self, itemsets: ItemsetArray) -> Array:
        last = np.maximum.reduceat(self.shuffle.ranking.rank[itemsets.items], itemsets.offsets[:-1])
        owners: Array = last % len(self.shuffle.groups)
        return owners


@dataclass(frozen=True)
class SupersetBlocks:
    """Encoded baskets, whose counts add up, or closed itemsets, of which the largest counts."""

    blocks: Blocks
    totals: Totals
    combine: np.ufunc
