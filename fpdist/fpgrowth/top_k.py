"""Top-k: find the count of each segment's K-th most frequent itemset, to mine at that threshold.

It guesses a threshold, and runs FP-growth with the search of `top_k_search`, which reports only a
histogram of counts. A segment that turns out to have fewer than K itemsets is tried again, lower.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.fpgrowth.count import FIRST_TOP_K_ITEMS, Counted
from fpdist.fpgrowth.histogram import Histogram
from fpdist.fpgrowth.mine import mine
from fpdist.fpgrowth.partition import Partitioning, partition
from fpdist.fpgrowth.shard import shard
from fpdist.fpgrowth.thresholds import min_counts
from fpdist.fpgrowth.top_k_search import NEVER, best_counts
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings

DENSE_ITEMS = 8


def raise_threshold(
    counted: Counted,
    settings: Settings,
    search: Callable[[ItemDictionary], Histogram] | None = None,
) -> ItemDictionary:
    """The items that are frequent at the threshold which leaves each segment K itemsets.

    Another miner gives its own `search`, from some frequent items to the counts of their patterns.
    """
    items, k = counted.dictionary, settings.top_k or 0
    fetched_items = FIRST_TOP_K_ITEMS + k
    # These three have a place for each segment.
    floor = min_counts(items.baskets, settings)
    threshold = _first_guess(items, k)
    is_settled = np.zeros(len(floor), bool)

    while not is_settled.all():
        unsettled_items = items.at_least(np.where(is_settled, NEVER, threshold))
        if search:
            kth = search(unsettled_items).kth(k)
        else:
            kth = _histogram(counted, partition(counted, unsettled_items, settings), k).kth(k)
        threshold[kth.segment] = kth.freq
        is_settled[kth.segment] = True
        is_settled |= threshold == floor  # it has fewer than K itemsets, and can go no lower
        threshold = np.where(is_settled, threshold, np.maximum(threshold // 4, floor))
        while (threshold < items.min_count).any():  # rarer items are needed than have been fetched
            fetched_items *= 16
            items = counted.commonest(fetched_items)
    return items.at_least(threshold)


def _histogram(counted: Counted, plan: Partitioning, k: int) -> Histogram:
    """Of the best itemsets of every group."""
    shared = counted.baskets.broadcast(plan)
    shards = counted.baskets.map_partitions(partial(shard, shared))
    by_group = shards.shuffle(len(plan.groups), ordered=False)
    search = partial(best_counts, shared, k)
    mined = by_group.map_partitions_with_index(partial(mine, shared, search=search))
    outputs = mined.filter(lambda output: output.report or output.found).collect()
    reports = [output.report for output in outputs if output.report]
    if finer := plan.regrouped(reports, counted.totals):
        return _histogram(counted, finer, k)
    return Histogram.concat([output.found for output in outputs if output.found])


def _first_guess(dictionary: ItemDictionary, k: int) -> Array:
    """For each segment, a threshold that is cheap to try and may well leave K itemsets."""
    guess = dictionary.min_count.copy()
    kth_item = Histogram(dictionary.segment, dictionary.freq, np.ones(len(dictionary))).kth(k)
    guess[kth_item.segment] = kth_item.freq
    # Where several items are each in a quarter of the baskets, their combinations are plenty.
    quarter = dictionary.baskets // 4
    is_common = dictionary.freq > quarter[dictionary.segment]
    is_dense = np.bincount(dictionary.segment[is_common], minlength=len(guess)) >= DENSE_ITEMS
    return np.where(is_dense, np.maximum(guess, quarter), guess)
