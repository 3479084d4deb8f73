"""Rules from more itemsets than one task can hold, with hardly any travel.

The itemsets are partitioned by their suffix: their last items by rank, as in the search. Dropping
any other item leaves an antecedent with the same suffix, so most candidates are judged where they
are. Those that drop an item of the suffix go to their antecedent's partition, and are judged
there. Both travel as families.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fpdist.arrays import families as family
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import Families
from fpdist.arrays.itemsets import ItemsetArray, narrow, rows_by
from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset, Routed
from fpdist.fpgrowth.rank import Ranking
from fpdist.kernels.itemsets import Array
from fpdist.rules.generate import Candidates
from fpdist.rules.lookup import Source
from fpdist.rules.table import Holds, ItemsetTable, table_bytes

BUCKET_BITS = 13  # suffixes are hashed to buckets, and whole buckets are given to partitions
LONGEST_SUFFIX = 8


class _Visitors(NamedTuple):
    """Candidates on their way: each member of a family is an antecedent of the item beside it."""

    antecedents: Families
    consequents: Array


@dataclass(frozen=True)
class BySuffix(Source):
    item: Array  # per rank
    rank: Array  # per item
    item_freq: Array
    longest: int
    depth: int
    """The number of items in a suffix."""
    partition_of_bucket: Array

    @classmethod
    def of(
        cls,
        families: Dataset[Families],
        dictionary: ItemDictionary,
        longest: int,
        budget: float,
    ) -> "BySuffix":
        """With the shortest suffixes whose itemsets fit the `budget` of bytes, and all cores."""
        ranking = Ranking.by_frequency(dictionary)
        plan = cls(ranking.item, ranking.rank, dictionary.freq, longest, 1, np.zeros(1, np.int64))
        while True:
            sizes = sum(families.map_partitions(plan._bucket_bytes).collect(), np.zeros(1))
            share = max(min(budget, sizes.sum() / families.cores), 1)
            if sizes.max() <= budget / 2 or plan.depth == LONGEST_SUFFIX:
                break
            plan = replace(plan, depth=plan.depth + 1)
        # Cut the line of buckets into equal pieces. One may run over by a bucket.
        share = min(share, max(budget - sizes.max(), budget / 2))
        pieces = np.unique((np.cumsum(sizes) - sizes) // share, return_inverse=True)[1]
        return replace(plan, partition_of_bucket=np.resize(pieces, 1 << BUCKET_BITS))

    @property
    def partitions(self) -> int:
        return int(self.partition_of_bucket.max()) + 1

    def candidates(
        self, families: Dataset[Families], generator: Candidates, single: bool
    ) -> Dataset[RuleArray]:
        """With `single` consequents, each has its antecedent's count. Longer ones are pruned."""
        own = families.map_partitions(self.route)
        if not single:
            return own.shuffle(self.partitions).map_partitions(
                lambda blocks: self._generate(generator, blocks, iter(()))
            )
        return own.cogroup(
            families.flat_map(self._visitors),
            self.partitions,
            lambda _, blocks, visitors: self._generate(generator, blocks, visitors),
        )

    def route(self, blocks: Iterator[Families]) -> Iterator[Routed[Families]]:
        for block in blocks:
            ranked = self._with_fixed_suffix(block, self.depth)
            by_item = ranked.relabelled(self.item)
            for partition, rows in rows_by(self._partition(ranked.plain)):
                yield Routed(partition, by_item.take(rows))

    def index(self, blocks: Iterator[Families]) -> ItemsetTable:
        return ItemsetTable(list(blocks), self.longest, self.item_freq, Holds.ONE_PARTITION)

    def destinations(self, itemsets: ItemsetArray) -> Iterator[tuple[int, Array]]:
        return rows_by(self._partition(itemsets.relabelled(self.rank)))

    def _generate(
        self, generator: Candidates, blocks: Iterator[Families], visitors: Iterator[_Visitors]
    ) -> Iterator[RuleArray]:
        table = self.index(blocks)
        for batch in table.longer_itemsets().blocks(table.batch_size):
            yield from generator.of(batch, table)
        for antecedents, consequents in visitors:
            # A single item's count is in every partition, so those rules were made at home.
            for some, rows in family.expand(antecedents, 2, self.longest - 1):
                alone = ItemsetArray.singles(consequents[rows])
                yield generator.confident(some, alone, table.counts_of(some))

    def _visitors(self, block: Families) -> Iterator[Routed[_Visitors]]:
        """The candidates whose consequent is in the suffix, and whose antecedent is elsewhere."""
        ranked = self._with_fixed_suffix(block, self.depth + 1)
        for from_end in range(1, self.depth + 1):
            whole = ranked.where(ranked.lengths >= max(from_end, 3))
            dropped = whole.codes.offsets[1:] - from_end
            consequents = self.item[whole.plain.items[dropped]]
            rest = whole.without(dropped)
            partition = self._partition(rest.plain)
            away = np.flatnonzero(partition != self._partition(whole.plain))
            rest = rest.relabelled(self.item)
            for to, rows in rows_by(partition[away]):
                yield Routed(to, _Visitors(rest.take(away[rows]), narrow(consequents[away[rows]])))

    def _bucket_bytes(self, blocks: Iterator[Families]) -> list[Array]:
        sizes = np.zeros(1 << BUCKET_BITS)
        for block in blocks:
            ranked = self._with_fixed_suffix(block, self.depth)
            members = family.sizes(ranked, 2, self.longest)
            size = table_bytes(members, members * family.mean_lengths(ranked, self.longest))
            sizes += np.bincount(self._bucket(ranked.plain), size, len(sizes))
        return [sizes]

    def _with_fixed_suffix(self, families: Families, depth: int) -> Families:
        """As ascending ranks, and split until the last `depth` items of each are required."""
        families, done = families.relabelled(self.rank), []
        while len(families):
            is_unsure = _in_suffix(families.codes, depth) & families.flags
            is_fixed = families.codes.sums(is_unsure) == 0
            done.append(families.where(is_fixed))
            # Each of the others becomes two: with its last optional item, and without it.
            families = families.where(~is_fixed)
            last_optional = np.flatnonzero(families.flags)[np.cumsum(families.flags_per_set()) - 1]
            flags = families.flags
            flags[last_optional] = False
            with_it = Families.of(families.plain, flags)
            families = Families.concat([with_it, families.without(last_optional)])
        return Families.concat(done)

    def _bucket(self, ranked: ItemsetArray) -> Array:
        lengths = ranked.lengths.clip(max=self.depth)
        suffixes = ItemsetArray.of(lengths, ranked.items[_in_suffix(ranked, self.depth)])
        buckets: Array = (suffixes.hashes() >> np.uint64(64 - BUCKET_BITS)).astype(np.int64)
        return buckets

    def _partition(self, ranked: ItemsetArray) -> Array:
        partitions: Array = self.partition_of_bucket[self._bucket(ranked)]
        return partitions


def _in_suffix(sets: ItemsetArray, depth: int) -> Array:
    """For each place in the items."""
    inside: Array = np.repeat(sets.offsets[1:] - depth, sets.lengths) <= np.arange(len(sets.items))
    return inside
