"""Estimates, from the items' counts alone, of the time and memory that mining each will take."""

from dataclasses import dataclass

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import offsets_of
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.totals import Totals
from fpdist.kernels.itemsets import Array

STEP_COST = 20  # a step of the search costs about as much as reading this many items
WORK_PER_GROUP = 100_000  # less is not worth a task of its own
# The search is estimated only for the commonest items of the largest segments: it is deep there.
DENSE_ITEMS, DENSE_SEGMENTS, BINS = 128, 8, 256


@dataclass(frozen=True)
class Workload:
    """Estimates for each rank, in items read."""

    base: Array
    """The size of its conditional pattern base."""
    search: Array
    """The cost of the search below it, which groups can share."""
    nodes: float
    """In the trees of all groups together."""
    all_rows: float
    all_items: float
    """The frequent items in all the baskets."""

    @classmethod
    def of(cls, dictionary: ItemDictionary, ranking: Ranking, totals: Totals) -> "Workload":
        segment, freq = dictionary.segment[ranking.item], dictionary.freq[ranking.item]
        share = freq / dictionary.baskets[segment]
        rows = freq * totals.rows / max(dictionary.baskets.sum(), 1)  # a weighted basket is one row
        # An item is more likely to be in a long basket, so its baskets are longer than the mean.
        unevenness = min(2 * totals.pairs * totals.rows / max(totals.items, 1) ** 2, 4)
        base = rows * (1 + _path_lengths(segment, share, ranking.whole_baskets) * unevenness)
        search = STEP_COST * _search_steps(dictionary, segment, share, ranking.goal.max_length)
        return cls(
            base * ranking.is_root,
            search * ranking.is_root,
            rows[ranking.is_root].sum(),
            totals.rows,
            rows.sum(),
        )

    def groups_needed(self, cores: int, budget: float) -> int:
        """Enough groups to use the cores, and for each one's tree to fit the `budget`."""
        work = self.base.sum() + self.search.sum()
        groups = int(np.clip(work // WORK_PER_GROUP, min(cores, 2), cores))
        while groups < len(self.base) and self.footprint(groups) > 0.8 * budget:
            groups += cores
        return groups

    def footprint(self, groups: int) -> float:
        """The bytes that each of so many groups would need."""
        nodes = self.nodes / groups
        rows = _distinct(nodes, self.all_rows)
        items = _distinct(self.base.sum() / groups, self.all_items)
        return footprint(rows, items, nodes)


def footprint(rows: float, items: float, nodes: float) -> float:
    """The bytes that a group needs to gather its transactions and build their tree."""
    return 48 * rows + 8 * items + 16 * nodes


def _path_lengths(segment: Array, share: Array, whole_baskets: bool) -> Array:
    """For each rank, the mean length of a path in its pattern base, if items were independent.

    A path may hold the items of its segment up to that rank or, in whole baskets, all of them.
    """
    shares_before = np.append(0, np.cumsum(share))
    first_rank = offsets_of(np.bincount(segment))
    end = first_rank[segment + 1] if whole_baskets else np.arange(len(share)) + 1
    lengths: Array = shares_before[end] - shares_before[first_rank[segment]]
    return lengths


def _search_steps(
    dictionary: ItemDictionary, segment: Array, share: Array, max_length: int
) -> Array:
    """For each rank, how many itemsets the search below it visits."""
    steps = np.zeros(len(share))
    items_in_segment = np.bincount(segment, share, len(dictionary.baskets)) * dictionary.baskets
    for large in np.argsort(-items_in_segment)[:DENSE_SEGMENTS]:
        if len(ranks := np.flatnonzero(segment == large)[:DENSE_ITEMS]):
            floor = dictionary.min_count[large] / dictionary.baskets[large]
            short_enough = len(ranks) ** min(max_length - 1, 8)
            steps[ranks] = _independent_itemsets(share[ranks], floor).clip(max=short_enough)
    return steps


def _distinct(draws: float, among: float) -> float:
    """How many of some things are hit by so many random draws.

    A group gets a basket once, however many of its items are in it.
    """
    return float(among * -np.expm1(-draws / max(among, 1)))


def _independent_itemsets(shares: Array, floor: float) -> Array:
    """How many frequent itemsets would end in each item, if items were independent.

    An itemset's share is then the product of its items', so their logarithms add up. These are
    rounded to BINS steps between 1 and `floor`, and the subsets within that range are counted.
    """
    drop = np.rint(np.log(shares) / min(np.log(floor), -1e-9) * BINS).astype(int).clip(0, BINS)
    by_drop = np.zeros(BINS + 1)
    by_drop[0] = 1
    counts = np.zeros(len(shares))
    for index, step in enumerate(drop):
        extended = by_drop[: BINS + 1 - step].copy()
        counts[index] = extended.sum()
        by_drop[step:] += extended
    return counts
