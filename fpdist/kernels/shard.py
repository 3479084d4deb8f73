"""Conditional transactions: what a group of items needs to know of each basket."""

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import kernel, prefetch

AHEAD = 4  # baskets are read out of order, so each is asked for this many baskets early


@kernel
def conditional_transactions(
    baskets: Packed,
    tid_lists: Packed,
    columns: Array,
    ranks: Array,
    whole: bool,
    out: Packed,
    rows: Array,
) -> int:
    """Cut each basket after its last item of a group, or keep it `whole`. Returns how many.

    The group's items are `ranks`, ascending; set columns[i] of `tid_lists` lists the baskets with
    ranks[i]. `rows` gets the basket that each was cut from. A basket that is taken has its count
    negated until the end.
    """
    taken = size = 0
    final = len(tid_lists.items) - 1
    for index in range(len(ranks) - 1, -1, -1):
        column, last = columns[index], ranks[index]
        for place in range(tid_lists.offsets[column], tid_lists.offsets[column + 1]):
            row, later = tid_lists.items[place], tid_lists.items[min(place + AHEAD, final)]
            prefetch(baskets.items, baskets.offsets[later])
            if baskets.counts[row] < 0:
                continue
            baskets.counts[row] = -baskets.counts[row]
            for item in baskets.items[baskets.offsets[row] : baskets.offsets[row + 1]]:
                if item > last and not whole:
                    break
                out.items[size] = item
                size += 1
            rows[taken] = row
            taken += 1
            out.offsets[taken] = size
    for index in range(taken):
        row = rows[index]
        baskets.counts[row] = -baskets.counts[row]
        out.counts[index] = baskets.counts[row]
    return taken
