"""Top-k: find the count of each segment's K-th most frequent itemset, to mine at that threshold.

This is FP-growth too, but it keeps only a histogram of counts, and raises its own threshold.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import sizes
from fpdist.arrays.itemsets import offsets_of
from fpdist.engine.dataset import Broadcast
from fpdist.fpgrowth.count import FIRST_TOP_K_ITEMS, Counted, min_counts
from fpdist.fpgrowth.mine import mine
from fpdist.fpgrowth.miner import FAMILIES_AT_ONCE, Miner
from fpdist.fpgrowth.partition import Partitioning, partition
from fpdist.fpgrowth.shard import shard
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings

DENSE_ITEMS = 8


class Histogram(NamedTuple):
    """How many itemsets of a segment have a count."""

    segment: Array
    freq: Array
    itemsets: Array

    def where(self, wanted: Array) -> "Histogram":
        return Histogram(*(column[wanted] for column in self))


NOTHING = Histogram(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def raise_threshold(counted: Counted, settings: Settings) -> ItemDictionary:
    """The items that are frequent at the threshold which leaves each segment K itemsets."""
    items, k = counted.dictionary, settings.top_k or 0
    floor = min_counts(items.baskets, settings)
    guess, settled = _first_guess(items, k), np.zeros(len(floor), bool)
    most = FIRST_TOP_K_ITEMS + k
    while not settled.all():
        unsettled = items.at_least(np.where(settled, np.iinfo(np.int64).max, guess))
        _, last = _best(_histograms(counted, partition(counted, unsettled, settings), k), k)
        guess[last.segment], settled[last.segment] = last.freq, True
        settled |= guess == floor
        guess = np.where(settled, guess, np.maximum(guess // 4, floor))
        while (guess < items.min_count).any():  # rarer items are needed than have been fetched
            items = counted.commonest(most := 16 * most)
    return items.at_least(guess)


def _histograms(counted: Counted, plan: Partitioning, k: int) -> list[Histogram]:
    shared = counted.baskets.broadcast(plan)
    shards = counted.baskets.map_partitions(partial(shard, shared))
    mined = shards.shuffle(len(plan.groups), ordered=False).map_partitions_with_index(
        partial(mine, shared, search=partial(_search, shared, k))
    )
    outputs = mined.filter(lambda some: some.found is None or len(some.found.freq)).collect()
    if finer := plan.regrouped([some.report for some in outputs if some.report], counted.totals):
        return _histograms(counted, finer, k)
    return [some.found for some in outputs if some.found]


def _best(parts: Sequence[Histogram], k: int) -> tuple[Histogram, Histogram]:
    """The bars that hold each segment's top K, and the last of them where there are that many."""
    bars = Histogram(*map(np.concatenate, zip(NOTHING, *parts, strict=True)))
    bars = bars.where(np.lexsort((-bars.freq, bars.segment)))
    new = np.flatnonzero(np.diff(bars.segment, prepend=-1) | np.diff(bars.freq, prepend=-1))
    if not len(new):
        return NOTHING, NOTHING
    bars = bars.where(new)._replace(itemsets=np.add.reduceat(bars.itemsets, new).clip(max=k))
    before = np.cumsum(bars.itemsets) - bars.itemsets
    before -= before[np.searchsorted(bars.segment, bars.segment)]
    return bars.where(before < k), bars.where((before < k) & (before + bars.itemsets >= k))


def _first_guess(dictionary: ItemDictionary, k: int) -> Array:
    """For each segment, a threshold that is cheap to try and may well leave K itemsets."""
    guess = dictionary.min_count.copy()
    _, kth_item = _best(
        [Histogram(dictionary.segment, dictionary.freq, np.ones(len(dictionary)))], k
    )
    guess[kth_item.segment] = kth_item.freq
    # Where several items are each in a quarter of the baskets, their combinations are plenty.
    quarter = dictionary.baskets // 4
    common = dictionary.segment[dictionary.freq > quarter[dictionary.segment]]
    dense = np.bincount(common, minlength=len(guess)) >= DENSE_ITEMS
    return np.where(dense, np.maximum(guess, quarter), guess)


def _search(plan: Broadcast[Partitioning], k: int, miner: Miner) -> Iterator[Histogram]:
    """A group's best counts. Once a segment has K itemsets, only better ones are looked for."""
    dictionary, ranking = plan.value.dictionary, plan.value.ranking
    first_rank = offsets_of(np.bincount(dictionary.segment[ranking.item]))
    current = NOTHING
    for families in miner.families(at_once=int(np.clip(k // 2, 1024, FAMILIES_AT_ONCE))):
        if not len(families):
            yield NOTHING
            continue
        segment = dictionary.segment[families.firsts >> 1]
        itemsets = sizes(families, ranking.goal.min_length, ranking.goal.max_length)
        bars, last = _best([current, Histogram(segment, families.counts, itemsets)], k)
        # Segments are searched one after the other, so all but the latest are complete.
        current, last = (
            bars.where(bars.segment == segment[-1]),
            last.where(last.segment == segment[-1]),
        )
        yield bars.where(bars.segment != segment[-1])
        if len(last.freq):
            first, end = first_rank[segment[-1]], first_rank[segment[-1] + 1]
            miner.min_count[first:end] = last.freq[0] + 1
    yield current
