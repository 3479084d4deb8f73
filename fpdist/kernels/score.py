"""Finding the rules that a basket fires, through a trie of antecedents."""

from typing import NamedTuple

from fpdist.kernels.itemsets import Array, Packed, sort
from fpdist.kernels.jit import as_int, kernel, subroutine


class Trie(NamedTuple):
    """Node i, for each item i, is a root. Offers are (rule, item) pairs, numbered best first."""

    children: Array  # int32: a node's children are children[node]:children[node + 1]
    item: Array  # int32: the item that leads to a node
    offers_at: Array  # int32: a node's offers are offers[offers_at[node]:offers_at[node + 1]]
    offers: Array  # int32
    offered: Array  # int32: an offer's item. The best sellers follow the rules' offers.


class BestSellers(NamedTuple):
    starts: Array  # int64: a segment's best sellers are the offers starts[s]:starts[s + 1]
    may_fill: Array  # bool, per item
    place: Array  # int64, per item: the lower, the better it sells


class Workspace(NamedTuple):
    """Working memory, all int32. The first three have a place per item, and start as zeros."""

    held: Array
    best: Array
    seen: Array
    stack: Array  # a place per node
    fired: Array  # a place per offer


@subroutine
def fire(trie: Trie, items: Array, work: Workspace) -> int:
    """Hold the items, and list the offers of the rules that they fire. Returns how many."""
    held, stack, top, found = work.held, work.stack, 0, 0
    for item in items:
        if item >= 0:
            stack[top] = item
            top += held[item] == 0
            held[item] += 1
    while top:
        top -= 1
        node = stack[top]
        for offer in trie.offers[trie.offers_at[node] : trie.offers_at[node + 1]]:
            work.fired[found] = offer
            found += 1
        for child in range(trie.children[node], trie.children[node + 1]):
            stack[top] = child
            top += held[trie.item[child]] != 0
    return found


@subroutine
def hold(items: Array, held: Array, times: int) -> None:
    for item in items:
        if item >= 0:
            held[item] += times


@kernel
def score(
    trie: Trie,
    sellers: BestSellers,
    baskets: Packed,
    segments: Array,
    first: int,
    limit: int,
    work: Workspace,
    out: Packed,
) -> int:
    """List the best offer of each item that a basket lacks, up to `limit`, best first.

    Each basket is topped up with the best sellers of its segment, unless that is -1. This starts
    at basket `first`, and returns how many it did before `out` was full.
    """
    held, best, seen, size = work.held, work.best, work.seen, 0
    for row in range(first, len(baskets.counts)):
        if size + limit > len(out.items):
            return row - first
        basket = baskets.items[baskets.offsets[row] : baskets.offsets[row + 1]]
        found, segment = 0, segments[row]
        for offer in work.fired[: fire(trie, basket, work)]:
            item = trie.offered[offer]
            if not held[item] and (best[item] == 0 or offer < best[item]):
                seen[found] = item
                found += best[item] == 0
                best[item] = offer + 1
        if segment >= 0:
            for offer in range(sellers.starts[segment], sellers.starts[segment + 1]):
                item = trie.offered[offer]
                if found >= limit:
                    break
                if sellers.may_fill[item] and not held[item] and best[item] == 0:
                    seen[found], best[item] = item, offer + 1
                    found += 1
        hold(basket, held, as_int(-1))
        for place in range(found):
            item = seen[place]
            seen[place], best[item] = best[item] - 1, 0
        sort(seen[:found])
        for offer in seen[: min(found, limit)]:
            out.items[size] = offer
            size += 1
        out.offsets[row - first + 1] = size
    return len(baskets.counts) - first
