"""Sequences and patterns as lists of codes. A code is an item, and whether it opens a step.

Within a step the items ascend, so a sequence or pattern has exactly one such list.
"""

from fpdist.kernels.itemsets import Array, Packed, sort
from fpdist.kernels.jit import kernel, subroutine

JOINS, OPENS = 0, 1


@subroutine
def code_of(item: int, opens: int) -> int:
    return 2 * item + opens


@subroutine
def item_of(code: int) -> int:
    return code >> 1


@subroutine
def opens_step(code: int) -> int:
    return code & 1


@kernel
def encode(lines: Packed, times: Array, numbers: Array, out: Packed, out_times: Array) -> None:
    """Turn lines, in order of time, into codes. Items whose number is negative are dropped."""
    size = 0
    for row in range(len(lines.counts)):
        line, end = lines.offsets[row], lines.offsets[row + 1]
        while line < end:
            first, time = size, times[line]
            while line < end and times[line] == time:
                out.items[size] = numbers[lines.items[line]]
                size += out.items[size] >= 0
                line += 1
            step, size, before = out.items[first:size], first, -1
            if len(step) > 1:
                sort(step)
            for item in step:
                if item != before:
                    out.items[size] = code_of(item, OPENS if size == first else JOINS)
                    out_times[size] = time
                    size += 1
                before = item
        out.offsets[row + 1] = size


@kernel
def decode(coded: Packed, first_steps: Array, first_items: Array, items: Array) -> int:
    """Fill the offsets and the items of lists of lists. Returns the number of steps."""
    steps = 0
    for row in range(len(coded.counts)):
        first_steps[row] = steps
        for place in range(coded.offsets[row], coded.offsets[row + 1]):
            code = coded.items[place]
            items[place], first_items[steps] = item_of(code), place
            steps += opens_step(code)
    first_steps[len(coded.counts)], first_items[steps] = steps, len(items)
    return steps
