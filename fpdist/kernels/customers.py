"""Counting rules in baskets that are sorted by customer.

A rule's trials are the baskets with its antecedent, and its hits are those with both sides. Either
list of baskets is summed up in a row of numbers, in one of two ways: `Shares` or `Products`. Both
start with the plain count of each column, which is a size class or a side.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.jit import as_int, kernel, lowest_bit, prefetch, subroutine

SHARES, PRODUCTS = range(2)
# Where the parts of a row of products start, and where it ends.
SCALED, CUSTOMERS, WITH_ITSELF, WITH_TRIALS, PRODUCTS_END = 2, 4, 6, 14, 22
BASKET = np.dtype(
    [
        ("customer", "i4"),
        ("column", "i4"),
        ("weight", "i8"),
        ("trials", "i8"),  # its customer's
        ("trials_after", "i8"),  # those of them on the second side, in a comparison
    ]
)
OTHER_ITEMS, TRIALS, FIRST_ITEM = range(3)  # the rows of bits


class Shares(NamedTuple):
    """For the test of a rule. Each field has a row for every rule."""

    baskets: Array  # by size class
    shares: Array  # the same, but each basket counts as 1 / its customer's trials
    customers: Array

    @classmethod
    def of(cls, rows: Array) -> "Shares":
        classes = rows.shape[1] // 2
        return cls(rows[:, :classes], rows[:, classes:-1], rows[:, -1])


class Products(NamedTuple):
    """For the test of a change. Each field has a row for every rule.

    With x a customer's listed baskets on each side and n their trials, both are divided by the root
    of all their trials. A regular then outweighs a visitor, but cannot drown out the rest.
    The products are kept apart for those with trials on one side, and for those on both.
    """

    baskets: Array  # by side
    scaled: Array  # by side: the sum of x
    customers: Array  # by side
    with_itself: Array  # by kind of customer, side i and side j: the sum of x[i] * x[j]
    with_trials: Array  # likewise, of x[i] * n[j]

    @classmethod
    def of(cls, rows: Array) -> "Products":
        *by_side, itself, trials = np.split(rows, [SCALED, CUSTOMERS, WITH_ITSELF, WITH_TRIALS], 1)
        baskets, scaled, customers = by_side
        shape = (len(rows), 2, 2, 2)
        return cls(baskets, scaled, customers, itself.reshape(shape), trials.reshape(shape))


def width(way: int, columns: int) -> int:
    """Of a row of sums."""
    return 2 * columns + 1 if way == SHARES else PRODUCTS_END


class Baskets(NamedTuple):
    sets: Packed
    tid_lists: Packed
    facts: Array  # BASKET


class Rules(NamedTuple):
    """Sorted by anchor and then by antecedent, with an empty antecedent first."""

    anchors: Array  # int32: an item of the antecedent or, if that is empty, of the consequent
    is_new: Array  # bool: whether the antecedent differs from the one before
    antecedents: Packed
    consequents: Packed


class Workspace(NamedTuple):
    row_of: Array  # int32, per item, zeros: its row of bits
    bits: Array  # int64: rows with a bit for each basket of an anchor, enough for any one rule
    facts: Array  # BASKET: of those baskets
    listed: Array  # int32: places among them


@kernel
def sum_segments(facts: Array, offsets: Array, way: int, every: Array, out: Array) -> None:
    """Take all of a segment's baskets for trials, note that in `facts`, and sum them up.

    A segment's baskets are facts[offsets[s]:offsets[s + 1]], and `every` is 0, 1, 2...
    """
    for segment in range(len(out)):
        listed = every[offsets[segment] : offsets[segment + 1]]
        _note_trials(facts, listed)
        _sum_up(facts, listed, way, out[segment])


@kernel
def sum_one_customer(counts: Array, way: int, facts: Array, listed: Array, out: Array) -> None:
    """From the plain counts of one customer: by rule, trials or hits, and column.

    Each column is taken for one weighted basket. `facts` and `listed` have a place for each.
    """
    for rule in range(len(out)):
        for which in range(2):
            found = 0
            for column in range(len(facts)):
                basket = facts[column]
                basket.column, basket.weight = column, counts[rule, which, column]
                listed[found] = column
                found += basket.weight > 0
            if which == 0:
                _note_trials(facts, listed[:found])
            _sum_up(facts, listed[:found], way, out[rule, which])


@kernel
def sum_rules(baskets: Baskets, rules: Rules, way: int, work: Workspace, out: Array) -> None:
    """Sum up each rule's trials in out[rule, 0], and its hits in out[rule, 1].

    The trials of an empty antecedent are left as zeros: `sum_segments` has given them.
    """
    antecedents, consequents, bits = rules.antecedents, rules.consequents, work.bits
    first = as_int(0)
    while first < len(out):
        anchor, offsets = rules.anchors[first], baskets.tid_lists.offsets
        tids = baskets.tid_lists.items[offsets[anchor] : offsets[anchor + 1]]
        words = (len(tids) + 63) >> 6
        end, rows = _assign_rows(rules, first, len(bits) // max(words, 1), work.row_of)
        _fill_rows(baskets, tids, words, rows, work)
        trials, anchors_row = bits[TRIALS * words :], bits[work.row_of[anchor] * words :]

        for rule in range(first, end):
            if rule == first or rules.is_new[rule]:
                items = antecedents.items[antecedents.offsets[rule] : antecedents.offsets[rule + 1]]
                _intersect(anchors_row, items, words, work, trials)
                if len(items):
                    listed = work.listed[: _list_bits(trials, words, work.listed)]
                    _note_trials(work.facts, listed)
                    _sum_up(work.facts, listed, way, out[rule, 0])
            else:
                for column in range(out.shape[2]):
                    out[rule, 0, column] = out[rule - 1, 0, column]
            items = consequents.items[consequents.offsets[rule] : consequents.offsets[rule + 1]]
            hits = bits[OTHER_ITEMS * words :]  # that row is free, once all are filled
            _intersect(trials, items, words, work, hits)
            listed = work.listed[: _list_bits(hits, words, work.listed)]
            _sum_up(work.facts, listed, way, out[rule, 1])

        for side in (antecedents, consequents):
            for item in side.items[side.offsets[first] : side.offsets[end]]:
                work.row_of[item] = 0
        first = end


@subroutine
def _assign_rows(rules: Rules, first: int, most: int, row_of: Array) -> tuple[int, int]:
    """Give rows to the items of the next rules with one anchor, as long as they surely fit.

    Returns where those rules end, and the number of rows.
    """
    left, right = rules.antecedents.offsets, rules.consequents.offsets
    end, rows = first, as_int(FIRST_ITEM)
    while end < len(rules.anchors) and rules.anchors[end] == rules.anchors[first]:
        if rows + left[end + 1] - left[end] + right[end + 1] - right[end] > most:
            break
        for side in (rules.antecedents, rules.consequents):
            for item in side.items[side.offsets[end] : side.offsets[end + 1]]:
                if row_of[item] == 0:
                    row_of[item] = rows
                    rows += 1
        end += 1
    return end, rows


@subroutine
def _fill_rows(baskets: Baskets, tids: Array, words: int, rows: int, work: Workspace) -> None:
    """Set each item's bit for the baskets at `tids` that hold it, and copy their facts."""
    sets, bits, row_of = baskets.sets, work.bits, work.row_of
    for word in range(rows * words):
        bits[word] = 0
    for place in range(len(tids)):
        prefetch(sets.offsets, tids[min(place + 16, len(tids) - 1)])
        soon = tids[min(place + 8, len(tids) - 1)]
        prefetch(sets.items, sets.offsets[soon])
        prefetch(baskets.facts, soon)
        tid, word, bit = tids[place], place >> 6, 1 << (place & 63)
        for item in sets.items[sets.offsets[tid] : sets.offsets[tid + 1]]:
            bits[np.uint64(row_of[np.uint32(item)] * words + word)] |= bit
        work.facts[place] = baskets.facts[tid]


@subroutine
def _intersect(start: Array, items: Array, words: int, work: Workspace, out: Array) -> None:
    """The baskets of the row `start` that hold all the items."""
    for word in range(words):
        out[word] = start[word]
    for item in items:
        row = work.bits[work.row_of[item] * words :]
        for word in range(words):
            out[word] &= row[word]


@subroutine
def _list_bits(row: Array, words: int, out: Array) -> int:
    found = 0
    for word in range(words):
        left = row[word]
        while left:
            out[np.uint64(found)] = 64 * word + lowest_bit(left)
            found += 1
            left &= left - 1
    return found


@subroutine
def _one_customer(facts: Array, listed: Array, start: int) -> tuple[int, int, int]:
    """Where the listed baskets of the customer at `start` end, their weight, and its part after."""
    customer, end, total, after = facts[listed[start]].customer, start, 0, 0
    while end < len(listed):
        basket = facts[np.uint32(listed[np.uint64(end)])]
        if basket.customer != customer:
            break
        total += basket.weight
        after += basket.weight * (basket.column == 1)
        end += 1
    return end, total, after


@subroutine
def _note_trials(facts: Array, listed: Array) -> None:
    """Tell each listed basket how many of those listed its customer has."""
    start = as_int(0)
    while start < len(listed):
        end, total, after = _one_customer(facts, listed, start)
        for index in range(start, end):
            basket = facts[np.uint32(listed[np.uint64(index)])]
            basket.trials, basket.trials_after = total, after
        start = end


@subroutine
def _sum_up(facts: Array, listed: Array, way: int, out: Array) -> None:
    if way == SHARES:
        _add_shares(facts, listed, out)
    else:
        _add_products(facts, listed, out)


@subroutine
def _add_shares(facts: Array, listed: Array, out: Array) -> None:
    classes, customers, previous = len(out) // 2, 0, -1
    for place in listed:
        basket = facts[np.uint32(place)]
        out[np.uint32(basket.column)] += basket.weight
        out[np.uint64(classes + basket.column)] += basket.weight / basket.trials
        customers += basket.customer != previous
        previous = basket.customer
    out[2 * classes] = customers


@subroutine
def _add_products(facts: Array, listed: Array, out: Array) -> None:
    start = as_int(0)
    while start < len(listed):
        basket = facts[listed[start]]
        start, total, after = _one_customer(facts, listed, start)
        x = float(total - after), float(after)
        n = float(basket.trials - basket.trials_after), float(basket.trials_after)
        on_both_sides = n[0] > 0 and n[1] > 0
        for i in range(2):
            out[i] += x[i]
            out[SCALED + i] += x[i] / sqrt(basket.trials)
            out[CUSTOMERS + i] += x[i] > 0
            for j in range(2):
                cell = 4 * on_both_sides + 2 * i + j
                out[WITH_ITSELF + cell] += x[i] * x[j] / basket.trials
                out[WITH_TRIALS + cell] += x[i] * n[j] / basket.trials
