"""Projected sequences: what a group of prefixes needs to know of each sequence."""

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import kernel, subroutine
from fpdist.kernels.sequences.codes import item_of, opens_step


@kernel
def mark_holders(
    sequences: Packed, tid_lists: Packed, prefixes: Packed, columns: Array, marked: Array
) -> None:
    """Mark the sequences that may hold a prefix. Set columns[i] lists those with its last item."""
    for index in range(len(columns)):
        prefix = prefixes.items[prefixes.offsets[index] : prefixes.offsets[index + 1]]
        column = columns[index]
        for row in tid_lists.items[tid_lists.offsets[column] : tid_lists.offsets[column + 1]]:
            if not marked[row]:
                codes = sequences.items[sequences.offsets[row] : sequences.offsets[row + 1]]
                marked[row] = len(prefix) == 1 or _has_in_order(codes, prefix)


@subroutine
def _has_in_order(codes: Array, prefix: Array) -> bool:
    """Steps and gaps are ignored, so this passes some sequences that lack the prefix."""
    matched = 0
    for code in codes:
        matched += item_of(code) == item_of(prefix[matched])
        if matched == len(prefix):
            return True
    return False


@kernel
def suffixes(
    sequences: Packed, times: Array, rows: Array, is_start: Array, out: Packed, out_times: Array
) -> None:
    """Copy each of `rows` from its first step with an item that `is_start`, and any times."""
    size = 0
    for index in range(len(rows)):
        start, end = sequences.offsets[rows[index]], sequences.offsets[rows[index] + 1]
        while start < end and not is_start[item_of(sequences.items[start])]:
            start += 1
        while start < end and not opens_step(sequences.items[start]):
            start -= 1
        for place in range(start, end):
            out.items[size] = sequences.items[place]
            if len(times):
                out_times[size] = times[place]
            size += 1
        out.offsets[index + 1] = size


@kernel
def add_suffix_sizes(sequences: Packed, whole: bool, most: int, seen: Array, sizes: Array) -> None:
    """To each item, add what `suffixes` would copy for it, up to `most` of one sequence.

    `seen` has a zero for each item.
    """
    for row in range(len(sequences.counts)):
        start, end = sequences.offsets[row], sequences.offsets[row + 1]
        for place in range(start, end):
            item = item_of(sequences.items[place])
            start = place if opens_step(sequences.items[place]) and not whole else start
            sizes[item] += min(end - start, most) * (seen[item] <= row)
            seen[item] = row + 1
