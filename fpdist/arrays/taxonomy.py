"""What an item table means for the search: each item's values at the levels, and the bans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import comparable, dictionary_encode, hash_values, index_in, whole
from fpdist.kernels.itemsets import Array


class Level(NamedTuple):
    prefix: str
    """Such as "category=", if several levels are mined."""
    values: pa.Array | None
    """Distinct. None for the level of the items themselves."""
    of_key: Array
    """The place among them of each key's value, or -1."""


@dataclass(frozen=True)
class Levels:
    """Turns raw items into the values that are mined. Every task gets one."""

    keys: pa.Array
    """Distinct, and in the order of their `hashes`."""
    hashes: Array
    levels: Sequence[Level]
    finest: int
    """The place in `levels` of the one with the most values."""
    excluded: pa.Array
    """Raw items."""

    @classmethod
    def of(cls, keys: pa.Array, columns: dict[str, pa.Array | None]) -> "Levels":
        """From distinct keys, and a column beside them for each level, or None for the keys."""
        hashes = hash_values(keys)
        order, levels = np.argsort(hashes), []
        for name, column in columns.items():
            prefix = f"{name}=" if len(columns) > 1 else ""
            if column is None:
                levels.append(Level(prefix, None, np.zeros(0, np.int64)))
            else:
                numbers, values = dictionary_encode(column)
                levels.append(Level(prefix, values, numbers[order]))
        sizes = [len(keys if level.values is None else level.values) for level in levels]
        return cls(keys.take(order), hashes[order], levels, int(np.argmax(sizes)), keys[:0])

    def without(self, excluded: pa.Array) -> "Levels":
        return replace(self, excluded=excluded)

    def rows_of(self, items: pa.Array) -> Array:
        """The place of each item among the keys, or -1, without hashing the keys every time."""
        items, exact = comparable(items, self.keys.type)
        rows = np.searchsorted(self.hashes, hashes := hash_values(items))
        rows = rows.clip(max=len(self.keys) - 1)
        known = exact & (self.hashes[rows] == hashes)
        if pc.all(pc.equal(self.keys.take(rows[known]), items.filter(known))).as_py() is False:
            return np.where(exact, index_in(items, self.keys), -1)  # two keys with one hash
        return np.where(known, rows, -1)

    def apply(self, items: pa.Array) -> tuple[Array, pa.Array]:
        """For each item and level, the place of its value, or -1; and those distinct values."""
        rows, parts = self.rows_of(items), []
        for prefix, values, of_key in self.levels:
            part = items
            if values is not None:
                places = np.where(rows < 0, -1, of_key[rows])
                part = values.take(pa.array(places, mask=places < 0))
            if prefix:
                part = pc.binary_join_element_wise(prefix, part.cast(pa.string()), "")
            parts.append(part)
        numbers, values = dictionary_encode(pa.concat_arrays(parts))
        return numbers.reshape(len(parts), len(items)).T, values

    def is_excluded(self, items: pa.Array) -> Array:
        items, exact = comparable(items, self.keys.type)
        excluded: Array = exact & (index_in(items, self.excluded) >= 0)
        return excluded

    def expand(self, baskets: ItemsetArray, items: pa.Array) -> tuple[ItemsetArray, pa.Array]:
        """With each item replaced by its values, one for each level, in the levels' order."""
        numbers, values = self.apply(items)
        return spread(baskets, np.where(self.is_excluded(items)[:, None], -1, numbers)), values


def spread(baskets: ItemsetArray, numbers: Array) -> ItemsetArray:
    """With each item replaced by its row of `numbers`, and a null item by a row of -1."""
    width = numbers.shape[1]
    rows = np.vstack([numbers, np.full(width, -1)]).astype(np.int32)
    return ItemsetArray(baskets.offsets * width, rows[baskets.items].ravel(), baskets.counts)


class Bans(NamedTuple):
    """Which items may not share an itemset: those of which one bans a tag of the other.

    Every item is a tag of itself. With several levels, milk bans dairy, and dairy bans milk. With
    `across`, a value of that column is one more tag, which its items both have and ban.
    """

    tags: ItemsetArray
    banned_tags: ItemsetArray


@dataclass(frozen=True)
class Taxonomy:
    keys: pa.Array
    """Of each row of the item table."""
    levels: Levels | None
    across: pa.Array | None

    def values_of_rows(self) -> tuple[Array, pa.Array]:
        """For each row and level, the place of its mined value, or -1; and those values."""
        if self.levels:
            return self.levels.apply(self.keys)
        numbers, values = dictionary_encode(self.keys)
        return numbers[:, None], values

    def bans(self, frequent: pa.Array) -> Bans | None:
        """For each of these mined values."""
        if self.across is None and not (self.levels and len(self.levels.levels) > 1):
            return None
        numbers, values = self.values_of_rows()
        # For each level, the place in `frequent` of each row's value, or -1.
        levels = np.append(index_in(whole(values), frequent), -1)[numbers].T
        itself, width = np.arange(len(frequent)), len(frequent)
        tags = [(itself, itself)]
        banned = list(permutations(levels, 2))
        if self.across is not None:
            of_row, distinct = dictionary_encode(self.across)
            tag_of_row = np.where(of_row < 0, -1, width + of_row)
            tags += [(level, tag_of_row) for level in levels]
            banned += [(level, tag_of_row) for level in levels]
            width += len(distinct)
        return Bans(_as_sets(tags, len(frequent), width), _as_sets(banned, len(frequent), width))


def _as_sets(pairs: Sequence[Sequence[Array]], sets: int, width: int) -> ItemsetArray:
    """From columns of (set, element), in which -1 stands for none."""
    codes = [(a.astype(np.int64) * width + b)[(a >= 0) & (b >= 0)] for a, b in pairs]
    rows, elements = np.divmod(np.unique(np.concatenate(codes)), max(width, 1))
    return ItemsetArray.of(np.bincount(rows, minlength=sets), elements)
