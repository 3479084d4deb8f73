"""How many itemsets have each count, which is all that the search for the top K keeps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fpdist.kernels.itemsets import Array


@dataclass(frozen=True)
class Histogram:
    """Bar i says that itemsets[i] itemsets of segment[i] have the count freq[i]."""

    segment: Array
    freq: Array
    itemsets: Array

    @classmethod
    def empty(cls) -> "Histogram":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))

    @classmethod
    def concat(cls, parts: Sequence["Histogram"]) -> "Histogram":
        parts = [cls.empty(), *parts]
        return cls(
            np.concatenate([part.segment for part in parts]),
            np.concatenate([part.freq for part in parts]),
            np.concatenate([part.itemsets for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.freq)

    def where(self, wanted: Array) -> "Histogram":
        return Histogram(self.segment[wanted], self.freq[wanted], self.itemsets[wanted])

    def top(self, k: int) -> "Histogram":
        """The bars that hold each segment's K most frequent itemsets, by segment and best first."""
        if not len(self):
            return self
        bars = self.where(np.lexsort((-self.freq, self.segment)))
        differs = (np.diff(bars.segment, prepend=-1) != 0) | (np.diff(bars.freq, prepend=-1) != 0)
        starts = np.flatnonzero(differs)
        # More than K is as good as K, and keeps the running sums exact.
        itemsets = np.add.reduceat(bars.itemsets, starts).clip(max=k)
        bars = Histogram(bars.segment[starts], bars.freq[starts], itemsets)
        return bars.where(bars._itemsets_before() < k)

    def kth(self, k: int) -> "Histogram":
        """The bar with the K-th most frequent itemset, of each segment that has that many."""
        bars = self.top(k)
        return bars.where(bars._itemsets_before() + bars.itemsets >= k)

    def _itemsets_before(self) -> Array:
        """For sorted bars: how many itemsets of each one's segment are in earlier bars."""
        in_any_segment = np.cumsum(self.itemsets) - self.itemsets
        first_of_segment = np.searchsorted(self.segment, self.segment)
        before: Array = in_any_segment - in_any_segment[first_of_segment]
        return before
