"""Projected databases with many frequent items: each is a copy, and is read item by item."""

import numpy as np

from fpdist.kernels.itemsets import Array, sort
from fpdist.kernels.jit import as_int, subroutine
from fpdist.kernels.sequences.codes import JOINS, OPENS, code_of
from fpdist.kernels.sequences.database import next_steps
from fpdist.kernels.sequences.workspace import Scratch

ANY_ITEM = 1 << 31


@subroutine
def _run_end(occurrences: Array, index: int) -> int:
    """Occurrences whose windows overlap share one run of steps. Returns the index past them."""
    index += 1
    while index < len(occurrences) and occurrences[index].step < occurrences[index - 1].limit:
        index += 1
    return index


@subroutine
def frequent_items(
    steps: Array,
    cells: Array,
    occurrences: Array,
    joins_above: int,
    forward: int,
    min_count: int,
    scratch: Scratch,
) -> int:
    """List, ascending, the items that enough sequences have anywhere past the pattern.

    In the pattern's own last step those are the items over `joins_above`. Returns how many.
    """
    tally, listed, size, index = scratch.tally, scratch.listed, 0, 0
    while index < len(occurrences):
        step = occurrences[index].step
        mark = steps[step].sequence + 1
        if mark > forward:
            break
        index = _run_end(occurrences, index)
        cell = as_int(steps[step].cell)
        while cell < steps[step + 1].cell and cells[cell] <= joins_above:
            cell += 1
        for item in cells[cell : steps[occurrences[index - 1].limit].cell]:
            entry = tally[item]
            listed[np.uint64(size)] = item
            size += entry.count == 0
            entry.count += entry.sequence != mark
            entry.sequence = mark
    frequent = 0
    for item in listed[:size]:
        listed[frequent] = item
        frequent += tally[item].count >= min_count
        tally[item].count = tally[item].sequence = 0
    sort(listed[:frequent])
    return frequent


@subroutine
def project(
    steps: Array,
    cells: Array,
    occurrences: Array,
    items: Array,
    out: Array,
    cell: int,
    scratch: Scratch,
) -> int:
    """Copy the steps from each occurrence to its limit, with only `items`, and move it there.

    The copy's steps go to `out`, and its cells begin at `cell`. Returns how many steps it has.
    """
    tally, renumbered = scratch.tally, scratch.renumbered
    for item in items:
        tally[item].count = 1
    size = index = 0
    while index < len(occurrences):
        run = occurrences[index : _run_end(occurrences, index)]
        first, end, passed = size, as_int(run[len(run) - 1].limit), 0
        for number in range(run[0].step, end):
            step, copy, begin = steps[np.uint64(number)], out[np.uint64(size)], cell
            for item in cells[step.cell : steps[np.uint64(number + 1)].cell]:
                cells[np.uint64(cell)] = item
                cell += tally[item].count
            copy.cell, copy.follow, copy.until = begin, step.follow, step.until
            copy.sequence, copy.origin = step.sequence, step.origin
            renumbered[np.uint64(number)] = size
            is_occurrence = run[np.uint64(min(passed, len(run) - 1))].step == number
            passed += is_occurrence
            size += (cell > begin) | is_occurrence
        renumbered[end] = size
        for copy in out[first:size]:
            copy.follow = renumbered[np.uint64(min(copy.follow, end))]
            copy.until = renumbered[np.uint64(min(copy.until, end))]
        for occurrence in run:
            occurrence.step = renumbered[occurrence.step]
            occurrence.limit = renumbered[occurrence.limit]
        index += len(run)
    out[size].cell = cell
    for item in items:
        tally[item].count = 0
    return size


@subroutine
def extend(
    steps: Array,
    cells: Array,
    occurrences: Array,
    items: Array,
    joins_above: int,
    earliest_only: bool,
    forward: int,
    min_count: int,
    tally: Array,
    extensions: Array,
    out: Array,
    place: int,
) -> int:
    """List the frequent extensions, and all their occurrences in `out` from `place` on.

    One pass counts them, and a second delivers each occurrence to its list. Returns how many.
    """
    size = 0
    for delivering in (False, True):
        for index in range(len(occurrences)):
            source = occurrences[index]
            here = steps[source.step]
            mark, counts = here.sequence + 1, here.sequence < forward
            first, end = next_steps(steps, occurrences, index)
            for opens in range(JOINS if joins_above < ANY_ITEM else OPENS, OPENS + 1):
                own = as_int(source.step)
                for step in range(first, end) if opens else range(own, own + 1):
                    for item in cells[steps[step].cell : steps[step + 1].cell]:
                        entry = tally[np.uint64(code_of(item, opens))]
                        is_new = entry.sequence != mark
                        wanted = (is_new | (not earliest_only)) & (opens | (item > joins_above))
                        entry.sequence = mark if wanted else entry.sequence
                        if not delivering:
                            entry.count += wanted & is_new & counts
                            entry.size += wanted
                        elif wanted & (entry.count >= min_count):
                            occurrence = out[np.uint32(entry.place)]
                            occurrence.step, occurrence.limit = step, source.limit
                            occurrence.previous = here.origin if opens else source.previous
                            entry.place += 1
        for item in items:
            for opens in range(2):
                code = code_of(item, opens)
                entry = tally[code]
                entry.sequence = 0
                if delivering:
                    entry.count = entry.size = entry.place = 0
                elif entry.count >= min_count:
                    extension = extensions[size]
                    extension.code, extension.count = code, entry.count
                    extension.first = entry.place = place
                    extension.end = place = place + entry.size
                    size += 1
    return size
