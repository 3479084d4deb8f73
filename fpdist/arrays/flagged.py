"""Sets in which some items carry a flag.

In a family of itemsets the flag means optional, and in a rule that is stored as one set it marks
the consequent. The flag is an item's lowest bit, so that such sets can be hashed, merged and sent
like any others. Outside the kernels, only this module knows that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.kernels.families import count_flags
from fpdist.kernels.itemsets import Array


@dataclass(frozen=True)
class FlaggedSets:
    codes: ItemsetArray
    """Each item as twice its number, plus one if it is flagged. Kernels take this form."""

    @classmethod
    def of(cls, sets: ItemsetArray, flags: Array | bool) -> "FlaggedSets":
        """`flags` has one for each place in the items, or one for all."""
        return cls(sets.with_items(2 * sets.items + flags))

    @classmethod
    def joined(cls, unflagged: ItemsetArray, flagged: ItemsetArray, width: int) -> "FlaggedSets":
        """Row by row, of two sets with no item in common. All item numbers are below `width`."""
        return cls(cls.of(unflagged, False).codes.joined(cls.of(flagged, True).codes, 2 * width))

    @classmethod
    def concat(cls, parts: Sequence["FlaggedSets"]) -> "FlaggedSets":
        return cls(ItemsetArray.concat([part.codes for part in parts]))

    @classmethod
    def empty(cls) -> "FlaggedSets":
        return cls(ItemsetArray.empty())

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes

    @property
    def lengths(self) -> Array:
        return self.codes.lengths

    @property
    def counts(self) -> Array:
        return self.codes.counts

    @property
    def firsts(self) -> Array:
        """The first item of each set. None may be empty."""
        return self.codes.firsts >> 1

    @property
    def plain(self) -> ItemsetArray:
        """The same sets without the flags."""
        return self.codes.with_items(self.codes.items >> 1)

    @property
    def flags(self) -> Array:
        """For each place in the items."""
        return (self.codes.items & 1).astype(bool)

    def flags_per_set(self) -> Array:
        counts = np.empty(len(self), np.int64)
        count_flags(self.codes.packed, counts)
        return counts

    def split(self) -> tuple[ItemsetArray, ItemsetArray]:
        """Each set's unflagged items, and its flagged ones."""
        plain, flags = self.plain, self.flags
        return plain.only(~flags), plain.only(flags)

    def relabelled(self, labels: Array) -> "FlaggedSets":
        """With each item replaced by its label, ascending. It keeps its flag."""
        if len(labels) > len(self.codes.items):  # spare the labels that are not used
            used, places = np.unique(self.codes.items, return_inverse=True)
            new_codes = 2 * labels[used >> 1] + (used & 1)
            return FlaggedSets(self.codes.with_items(places).relabelled(new_codes))
        return FlaggedSets(self.codes.relabelled((2 * labels[:, None] + [0, 1]).ravel()))

    def take(self, rows: Array) -> "FlaggedSets":
        return FlaggedSets(self.codes.take(rows))

    def where(self, wanted: Array) -> "FlaggedSets":
        return FlaggedSets(self.codes.where(wanted))

    def only(self, wanted: Array) -> "FlaggedSets":
        """Without the items whose place in `wanted` is false."""
        return FlaggedSets(self.codes.only(wanted))

    def without(self, places: Array) -> "FlaggedSets":
        """Without one item each. `places` has its place in the items, for each set."""
        dropped = ItemsetArray.singles(self.codes.items[places])
        return FlaggedSets(self.codes.take(np.arange(len(self)), without=dropped))

    def blocks(self, items: int) -> Iterator["FlaggedSets"]:
        return map(FlaggedSets, self.codes.blocks(items))

    def hashes(self) -> Array:
        return self.codes.hashes()

    def distinct(self) -> tuple["FlaggedSets", Array]:
        """Each set once, and the row among those of each set. Flags tell sets apart."""
        once, rows = self.codes.distinct()
        return FlaggedSets(once), rows
