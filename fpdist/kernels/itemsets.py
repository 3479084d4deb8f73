"""Many small sets of numbers in three arrays, and the loops that rearrange them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fpdist.kernels.jit import kernel, prefetch, subroutine

Array = NDArray[Any]
INSERT, WHOLE, LESS_EACH = range(3)
AMBIGUOUS = 1 << 39  # in a slot; a row lies below this bit, and a tag above


class Packed(NamedTuple):
    """Set i is items[offsets[i]:offsets[i + 1]], and stands for counts[i] baskets."""

    offsets: Array  # int64
    items: Array  # int32
    counts: Array  # int64


@kernel
def transpose(sets: Packed, rows: Array, labels: Array, out: Packed) -> None:
    """List, under each item, the labels of the `rows` that hold it, once each and in their order.

    Negative items are skipped. `out.offsets` must be zero; `out.counts` gets the rows' weight.
    """
    width = len(out.counts)
    last_row = out.counts
    last_row[:] = -1
    for row in rows:
        for item in sets.items[sets.offsets[row] : sets.offsets[row + 1]]:
            if item >= 0 and last_row[item] != row:
                last_row[item] = row
                out.offsets[item + 1] += 1
    # offsets[item + 1] starts at the item's first place, and ends past its last.
    total = 0
    for item in range(width):
        size = out.offsets[item + 1]
        out.offsets[item + 1] = total
        out.counts[item] = 0
        total += size
    for index in range(len(rows)):
        row, label = rows[index], labels[index]
        weight = sets.counts[row]
        for item in sets.items[sets.offsets[row] : sets.offsets[row + 1]]:
            if item >= 0:
                place = out.offsets[item + 1]
                if out.counts[item] == 0 or out.items[np.uint64(place - 1)] != label:
                    out.items[np.uint64(place)] = label
                    out.offsets[item + 1] = place + 1
                    out.counts[item] += weight


@kernel
def subtract(sets: Packed, rows: Array, removed: Packed, out: Packed) -> None:
    """Copy each of `rows`, without the items of the matching set of `removed`, a subset of it."""
    size = 0
    for index in range(len(rows)):
        row = rows[index]
        skip, skip_end = removed.offsets[index], removed.offsets[index + 1]
        for item in sets.items[sets.offsets[row] : sets.offsets[row + 1]]:
            if skip < skip_end and item == removed.items[skip]:
                skip += 1
            else:
                out.items[size] = item
                size += 1
        out.offsets[index + 1] = size


@kernel
def sum_items(sets: Packed, worth: Array, sums: Array) -> None:
    """Add up, for each set, what its items are `worth`. Negative items are skipped."""
    for row in range(len(sums)):
        total = np.uint64(0)
        for item in sets.items[sets.offsets[row] : sets.offsets[row + 1]]:
            if item >= 0:
                total += worth[np.uint32(item)]
        sums[row] = total


@kernel
def hash_sets(sets: Packed, less_each: bool, hashes: Array) -> None:
    """Hash each sequence of items or, with `less_each`, each without each of its items in turn."""
    for row in range(len(sets.counts)):
        before = np.uint64(1)
        end = sets.offsets[row + 1]
        for place in range(sets.offsets[row], end):
            if less_each:
                mixed = before
                for item in sets.items[place + 1 : end]:
                    mixed = _mix(mixed, item)
                hashes[place] = mixed
            before = _mix(before, sets.items[np.uint64(place)])
        if not less_each:
            hashes[row] = before


@subroutine
def _mix(before: np.uint64, item: int) -> np.uint64:
    mixed = (before + np.uint64(item)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ mixed >> np.uint64(29)


@kernel
def locate(
    table: Packed, slots: Array, sought: Packed, task: int, present: bool, found: Array
) -> None:
    """Replace the hashes in `found` with the rows of their sets in a hash table, or -1.

    To fill `slots`, INSERT the table itself. A slot holds a row plus one, under a tag: the top
    bits of its hash. Comparing the items is most of the cost. If all sought sets are `present`,
    that is needed only at slots which INSERT met with another set of their tag, and marked.
    """
    wrap, index = len(slots) - 1, 0
    for asked in range(len(sought.counts)):
        wanted = sought.items[sought.offsets[asked] : sought.offsets[asked + 1]]
        first, end = (0, len(wanted)) if task == LESS_EACH else (len(wanted), len(wanted) + 1)
        for skip in range(first, end):
            prefetch(slots, found[min(index + 16, len(found) - 1)] & wrap)
            slot, tag, row = found[index] & wrap, found[index] >> 40, -1
            while slots[slot] != 0:
                if slots[slot] >> 40 == tag:
                    other = (slots[slot] & (AMBIGUOUS - 1)) - 1
                    if (present and not slots[slot] & AMBIGUOUS) or _equal(
                        wanted, skip, table.items[table.offsets[other] : table.offsets[other + 1]]
                    ):
                        row = other
                        break
                    if task == INSERT:
                        slots[slot] |= AMBIGUOUS
                slot = (slot + 1) & wrap
            if row < 0 and task == INSERT:
                row = index
                slots[slot] = tag << 40 | (row + 1)
            found[index] = row
            index += 1


@subroutine
def _equal(left: Array, skip: int, right: Array) -> bool:
    """Whether they are equal but for left[skip], if there is one."""
    if len(left) - (skip < len(left)) != len(right):
        return False
    differences = 0
    for place in range(len(right)):
        differences |= left[np.uint64(place + (place >= skip))] ^ right[place]
    return differences == 0


@subroutine
def sort(values: Array) -> None:
    """Shell sort, in place: NumPy's sort allocates, and takes seconds to compile."""
    gap = 1
    while gap * 9 < len(values):
        gap = gap * 3 + 1
    while gap > 0:
        for end in range(gap, len(values)):
            value, place = values[end], end
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
        gap //= 3
