"""Conditional trees of few items, where a path is a bit mask and equal paths are merged.

Nearly all the work on dense data happens here. Only merging branches on the data; the other
loops compile to vector instructions, or at least never mispredict.
"""

from typing import NamedTuple

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import subroutine

MASK_BITS = 63
NO_BIT = -1 << MASK_BITS  # marks an item that is frequent, but for which no bit is left
RECENT_BITS = 14


class Masks(NamedTuple):
    bits: Array  # int64
    counts: Array  # int64


@subroutine
def to_masks(cells: Array, base: Array, bit_of: Array, out: Masks) -> None:
    """Turn each path of a pattern base into a mask."""
    for row in range(len(base)):
        path, bits = base[row], 0
        for item in cells[path.start : path.stop]:
            bits |= bit_of[np.uint32(item)]
        out.bits[row], out.counts[row] = bits, path.count


@subroutine
def project(masks: Masks, first: int, end: int, bit: int) -> tuple[Masks, int]:
    """The pattern base of a bit in masks[first:end], put after them, and the bits common to it."""
    bits, counts = masks.bits[first:end], masks.counts[first:end]
    size = np.uint64(end)
    for row in range(len(bits)):
        mask = bits[row]
        masks.bits[size], masks.counts[size] = mask, counts[row]
        size += np.uint64(mask & bit != 0)
    base = Masks(masks.bits[end:size], masks.counts[end:size])
    common = -1
    for row in range(len(base.bits)):
        common &= base.bits[row]
    return base, common


@subroutine
def support(base: Masks, itemset: int) -> int:
    """The count of the paths that have all these bits."""
    total = 0
    for row in range(len(base.bits)):
        total += base.counts[row] * (base.bits[row] & itemset == itemset)
    return total


@subroutine
def slot_of(key: int) -> np.uint64:
    """Its place in the table of recent paths."""
    return np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - RECENT_BITS)


@subroutine
def merge(masks: Masks, first: int, end: int, key: int, recent: Array) -> int:
    """Merge those of masks[first:end] that agree in the bits `key`. Returns where they then end.

    A merged path keeps the other bits that all its parts have. `recent` is never cleared and may
    forget: a missed merge costs only time.
    """
    bits, counts = masks.bits[first:end], masks.counts[first:end]
    size = 0
    for row in range(len(bits)):
        mask, count = bits[row], counts[row]
        slot = slot_of(mask & key)
        place = recent[slot]
        if place < size and (bits[place] ^ mask) & key == 0:
            bits[place] &= mask
            counts[place] += count
        else:
            recent[slot] = size
            bits[np.uint64(size)], counts[np.uint64(size)] = mask, count
            size += 1
    return first + size
