"""Conditional trees of few items, where a path is a bit mask and equal paths are merged.

Nearly all the work on dense data happens here.
"""

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import as_int, lowest_bit, subroutine

MASK_BITS = 63
MASK = np.dtype([("bits", "i8"), ("count", "i8")])
RECENT_BITS = 14


@subroutine
def _merge(out: Array, size: int, recent: Array, bits: int, key: int, count: int) -> int:
    """Add a path to out[:size], or to a recent one with the same `key` bits. Returns the size.

    A merged path keeps the other bits that all its parts have. `recent` is never cleared and may
    forget: a missed merge costs only time.
    """
    slot = np.uint64(bits & key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - RECENT_BITS)
    place = recent[slot]
    if place < size and (out[place].bits ^ bits) & key == 0:
        out[place].bits &= bits
        out[place].count += count
        return size
    recent[slot] = size
    out[np.uint64(size)].bits, out[np.uint64(size)].count = bits, count
    return size + 1


@subroutine
def to_masks(cells: Array, base: Array, bit_of: Array, key: int, out: Array, recent: Array) -> int:
    """Turn a pattern base into masks. Returns how many."""
    size = as_int(0)
    for path in base:
        bits = as_int(0)
        for item in cells[path.start : path.stop]:
            bits |= bit_of[np.uint32(item)]
        if bits & key:
            size = _merge(out, size, recent, bits, key, path.count)
    return size


@subroutine
def project(paths: Array, having: int, key: int, out: Array, recent: Array) -> int:
    """The pattern base of the bits `having`, merged by the bits `key`. Returns its size."""
    size = as_int(0)
    for path in paths:
        if path.bits & having == having:
            size = _merge(out, size, recent, path.bits, key, path.count)
    return size


@subroutine
def count_masks(base: Array, wanted: int, tally: Array) -> int:
    """Add the count of each `wanted` bit to `tally`. Returns the bits that every path has."""
    common = -1
    for path in base:
        common &= path.bits
        bits, count = path.bits & wanted, path.count
        while bits:
            tally[np.uint64(lowest_bit(bits))] += count
            bits &= bits - 1
    return common


@subroutine
def can_grow(paths: Array, itemset: int, min_count: int, free: Array) -> bool:
    """Whether the itemset stays frequent with one more of the items in `paths`."""
    size = others = 0
    for path in paths:
        free[size].bits, free[size].count = path.bits, path.count
        size += path.bits & itemset == itemset
        others |= path.bits
    others &= ~itemset
    while others:
        bit, total = others & -others, 0
        for place in range(size):
            total += free[place].count if free[place].bits & bit else 0
        if total >= min_count:
            return True
        others ^= bit
    return False


@subroutine
def focus(found: Array, first: int, bit: int) -> int:
    """Move the masks of found[first:] that have `bit` to the end. Returns where they begin."""
    for place in range(first, len(found)):
        if found[place] & bit == 0:
            found[first], found[place] = found[place], found[first]
            first += 1
    return first


@subroutine
def covers(found: Array, itemset: int) -> bool:
    """Whether one of the masks holds the whole itemset."""
    place = len(found) - 1
    while place >= 0 and found[place] & itemset != itemset:
        place -= 1
    return place >= 0
