"""Top-k: find the count of each segment's K-th most frequent itemset, to mine at that threshold.

This is FP-growth too, but it keeps only a histogram of counts, and raises its own threshold.
"""

from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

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
LEAST_AT_ONCE = 1024
PATIENCE = 20_000  # families beyond K
NEVER = np.iinfo(np.int64).max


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
        unsettled = items.at_least(np.where(settled, NEVER, guess))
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
    """A group's best counts in each segment.

    On dense data a depth-first search can find ever better itemsets for very long. That segment is
    then searched again at higher thresholds, chosen by bisection.
    """
    dictionary, ranking = plan.value.dictionary, plan.value.ranking
    segment, left = dictionary.segment[ranking.item], miner.min_count.copy()
    search, patience = partial(_rising_search, plan.value, k, miner), PATIENCE + k
    while (slow := (yield from search(patience))) is not None:
        own = segment == slow
        # There are K itemsets at the count `low`, and fewer at `high`.
        low, high = miner.min_count[own][0] - 1, dictionary.freq[ranking.item[own]].max() + 1
        while True:
            threshold = max(int(np.sqrt(float(low) * high)), low + 1) if high > low + 1 else low
            miner.restart(np.where(own, threshold, NEVER))
            bars: list[Histogram] = []
            if (
                yield from _into(bars, search(patience if threshold > low else np.inf))
            ) is not None:
                low = miner.min_count[own][0] - 1
            elif len(_best(bars, k)[1].freq):
                break
            else:
                high = threshold
        yield from bars
        left[segment <= slow] = NEVER
        miner.restart(left)


def _into(
    bars: list[Histogram], search: Generator[Histogram, None, int | None]
) -> Generator[Histogram, None, int | None]:
    """Hold back what a search finds, but keep yielding, so that it can be stopped."""
    while True:
        try:
            bars.append(next(search))
        except StopIteration as end:
            return cast(int | None, end.value)
        yield NOTHING


def _rising_search(
    plan: Partitioning, k: int, miner: Miner, patience: float
) -> Generator[Histogram, None, int | None]:
    """Once a segment has K itemsets, look only for better ones.

    Returns the segment that was left unfinished after more families than its `patience`, if any.
    """
    dictionary, ranking = plan.dictionary, plan.ranking
    first_rank = offsets_of(np.bincount(dictionary.segment[ranking.item]))
    current, seen = NOTHING, 0
    for families in miner.families(at_once=min(max(k // 2, LEAST_AT_ONCE), FAMILIES_AT_ONCE)):
        if not len(families):
            yield NOTHING
            continue
        segment = dictionary.segment[families.firsts >> 1]
        latest = segment[-1]
        seen = seen * (latest in current.segment[:1]) + int((segment == latest).sum())
        itemsets = sizes(families, ranking.goal.min_length, ranking.goal.max_length)
        bars, last = _best([current, Histogram(segment, families.counts, itemsets)], k)
        # Segments are searched one after the other, so all but the latest are complete.
        current, last = bars.where(bars.segment == latest), last.where(last.segment == latest)
        yield bars.where(bars.segment != latest)
        if len(last.freq):
            miner.min_count[first_rank[latest] : first_rank[latest + 1]] = last.freq[0] + 1
            if seen > patience and last.freq[0] < current.freq[0]:
                return int(latest)
    yield current
    return None
