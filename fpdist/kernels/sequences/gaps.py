"""What only its sequences can tell of a rule: its reverse, and the gap before its last step."""

from typing import Any

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import as_int, prefetch, subroutine
from fpdist.kernels.sequences.database import Database, first_in_each_sequence, has_item
from fpdist.kernels.sequences.workspace import Found, Scratch

AHEAD = 8  # sequences


@subroutine
def measure(
    database: Database,
    steps: Array,
    occurrences: Array,
    frame: Any,
    item_before: int,
    has_min_gap: bool,
    scratch: Scratch,
    row: int,
    out: Found,
) -> None:
    """A pattern's reverse occurs in a sequence just if the pattern occurs in its mirror image."""
    firsts, count = scratch.supporters, frame.freq
    out.antecedent_freq[row] = frame.antecedent_freq
    out.reverse_freq[row] = first_in_each_sequence(steps, occurrences, firsts) - count
    _last_gaps(database, steps, occurrences, firsts[:count], item_before, has_min_gap, scratch.gaps)
    out.median_gap[row] = median(scratch.gaps[:count])


@subroutine
def _last_gaps(
    database: Database,
    steps: Array,
    occurrences: Array,
    firsts: Array,
    item: int,
    has_min_gap: bool,
    gaps: Array,
) -> None:
    """Of the occurrences at `firsts`.

    A search that keeps only the earliest occurrences does not know the latest step before their
    last. It gives that step's `item` to look back for; any other gives -1.
    """
    # Where every step is one item, steps and cells have the same numbers, and cells are smaller.
    are_paths = len(database.cells) == len(database.steps) - 1
    for row in range(len(firsts)):
        if row + 2 * AHEAD < len(firsts):  # the sequences lie far apart in memory
            prefetch(steps, as_int(occurrences[firsts[row + 2 * AHEAD]].step))
            soon = as_int(steps[occurrences[firsts[row + AHEAD]].step].origin)
            prefetch(database.times, soon)
            prefetch(database.cells, soon)
        occurrence = occurrences[np.uint64(firsts[row])]
        last = as_int(steps[occurrence.step].origin)
        previous = as_int(occurrence.previous) if item < 0 else last - 1
        if item >= 0 and are_paths and not has_min_gap:
            while database.cells[np.uint64(previous)] != item:
                previous -= 1
        elif item >= 0:
            while not has_item(database, previous, item) or database.steps[previous].follow > last:
                previous -= 1
        gaps[row] = database.times[np.uint64(last)] - database.times[np.uint64(previous)]


@subroutine
def median(values: Array) -> float:
    """By quickselect, which reorders the values. The middle two are averaged."""
    middle, first, end = len(values) >> 1, 0, len(values)
    while True:
        pivot = values[(first + end) >> 1]
        below = first + _move_to_front(values[first:end], pivot, False)
        if middle < below:
            end = below
            continue
        first = below + _move_to_front(values[below:end], pivot, True)
        if middle < first:
            break
    lower = pivot
    if len(values) % 2 == 0 and middle == below:
        lower = values[0]
        for value in values[:middle]:
            lower = max(lower, value)
    return float((lower + pivot) / 2)


@subroutine
def _move_to_front(values: Array, pivot: float, equal: bool) -> int:
    """Those below the pivot or those equal to it, without a branch that depends on them."""
    size = 0
    for index in range(len(values)):
        value = values[index]
        values[index], values[np.uint64(size)] = values[np.uint64(size)], value
        size += value == pivot if equal else value < pivot
    return size
