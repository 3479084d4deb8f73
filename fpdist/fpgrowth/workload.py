"""Estimates, from the items' counts alone, of the time and memory that mining each will take."""

from dataclasses import dataclass

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import offsets_of
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.totals import Totals
from fpdist.kernels.itemsets import Array

STEP_COST = 20  # a step of the search costs about as much as reading this many items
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
    all_rows: float
    all_items: float

    @classmethod
    def of(cls, dictionary: ItemDictionary, ranking: Ranking, totals: Totals) -> "Workload":
        segment, freq = dictionary.segment[ranking.item], dictionary.freq[ranking.item]
        share = freq / dictionary.baskets[segment]
        before = np.append(0, np.cumsum(share))
        first_rank = offsets_of(np.bincount(segment))
        first, end = first_rank[segment], first_rank[segment + 1]
        last = end if ranking.whole_baskets else np.arange(len(ranking)) + 1
        rows = freq * totals.rows / max(dictionary.baskets.sum(), 1)
        # An item is more likely to be in a long basket, so its baskets are longer than the mean.
        unevenness = min(2 * totals.pairs * totals.rows / max(totals.items, 1) ** 2, 4)
        base = rows * (1 + (before[last] - before[first]) * unevenness)

        search = np.zeros(len(ranking))
        sizes = np.bincount(segment, share, len(dictionary.baskets)) * dictionary.baskets
        for large in np.argsort(-sizes)[:DENSE_SEGMENTS]:
            ranks = np.flatnonzero(segment == large)[:DENSE_ITEMS]
            floor = dictionary.min_count[large] / dictionary.baskets[large] if len(ranks) else 1
            steps = _independent_itemsets(share[ranks], floor)
            search[ranks] = STEP_COST * steps.clip(
                max=len(ranks) ** min(ranking.goal.max_length - 1, 8)
            )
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
        groups = int(np.clip(work // 1e5, min(cores, 2), cores))
        while groups < len(self.base) and self.footprint(groups) > 0.8 * budget:
            groups += cores
        return groups

    def footprint(self, groups: int) -> float:
        nodes = self.nodes / groups
        rows, items = (
            _distinct(nodes, self.all_rows),
            _distinct(self.base.sum() / groups, self.all_items),
        )
        return footprint(rows, items, nodes)


def footprint(rows: float, items: float, nodes: float) -> float:
    """The bytes that a group needs to gather its transactions and build their tree."""
    return 48 * rows + 8 * items + 16 * nodes


def _distinct(draws: float, among: float) -> float:
    """A group gets a basket once, however many of its items are in it."""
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
