"""PrefixSpan (Pei et al., 2001): grow each pattern by every item that often enough follows it.

The recursion is a loop over a stack of frames, so that it can pause and go on. A pattern's
projected database is copied with only its frequent items, by `sparse`, until there are at most 64
of them. From there on `dense` searches that one copy by bitmaps.
"""

from typing import Any

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import as_int, kernel, subroutine
from fpdist.kernels.sequences import closure, dense, gaps, sparse
from fpdist.kernels.sequences.codes import JOINS, OPENS, item_of, opens_step
from fpdist.kernels.sequences.database import Database, first_in_each_sequence
from fpdist.kernels.sequences.workspace import (
    BELOW_THE_PREFIX,
    Bitmaps,
    Found,
    Goal,
    Scratch,
    Workspace,
)

DONE, FULL, PAUSED, NEEDS_MEMORY, TOO_LONG = range(5)
WORK_AT_ONCE = 1 << 25  # occurrences and steps read between pauses
WAYS_PER_PART = 4  # groups divide a prefix's search where it has this many branches for each
DEEPEST_DIVISION = 6


@kernel
def search(
    database: Database,
    step_lists: Packed,
    goal: Goal,
    work: Workspace,
    bitmaps: Bitmaps,
    scratch: Scratch,
    out: Found,
) -> int:
    """Go on until something stops it, and say what. `step_lists` has each item's steps."""
    state, frames, pattern = work.state[0], work.frames, work.pattern
    depth, done = state.depth, 0
    while True:
        state.depth, parent = depth, frames[depth]
        if parent.next == parent.extensions_end:
            if depth == 0:
                return DONE
            depth -= 1
            continue
        if done > WORK_AT_ONCE:
            return PAUSED
        if depth == len(pattern):
            return TOO_LONG
        if _is_full(out.patterns, state.reported, depth + 1):
            return FULL
        if not _has_room(work, parent, len(goal.items)):
            return NEEDS_MEMORY

        extension, frame = work.extensions[parent.next], frames[depth + 1]
        parent.next += 1
        pattern[depth] = extension.code
        root = goal.items[item_of(pattern[0])]
        if goal.quotas[root.segment] <= 0:
            depth = 0
            continue
        if not _enter(goal.items, goal.nodes, parent, extension, depth, frame):
            continue
        length, grows = depth + 1, depth + 1 < goal.max_length
        is_prefix_or_below = frame.node == BELOW_THE_PREFIX
        reported = is_prefix_or_below and frame.part == 0 and frame.included
        reported = reported and length >= goal.min_length

        count, steps = extension.count, work.steps[parent.steps_first : parent.steps_end]
        if depth == 0:
            count = _start(database, step_lists, extension, goal.earliest_only, work, frame)
            if count < root.min_count:
                continue
        elif not parent.dense:
            frame.first, frame.end = extension.first, extension.end
        elif grows or goal.closed or goal.rules:
            _find_by_bitmaps(steps, extension, goal, parent, work, bitmaps, frame)
        frame.freq = count if is_prefix_or_below else goal.nodes[frame.node].freq
        occurrences = work.occurrences[frame.first : frame.end]
        done += 1 + (len(occurrences) if parent.dense else 64 * len(occurrences))

        if goal.closed and is_prefix_or_below:
            _list_supporters(steps, occurrences, scratch.supporters)
            verdict = closure.judge(database, pattern[:length], scratch.supporters[:count], scratch)
            done += 64 * count
            reported = reported and verdict == closure.CLOSED
            grows = grows and verdict != closure.DEAD_END
        if reported:
            _report(pattern[:length], frame.freq, state.reported, out.patterns)
            if goal.rules:
                row, base = state.reported, frame.antecedent_freq
                out.antecedent_freq[row] = 0
                if base and frame.freq / base >= goal.min_confidence:
                    before = item_of(pattern[depth - 1]) if goal.earliest_only else -1
                    gaps.measure(
                        database,
                        steps,
                        occurrences,
                        frame,
                        before,
                        goal.has_min_gap,
                        scratch,
                        row,
                        out,
                    )
            state.reported += 1
            goal.quotas[root.segment] -= 1
        if not grows:
            continue

        if not parent.dense:
            last, least = item_of(extension.code), root.min_count
            _project(database, goal, last, least, parent, work, bitmaps, scratch, frame)
        else:
            opened = opens_step(extension.code)
            # What cannot follow a pattern cannot follow a longer one, but for `max_gap`.
            frame.after = parent.after if not (opened and goal.has_max_gap) else state.all_bits
            frame.beside = (parent.after if opened else parent.beside) & -2 << extension.first
        if frame.dense:
            _extend_by_bitmaps(goal, count, root.min_count, work, bitmaps, scratch, frame)
        depth += 1


@subroutine
def _is_full(patterns: Packed, rows: int, length: int) -> bool:
    return bool(
        rows == len(patterns.counts) or patterns.offsets[rows] + length > len(patterns.items)
    )


@subroutine
def _has_room(work: Workspace, parent: Any, items: int) -> bool:
    """For the most that one more frame can take, which the state then holds."""
    state, size = work.state[0], parent.steps_end - parent.steps_first
    state.extensions = parent.extensions_end + 2 * items
    state.occurrences = parent.occurrences_end + size
    state.steps, state.cells = parent.steps_end, parent.cells_end
    if not parent.dense:
        cells = parent.cells_end - work.steps[parent.steps_first].cell
        state.occurrences += 2 * cells
        state.steps += size
        state.cells += cells + 1
    return bool(
        state.extensions <= len(work.extensions)
        and state.occurrences <= len(work.occurrences)
        and state.steps <= len(work.steps)
        and state.cells <= len(work.cells)
    )


@subroutine
def _enter(items: Array, nodes: Array, parent: Any, extension: Any, depth: int, frame: Any) -> bool:
    """Begin the extended pattern's frame, unless that pattern is another group's."""
    frame.node, frame.part, frame.parts = BELOW_THE_PREFIX, parent.part, parent.parts
    frame.trail = (31 * parent.trail + extension.code) & 0x7FFFFFFF
    if parent.node != BELOW_THE_PREFIX:
        number = _child(nodes, parent.node, extension.code)
        if number < 0:
            return False
        node = nodes[number]
        frame.part, frame.parts = node.part, node.parts
        frame.node = number if node.first < node.end else BELOW_THE_PREFIX
    elif parent.parts > 1 and (
        parent.ways >= WAYS_PER_PART * parent.parts or depth >= DEEPEST_DIVISION
    ):
        if (frame.trail * 0x9E3779B1 >> 16) % parent.parts != parent.part:
            return False
        frame.part, frame.parts = 0, 1

    opens = opens_step(extension.code)
    frame.antecedent_freq = parent.freq if opens else parent.antecedent_freq
    frame.step_size = 1 if opens else parent.step_size + 1
    frame.included = parent.included | items[item_of(extension.code)].included
    frame.next = frame.extensions_end = parent.extensions_end
    frame.first = frame.end = frame.occurrences_end = parent.occurrences_end
    frame.steps_first, frame.steps_end = parent.steps_first, parent.steps_end
    frame.cells_end, frame.dense = parent.cells_end, parent.dense
    return True


@subroutine
def _child(nodes: Array, parent: int, code: int) -> int:
    low, high = nodes[parent].first, nodes[parent].end
    while low < high:
        middle = (low + high) >> 1
        if nodes[middle].code == code:
            return as_int(middle)
        low, high = (middle + 1, high) if nodes[middle].code < code else (low, middle)
    return -1


@subroutine
def _start(
    database: Database,
    step_lists: Packed,
    extension: Any,
    earliest_only: bool,
    work: Workspace,
    frame: Any,
) -> int:
    """List the occurrences of a single item. Returns how many forward sequences have it."""
    item, count, before = item_of(extension.code), 0, -1
    for step in step_lists.items[step_lists.offsets[item] : step_lists.offsets[item + 1]]:
        occurrence, sequence = work.occurrences[frame.end], as_int(database.steps[step].sequence)
        occurrence.step, occurrence.limit = step, database.limits[step]
        frame.end += (sequence != before) | (not earliest_only)
        count += (sequence != before) & (sequence < database.forward)
        before = sequence
    frame.occurrences_end = frame.end
    return count


@subroutine
def _find_by_bitmaps(
    steps: Array,
    extension: Any,
    goal: Goal,
    parent: Any,
    work: Workspace,
    bitmaps: Bitmaps,
    frame: Any,
) -> None:
    """List the occurrences of an extension in a dense database."""
    sources, masks = work.occurrences[parent.first : parent.end], work.masks[parent.first :]
    bit, out = extension.first, work.occurrences[frame.first :]
    column = bitmaps.columns[bit * dense.column_words(len(steps) - 1) :]
    if goal.earliest_only:
        size = dense.follow_earliest(steps, sources, masks, bit, column, goal.has_min_gap, out)
    elif opens_step(extension.code):
        size = dense.follow(steps, sources, masks, bit, column, out)
    else:
        size = dense.join(sources, bitmaps.holds, bit, out)
    frame.end = frame.occurrences_end = frame.first + size


@subroutine
def _project(
    database: Database,
    goal: Goal,
    last_item: int,
    min_count: int,
    parent: Any,
    work: Workspace,
    bitmaps: Bitmaps,
    scratch: Scratch,
    frame: Any,
) -> None:
    """Give a frame a database of its own. Index it if it is dense, and else list the extensions."""
    steps, cells = work.steps[parent.steps_first : parent.steps_end], work.cells
    occurrences, forward = work.occurrences[frame.first : frame.end], database.forward
    above = last_item if frame.step_size < goal.max_step_size else sparse.ANY_ITEM
    size = sparse.frequent_items(steps, cells, occurrences, above, forward, min_count, scratch)
    items, included, joinable = scratch.listed[:size], 0, 0
    for index in range(size):
        included |= goal.items[items[index]].included << (index & 63)
        joinable |= (items[index] > above) << (index & 63)
    if not (size and (frame.included or included)):
        return

    copy = work.steps[parent.steps_end :]
    copy = copy[
        : sparse.project(steps, cells, occurrences, items, copy, frame.cells_end, scratch) + 1
    ]
    frame.steps_first, frame.steps_end = parent.steps_end, parent.steps_end + len(copy)
    frame.cells_end = copy[len(copy) - 1].cell
    if size <= goal.dense_items:
        dense.index(copy, cells, items, scratch.tally, bitmaps)
        state = work.state[0]
        state.all_bits, state.included_bits = ~(-2 << (size - 1)), included
        frame.dense, frame.after, frame.beside = True, state.all_bits, joinable
        return
    extensions = work.extensions[frame.next :]
    frame.ways = sparse.extend(
        copy,
        cells,
        occurrences,
        items,
        above,
        goal.earliest_only,
        forward,
        min_count,
        scratch.tally,
        extensions,
        work.occurrences,
        frame.occurrences_end,
    )
    frame.extensions_end += frame.ways
    if frame.ways:
        frame.occurrences_end = extensions[frame.ways - 1].end


@subroutine
def _extend_by_bitmaps(
    goal: Goal,
    count: int,
    min_count: int,
    work: Workspace,
    bitmaps: Bitmaps,
    scratch: Scratch,
    frame: Any,
) -> None:
    """Narrow the frame's candidate bits to the frequent ones, and list those as its extensions.

    The forward sequences come first, and there are `count` of them.
    """
    occurrences, masks = work.occurrences[frame.first : frame.end], work.masks[frame.first :]
    in_reach = work.state[0].all_bits if goal.has_max_gap else frame.after | frame.beside
    if not (frame.included or in_reach & work.state[0].included_bits):
        return
    after, size, counts, out = masks, 0, scratch.counts, work.extensions[frame.next :]
    if goal.earliest_only:
        for index in range(len(occurrences)):
            masks[index] = bitmaps.reaches[occurrences[index].step]
    else:
        dense.look_ahead(work.steps[frame.steps_first :], occurrences, bitmaps, masks, scratch)
        after = scratch.after
        if frame.step_size < goal.max_step_size:
            beside = scratch.beside[:count]
            frame.beside = dense.frequent_bits(beside, frame.beside, min_count, counts)
            size = dense.list_extensions(frame.beside, as_int(JOINS), bitmaps.items, counts, out)
    frame.after = dense.frequent_bits(after[:count], frame.after, min_count, counts)
    size += dense.list_extensions(frame.after, as_int(OPENS), bitmaps.items, counts, out[size:])
    frame.ways = size
    frame.extensions_end += size


@subroutine
def _list_supporters(steps: Array, occurrences: Array, out: Array) -> None:
    """The sequences with an occurrence."""
    for row in range(first_in_each_sequence(steps, occurrences, out)):
        out[row] = steps[occurrences[out[row]].step].sequence


@subroutine
def _report(pattern: Array, freq: int, row: int, out: Packed) -> None:
    codes = out.items[out.offsets[row] :]
    for place in range(len(pattern)):
        codes[place] = pattern[place]
    out.offsets[row + 1], out.counts[row] = out.offsets[row] + len(pattern), freq
