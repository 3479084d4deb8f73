"""Sequences as the search reads them, and the occurrences of a pattern in them.

Gaps and windows are turned into ranges of steps here, so the search never compares times.
"""

from typing import NamedTuple

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import as_int, kernel, subroutine
from fpdist.kernels.sequences.codes import item_of, opens_step

ROUNDING = 2.0**-51  # the relative error of a difference of doubles, at most

# A database's steps are numbered from 0, and one more ends the last one's cells.
STEP = np.dtype(
    [
        ("cell", "u4"),  # where its items begin
        ("follow", "u4"),  # the gaps let the steps from `follow` to before `until` come next
        ("until", "u4"),
        ("sequence", "u4"),
        ("origin", "u4"),  # the same step in the group's own database
    ]
)

# A step at which a pattern ends. Of all the ways to end there, it stands for the one that starts
# latest, which is the one whose next-to-last step is latest too. A list of them ascends.
OCCURRENCE = np.dtype(
    [
        ("step", "u4"),
        ("limit", "u4"),  # the first step past the window, or past the sequence
        ("previous", "u4"),  # the origin of the next-to-last step
    ]
)


class Database(NamedTuple):
    """A group's sequences. Those from `forward` on are mirrored in time, for `reverse_freq`."""

    steps: Array  # STEP
    cells: Array  # uint32 items
    times: Array  # float64 per step, or none
    limits: Array  # uint32 per step: that of an occurrence which starts there
    first_steps: Array  # int64 per sequence, and one more
    forward: int


@kernel
def lay_out(
    sequences: Packed, times: Array, min_gap: float, max_gap: float, window: float, out: Database
) -> None:
    """Fill a database from codes, which have a time each or none."""
    steps, size = out.steps, 0
    for row in range(len(sequences.counts)):
        first = out.first_steps[row] = size
        for cell in range(sequences.offsets[row], sequences.offsets[row + 1]):
            out.cells[cell] = item_of(sequences.items[cell])
            if opens_step(sequences.items[cell]):
                steps[size].cell, steps[size].sequence, steps[size].origin = cell, row, size
                if len(times):
                    out.times[size] = times[cell]
                size += 1
        follow, until, limit = (first, first, first) if len(times) else (first, size, size)
        for step in range(first, size):
            follow = max(follow, step + 1)
            if len(times):
                now = out.times[step]
                while follow < size and _excess(now, out.times[follow], min_gap) < 0:
                    follow += 1
                while until < size and _excess(now, out.times[until], max_gap) <= 0:
                    until += 1
                while limit < size and _excess(now, out.times[limit], window) <= 0:
                    limit += 1
            steps[step].follow, steps[step].until, out.limits[step] = follow, until, limit
    out.first_steps[len(sequences.counts)], steps[size].cell = size, len(sequences.items)


@subroutine
def _excess(first: float, second: float, bound: float) -> float:
    """By how much a gap passes a bound. Decimals are rounded, so 0.4 - 0.1 must count as 0.3."""
    excess, rounding = second - first - bound, (abs(first) + abs(second)) * ROUNDING
    return 0.0 if abs(excess) <= min(rounding, 0.25) else excess  # whole times are exact


@subroutine
def next_steps(steps: Array, occurrences: Array, index: int) -> tuple[int, int]:
    """The range of steps that follow this occurrence, and follow no later one."""
    occurrence = occurrences[index]
    end = min(steps[occurrence.step].until, occurrence.limit)
    if index + 1 < len(occurrences):
        end = min(end, steps[occurrences[index + 1].step].follow)
    return as_int(steps[occurrence.step].follow), as_int(end)


@subroutine
def has_item(database: Database, step: int, item: int) -> bool:
    for cell in range(database.steps[step].cell, database.steps[step + 1].cell):
        if database.cells[cell] >= item:
            return bool(database.cells[cell] == item)
    return False


@subroutine
def first_in_each_sequence(steps: Array, occurrences: Array, firsts: Array) -> int:
    """List the index of each sequence's earliest occurrence. Returns how many sequences."""
    size, before = 0, -1
    for index in range(len(occurrences)):
        sequence = as_int(steps[occurrences[index].step].sequence)
        firsts[size] = index
        size += sequence != before
        before = sequence
    return size
