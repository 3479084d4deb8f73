"""Counting itemsets that were never mined, from the sets that hold them."""

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import count_bits, kernel, prefetch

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
    first = 0
    while first < len(sought.counts):
        last = sought.items[sought.offsets[first + 1] - 1]
        end = first + 1
        while end < len(sought.counts) and sought.items[sought.offsets[end + 1] - 1] == last:
            end += 1
        items = sought.items[sought.offsets[first] : sought.offsets[end]]
        rows = 1 + PLANES
        for item in items:
            if row_of[item] == 0:
                row_of[item] = rows
                rows += 1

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

        for item in items:
            row_of[item] = 0
        first = end
