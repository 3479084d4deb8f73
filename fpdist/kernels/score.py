"""Finding the rules that a basket fires, through a trie of antecedents."""

from typing import NamedTuple

from fpdist.kernels.itemsets import Array, Packed, sort
from fpdist.kernels.jit import kernel


class Trie(NamedTuple):
    """Node i, for each item i, is a root. Offers are (rule, item) pairs, numbered best first."""

    children: Array  # int32: a node's children are children[node]:children[node + 1]
    item: Array  # int32: the item that leads to a node
    offers_at: Array  # int32: a node's offers are offers[offers_at[node]:offers_at[node + 1]]
    offers: Array  # int32
    offered: Array  # int32: an offer's item


@kernel
def score(
    trie: Trie, baskets: Packed, first: int, limit: int, work: Array, stack: Array, out: Packed
) -> int:
    """List the best offer of each item that a basket lacks, up to `limit`, best first.

    Starts at basket `first` and returns how many it did before `out` was full. `work` has three
    zeroed rows with a place per item.
    """
    held, best, seen = work[0], work[1], work[2]
    size = 0
    for row in range(first, len(baskets.counts)):
        if size + min(limit, len(held)) > len(out.items):
            return row - first
        basket = baskets.items[baskets.offsets[row] : baskets.offsets[row + 1]]
        top = found = 0
        for item in basket:
            if item >= 0 and not held[item]:
                held[item] = 1
                stack[top] = item
                top += 1
        while top:
            top -= 1
            node = stack[top]
            for offer in trie.offers[trie.offers_at[node] : trie.offers_at[node + 1]]:
                item = trie.offered[offer]
                if held[item]:
                    continue
                if best[item] == 0:
                    seen[found] = item
                    found += 1
                if best[item] == 0 or offer < best[item]:
                    best[item] = offer + 1
            for child in range(trie.children[node], trie.children[node + 1]):
                stack[top] = child
                top += held[trie.item[child]]
        for item in basket:
            if item >= 0:
                held[item] = 0
        for place in range(found):
            item = seen[place]
            seen[place], best[item] = best[item] - 1, 0
        sort(seen[:found])
        for offer in seen[: min(found, limit)]:
            out.items[size] = offer
            size += 1
        out.offsets[row - first + 1] = size
    return len(baskets.counts) - first
