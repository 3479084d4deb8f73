"""A hash of each basket, and what follows from it whatever the baskets' order or the engine."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import hash_values, whole
from fpdist.kernels.itemsets import Array, sum_items


class Example(NamedTuple):
    """A basket to show. Of several, the one with the lowest `precedence` is shown."""

    precedence: tuple[bool, int]
    items: pa.Array


def basket_hashes(
    baskets: ItemsetArray, items: pa.Array, segment: Array, segments: pa.Table
) -> Array:
    """Of each basket's items, in any order, and its segment."""
    hashes = np.empty(len(baskets), np.uint64)
    sum_items(baskets.packed, hash_values(items), hashes)
    for column in segments.columns:
        hashes = hashes * np.uint64(31) + hash_values(whole(column))[segment]
    # Mixed, so that two baskets cannot trade items and leave the sum of their hashes as it was.
    hashes = (hashes ^ (hashes >> np.uint64(32)) ^ np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    return hashes ^ (hashes >> np.uint64(32))


def checksum_of(hashes: Array, weights: Array) -> int:
    """Modulo 2^64, the checksums of blocks add up to that of all their baskets."""
    return int((hashes * weights.view(np.uint64)).sum())


def example_of(
    baskets: ItemsetArray, items: pa.Array, sizes: Array, hashes: Array
) -> Example | None:
    """The basket with the lowest hash: among those of two or more items, if there are any."""
    if not (largest := int(sizes.max(initial=0))):
        return None
    rows = np.flatnonzero(sizes >= min(largest, 2))
    row = rows[hashes[rows].argmin()]
    numbers = np.unique(baskets[row : row + 1].items)
    return Example((largest < 2, int(hashes[row])), items.take(numbers[numbers >= 0]))
