"""One group's search for the counts of its K most frequent itemsets, in each segment.

Once the search has found K itemsets, it looks only for better ones, so its threshold rises. On
dense data it can keep finding slightly better ones for very long. It then gives that segment up,
and searches it again from higher thresholds, which are chosen by bisection.

The functions yield an empty histogram now and then, which lets the caller stop a long search.
"""

import math
from collections.abc import Iterator

import numpy as np

from fpdist.arrays.families import sizes
from fpdist.arrays.itemsets import offsets_of
from fpdist.engine.dataset import Broadcast
from fpdist.fpgrowth.histogram import Histogram
from fpdist.fpgrowth.miner import FAMILIES_AT_ONCE, Miner
from fpdist.fpgrowth.partition import Partitioning
from fpdist.kernels.itemsets import Array

LEAST_AT_ONCE = 1024
PATIENCE = 20_000  # families beyond K
NEVER = np.iinfo(np.int64).max  # as a threshold, it leaves a segment out


def best_counts(plan: Broadcast[Partitioning], k: int, miner: Miner) -> Iterator[Histogram]:
    segment_of_rank = plan.value.dictionary.segment[plan.value.ranking.item]
    thresholds = miner.min_count.copy()
    while True:
        search = _RisingSearch(plan.value, k, miner, PATIENCE + k)
        yield from search
        if search.given_up is None:
            return
        yield from _bisect(plan.value, k, miner, segment_of_rank == search.given_up)
        thresholds[segment_of_rank <= search.given_up] = NEVER  # those are done
        miner.restart(thresholds)


def _bisect(plan: Partitioning, k: int, miner: Miner, in_segment: Array) -> Iterator[Histogram]:
    """Search the ranks of one segment, which the miner has just given up."""

    def kth_count_so_far() -> int:
        return int(miner.min_count[in_segment][0]) - 1

    # There are K itemsets at the count `low`, and fewer at `high`.
    low = kth_count_so_far()
    high = int(plan.dictionary.freq[plan.ranking.item[in_segment]].max()) + 1
    while True:
        if high > low + 1:
            threshold, patience = max(math.isqrt(low * high), low + 1), float(PATIENCE + k)
        else:
            threshold, patience = low, math.inf
        miner.restart(np.where(in_segment, threshold, NEVER))
        search, found = _RisingSearch(plan, k, miner, patience), []
        for bars in search:  # held back until it is known that they are the answer
            found.append(bars)
            yield Histogram.empty()
        if search.given_up is not None:
            low = kth_count_so_far()
        elif len(Histogram.concat(found).kth(k)):
            yield from found
            return
        else:
            high = threshold


class _RisingSearch:
    """Iterating over it runs the miner, and gives the best bars of each finished segment."""

    def __init__(self, plan: Partitioning, k: int, miner: Miner, patience: float) -> None:
        self._plan, self._k, self._miner, self._patience = plan, k, miner, patience
        self.given_up: int | None = None
        """The segment at which it stopped, after more families there than its `patience`."""

    def __iter__(self) -> Iterator[Histogram]:
        dictionary, ranking, k = self._plan.dictionary, self._plan.ranking, self._k
        first_rank = offsets_of(np.bincount(dictionary.segment[ranking.item]))
        at_once = min(max(k // 2, LEAST_AT_ONCE), FAMILIES_AT_ONCE)
        # Segments are searched one after the other. These are of the one that is under way.
        current, best, families_seen = -1, Histogram.empty(), 0

        for families in self._miner.families(at_once):
            if not len(families):
                yield Histogram.empty()
                continue
            segment = dictionary.segment[families.firsts]
            if segment[-1] != current:
                current, families_seen = int(segment[-1]), 0
            families_seen += int((segment == current).sum())
            itemsets = sizes(families, ranking.goal.min_length, ranking.goal.max_length)
            bars = Histogram.concat([best, Histogram(segment, families.counts, itemsets)]).top(k)
            best = bars.where(bars.segment == current)
            yield bars.where(bars.segment != current)

            if best.itemsets.sum() >= k:
                highest, kth = best.freq[0], best.freq[-1]
                self._miner.min_count[first_rank[current] : first_rank[current + 1]] = kth + 1
                if families_seen > self._patience and kth < highest:
                    self.given_up = current
                    return
        yield best
