"""Families of itemsets: some required items, any of some optional ones, and one count.

This is the form in which a result is kept. It is often a hundred times smaller than the
itemsets, and says how many they are before any is built.
"""

from collections.abc import Iterator
from math import comb

import numpy as np

from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray
from fpdist.kernels.families import FAMILY, count_optional
from fpdist.kernels.families import expand as expand_kernel
from fpdist.kernels.itemsets import Array

Families = ItemsetArray
ANY_LENGTH = 2**30
COUNTLESS = 2**61  # more than any limit
BLOCK_SETS = 1 << 17


def as_families(sets: ItemsetArray, optional: Array | bool) -> ItemsetArray:
    """A family stores each item as twice its number, plus one if it is optional."""
    return sets.with_items(2 * sets.items + optional)


def labels(of_item: Array) -> Array:
    """Labels for the items of families, from labels for plain items."""
    doubled: Array = (2 * of_item[:, None] + [0, 1]).ravel()
    return doubled


def optional_items(families: ItemsetArray) -> Array:
    """How many each has."""
    counts = np.empty(len(families), np.int64)
    count_optional(families.packed, counts)
    return counts


def mean_lengths(families: ItemsetArray, longest: int) -> Array:
    """Of each family's members. It is exact if no limit on length cuts the family."""
    means: Array = (families.lengths - optional_items(families) / 2).clip(max=longest)
    return means


def sizes(families: ItemsetArray, shortest: int, longest: int) -> Array:
    """How many members of the allowed lengths each family has, as floats."""
    optional = optional_items(families)
    required = families.lengths - optional
    sizes: Array = (1 << optional.clip(max=COUNTLESS.bit_length() - 1)).astype(np.float64)
    cut = np.flatnonzero((required < shortest) | (families.lengths > longest))
    width = optional.max(initial=0) + 1
    shapes = required[cut] * width + optional[cut]
    distinct = np.unique(shapes)
    members = [_members(*divmod(int(shape), int(width)), shortest, longest) for shape in distinct]
    sizes[cut] = np.array(members, np.float64)[np.searchsorted(distinct, shapes)]
    return sizes


def _members(required: int, optional: int, shortest: int, longest: int) -> int:
    total = 0
    for chosen in range(max(shortest - required, 0), min(optional, longest - required) + 1):
        total += comb(optional, chosen)
        if total >= COUNTLESS:
            return COUNTLESS
    return total


def proper_subsets(
    sets: ItemsetArray, choices: ItemsetArray, fewest: int, most: int
) -> Iterator[tuple[ItemsetArray, Array]]:
    """The members of each set's family of `choices` that are not the whole set, with its row."""
    at_once = max(BLOCK_ITEMS // int(sets.lengths.max(initial=1)), 1)
    for subsets, rows in expand(choices, fewest, most, at_once):
        proper = subsets.lengths < sets.lengths[rows]
        yield subsets.where(proper), rows[proper]


def expand(
    families: ItemsetArray, shortest: int, longest: int, at_once: int | None = None
) -> Iterator[tuple[ItemsetArray, Array]]:
    """The members of the allowed lengths, in blocks, each with the rows of their families."""
    widest = int(families.lengths.max(initial=0))
    cursor, work = np.array([0, -1]), np.empty((4, widest + 1), np.int32)
    while cursor[FAMILY] < len(families):
        out = ItemsetArray.allocate(at_once or BLOCK_SETS, BLOCK_ITEMS + widest)
        out = out[: expand_kernel(families.packed, shortest, longest, cursor, work, out.packed)]
        if len(out):
            yield out.with_counts(families.counts[out.counts]), out.counts
