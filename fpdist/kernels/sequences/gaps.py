"""The time between the last two steps of a rule: in each sequence, and its median."""

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import as_int, subroutine
from fpdist.kernels.sequences.database import Database, has_item


@subroutine
def last_gaps(
    database: Database, steps: Array, occurrences: Array, firsts: Array, item: int, gaps: Array
) -> None:
    """Of the occurrences at `firsts`.

    A search that keeps only the earliest occurrences does not know the latest step before their
    last. It gives that step's `item` to look back for; any other gives -1.
    """
    for row in range(len(firsts)):
        occurrence = occurrences[np.uint64(firsts[row])]
        last = as_int(steps[occurrence.step].origin)
        previous = as_int(occurrence.previous)
        if item >= 0:
            previous = last - 1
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
