"""Projected databases with at most 64 frequent items: each is indexed once, and never copied again.

A word of bits says which items can follow an occurrence, so counting reads no items at all, and a
column of bits says where an item comes next. Bits ascend as their items do.
"""

import numpy as np

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import as_int, count_bits, lowest_bit, subroutine
from fpdist.kernels.sequences.codes import code_of
from fpdist.kernels.sequences.database import next_steps
from fpdist.kernels.sequences.workspace import Bitmaps, Scratch

BITS = 64
FEW_BITS = 6  # so many are counted one by one, and more eight at a time
LOW_BITS = 0x0101010101010101  # of each byte
BYTE_MAX = 255


@subroutine
def column_words(steps: int) -> int:
    """With a spare one, since 64 steps are read from any step on."""
    return (steps >> 6) + 2


@subroutine
def index(steps: Array, cells: Array, items: Array, tally: Array, out: Bitmaps) -> None:
    size = len(steps) - 1
    words = column_words(size)
    for bit in range(len(items)):
        out.items[bit], tally[items[bit]].place = items[bit], bit
    for word in range(words * len(items)):
        out.columns[word] = 0
    for step in range(size):
        holds = 0
        for item in cells[steps[step].cell : steps[step + 1].cell]:
            bit = tally[item].place
            holds |= 1 << bit
            out.columns[np.uint64(bit * words + (step >> 6))] |= 1 << (step & 63)
        out.holds[step] = holds
    for item in items:
        tally[item].place = 0
    _fill_reaches(steps[:size], out.holds, out.reaches)


@subroutine
def _fill_reaches(steps: Array, holds: Array, reaches: Array) -> None:
    """The union over a sliding range, in linear time.

    The range is cut at a pivot. Unions from each step up to the pivot wait in `reaches`, ahead of
    the results, and the union from the pivot on grows with the range.
    """
    pivot = end = tail = 0
    for number in range(len(steps)):
        follow, until = as_int(steps[number].follow), as_int(steps[number].until)
        if follow >= until:
            reaches[number] = 0
            continue
        if follow >= pivot:
            union = 0
            for step in range(until - 1, follow - 1, -1):
                union |= holds[np.uint64(step)]
                reaches[np.uint64(step)] = union
            pivot, end, tail = until, until, 0
        while end < until:
            tail |= holds[end]
            end += 1
        reaches[number] = reaches[np.uint64(follow)] | tail


@subroutine
def _bits_from(column: Array, step: int) -> int:
    """The column's bits for the 64 steps from this one on."""
    word, shift = np.uint64(step >> 6), step & 63
    low = np.uint64(column[word]) >> np.uint64(shift)
    return as_int(np.int64(low) | column[word + np.uint64(1)] << 1 << (63 - shift))


@subroutine
def follow_earliest(
    steps: Array,
    occurrences: Array,
    masks: Array,
    bit: int,
    column: Array,
    has_min_gap: bool,
    out: Array,
) -> int:
    """The earliest occurrence in each sequence, with the bit as a new step. Returns how many."""
    size = 0
    for index in range(len(occurrences)):
        out[np.uint64(size)].step = occurrences[index].step
        size += masks[index] >> bit & 1
    for index in range(size):
        before = out[index].step
        step = as_int(steps[before].follow) if has_min_gap else as_int(before) + 1
        bits = _bits_from(column, step)
        while not bits:
            step += 64
            bits = _bits_from(column, step)
        out[index].step = step + lowest_bit(bits)
    return size


@subroutine
def follow(
    steps: Array, occurrences: Array, masks: Array, bit: int, column: Array, out: Array
) -> int:
    """All the occurrences with the bit as a new step. Returns how many."""
    size = 0
    for word in range(0, len(occurrences), 64):
        sources, some = 0, masks[word : min(word + 64, len(occurrences))]
        for place in range(len(some)):
            sources |= (some[place] >> bit & 1) << place
        while sources:
            index = word + lowest_bit(sources)
            sources &= sources - 1
            source = occurrences[np.uint64(index)]
            first, end = next_steps(steps, occurrences, index)
            while first < end:
                bits = _bits_from(column, first) & ~(-2 << min(end - first - 1, 63))
                while bits:
                    occurrence = out[np.uint64(size)]
                    occurrence.step, occurrence.limit = first + lowest_bit(bits), source.limit
                    occurrence.previous = steps[source.step].origin
                    size += 1
                    bits &= bits - 1
                first += 64
    return size


@subroutine
def join(occurrences: Array, holds: Array, bit: int, out: Array) -> int:
    """The occurrences whose last step holds the bit too. Returns how many."""
    size = 0
    for source in occurrences:
        occurrence = out[np.uint64(size)]
        occurrence.step, occurrence.limit = source.step, source.limit
        occurrence.previous = source.previous
        size += holds[source.step] >> bit & 1
    return size


@subroutine
def look_ahead(
    steps: Array, occurrences: Array, bitmaps: Bitmaps, masks: Array, scratch: Scratch
) -> None:
    """Fill each occurrence's mask, and each sequence's bits after and beside its occurrences."""
    row, before, after, beside = -1, -1, 0, 0
    for index in range(len(occurrences)):
        occurrence = occurrences[index]
        step, mask = steps[occurrence.step], bitmaps.reaches[occurrence.step]
        if occurrence.limit < step.until:  # the window ends first
            first, end = next_steps(steps, occurrences, index)
            mask = 0
            for later in range(first, end):
                mask |= bitmaps.holds[np.uint64(later)]
        masks[index] = mask
        is_new = step.sequence != before
        row, before, kept = row + is_new, as_int(step.sequence), is_new - 1
        after = after & kept | mask
        beside = beside & kept | bitmaps.holds[occurrence.step]
        scratch.after[np.uint64(row)], scratch.beside[np.uint64(row)] = after, beside


@subroutine
def frequent_bits(masks: Array, candidates: int, min_count: int, counts: Array) -> int:
    """Those of the candidates that enough masks have. Their counts are left in `counts`."""
    one_by_one = count_bits(candidates) <= FEW_BITS
    if not one_by_one:
        _count_all(masks, counts)
    frequent = 0
    while candidates:
        bit = lowest_bit(candidates)
        candidates &= candidates - 1
        if one_by_one:
            count = 0
            for index in range(len(masks)):
                count += masks[index] >> bit & 1
            counts[np.uint64(bit)] = count
        frequent |= (counts[np.uint64(bit)] >= min_count) << bit
    return frequent


@subroutine
def _count_all(masks: Array, counts: Array) -> None:
    """Each byte of a sum counts one bit, so the masks are added in runs that cannot overflow it."""
    for bit in range(BITS):
        counts[bit] = 0
    for first in range(0, len(masks), BYTE_MAX):
        run = masks[first : first + BYTE_MAX]
        for shift in range(8):
            sums = 0
            for index in range(len(run)):
                sums += run[index] >> shift & LOW_BITS
            for byte in range(8):
                counts[8 * byte + shift] += sums >> 8 * byte & BYTE_MAX


@subroutine
def list_extensions(bits: int, opens: int, items: Array, counts: Array, out: Array) -> int:
    size = 0
    while bits:
        bit, extension = np.uint64(lowest_bit(bits)), out[np.uint64(size)]
        extension.code, extension.count = code_of(items[bit], opens), counts[bit]
        extension.first = bit
        size += 1
        bits &= bits - 1
    return size
