"""The support counts of given itemsets, in one task: from a table of them, or from supersets."""

from typing import Protocol

import numpy as np

from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, ItemsetIndex
from fpdist.errors import DataError
from fpdist.kernels.itemsets import Array
from fpdist.kernels.supersets import PLANES, WORDS, count_supersets


class SupportIndex(Protocol):
    batch_size: int
    """How many items, in all its itemsets, one call should ask about."""

    def counts_of(self, itemsets: ItemsetArray) -> Array: ...

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        """For each of these places in `itemsets.items`, the count of the rest of its itemset."""


class ItemsetTable:
    """Every itemset that can be asked for, with its count."""

    batch_size = 1 << 17  # so that the work stays in the processor's cache

    def __init__(self, itemsets: ItemsetArray) -> None:
        self.itemsets, self._index = itemsets, ItemsetIndex(itemsets)

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        return self._counts_at(self._index.rows_of(itemsets))

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        return self._counts_at(self._index.rows_less_each(itemsets)[places])

    def _counts_at(self, rows: Array) -> Array:
        if rows.min(initial=0) < 0:
            raise DataError("The result lacks some of its itemsets. Mine again.")
        return self.itemsets.counts[rows]


class SupersetIndex:
    """Tid-lists of baskets, whose counts add up, or of closed itemsets, whose `largest` is right.

    They are given as ascending ranks, and `rank` has the rank of each item.
    """

    def __init__(self, sets: ItemsetArray, rank: Array, largest: bool) -> None:
        self._sets, self._rank, self._largest = sets, rank, largest
        self._tid_lists = sets.transposed(len(rank))
        # Any call may read most of the sets, so the batches must grow as the sets do.
        self.batch_size = max(len(sets.items) // 4, BLOCK_ITEMS)

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        first_equal = ItemsetIndex(itemsets).first_equal
        distinct = np.flatnonzero(first_equal == np.arange(len(itemsets)))
        sought = itemsets.take(distinct).relabelled(self._rank)
        order = np.argsort(sought.lasts)
        sought = sought.take(order).with_counts(np.zeros(len(order), np.int64))
        bits = np.empty((1 + PLANES + min(len(self._rank), len(sought.items)), WORDS), np.int64)
        row_of = np.zeros(len(self._rank), np.int32)
        count_supersets(
            self._sets.packed, self._tid_lists.packed, sought.packed, self._largest, row_of, bits
        )
        counts = np.empty(len(itemsets), np.int64)
        counts[distinct[order]] = sought.counts
        return counts[first_equal]

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        counts = np.empty(len(places), np.int64)
        for rest, _, stretch in itemsets.split_at(places, self.batch_size):
            counts[stretch] = self.counts_of(rest)
        return counts
