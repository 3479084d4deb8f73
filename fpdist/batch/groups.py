"""Which group mines which item: equal estimated cost, with the heaviest items shared."""

from dataclasses import dataclass

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import offsets_of
from fpdist.batch.count import Totals
from fpdist.batch.rank import Ranking
from fpdist.kernels.itemsets import Array

LAPS = 16  # pieces of work per group; dealing them in turn evens out the estimate's errors
STEP_COST = 20  # a step of the search costs about as much as reading this many items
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
    def of(cls, catalog: ItemDictionary, ranking: Ranking, totals: Totals) -> "Workload":
        segment, freq = catalog.segment[ranking.item], catalog.freq[ranking.item]
        share = freq / catalog.baskets[segment]
        before = np.append(0, np.cumsum(share))
        first_rank = offsets_of(np.bincount(segment))
        first, end = first_rank[segment], first_rank[segment + 1]
        last = end if ranking.whole_baskets else np.arange(len(ranking)) + 1
        rows = freq * totals.rows / max(totals.baskets, 1)
        # An item is more likely to be in a long basket, so its baskets are longer than the mean.
        unevenness = min(2 * totals.pairs * totals.rows / max(totals.items, 1) ** 2, 4)
        base = rows * (1 + (before[last] - before[first]) * unevenness)

        search = np.zeros(len(ranking))
        sizes = np.bincount(segment, share, len(catalog.baskets)) * catalog.baskets
        for large in np.argsort(-sizes)[:DENSE_SEGMENTS]:
            ranks = np.flatnonzero(segment == large)[:DENSE_ITEMS]
            floor = catalog.min_count[large] / catalog.baskets[large] if len(ranks) else 1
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

    def groups_needed(self, cores: int, room: float) -> int:
        """Enough groups to use the cores, and for each group's tree to fit in `room` bytes."""
        work = self.base.sum() + self.search.sum()
        groups = int(np.clip(work // 1e5, min(cores, 2), cores))
        while groups < len(self.base) and self.footprint(groups) > 0.8 * room:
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
    """How many frequent itemsets would end in each item, if items were independent."""
    drop = np.rint(np.log(shares) / min(np.log(floor), -1e-9) * BINS).astype(int).clip(0, BINS)
    by_drop = np.zeros(BINS + 1)
    by_drop[0] = 1
    counts = np.zeros(len(shares))
    for index, step in enumerate(drop):
        extended = by_drop[: BINS + 1 - step].copy()
        counts[index] = extended.sum()
        by_drop[step:] += extended
    return counts


@dataclass(frozen=True)
class Groups:
    """Group g takes part part[i] of parts[i] of the rank ranks[i], for its stretch of i."""

    offsets: Array
    ranks: Array
    part: Array
    parts: Array

    @classmethod
    def balanced(cls, workload: Workload, groups: int) -> "Groups":
        """Lay the items along a line by cost, cut it into equal pieces, and deal those out.

        Neighbours stay together, so a small segment's baskets go to one group only.
        """
        ranks = np.flatnonzero(workload.base)
        cost = (workload.base + workload.search)[ranks]
        piece = cost.sum() / (groups * LAPS)
        first = ((np.cumsum(cost) - cost) / piece).astype(np.int64)
        # Each part reads the whole base again, so it must bring more search than that.
        parts = workload.search[ranks] / np.maximum(piece, workload.base[ranks])
        return cls.of(ranks, first, parts.clip(1, groups).astype(np.int64), groups)

    @classmethod
    def of(cls, ranks: Array, first: Array, parts: Array, groups: int) -> "Groups":
        part = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
        group = (np.repeat(first, parts) + part) % groups
        order = np.argsort(group, kind="stable")
        offsets = offsets_of(np.bincount(group, minlength=groups))
        return cls(
            offsets, np.repeat(ranks, parts)[order], part[order], np.repeat(parts, parts)[order]
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def stretch(self, group: int) -> slice:
        return slice(self.offsets[group], self.offsets[group + 1])
