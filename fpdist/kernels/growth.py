"""FP-growth: a depth-first search of conditional trees, on an explicit stack.

Each step takes one item of a tree's header table, counts its conditional pattern base, reports
the itemset, and builds the conditional tree. The search can pause between any two steps.

An item that is in every path of a base, a perfect extension, never changes a count. It is set
aside as optional, so one report stands for a whole family of itemsets. A tree that is a single
path is the extreme case: below any of its items, all the others are optional. A closed or maximal
itemset takes all its perfect extensions.

A call copies all its arguments, field by field, so what runs at every step is given the arrays
that it needs instead of the whole goal or workspace.
"""

from typing import Any

from fpdist.kernels import bases, columns, masks
from fpdist.kernels.header import drop_banned, sort_header
from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import as_int, kernel, subroutine
from fpdist.kernels.tree import Tree
from fpdist.kernels.workspace import FREQUENT, ITEM, MAXIMAL, Goal, Workspace

__all__ = ["FREQUENT", "ITEM", "Goal", "search"]

DONE, FULL, PAUSED, NEEDS_MEMORY = range(4)
SPLIT_DEPTH = 3  # the groups that share a root item divide its search this far below it
MANY_CANDIDATES, MANY_MASKS = 3, 16  # fewer are not read often enough for merging to pay
STEP_WORK, WORK_PER_CALL = 1 << 8, 1 << 26  # in items read: a call takes a fraction of a second


@kernel
def search(root: Tree, goal: Goal, work: Workspace, out: Packed) -> int:
    """Append families of itemsets to `out` until it is FULL or the search is DONE.

    On NEEDS_MEMORY, the state has the lengths that the workspace's arrays need.
    """
    state, frames, entries = work.state[0], work.frames, work.entries
    tally, seen = work.scratch.tally, work.scratch.items
    whole = goal.target != FREQUENT
    state.read = 0
    while state.read < WORK_PER_CALL:
        state.read += STEP_WORK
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
        min_count = goal.items[entry.rank].min_count
        frame.next += 1
        frames[depth + 1] = frame
        child.count, child.first, child.next = entry.count, frame.end, frame.end
        _append(goal.items, work.itemset, child, entry.rank, as_int(0))
        ours = depth > SPLIT_DEPTH or _is_ours(goal.items[work.itemset[0] >> 1], child, entry.rank)
        if entry.count < min_count or child.cost > goal.budget:
            continue
        if depth == SPLIT_DEPTH and not ours:
            continue

        # Count its pattern base, and list the candidates as the child's header table.
        tree = root if depth == 0 else work.tree
        base = tree.paths[:0]
        later = 0
        if whole or (child.required < goal.max_length and (depth == 0 or place > frame.first)):
            state.read += frame.masks_end - frame.masks_first
            state.masks = 2 * frame.masks_end - frame.masks_first
            if not frame.masks_end:
                base = tree.paths[entry.first : entry.end]
                later = bases.count_in_paths(
                    goal.target, work, tree.cells, base, entry.item, min_count
                )
            elif state.masks <= len(work.masks.bits):
                later = bases.count_in_masks(
                    work.masks, entries, frame, child, place, min_count, goal.target
                )
            else:
                later = bases.TOO_LARGE
        if later == bases.TOO_LARGE:
            frame.next -= 1
            return NEEDS_MEMORY
        if later == bases.PRUNED:
            continue

        # Masks do not show every later item that joins the itemset: ask the columns.
        if frame.masks_end and state.rows:
            state.read += state.rows // 8
            rows = work.tree.paths[frame.paths_end : frame.paths_end + state.rows]
            is_leaf = goal.target == MAXIMAL and child.open_bits == 0
            slack = child.count - min_count if is_leaf else 0
            if is_leaf and columns.a_bit_joins(
                work.columns, rows, child.own_bits, child.later_bits, slack
            ):
                continue
            if state.bitless and columns.an_item_joins(
                work.columns, Tree(work.tree.cells, rows), child.own_bits, slack, tally, seen
            ):
                continue

        later_entries = entries[child.end : child.end + later]
        if len(goal.tags.counts):
            listed = entries[child.first : child.end]
            child.end = child.first + drop_banned(listed, entry.rank, goal.tags, goal.banned_tags)
        reachable_lists = _set_perfect_extensions_aside(
            goal.items, goal.banned_tags.offsets, whole, work.itemset, entries, child
        )
        candidates = child.end - child.first
        if child.required > goal.max_length or child.cost > goal.budget:
            continue

        wanted = ours and child.length >= goal.min_length and child.lists == goal.lists
        if wanted and (goal.target != MAXIMAL or candidates + later == 0):
            start = out.offsets[state.reported]
            for index in range(child.length):
                out.items[start + index] = work.itemset[index]
            out.counts[state.reported] = child.count
            state.reported += 1
            out.offsets[state.reported] = start + child.length

        # Build the conditional tree, unless nothing below it can be wanted or needs counting.
        if candidates == 0 or child.required == goal.max_length:
            continue
        if child.length + candidates < goal.min_length or reachable_lists != goal.lists:
            continue
        state.depth += 1
        if whole or not frame.masks_end:
            sort_header(entries[child.first : child.end], whole)
        if not frame.masks_end and (whole or min(candidates, goal.max_length - child.required) > 1):
            bases.build_conditional_tree(goal.target, work, tree.cells, base, child, later_entries)
        if candidates >= MANY_CANDIDATES and child.masks_end - child.masks_first >= MANY_MASKS:
            child.masks_end = masks.merge(
                work.masks, child.masks_first, child.masks_end, child.open_bits, work.recent
            )
    return PAUSED


@subroutine
def _is_ours(root: Any, frame: Any, rank: int) -> bool:
    """Whether this group takes the itemset: a hash of the items on the way to it decides."""
    if root.parts == 1:
        return True
    frame.trail = ((frame.trail * 1_000_003 + rank) % 2_147_483_647 * 48271) % 2_147_483_647
    return bool((frame.trail >> 8) % root.parts == root.part)


@subroutine
def _append(items: Array, itemset: Array, frame: Any, rank: int, optional: int) -> None:
    itemset[frame.length] = 2 * rank + optional
    frame.length += 1
    frame.required += 1 - optional
    frame.lists |= items[rank].lists
    frame.cost += items[rank].cost


@subroutine
def _set_perfect_extensions_aside(
    items: Array, ban_offsets: Array, whole: bool, itemset: Array, entries: Array, frame: Any
) -> int:
    """Move them from the header table to the itemset. Returns the lists still within reach."""
    listed, frame.end = frame.end, frame.first
    lists = 0
    for entry in entries[frame.first : listed]:
        item = items[entry.rank]
        lists |= item.lists
        neutral = item.cost == 0 and item.lists & ~frame.lists == 0
        if len(ban_offsets) > 1:
            neutral &= ban_offsets[entry.rank] == ban_offsets[entry.rank + 1]
        if entry.count == frame.count and (neutral or whole):
            _append(items, itemset, frame, entry.rank, as_int(not whole))
        else:
            entries[frame.end] = entry
            frame.end += 1
    return int(lists | frame.lists)
