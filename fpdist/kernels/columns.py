"""Whether one more item can join an itemset: the test for closed and maximal ones in masks.

Merged masks blur the counts of the later items, and some of those have no bit at all. So the
pattern base from which the masks were made is kept by column too: for each bit, the set of the
rows that have it, 64 rows to a word. Each row lists its items that have no bit.

An item joins if the rows that have the itemset, but not the item, count at most `slack`. Most
items fail after a few rows, and the rest is not read.
"""

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import count_bits, lowest_bit, subroutine
from fpdist.kernels.masks import MASK_BITS, NO_BIT
from fpdist.kernels.tree import Tree

# After the bits' columns: the rows that count more than once, and two columns to work in.
HEAVY, WORDS, PLACES, COLUMNS = range(MASK_BITS, MASK_BITS + 4)


@subroutine
def to_columns(
    cells: Array, base: Array, bit_of: Array, masks: Array, columns: Array, rows: Tree, cell: int
) -> None:
    """Fill `columns` and `rows`, whose cells start at `cell`, from a pattern base and its masks."""
    width = (len(base) + 63) >> 6
    for place in range(WORDS * width):
        columns[place] = 0
    for row in range(len(base)):
        path, copy = base[row], rows.paths[row]
        word, flag, bits = row >> 6, 1 << (row & 63), masks[row]
        copy.start, copy.count = cell, path.count
        if bits & NO_BIT:
            for item in cells[path.start : path.stop]:
                rows.cells[np.uint64(cell)] = item
                cell += bit_of[np.uint32(item)] == NO_BIT
        copy.stop = cell
        bits = bits & ~NO_BIT | (path.count > 1) << HEAVY
        while bits:
            columns[np.uint64(lowest_bit(bits) * width + word)] |= flag
            bits &= bits - 1


@subroutine
def a_bit_joins(columns: Array, rows: Array, itemset: int, others: int, slack: int) -> bool:
    """Whether one of the bits `others` joins the bits `itemset`."""
    width, size = (len(rows) + 63) >> 6, 0
    heavy, words, places = (
        columns[HEAVY * width :],
        columns[WORDS * width :],
        columns[PLACES * width :],
    )
    for word in range(width):
        words[word] = -1
    while itemset:
        column = columns[lowest_bit(itemset) * width :]
        for word in range(width):
            words[word] &= column[word]
        itemset &= itemset - 1
    for word in range(width):
        places[np.uint64(size)] = word
        size += words[word] != 0

    while others:
        column, lost = columns[lowest_bit(others) * width :], 0
        for word in places[:size]:
            lacking = words[np.uint64(word)] & ~column[np.uint64(word)]
            lost += count_bits(lacking)
            lacking &= heavy[np.uint64(word)]
            while lacking:
                lost += rows[np.uint64(64 * word + lowest_bit(lacking))].count - 1
                lacking &= lacking - 1
            if lost > slack:
                break
        if lost <= slack:
            return True
        others &= others - 1
    return False


@subroutine
def an_item_joins(
    columns: Array, rows: Tree, itemset: int, slack: int, tally: Array, seen: Array
) -> bool:
    """Whether one of the items that have no bit joins the bits `itemset`."""
    width = (len(rows.paths) + 63) >> 6
    word = read = best = listed = 0
    while word < width and read - best <= slack:
        having, bits = -1, itemset
        while bits:
            having &= columns[np.uint64(lowest_bit(bits) * width + word)]
            bits &= bits - 1
        while having and read - best <= slack:
            row = rows.paths[np.uint64(64 * word + lowest_bit(having))]
            count = row.count
            for item in rows.cells[row.start : row.stop]:
                before = tally[np.uint32(item)]
                seen[np.uint64(listed)] = item
                listed += before == 0
                tally[np.uint32(item)] = before + count
                best = max(best, before + count)
            read += count
            having &= having - 1
        word += 1
    for item in seen[:listed]:
        tally[np.uint32(item)] = 0
    return read - best <= slack
