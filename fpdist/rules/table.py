"""The support counts of given itemsets, from a hash table of the mined ones."""

from collections.abc import Iterable
from enum import Enum, auto
from itertools import chain
from typing import Any, Protocol

import numpy as np

from fpdist.arrays.families import Families, members, sizes
from fpdist.arrays.itemsets import ItemsetArray, ItemsetIndex, at
from fpdist.errors import DataError
from fpdist.kernels.itemsets import Array
from fpdist.rules.lookup import Index

UNKNOWN = 0  # as a count that is still to be looked up


class SupportIndex(Index, Protocol):
    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        """For each of these places in `itemsets.items`, the count of the rest of its itemset."""


class Holds(Enum):
    """How much of a result a table has."""

    ALL_MINED = auto()
    """Every subset of its itemsets is there for certain, so a matching hash is proof enough."""
    ALL_LOADED = auto()
    """A subset that is missing is an error: the files were damaged."""
    ONE_PARTITION = auto()
    """A subset that is missing has an UNKNOWN count."""


def table_bytes(itemsets: Any, items: Any) -> Any:
    """What an `ItemsetTable` takes while it is built."""
    return 4 * items + 64 * itemsets


class ItemsetTable:
    """The itemsets of two or more items with their counts, and then all the single items."""

    batch_size = 1 << 17  # so that the work stays in the processor's cache

    def __init__(
        self, families: list[Families], longest: int, item_freq: Array, holds: Holds
    ) -> None:
        singles = ItemsetArray.singles(np.arange(len(item_freq)), item_freq)
        rows = most_items = len(singles)
        for block in families:
            per_family = sizes(block, 2, longest)
            rows += int(per_family.sum())
            most_items += int((per_family * block.lengths.clip(max=longest)).sum())
        longer = (itemsets for block in families for itemsets in members(2, longest, block))
        self._itemsets = _filled(rows, most_items, chain(longer, [singles]))
        self._longer_rows, self._holds = rows - len(singles), holds
        self._index = ItemsetIndex(self._itemsets)

    def longer_itemsets(self) -> ItemsetArray:
        """Those of two or more items."""
        every, rows = self._itemsets, self._longer_rows
        items = every.items[: every.offsets[rows]]
        return ItemsetArray(every.offsets[: rows + 1], items, every.counts[:rows])

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        return self._counts_at(self._index.rows_of(itemsets), may_lack=False)

    def counts_without(self, itemsets: ItemsetArray, places: Array) -> Array:
        rows = self._index.rows_less_each(itemsets, present=self._holds is Holds.ALL_MINED)
        return self._counts_at(at(rows, places), may_lack=self._holds is Holds.ONE_PARTITION)

    def _counts_at(self, rows: Array, may_lack: bool) -> Array:
        if rows.min(initial=0) >= 0:
            return self._itemsets.counts[rows]
        if not may_lack:
            raise DataError("The result lacks some of its itemsets. Mine again.")
        return np.where(rows < 0, UNKNOWN, self._itemsets.counts[rows])


def _filled(rows: int, most_items: int, parts: Iterable[ItemsetArray]) -> ItemsetArray:
    """The parts as one, in half the memory that joining takes. Unused pages cost nothing."""
    out, first = ItemsetArray.allocate(rows, most_items), 0
    for part in parts:
        end, start = first + len(part), out.offsets[first]
        out.offsets[first + 1 : end + 1] = start + part.offsets[1:]
        out.counts[first:end] = part.counts
        out.items[start : start + len(part.items)] = part.items
        first = end
    return out.with_items(out.items[: out.offsets[-1]])
