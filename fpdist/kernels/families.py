"""Expanding families of sets, whose items are twice the item, plus one if it is optional."""

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import kernel

FAMILY, CHOSEN = range(2)
BEYOND = 2**31 - 1  # ends a list of items


@kernel
def expand(
    families: Packed, shortest: int, longest: int, cursor: Array, work: Array, out: Packed
) -> int:
    """Write the families' members of the allowed lengths until `out` is full. Returns how many.

    `out.counts` gets each member's family. The next call goes on from `cursor`, which starts as
    (0, -1), and from `work`: four rows, longer than any family.
    """
    required, optional, picks, picked = work[0], work[1], work[2], work[3]
    written = size = 0
    chosen = cursor[CHOSEN]
    for family in range(cursor[FAMILY], len(families.counts)):
        musts = mays = 0
        for item in families.items[families.offsets[family] : families.offsets[family + 1]]:
            required[np.uint64(musts)] = optional[np.uint64(mays)] = item >> 1
            mays += item & 1
            musts += 1 - (item & 1)
        required[musts] = optional[mays] = BEYOND
        fresh = chosen < 0
        if fresh:
            chosen = max(shortest - musts, 0)
        while chosen <= min(mays, longest - musts):
            if fresh:
                for place in range(chosen):
                    picks[place] = place
                picks[chosen] = mays
            if written == len(out.counts) or size + musts + chosen > len(out.items):
                cursor[FAMILY], cursor[CHOSEN] = family, chosen
                return written
            # Each step of the merge waits for the last, so it is kept short: unsigned, one load.
            for place in range(chosen + 1):
                picked[place] = optional[np.uint32(picks[place])]
            must = pick = np.uint64(0)
            for _ in range(musts + chosen):
                left, right = required[must], picked[pick]
                out.items[np.uint64(size)] = min(left, right)
                size += 1
                must += np.uint64(left < right)
                pick += np.uint64(left > right)
            out.counts[written] = family
            written += 1
            out.offsets[written] = size

            # The next choice of as many: advance the first pick that can, and reset those before.
            place = 0
            while place < chosen and picks[place] + 1 == picks[place + 1]:
                picks[place] = place
                place += 1
            fresh = place == chosen
            picks[place] += 1
            chosen += fresh
        chosen = -1
    cursor[FAMILY] = len(families.counts)
    return written
