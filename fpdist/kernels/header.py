"""The header table of a tree: its frequent items, in the order of the search."""

from typing import Any

import numpy as np

from fpdist.kernels.itemsets import Array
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
def enter(entry: Any, item: int, rank: int, count: int) -> None:
    entry.item, entry.rank, entry.count = item, rank, count
