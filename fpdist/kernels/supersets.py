"""Counting itemsets that were never mined, from the sets that hold them."""

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import as_int, count_bits, kernel, lowest_bit, prefetch, subroutine

WORDS = 64  # sets are taken 64 * WORDS at a time, so that their bit rows stay in the cache
PLANES = 63


@kernel
def count_supersets(
    sets: Packed, tid_lists: Packed, sought: Packed, largest: bool, row_of: Array, bits: Array
) -> None:
    """Add to `sought.counts` the counts of each itemset's supersets, or take the `largest`.

    Sought itemsets with the same last item are neighbours, and only that item's `tid_lists` are
    searched. `bits` has a row for the result, one per bit of a count, and one per sought item.
    """
    first = as_int(0)
    while first < len(sought.counts):
        end, rows = _same_last_item(sought, first, row_of, as_int(1 + PLANES))
        last = sought.items[sought.offsets[end] - 1]
        for start in range(tid_lists.offsets[last], tid_lists.offsets[last + 1], 64 * WORDS):
            some = tid_lists.items[start : min(start + 64 * WORDS, tid_lists.offsets[last + 1])]
            words, planes = (len(some) + 63) // 64, 0
            for row in range(rows):
                for word in range(words):
                    bits[row, word] = 0
            for index in range(len(some)):
                prefetch(sets.offsets, some[min(index + 16, len(some) - 1)])
                soon = some[min(index + 8, len(some) - 1)]
                prefetch(sets.items, sets.offsets[soon])
                prefetch(sets.counts, soon)
                tid, word, bit = some[index], index // 64, 1 << index % 64
                for item in sets.items[sets.offsets[tid] : sets.offsets[tid + 1]]:
                    bits[np.uint32(row_of[np.uint32(item)]), np.uint64(word)] |= bit
                    if item == last:
                        break
                while sets.counts[tid] >> planes:
                    planes += 1
                for plane in range(planes):
                    bits[1 + plane, word] |= bit if sets.counts[tid] >> plane & 1 else 0

            result = bits[0]
            for index in range(first, end):
                for word in range(words):
                    result[word] = -1
                for item in sought.items[sought.offsets[index] : sought.offsets[index + 1]]:
                    having = bits[row_of[item]]
                    for word in range(words):
                        result[word] &= having[word]
                count = 0
                for plane in range(planes - 1, -1, -1):
                    having, hits = bits[1 + plane], 0
                    for word in range(words):
                        hits += count_bits(result[word] & having[word])
                    if largest and hits:
                        hits = 1
                        for word in range(words):
                            result[word] &= having[word]
                    count += hits << plane
                before = sought.counts[index]
                sought.counts[index] = max(before, count) if largest else before + count

        for item in sought.items[sought.offsets[first] : sought.offsets[end]]:
            row_of[item] = 0
        first = end


@kernel
def sum_values(
    sets: Packed,
    values: Array,
    tid_lists: Packed,
    sought: Packed,
    row_of: Array,
    bits: Array,
    cells: Array,
    sums: Array,
) -> None:
    """Add to `sums`, for each item of each sought itemset, its values in the itemset's supersets.

    This goes as `count_supersets` does, but 64 sets at a time: `bits` has a word for each sought
    item, and `cells` a row with its value in each of those sets. Row 0 takes all other items.
    """
    first = as_int(0)
    while first < len(sought.counts):
        end, rows = _same_last_item(sought, first, row_of, as_int(1))
        last = sought.items[sought.offsets[end] - 1]
        for start in range(tid_lists.offsets[last], tid_lists.offsets[last + 1], 64):
            some = tid_lists.items[start : min(start + 64, tid_lists.offsets[last + 1])]
            bits[:rows] = 0
            for tid in some:
                prefetch(sets.items, sets.offsets[tid])
                prefetch(values, sets.offsets[tid])
            for index in range(len(some)):
                tid = some[index]
                for place in range(sets.offsets[tid], sets.offsets[tid + 1]):
                    row = row_of[np.uint32(sets.items[place])]
                    bits[row] |= 1 << index
                    cells[row, index] = values[place]
                    if sets.items[place] == last:
                        break
            for index in range(first, end):
                holding = -1
                for item in sought.items[sought.offsets[index] : sought.offsets[index + 1]]:
                    holding &= bits[row_of[item]]
                if holding == 0:
                    continue
                for place in range(sought.offsets[index], sought.offsets[index + 1]):
                    row, left, total = row_of[sought.items[place]], holding, 0.0
                    while left:
                        total += cells[row, lowest_bit(left)]
                        left &= left - 1
                    sums[place] += total
        for item in sought.items[sought.offsets[first] : sought.offsets[end]]:
            row_of[item] = 0
        first = end


@subroutine
def _same_last_item(sought: Packed, first: int, row_of: Array, rows: int) -> tuple[int, int]:
    """Where the itemsets with the first one's last item end; and `rows`, plus one for each item."""
    last, end = sought.items[sought.offsets[first + 1] - 1], first + 1
    while end < len(sought.counts) and sought.items[sought.offsets[end + 1] - 1] == last:
        end += 1
    for item in sought.items[sought.offsets[first] : sought.offsets[end]]:
        if row_of[item] == 0:
            row_of[item] = rows
            rows += 1
    return end, rows
