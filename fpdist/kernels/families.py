"""Expanding families of sets, as `arrays/flagged.py` stores them: the flag means optional."""

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import kernel

FAMILY, CHOSEN = range(2)


@kernel
def count_flags(families: Packed, out: Array) -> None:
    for family in range(len(out)):
        flags = 0
        for item in families.items[families.offsets[family] : families.offsets[family + 1]]:
            flags += item & 1
        out[family] = flags


@kernel
def expand(
    families: Packed,
    shortest: int,
    longest: int,
    cursor: Array,
    work: Array,
    out: Packed,
    rows: Array,
) -> int:
    """Write the families' members of the allowed lengths until `out` is full. Returns how many.

    `rows` gets each member's family. The next call goes on from `cursor`, which starts as
    (0, -1), and from `work`: four rows, longer than any family.
    """
    # `optional` has places in the family. gaps[i] counts the picks just before required[i].
    required, optional, picks, gaps = work[0], work[1], work[2], work[3]
    for place in range(len(gaps)):
        gaps[place] = 0
    written = size = 0
    chosen = cursor[CHOSEN]
    for family in range(cursor[FAMILY], len(families.counts)):
        items = families.items[families.offsets[family] : families.offsets[family + 1]]
        musts = mays = 0
        for item in items:
            required[np.uint64(musts)], optional[np.uint64(mays)] = item >> 1, musts + mays
            mays += item & 1
            musts += 1 - (item & 1)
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
            # Write each item straight to its place: in a merge, each step would wait for the last.
            for place in range(chosen):
                pick = picks[place]
                index = optional[np.uint32(pick)]
                out.items[np.uint64(size + index - pick + place)] = items[np.uint32(index)] >> 1
                gaps[np.uint64(index - pick)] += 1
            at = size
            for place in range(musts):
                at += gaps[place]
                gaps[place] = 0
                out.items[np.uint64(at + place)] = required[place]
            gaps[musts] = 0
            size += musts + chosen
            out.counts[written], rows[written] = families.counts[family], family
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
