"""What counting learns of the baskets as a whole, beside the counts of their items."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from fpdist.arrays.baskets import BasketBlock, check_total
from fpdist.arrays.values import Sums, with_freq
from fpdist.errors import DataError
from fpdist.kernels.itemsets import Array

MOST_WITHOUT_LEVEL = 1 << 16


@dataclass
class Totals:
    segments: Sums = field(default_factory=Sums)
    """The baskets of each."""
    left_out: Counter[str] = field(default_factory=Counter)
    baskets: int = 0
    rows: int = 0
    """Baskets, whatever their weights."""
    items: int = 0
    pairs: float = 0
    checksum: int = 0
    without_level: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    """The hashes of up to MOST_WITHOUT_LEVEL raw items that lack a value at a level."""
    with_row: bool = False

    @classmethod
    def of(cls, block: BasketBlock) -> "Totals":
        segments = Sums([with_freq(block.segments, block.segment_baskets)])
        sizes = int(block.segment_baskets.sum()), len(block.weights), len(block.tid_lists.items)
        totals = cls(segments, block.left_out, *sizes, block.pairs, block.checksum)
        if block.without_level is not None:
            totals.without_level, totals.with_row = block.without_level, block.with_row
        return totals

    def add(self, other: "Totals") -> None:
        self.segments.add_all(other.segments)
        self.left_out.update(other.left_out)
        self.baskets += other.baskets
        self.rows += other.rows
        self.items += other.items
        self.pairs += other.pairs
        self.checksum += other.checksum
        self.with_row |= other.with_row
        if len(other.without_level):
            hashes = np.union1d(self.without_level, other.without_level)
            self.without_level = hashes[:MOST_WITHOUT_LEVEL]
        check_total(self.baskets)

    @property
    def fingerprint(self) -> str:
        """The same for the same baskets, in any order and on either engine."""
        return f"{self.checksum % 2**64:016x}"

    def require(self, min_baskets: int) -> None:
        if self.baskets < min_baskets:
            raise DataError(
                f"The input has {self.baskets:,} baskets, fewer than `min_baskets` "
                f"({min_baskets:,}). Check that it is whole, and what `where` leaves of it."
            )
