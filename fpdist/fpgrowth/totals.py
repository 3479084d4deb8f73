"""What counting learns of the baskets as a whole, beside the counts of their items."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from fpdist.arrays.basket_columns import check_total
from fpdist.arrays.baskets import BasketBlock, size_classes
from fpdist.arrays.fingerprint import Example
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
    """In all the rows together."""
    pairs: float = 0
    """How many pairs of items share a row."""
    checksum: int = 0
    by_size: Counter[int] = field(default_factory=Counter)
    """The baskets with each number of distinct items, as they were read."""
    one_size: bool = False
    """Whether they are all of one size class even so."""
    example: Example | None = None
    without_level: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    """The hashes of up to MOST_WITHOUT_LEVEL raw items that lack a value at a level."""
    with_row: bool = False
    """With levels: whether any raw item has a row in the item table."""

    @classmethod
    def of(cls, block: BasketBlock) -> "Totals":
        by_size = np.bincount(block.sizes, block.weights).astype(np.int64)
        sizes = np.flatnonzero(by_size)
        totals = cls(
            segments=Sums([with_freq(block.segments, block.segment_baskets)]),
            left_out=block.left_out,
            baskets=int(block.segment_baskets.sum()),
            rows=len(block.weights),
            items=len(block.tid_lists.items),
            pairs=block.pairs,
            checksum=block.checksum,
            by_size=Counter(dict(zip(sizes.tolist(), by_size[sizes].tolist(), strict=True))),
            one_size=block.one_size,
            example=block.example,
        )
        if block.level_gaps:
            totals.without_level, totals.with_row = block.level_gaps
        return totals

    def add(self, other: "Totals") -> None:
        self.segments.add_all(other.segments)
        self.left_out.update(other.left_out)
        self.baskets += other.baskets
        self.rows += other.rows
        self.items += other.items
        self.pairs += other.pairs
        self.checksum += other.checksum
        self.by_size.update(other.by_size)
        self.one_size |= other.one_size
        examples = filter(None, (self.example, other.example))
        self.example = min(examples, key=lambda example: example.precedence, default=None)
        self.with_row |= other.with_row
        if len(other.without_level):
            hashes = np.union1d(self.without_level, other.without_level)
            self.without_level = hashes[:MOST_WITHOUT_LEVEL]
        check_total(self.baskets)

    def size_classes(self) -> Array:
        """Those that occur, ascending; or any one, if there are no baskets."""
        sizes = [1] if self.one_size or not self.by_size else list(self.by_size)
        return np.unique(size_classes(np.array(sizes)))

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
