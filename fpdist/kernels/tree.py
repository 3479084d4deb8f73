"""The FP-tree, its header table and its conditional pattern bases, as arrays.

A transaction is a slice of `cells`. A tree node is the slice that leads to it, in any one of the
transactions that pass through it, so its prefix path is read without following pointers. The
nodes of an item lie side by side, and its entry in the header table says where.
"""

from typing import NamedTuple

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import as_int, kernel, prefetch, subroutine
from fpdist.kernels.masks import slot_of

AHEAD = 8  # paths lie scattered, so each is asked for this many paths before it is read
PATH = np.dtype([("start", "i4"), ("stop", "i4"), ("count", "i8")])
# `item` is the item's number in the paths of its tree, and `rank` the one that it has everywhere.
# Its nodes are paths[first:end].
ENTRY = np.dtype([("item", "i4"), ("rank", "i4"), ("count", "i8"), ("first", "i8"), ("end", "i8")])
# Chains transactions with a common prefix; the head of a chain also waits on a stack.
LINK = np.dtype([("sibling", "i4"), ("below", "i4"), ("depth", "i4")])
# What a node stands for: a prefix that transactions share; the prefix of one, where finding the
# shared ones would not pay; or a whole one, as closed and maximal itemsets need its later items.
SHARED, SEPARATE, WHOLE = range(3)
LONG_PATH = 12  # items: looking for equal paths or prefixes does not pay for shorter ones


class Tree(NamedTuple):
    cells: Array  # int32
    paths: Array  # PATH: transactions, then nodes


class Scratch(NamedTuple):
    """Working memory. All but `links` have a place per item; the first three are left zero."""

    tally: Array  # int64
    entry_of: Array  # int32
    chain_of: Array  # int32
    items: Array  # int32, one longer
    links: Array  # LINK, a place per transaction


@subroutine
def are_long(cells: int, transactions: int) -> bool:
    return cells > LONG_PATH * transactions


@kernel
def form_of_nodes(whole: bool, cells: int, transactions: int) -> int:
    """For the tree of so many transactions, with so many items in all."""
    if whole:
        return WHOLE
    return SHARED if are_long(cells, transactions) else SEPARATE


@kernel
def build_tree(
    tree: Tree, first: int, end: int, header: Array, nodes: int, scratch: Scratch
) -> int:
    """Build the tree of the transactions paths[first:end]. Returns where its nodes end.

    Their cells must lie side by side. Only the items in `header` get `nodes`.
    """
    cells, paths = tree
    tally, entry_of, chain_of, items, links = scratch
    transactions = paths[first:end]
    used = cells[paths[first].start : paths[end - 1].stop] if end > first else cells[:0]
    free = _reserve_nodes(used, header, scratch, end)
    for row in range(len(transactions)):
        links[row].sibling = row - 1
    top = len(transactions) - 1
    if top >= 0:
        links[top].below, links[top].depth = -1, 0

    # Split each chain by its next item: every part is a child node, and a chain in its turn.
    while top >= 0:
        row, depth, top = top, links[top].depth, links[top].below
        shared = links[row].sibling >= 0 and nodes == SHARED
        children = 0
        while row >= 0:
            path, sibling = transactions[row], links[row].sibling
            if not shared:
                for cell in range(path.start + depth, path.stop):
                    stop = path.stop if nodes == WHOLE else cell
                    _add_node(paths, header, entry_of[cells[cell]], path.start, stop, path.count)
            elif path.start + depth < path.stop:
                item = cells[path.start + depth]
                items[children] = item
                children += chain_of[item] == 0
                links[row].sibling = chain_of[item] - 1
                chain_of[item] = row + 1
                tally[item] += path.count
            row = sibling
        for item in items[:children]:
            row = chain_of[item] - 1
            start = np.int64(transactions[row].start)
            _add_node(
                paths, header, entry_of[item], transactions[row].start, start + depth, tally[item]
            )
            chain_of[item] = tally[item] = 0
            links[row].below, links[row].depth = top, depth + 1
            top = row

    for entry in header:
        entry_of[entry.item] = 0
    return free


@subroutine
def _reserve_nodes(cells: Array, header: Array, scratch: Scratch, free: int) -> int:
    """Give each entry room for a node per occurrence of its item."""
    for item in cells:
        scratch.tally[np.uint32(item)] += 1
    for index in range(len(header)):
        entry = header[index]
        scratch.entry_of[entry.item] = index + 1
        entry.first = entry.end = free
        free += scratch.tally[entry.item]
    for item in cells:
        scratch.tally[np.uint32(item)] = 0
    return free


@subroutine
def _add_node(paths: Array, header: Array, entry: int, start: int, stop: int, count: int) -> None:
    if entry:
        node = paths[header[entry - 1].end]
        node.start, node.stop, node.count = start, stop, count
        header[entry - 1].end += 1


@kernel
def count_base(cells: Array, base: Array, min_count: int, scratch: Scratch) -> tuple[int, int]:
    """Count the items of a pattern base. Returns how many are frequent, and the base's size.

    The frequent ones lead `scratch.items`, and only they keep their `scratch.tally`.
    """
    tally, items = scratch.tally, scratch.items
    seen = size = frequent = 0
    for path in base:
        size += path.stop - path.start
    # Noting which items occur costs more than counting them: if they are few, look at them all.
    if len(tally) <= 2 * size:
        for row in range(len(base)):
            prefetch(cells, base[min(row + AHEAD, len(base) - 1)].start)
            path = base[row]
            count = path.count
            for cell in range(np.uint32(path.start), np.uint32(path.stop)):
                tally[np.uint32(cells[cell])] += count
        for item in range(len(tally)):
            kept = tally[item] >= min_count
            items[np.uint64(frequent)] = item
            tally[item] *= kept
            frequent += kept
        return frequent, size

    for row in range(len(base)):
        prefetch(cells, base[min(row + AHEAD, len(base) - 1)].start)
        path = base[row]
        count = path.count
        for item in cells[path.start : path.stop]:
            before = tally[np.uint32(item)]
            items[np.uint64(seen)] = item
            seen += before == 0
            tally[np.uint32(item)] = before + count
    for item in items[:seen]:
        kept = tally[np.uint32(item)] >= min_count
        items[np.uint64(frequent)] = item
        tally[np.uint32(item)] *= kept
        frequent += kept
    return frequent, size


@kernel
def filter_base(
    cells: Array, base: Array, kept: Array, out: Tree, cell: int, end: int
) -> tuple[int, int]:
    """Append a base to `out` as transactions of the items with a non-zero place in `kept`.

    Returns where the cells and the paths of `out` then end.
    """
    for path in base:
        start = cell
        for item in cells[path.start : path.stop]:
            out.cells[np.uint64(cell)] = item
            cell += kept[np.uint32(item)] != 0
        if cell > start:
            copy = out.paths[end]
            copy.start, copy.stop, copy.count = start, cell, path.count
            end += 1
    return cell, end


@subroutine
def merge_paths(tree: Tree, first: int, end: int, recent: Array) -> int:
    """Merge equal ones of the transactions paths[first:end]. Returns where they then end.

    `recent` is never cleared and may forget: a missed merge costs only time.
    """
    cells, paths, size = tree.cells, tree.paths[first:end], 0
    for path in paths:
        start, stop, count = path.start, path.stop, path.count
        items, code = cells[start:stop], np.uint32(0)  # in 32 bits, twice as many go at once
        for place in range(len(items)):
            code = np.uint32(code + items[place] * (items[place] + place))
        slot = slot_of(as_int(code))
        earlier = paths[min(recent[slot], size)]
        if recent[slot] < size and _equal(cells[earlier.start : earlier.stop], items):
            earlier.count += count
            continue
        recent[slot], kept = size, paths[size]
        kept.start = paths[size - 1].stop if size else start
        kept.stop, kept.count = kept.start + len(items), count
        if kept.start < start:
            for place in range(len(items)):
                cells[kept.start + place] = items[place]
        size += 1
    return first + size


@subroutine
def _equal(left: Array, right: Array) -> bool:
    if len(left) != len(right):
        return False
    differences = np.int32(0)
    for place in range(len(left)):
        differences = np.int32(differences | left[place] ^ right[place])
    return bool(differences == 0)


@subroutine
def paths_with_all(
    cells: Array, base: Array, before: int, wanted: int, tally: Array, slack: int, out: Array
) -> tuple[int, int]:
    """Copy the paths that hold all the `wanted` items which are below `before` and have a tally.

    Returns how many they are, and the count of the others. Gives up when that passes `slack`.
    """
    rows = lost = 0
    for path in base:
        held = 0
        if path.stop - path.start > wanted:
            for item in cells[path.start : path.stop]:
                held += (item < before) & (tally[np.uint32(item)] > 0)
        out[rows] = path
        rows += held == wanted
        lost += path.count * (held < wanted)
        if lost > slack:
            break
    return rows, lost
