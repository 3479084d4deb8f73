"""FP-growth: a depth-first search of conditional trees, on an explicit stack.

Each step takes one item of a tree's header table, counts its conditional pattern base, reports
the itemset, and builds the conditional tree. The search can pause between any two steps.

An item that is in every path of a base, a perfect extension, never changes a count. It is set
aside as optional, so one report stands for a whole family of itemsets. A tree that is a single
path is the extreme case: below any of its items, all the others are optional.

For closed and maximal itemsets the paths keep their later items too. These never join the
itemset; they only show when a superset is as frequent, or frequent at all.
"""

from typing import Any, NamedTuple

import numpy as np

from fpdist.kernels import masks
from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import as_int, kernel, subroutine
from fpdist.kernels.tree import Scratch, Tree, build_tree, count_base, filter_base

FREQUENT, CLOSED, MAXIMAL = range(3)
DONE, FULL, PAUSED, NEEDS_MEMORY = range(4)
SPLIT_DEPTH = 3  # the groups that share a root item divide its search this far below it
STEP_WORK, WORK_PER_CALL = 1 << 8, 1 << 26  # in items read: a call takes a fraction of a second

# An itemset needs an item of each of the goal's roles, and its items' costs must fit the budget.
# This group takes `part` of the `parts` of the search below the item.
ITEM = np.dtype([("min_count", "i8"), *((f, "i4") for f in ("roles", "cost", "part", "parts"))])

FRAME = np.dtype(
    [
        (name, "i8")
        for name in (
            *("first", "next", "end"),  # the header table, in `entries`, and the place in it
            *("length", "required", "roles", "cost", "trail"),  # the itemset so far
            *("cells_end", "paths_end"),  # how much of the workspace's tree is in use
            *("mask_root", "masks_first", "masks_end"),  # mask_root: first frame in masks, or 0
            *("open_bits", "own_bits", "found_first"),  # bits of the header, and of the itemset
        )
    ]
)
STATE = np.dtype([(name, "i8") for name in ("depth", "reported", "found", "rows", "size", "items")])


class Goal(NamedTuple):
    items: Array  # ITEM
    target: int
    min_length: int
    max_length: int
    roles: int
    budget: int


class Workspace(NamedTuple):
    state: Array  # STATE, one
    frames: Array  # FRAME
    itemset: Array  # int32: twice the item, plus one if it is optional
    entries: Array  # ENTRY
    tree: Tree
    scratch: Scratch
    masks: Array  # MASK
    recent: Array  # uint32
    bit_tally: Array  # int64
    found: Array  # int64: frequent masks, whose subsets cannot be maximal


@kernel
def search(root: Tree, goal: Goal, work: Workspace, out: Packed) -> int:
    """Append families of itemsets to `out` until it is FULL or the search is DONE.

    On NEEDS_MEMORY, the state's rows, size and items describe the base that did not fit.
    """
    state, frames, entries, scratch = work.state[0], work.frames, work.entries, work.scratch
    whole = goal.target != FREQUENT
    done = 0
    while done < WORK_PER_CALL:
        done += STEP_WORK
        while frames[state.depth].next == frames[state.depth].end:
            if state.depth == 0:
                return DONE
            state.depth -= 1
        free = len(out.items) - out.offsets[state.reported]
        if state.reported == len(out.counts) or free < len(work.itemset):
            return FULL

        # Take the next item. For maximal itemsets go backwards, so that long ones come first.
        depth = state.depth
        frame, child = frames[depth], frames[depth + 1]
        place = frame.next if goal.target != MAXIMAL else frame.end - 1 - frame.next + frame.first
        entry = entries[place]
        min_count = goal.items[entry.item].min_count
        frame.next += 1
        frames[depth + 1] = frame
        _append(goal, work.itemset, child, entry.item, as_int(0))
        child.trail = (
            (frame.trail * 1_000_003 + entry.item) % 2_147_483_647 * 48271
        ) % 2_147_483_647
        share = goal.items[work.itemset[0] >> 1]
        ours = depth > SPLIT_DEPTH or (child.trail >> 8) % share.parts == share.part
        if entry.count < min_count or child.cost > goal.budget:
            continue
        if depth == SPLIT_DEPTH and not ours:
            continue

        # Count its pattern base, and list the frequent items as the child's header table.
        child.first = child.next = child.end = frame.end
        tree = root if depth == 0 else work.tree
        base = tree.paths[:0]
        later = 0
        if whole or (child.required < goal.max_length and (depth == 0 or place > frame.first)):
            if frame.mask_root:
                later = _count_in_masks(goal, work, frame, child, place)
                done += frame.masks_end - frame.masks_first
            else:
                base = tree.paths[entry.first : entry.end]
                state.rows = len(base)
                state.items, state.size = count_base(tree.cells, base, min_count, scratch)
                if not _fits_workspace(work, frame, state):
                    for item in scratch.items[: state.items]:
                        scratch.tally[item] = 0
                    frame.next -= 1
                    return NEEDS_MEMORY
                later = _list_base(entries, scratch, state.items, entry, child)
                done += state.size
        if later < 0:
            continue
        reachable_roles = _set_perfect_extensions_aside(goal, work, child, entry.count)
        candidates = child.end - child.first
        if child.required > goal.max_length or child.cost > goal.budget:
            continue

        wanted = ours and child.length >= goal.min_length and child.roles == goal.roles
        if goal.target == MAXIMAL:
            wanted &= candidates + later == 0
            if candidates == 0 and frame.mask_root:
                wanted &= _is_maximal(work, child, min_count)
        if wanted:
            start = out.offsets[state.reported]
            for index in range(child.length):
                out.items[start + index] = work.itemset[index]
            out.counts[state.reported] = entry.count
            state.reported += 1
            out.offsets[state.reported] = start + child.length

        # Build the conditional tree, unless nothing below it can be wanted or needs counting.
        if candidates == 0 or child.required == goal.max_length:
            continue
        if child.length + candidates < goal.min_length or reachable_roles != goal.roles:
            continue
        state.depth += 1
        if not frame.mask_root and (whole or min(candidates, goal.max_length - child.required) > 1):
            _build_conditional_tree(goal.target, work, tree.cells, base, child, later)
    return PAUSED


@subroutine
def _append(goal: Goal, itemset: Array, frame: Any, item: int, optional: int) -> None:
    itemset[frame.length] = 2 * item + optional
    frame.length += 1
    frame.required += 1 - optional
    frame.roles |= goal.items[item].roles
    frame.cost += goal.items[item].cost


@subroutine
def _fits_workspace(work: Workspace, frame: Any, base: Any) -> bool:
    """Whether the base's conditional tree fits, with all the trees of masks below it."""
    if frame.end + base.items + masks.MASK_BITS**2 > len(work.entries):
        return False
    if base.items > masks.MASK_BITS and (
        frame.cells_end + base.size >= len(work.tree.cells)
        or frame.paths_end + base.rows + base.size > len(work.tree.paths)
    ):
        return False
    return bool(base.rows * (min(base.items, masks.MASK_BITS) + 2) <= len(work.masks))


@subroutine
def _list_base(entries: Array, scratch: Scratch, frequent: int, entry: Any, child: Any) -> int:
    """Enter the base's earlier items in the child's header table, and move the later ones to
    the front of `scratch.items`. Returns how many those are, or -1 if one is in every path."""
    later, closed = 0, True
    for item in scratch.items[:frequent]:
        count = scratch.tally[item]
        scratch.tally[item] = 0
        if item < entry.item:
            entries[child.end].item, entries[child.end].count = item, count
            child.end += 1
        elif item > entry.item:
            scratch.items[later] = item
            later += 1
            closed &= count < entry.count
    return later if closed else -1


@subroutine
def _count_in_masks(goal: Goal, work: Workspace, frame: Any, child: Any, place: int) -> int:
    """Project a tree of masks on one entry. Returns -1 if nothing closed or maximal lies there."""
    entry = work.entries[place]
    bit = 1 << entry.first
    earlier = frame.open_bits & (bit - 1)
    found = work.found[: work.state[0].found]
    if goal.target == MAXIMAL:
        child.found_first = masks.focus(found, frame.found_first, bit)
        if masks.covers(found[child.found_first :], frame.own_bits | bit | earlier):
            return -1
    free = work.masks[frame.masks_end :]
    paths = work.masks[frame.masks_first : frame.masks_end]
    size = masks.project(paths, bit, earlier, free, work.recent)
    child.masks_first, child.masks_end = frame.masks_end, frame.masks_end + size
    child.own_bits = masks.count_masks(free[:size], earlier, work.bit_tally)
    frequent, min_count = 0, goal.items[entry.item].min_count
    for other in work.entries[frame.first : place]:
        listed = work.entries[child.end]
        listed.item, listed.first, listed.count = (
            other.item,
            other.first,
            work.bit_tally[other.first],
        )
        work.bit_tally[other.first] = 0
        child.end += listed.count >= min_count
        frequent |= (listed.count >= min_count) << other.first
    if goal.target != FREQUENT and child.own_bits & ~(frame.own_bits | bit | earlier):
        return -1
    if goal.target == MAXIMAL and masks.covers(
        found[child.found_first :], child.own_bits | frequent
    ):
        return -1
    return 0


@subroutine
def _set_perfect_extensions_aside(goal: Goal, work: Workspace, child: Any, count: int) -> int:
    """Move them from the header table to the itemset. Returns the roles still within reach."""
    listed, child.end, child.open_bits = child.end, child.first, 0
    roles = 0
    for entry in work.entries[child.first : listed]:
        item = goal.items[entry.item]
        roles |= item.roles
        neutral = item.cost == 0 and item.roles & ~child.roles == 0
        if entry.count == count and (neutral or goal.target != FREQUENT):
            _append(goal, work.itemset, child, entry.item, as_int(goal.target == FREQUENT))
        else:
            child.open_bits |= 1 << (entry.first & 63)
            work.entries[child.end] = entry
            child.end += 1
    return int(roles | child.roles)


@subroutine
def _is_maximal(work: Workspace, leaf: Any, min_count: int) -> bool:
    """Merging has blurred the later items' counts, so ask the first tree of masks."""
    state, first = work.state[0], work.frames[leaf.mask_root]
    if state.found < len(work.found):
        work.found[state.found] = leaf.own_bits
        state.found += 1
    paths = work.masks[first.masks_first : first.masks_end]
    return not masks.can_grow(paths, leaf.own_bits, min_count, work.masks[leaf.masks_end :])


@subroutine
def _build_conditional_tree(
    target: int, work: Workspace, cells: Array, base: Array, frame: Any, later: int
) -> None:
    """Build a base's conditional tree: of masks if its items are few enough."""
    scratch, state = work.scratch, work.state[0]
    header = work.entries[frame.first : frame.end]
    bit_of, bits = scratch.tally, len(header)
    # A tree of paths asks only whether an item has a bit, so there they may repeat.
    for index in range(bits):
        header[index].first = index
        bit_of[header[index].item] = 1 << index % masks.MASK_BITS
    for index in range(later):
        bit_of[scratch.items[index]] = 1 << (bits + index) % masks.MASK_BITS

    first = end = frame.paths_end
    if bits + later <= masks.MASK_BITS:
        frame.mask_root, frame.open_bits = state.depth, ~(-1 << bits)
        frame.own_bits = frame.masks_first = frame.found_first = state.found = 0
        key = -1 if target == MAXIMAL else frame.open_bits
        frame.masks_end = masks.to_masks(cells, base, bit_of, key, work.masks, work.recent)
    else:
        frame.cells_end, end = filter_base(cells, base, bit_of, work.tree, frame.cells_end, first)

    for entry in header:
        bit_of[entry.item] = 0
    for item in scratch.items[:later]:
        bit_of[item] = 0
    if not frame.mask_root:
        frame.paths_end = build_tree(work.tree, first, end, header, target != FREQUENT, scratch)
