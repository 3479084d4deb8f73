"""Hiding each item of a basket in turn, to see whether the rest recommends it.

The rules are fired once, by the whole basket, and each item keeps its best offer. A trial looks at
an item's other offers only if it hides part of that best one's antecedent, so a basket takes time
in proportion to its items and the rules that it fires.
"""

from typing import NamedTuple

from fpdist.kernels.itemsets import Array, Packed, sort
from fpdist.kernels.jit import as_int, kernel, subroutine
from fpdist.kernels.score import BestSellers, Trie, Workspace, fire, hold

NO_OFFER = 2**31 - 1


class Rules(NamedTuple):
    trie: Trie
    sellers: BestSellers
    antecedents: Packed
    rule: Array  # int32, per offer


class Baskets(NamedTuple):
    hidden: Packed  # neighbouring lines with one number are hidden together; those with -1, never
    segments: Array  # int64, per basket
    items: Array  # int32: for each line, its item at each level
    levels: int
    finest: int  # the level at which a hidden item must be recommended


class Lists(NamedTuple):
    """Working memory, all int32. All but `earlier` have a place per item; `latest` starts as 0."""

    latest: Array  # 1 + the place of an item's last offer among the fired ones
    earlier: Array  # for each such place, the same for that item's offer before it
    outsiders: Array  # the best offer of each item that the basket lacks, best first
    sellers: Array  # the best sellers that the basket lacks
    fillers: Array  # those of them that may fill up
    freed: Array  # the items that a trial hides, besides the wanted one


@kernel
def leave_one_out(
    rules: Rules,
    baskets: Baskets,
    first: int,
    k: int,
    fill: bool,
    work: Workspace,
    lists: Lists,
    shares: Array,
) -> None:
    """For the baskets from `first` on, fill the rows of `shares`, which start as zeros.

    A basket of two or more trials gets its share of hits by the rules and by best sellers, its
    share of trials with any recommendation, and a 1.
    """
    hidden, items, levels, held = baskets.hidden, baskets.items, baskets.levels, work.held
    for row in range(first, first + len(shares)):
        start, end, segment = hidden.offsets[row], hidden.offsets[row + 1], baskets.segments[row]
        fired = work.fired[: fire(rules.trie, items[start * levels : end * levels], work)]
        outsiders = lists.outsiders[: _list_by_item(rules.trie.offered, fired, work, lists)]
        sellers = lists.sellers[: _lacking(rules, segment, held, as_int(0), k, lists.sellers)]
        # Fewer than k of these are recommended by a rule already, when they are needed.
        most = 2 * k * fill
        fillers = lists.fillers[: _lacking(rules, segment, held, as_int(1), most, lists.fillers)]

        trials = hits = sold = covered = 0
        line = start
        while line < end:
            own = line
            while line < end and hidden.items[line] == hidden.items[own]:
                line += 1
            if hidden.items[own] < 0:
                continue
            gone, wanted = items[own * levels : line * levels], items[own * levels + baskets.finest]
            freed = lists.freed[: _hide(gone, wanted, held, lists.freed)]
            trial = own + 1  # `work.seen` has it for the items that the rules recommend in it
            best = _best_offer(rules, wanted, work, lists) if wanted >= 0 else NO_OFFER
            ahead = _recommended_before(rules, best, outsiders, freed, k, trial, work, lists)
            trials += 1
            covered += best != NO_OFFER or ahead > 0
            if best != NO_OFFER:
                hits += ahead < k
            elif fill and wanted >= 0 and rules.sellers.may_fill[wanted]:
                ahead += _fillers_before(rules.sellers, wanted, fillers, work.seen, trial)
                ahead += _fillers_before(rules.sellers, wanted, freed, work.seen, trial)
                hits += ahead < k
            if wanted >= 0:
                place = rules.sellers.place
                sold += _before(place, wanted, sellers) + _before(place, wanted, freed) < k
            hold(gone, held, as_int(1))

        hold(items[start * levels : end * levels], held, as_int(-1))
        for offer in fired:
            lists.latest[rules.trie.offered[offer]] = 0
        if trials >= 2:
            shares[row - first, 0], shares[row - first, 1] = hits / trials, sold / trials
            shares[row - first, 2], shares[row - first, 3] = covered / trials, 1.0


@subroutine
def _list_by_item(offered: Array, fired: Array, work: Workspace, lists: Lists) -> int:
    """Chain each item's offers, and note its best. Returns how many are outside the basket."""
    outsiders = 0
    for place in range(len(fired)):
        offer = fired[place]
        item = offered[offer]
        if lists.latest[item] == 0:
            lists.outsiders[outsiders] = item
            outsiders += work.held[item] == 0
            work.best[item] = offer
        work.best[item] = min(work.best[item], offer)
        lists.earlier[place], lists.latest[item] = lists.latest[item], place + 1
    for place in range(outsiders):
        lists.outsiders[place] = work.best[lists.outsiders[place]]
    sort(lists.outsiders[:outsiders])
    return outsiders


@subroutine
def _lacking(rules: Rules, segment: int, held: Array, to_fill: int, most: int, out: Array) -> int:
    """List the first best sellers that are not held: any, or those that may fill up."""
    found = 0
    for offer in range(rules.sellers.starts[max(segment, 0)], rules.sellers.starts[segment + 1]):
        if found == most:
            break
        item = out[found] = rules.trie.offered[offer]
        found += held[item] == 0 and (rules.sellers.may_fill[item] or not to_fill)
    return found


@subroutine
def _hide(items: Array, wanted: int, held: Array, freed: Array) -> int:
    """Let go of the items, and list those besides the wanted one that no other line holds."""
    found = 0
    for item in items:
        if item >= 0:
            held[item] -= 1
            freed[found] = item
            found += held[item] == 0 and item != wanted
    return found


@subroutine
def _best_offer(rules: Rules, item: int, work: Workspace, lists: Lists) -> int:
    """Of the item's fired offers whose antecedents are still held, or NO_OFFER."""
    place, best = lists.latest[item], as_int(NO_OFFER)
    if place and _holds(rules.antecedents, rules.rule[work.best[item]], work.held):
        return as_int(work.best[item])
    while place:
        offer = work.fired[place - 1]
        if offer < best and _holds(rules.antecedents, rules.rule[offer], work.held):
            best = offer
        place = lists.earlier[place - 1]
    return best


@subroutine
def _recommended_before(
    rules: Rules,
    best: int,
    outsiders: Array,
    freed: Array,
    k: int,
    trial: int,
    work: Workspace,
    lists: Lists,
) -> int:
    """Mark the items with a better offer than `best` as seen, up to k. Returns how many."""
    ahead = 0
    for item in freed:
        if _best_offer(rules, item, work, lists) < best:
            work.seen[item], ahead = trial, ahead + 1
    for offer in outsiders:
        if offer > best or ahead >= k:
            break
        item = rules.trie.offered[offer]
        if _best_offer(rules, item, work, lists) < best:
            work.seen[item], ahead = trial, ahead + 1
    return ahead


@subroutine
def _before(place: Array, wanted: int, items: Array) -> int:
    count = 0
    for item in items:
        count += place[item] < place[wanted]
    return count


@subroutine
def _fillers_before(
    sellers: BestSellers, wanted: int, items: Array, seen: Array, trial: int
) -> int:
    count = 0
    for item in items:
        is_filler = sellers.may_fill[item] and seen[item] != trial
        count += is_filler and sellers.place[item] < sellers.place[wanted]
    return count


@subroutine
def _holds(antecedents: Packed, rule: int, held: Array) -> bool:
    missing = 0
    for item in antecedents.items[antecedents.offsets[rule] : antecedents.offsets[rule + 1]]:
        missing += held[item] == 0
    return missing == 0
