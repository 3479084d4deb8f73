"""The header table of a tree: its frequent items, in the order of the search."""

from typing import Any

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import subroutine


@subroutine
def sort_header(header: Array, by_count: bool) -> None:
    """Sort entries that have no nodes yet by rank or, before that, `by_count`, descending.

    A Shell sort: NumPy's sort allocates, and takes seconds to compile.
    """
    gap = 1
    while gap * 9 < len(header):
        gap = gap * 3 + 1
    while gap > 0:
        for end in range(gap, len(header)):
            item, rank, count, place = header[end].item, header[end].rank, header[end].count, end
            while place >= gap:
                other = header[np.uint64(place - gap)]
                lead = (other.count - count) * by_count
                if lead > 0 or (lead == 0 and other.rank < rank):
                    break
                enter(header[np.uint64(place)], other.item, other.rank, other.count)
                place -= gap
            enter(header[np.uint64(place)], item, rank, count)
        gap //= 3


@subroutine
def drop_banned(header: Array, rank: int, tags: Packed, banned_tags: Packed) -> int:
    """Move the entries that may share an itemset with `rank` to the front. Returns how many."""
    kept = 0
    for entry in header:
        banned, end = False, banned_tags.offsets[entry.rank + 1]
        for place in range(tags.offsets[rank], tags.offsets[rank + 1]):
            low, high = banned_tags.offsets[entry.rank], end
            while low < high:
                middle = (low + high) >> 1
                if banned_tags.items[middle] < tags.items[place]:
                    low = middle + 1
                else:
                    high = middle
            banned |= low < end and banned_tags.items[low] == tags.items[place]
        header[kept] = entry
        kept += not banned
    return kept


@subroutine
def enter(entry: Any, item: int, rank: int, count: int) -> None:
    entry.item, entry.rank, entry.count = item, rank, count
