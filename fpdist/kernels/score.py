"""Finding the rules that a basket fires, through a trie of antecedents."""

from typing import NamedTuple

from fpdist.kernels.itemsets import Array, Packed, sort
from fpdist.kernels.jit import as_int, kernel, subroutine

NO_OFFER = 2**31 - 1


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


class Marks(NamedTuple):
    """Working memory, all int32. The first three have a place per item, and start as zeros."""

    held: Array
    best: Array
    seen: Array
    stack: Array  # a place per node
    fired: Array  # a place per offer


@subroutine
def _fire(trie: Trie, items: Array, work: Marks) -> int:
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
def _hold(items: Array, held: Array, times: int) -> None:
    for item in items:
        if item >= 0:
            held[item] += times


@kernel
def score(
    trie: Trie,
    sellers: BestSellers,
    baskets: Packed,
    first: int,
    limit: int,
    work: Marks,
    out: Packed,
) -> int:
    """List the best offer of each item that a basket lacks, up to `limit`, best first.

    A basket's count is the segment whose best sellers top it up, or -1. This starts at basket
    `first`, and returns how many it did before `out` was full.
    """
    held, best, seen, size = work.held, work.best, work.seen, 0
    for row in range(first, len(baskets.counts)):
        if size + limit > len(out.items):
            return row - first
        basket = baskets.items[baskets.offsets[row] : baskets.offsets[row + 1]]
        found, segment = 0, baskets.counts[row]
        for offer in work.fired[: _fire(trie, basket, work)]:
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
        _hold(basket, held, as_int(-1))
        for place in range(found):
            item = seen[place]
            seen[place], best[item] = best[item] - 1, 0
        sort(seen[:found])
        for offer in seen[: min(found, limit)]:
            out.items[size] = offer
            size += 1
        out.offsets[row - first + 1] = size
    return len(baskets.counts) - first


@kernel
def leave_one_out(
    trie: Trie,
    sellers: BestSellers,
    antecedents: Packed,
    rule: Array,
    baskets: Packed,
    items: Array,
    options: tuple[int, int, int],
    work: Marks,
    shares: Array,
) -> None:
    """For each basket: the share of hits by the rules and by best sellers, coverage, and a 1.

    A basket's count is its segment. Its lines with one number in `baskets.items` are neighbours
    and are hidden together, unless it is -1. A line stands for the `items` at its place times the
    number of levels. The rules are fired once, by the whole basket, and then checked per trial.
    """
    finest, k, fill = options
    held, seen = work.held, work.seen
    levels, trial = len(items) // max(len(baskets.items), 1), 0
    for row in range(len(baskets.counts)):
        start, end, segment = baskets.offsets[row], baskets.offsets[row + 1], baskets.counts[row]
        fired = work.fired[: _fire(trie, items[start * levels : end * levels], work)]
        trials = hits = sold = covered = 0
        line = start
        while line < end:
            first = line
            while line < end and baskets.items[line] == baskets.items[first]:
                line += 1
            if baskets.items[first] < 0:
                continue
            hidden, wanted = items[first * levels : line * levels], items[first * levels + finest]
            _hold(hidden, held, as_int(-1))
            trial, trials = trial + 1, trials + 1
            best, ahead = NO_OFFER, 0
            for offer in fired:
                if trie.offered[offer] == wanted and offer < best:
                    best = offer if _holds(antecedents, rule[offer], held) else best
            for offer in fired:  # count the other items that come before it
                item = trie.offered[offer]
                if offer < best and not held[item] and seen[item] != trial:
                    if _holds(antecedents, rule[offer], held):
                        seen[item], ahead = trial, ahead + 1
                    if ahead == k:
                        break
            hits += best != NO_OFFER and ahead < k
            covered += best != NO_OFFER or ahead > 0

            lacking = 0
            for offer in range(sellers.starts[max(segment, 0)], sellers.starts[segment + 1]):
                item = trie.offered[offer]
                filling = fill and best == NO_OFFER and ahead < k
                if item == wanted:
                    sold += lacking < k
                    hits += filling and sellers.may_fill[item]
                if item == wanted or (lacking >= k and not filling):
                    break
                lacking += not held[item]
                ahead += sellers.may_fill[item] and not held[item] and seen[item] != trial
            _hold(hidden, held, as_int(1))
        _hold(items[start * levels : end * levels], held, as_int(-1))
        if trials >= 2:
            shares[row, 0], shares[row, 1] = hits / trials, sold / trials
            shares[row, 2], shares[row, 3] = covered / trials, 1.0


@subroutine
def _holds(antecedents: Packed, rule: int, held: Array) -> bool:
    missing = 0
    for item in antecedents.items[antecedents.offsets[rule] : antecedents.offsets[rule + 1]]:
        missing += held[item] == 0
    return missing == 0
