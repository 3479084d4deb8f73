"""Top-k: what a group can tell of the count of each segment's K-th most frequent pattern.

A group halves its threshold until it finds K patterns. It gives up a search that finds far more,
and then bisects.
"""

from collections.abc import Iterator

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.fpgrowth.histogram import Histogram
from fpdist.kernels.itemsets import Array
from fpdist.sequences.arrays import NO_PATTERNS, PatternArray, opening
from fpdist.sequences.searcher import UNLIMITED, Searcher

PATIENCE = 20_000  # patterns beyond K


def best_patterns(k: int, searcher: Searcher, nodes: Array) -> Iterator[PatternArray]:
    """Patterns whose K highest counts, in each segment, are those of all the group's patterns."""
    dictionary = searcher.query.dictionary
    floor = dictionary.min_count
    # A search at `low` was given up, and one at `high` was finished.
    low, high = np.zeros_like(floor), dictionary.baskets + 1
    is_open, enough = floor < high, np.zeros(len(floor), bool)
    while is_open.any():
        between = np.maximum(np.sqrt(low * high.astype(float)).astype(np.int64), low + 1)
        threshold = np.where(low > 0, between, np.maximum(high // 2, floor))
        goal = searcher.goal(nodes, np.where(is_open, threshold, UNLIMITED))
        goal.quotas[:] = k + PATIENCE
        yield from (NO_PATTERNS for _ in searcher.patterns(goal))
        finished = is_open & (goal.quotas > 0)
        low, high = (
            np.where(is_open & ~finished, threshold, low),
            np.where(finished, threshold, high),
        )
        enough |= finished & ((goal.quotas <= PATIENCE) | (threshold == floor))
        is_open &= ~enough & (high > low + 1)
    yield from searcher.patterns(searcher.goal(nodes, high))

    # Where very many patterns tie for the K-th place, K stand-ins with their count are enough.
    for segment in np.flatnonzero(~enough & (low > 0)):
        codes = opening(np.searchsorted(dictionary.segment, np.full(k, segment)))
        yield PatternArray(ItemsetArray.singles(codes, np.full(k, low[segment])))


def histogram(dictionary: ItemDictionary, block: PatternArray) -> Histogram:
    pairs = np.column_stack([block.segments(dictionary), block.codes.counts])
    bars, patterns = np.unique(pairs, axis=0, return_counts=True)
    return Histogram(bars[:, 0], bars[:, 1], patterns.astype(float))
