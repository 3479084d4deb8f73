"""A step of the search: count an item's conditional pattern base, and build its tree.

The items before it in the header table that are frequent in the base are its candidates, and
become the child frame's header table. For closed and maximal itemsets the paths keep their later
items too. These never join the itemset: they only show that it, or all below it, is not wanted.

A search for maximal itemsets looks ahead. If the itemset is frequent with all its candidates at
once, nothing else below it can be maximal, so the base is narrowed to the paths that have them
all. That makes each a perfect extension, and leaves no tree to search.
"""

from typing import Any

import numpy as np

from fpdist.kernels import columns, masks
from fpdist.kernels.header import enter, sort_header
from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import as_int, subroutine
from fpdist.kernels.masks import MASK_BITS, Masks
from fpdist.kernels.tree import (
    WHOLE,
    Scratch,
    Tree,
    are_long,
    build_tree,
    count_base,
    filter_base,
    form_of_nodes,
    merge_paths,
    paths_with_all,
)
from fpdist.kernels.workspace import FREQUENT, MAXIMAL, Workspace

# Counting returns how many later items are frequent, or one of these.
PRUNED, TOO_LARGE = -1, -2


@subroutine
def count_in_paths(
    target: int, work: Workspace, cells: Array, base: Array, item: int, min_count: int
) -> int:
    """Count the base of an item in a tree of paths. The later items follow the candidates."""
    state, entries = work.state[0], work.entries
    frame, child = work.frames[state.depth], work.frames[state.depth + 1]
    tally, entry_of, chain_of, items, links = work.scratch
    scratch = Scratch(
        tally[: item if target == FREQUENT else frame.items], entry_of, chain_of, items, links
    )
    if len(base) == 0:
        return PRUNED
    frequent, size = count_base(cells, base, min_count, scratch)
    state.read += size
    if not _fits_workspace(work, frame, len(base), frequent, size):
        _clear(scratch.tally, scratch.items[:frequent])
        return TOO_LARGE

    candidates = perfect = as_int(0)
    for other in scratch.items[:frequent]:
        candidates += other < item
        perfect += (other < item) & (scratch.tally[other] == child.count)
    if target != FREQUENT and state.depth:
        _skip_equivalent_items(entries[frame.first : frame.end], item, scratch.tally)
    if target == MAXIMAL and candidates > perfect:
        narrow, slack = work.tree.paths[frame.paths_end :], child.count - min_count
        rows, lost = paths_with_all(cells, base, item, candidates, scratch.tally, slack, narrow)
        if lost <= slack and candidates == item and state.depth:
            frame.next = frame.end  # all that is left of the frame lies within this itemset
        if 0 < lost <= slack:
            _clear(scratch.tally, scratch.items[:frequent])
            frequent, _ = count_base(cells, narrow[:rows], min_count, scratch)
            child.count -= lost

    for other in scratch.items[:frequent]:
        if other < item:
            rank = entries[frame.first + other].rank if state.depth else other
            enter(entries[child.end], other, rank, scratch.tally[other])
            child.end += 1
    later, closed = 0, True
    for other in scratch.items[:frequent]:
        if other > item:
            enter(entries[child.end + later], other, other, scratch.tally[other])
            later += 1
            closed &= scratch.tally[other] < child.count
        scratch.tally[other] = 0
    return later if closed else PRUNED


@subroutine
def _skip_equivalent_items(header: Array, item: int, tally: Array) -> None:
    """Of the items that are in exactly the same paths as this one, only the last can be closed.

    The header is sorted by count, so they are near. The others are marked as having no nodes.
    """
    count, first, last = header[item].count, item, -1
    while first > 0 and header[first - 1].count == count:
        first -= 1
    for other in range(first, len(header)):
        if header[other].count != count:
            break
        if tally[other] == count:
            if last >= 0:
                header[last].end = header[last].first
            last = other


@subroutine
def _clear(tally: Array, items: Array) -> None:
    for item in items:
        tally[item] = 0


@subroutine
def _fits_workspace(work: Workspace, frame: Any, rows: int, items: int, size: int) -> bool:
    """Whether the conditional tree of such a base fits, with the header tables of its masks."""
    needs, cells = work.state[0], size if items > MASK_BITS else 0
    needs.entries = frame.end + items + MASK_BITS**2
    needs.cells = frame.cells_end + cells + 1
    needs.paths = frame.paths_end + rows + cells
    needs.masks = rows
    needs.columns = columns.COLUMNS * ((rows + 63) >> 6)
    return bool(
        needs.entries <= len(work.entries)
        and needs.cells <= len(work.tree.cells)
        and needs.paths <= len(work.tree.paths)
        and needs.masks <= len(work.masks.bits)
        and needs.columns <= len(work.columns)
    )


@subroutine
def count_in_masks(
    tree: Masks, entries: Array, frame: Any, child: Any, place: int, min_count: int, target: int
) -> int:
    """Count the base of entries[place] in a tree of masks. That base is the child's tree."""
    bit = 1 << entries[place].item
    base, common = masks.project(tree, frame.masks_first, frame.masks_end, bit)
    end, earlier, candidates = child.end, as_int(0), as_int(0)
    for entry in entries[frame.first : place]:
        count = masks.support(base, 1 << entry.item)
        enter(entries[np.uint64(end)], entry.item, entry.rank, count)
        end += count >= min_count
        earlier |= 1 << entry.item
        candidates |= (count >= min_count) << entry.item
    child.end, child.masks_first = end, frame.masks_end
    child.masks_end += len(base.bits)

    count = masks.support(base, candidates) if target == MAXIMAL else 0
    if count >= min_count:
        child.count = count
        common |= candidates
        for entry in entries[child.first : end]:
            entry.count = count
        if candidates == earlier:  # all that is left of the frame lies within this itemset
            frame.next = frame.end
    child.own_bits |= bit | (common & candidates)
    child.open_bits = candidates & ~common
    child.later_bits |= frame.open_bits & ~(earlier | bit)
    return PRUNED if target != FREQUENT and common & child.later_bits else 0


@subroutine
def build_conditional_tree(
    target: int, work: Workspace, cells: Array, base: Array, frame: Any, later: Array
) -> None:
    """Build the tree of a base of paths: of masks, if the candidates are few enough.

    Its items are numbered anew: the candidates by their place, and then the later ones.
    """
    state, tree, code_of = work.state[0], work.tree, work.scratch.tally
    header = work.entries[frame.first : frame.end]
    in_masks, items = len(header) <= MASK_BITS, len(header) + len(later)
    if in_masks and items > MASK_BITS:  # the most frequent get the bits that are left
        sort_header(later, in_masks)
    for index in range(items):
        entry = header[index] if index < len(header) else later[index - len(header)]
        code_of[entry.item] = 1 << min(index, MASK_BITS) if in_masks else index + 1

    first = end = frame.paths_end
    if in_masks:
        masks.to_masks(cells, base, code_of, work.masks)
        frame.masks_end = len(base)
        frame.open_bits = ~(-1 << len(header))
        frame.later_bits = ~(-1 << min(items, MASK_BITS)) & ~frame.open_bits
        state.rows, state.bitless = 0, max(items - MASK_BITS, 0)
        if target == MAXIMAL or state.bitless:
            state.rows = len(base)
            rows = Tree(tree.cells, tree.paths[first:])
            columns.to_columns(
                cells, base, code_of, work.masks.bits, work.columns, rows, frame.cells_end
            )
    else:
        start, frame.items = frame.cells_end, items
        frame.cells_end, end = filter_base(cells, base, code_of, tree, start, first)
        nodes = form_of_nodes(target != FREQUENT, frame.cells_end - start, end - first)
        if nodes == WHOLE and are_long(frame.cells_end - start, end - first):
            end = merge_paths(tree, first, end, work.recent)
            frame.cells_end = tree.paths[end - 1].stop
        written = tree.cells[start : frame.cells_end]
        for cell in range(len(written)):
            written[cell] = code_of[np.uint32(written[cell])] - 1

    for entry in later:
        code_of[entry.item] = 0
    for index in range(len(header)):
        code_of[header[index].item], header[index].item = 0, index
    if not in_masks:
        frame.paths_end = build_tree(tree, first, end, header, as_int(nodes), work.scratch)
