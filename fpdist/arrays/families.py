"""Families of itemsets: some required items, any of some optional ones, and one count.

If every basket with bread has milk and eggs too, the family "bread, and optionally milk and eggs"
stands for four itemsets, its members. This is the form in which a result is kept. It is often a
hundred times smaller than the itemsets, and says how many they are before any is built.
"""

from collections.abc import Iterator
from functools import partial
from math import comb

import numpy as np

from fpdist.arrays.flagged import FlaggedSets
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, once_per_distinct
from fpdist.kernels import families as kernels
from fpdist.kernels.itemsets import Array

Families = FlaggedSets
"""The flagged items are the optional ones."""
ANY_LENGTH = 2**30
COUNTLESS = 2**61  # more than any limit
BLOCK_SETS = 1 << 17


def as_families(sets: ItemsetArray, optional: Array | bool) -> Families:
    return Families.of(sets, optional)


def mean_lengths(families: Families, longest: int) -> Array:
    """Of each family's members. It is exact if no limit on length cuts the family."""
    means: Array = (families.lengths - families.flags_per_set() / 2).clip(max=longest)
    return means


def sizes(families: Families, shortest: int, longest: int) -> Array:
    """How many members of the allowed lengths each family has, as floats."""
    optional = families.flags_per_set()
    required = families.lengths - optional
    sizes: Array = (1 << optional.clip(max=COUNTLESS.bit_length() - 1)).astype(np.float64)
    cut = np.flatnonzero((required < shortest) | (families.lengths > longest))
    if len(cut):
        members = partial(_members, shortest, longest)
        sizes[cut] = once_per_distinct(members, required[cut], optional[cut])
    return sizes


def _members(shortest: int, longest: int, required: int, optional: int) -> int:
    total = 0
    for chosen in range(max(shortest - required, 0), min(optional, longest - required) + 1):
        total += comb(optional, chosen)
        if total >= COUNTLESS:
            return COUNTLESS
    return total


def proper_subsets(
    sets: ItemsetArray, choices: Families, fewest: int, most: int
) -> Iterator[tuple[ItemsetArray, Array]]:
    """The members of each set's family of `choices` that are not the whole set, with its row."""
    at_once = max(BLOCK_ITEMS // int(sets.lengths.max(initial=1)), 1)
    for subsets, rows in expand(choices, fewest, most, at_once):
        proper = subsets.lengths < sets.lengths[rows]
        yield subsets.where(proper), rows[proper]


def members(shortest: int, longest: int, families: Families) -> Iterator[ItemsetArray]:
    """The members of the allowed lengths, in blocks."""
    return (itemsets for itemsets, _ in expand(families, shortest, longest))


def expand(
    families: Families, shortest: int, longest: int, at_once: int | None = None
) -> Iterator[tuple[ItemsetArray, Array]]:
    """The members of the allowed lengths, in blocks, each with the rows of their families."""
    widest = int(families.lengths.max(initial=0))
    # The kernel keeps its place in these two, from one block to the next.
    cursor, work = np.array([0, -1]), np.empty((4, widest + 1), np.int32)
    while cursor[kernels.FAMILY] < len(families):
        out = ItemsetArray.allocate(at_once or BLOCK_SETS, BLOCK_ITEMS + widest)
        rows = np.empty(len(out), np.int64)
        written = kernels.expand(
            families.codes.packed, shortest, longest, cursor, work, out.packed, rows
        )
        if written:
            yield out[:written], rows[:written]
