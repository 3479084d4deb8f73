"""The count of the K-th most frequent itemset of each segment."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import sizes
from fpdist.arrays.itemsets import offsets_of
from fpdist.batch.mine import FAMILIES_AT_ONCE, Miner
from fpdist.batch.rank import Ranking
from fpdist.kernels.itemsets import Array

DENSE_ITEMS = 8


class Histogram(NamedTuple):
    """How many itemsets of a segment have a count."""

    segment: Array
    freq: Array
    itemsets: Array

    def where(self, wanted: Array) -> "Histogram":
        return Histogram(*(column[wanted] for column in self))


NOTHING = Histogram(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


def best(parts: Sequence[Histogram], k: int) -> tuple[Histogram, Histogram]:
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


def first_guess(catalog: ItemDictionary, k: int) -> Array:
    """For each segment, a threshold that is cheap to try and may well leave K itemsets."""
    guess = catalog.min_count.copy()
    _, kth_item = best([Histogram(catalog.segment, catalog.freq, np.ones(len(catalog)))], k)
    guess[kth_item.segment] = kth_item.freq
    # Where several items are each in a quarter of the baskets, their combinations are plenty.
    quarter = catalog.baskets // 4
    common = catalog.segment[catalog.freq > quarter[catalog.segment]]
    dense = np.bincount(common, minlength=len(guess)) >= DENSE_ITEMS
    return np.where(dense, np.maximum(guess, quarter), guess)


def search(miner: Miner, catalog: ItemDictionary, ranking: Ranking, k: int) -> Iterator[Histogram]:
    """A group's best counts. Once a segment has K itemsets, only better ones are looked for."""
    first_rank = offsets_of(np.bincount(catalog.segment[ranking.item]))
    current = NOTHING
    for families in miner.families(at_once=int(np.clip(k // 2, 1024, FAMILIES_AT_ONCE))):
        if not len(families):
            yield NOTHING
            continue
        segment = catalog.segment[families.firsts >> 1]
        itemsets = sizes(families, ranking.goal.min_length, ranking.goal.max_length)
        bars, last = best([current, Histogram(segment, families.counts, itemsets)], k)
        current, last = (
            bars.where(bars.segment == segment[-1]),
            last.where(last.segment == segment[-1]),
        )
        yield bars.where(bars.segment != segment[-1])
        if len(last.freq):
            first, end = first_rank[segment[-1]], first_rank[segment[-1] + 1]
            miner.min_count[first:end] = last.freq[0] + 1
    yield current
