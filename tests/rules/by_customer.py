"""The documented tests by customer, on rows of (items, segment, weight, customer)."""

from collections import Counter
from math import floor, log2, sqrt

from scipy.special import betainc
from scipy.stats import norm

from tests.rules import brute_force as brute


def counted(rows, options, segment):
    """(items, weight, customer) of the baskets that count. One with no customer is its own."""
    return [
        (items, weight, object() if row[3] is None else row[3])
        for row in rows
        for items, _, weight in brute.counted([row[:3]], options, segment)
    ]


def per_customer(baskets, items):
    counts = Counter()
    for basket, weight, customer in baskets:
        if basket >= set(items):
            counts[customer] += weight
    return counts


def _tally(baskets, antecedent, consequent, as_shares):
    """Trials and hits by size class."""
    trials, hits, own = Counter(), Counter(), per_customer(baskets, antecedent)
    for basket, weight, customer in baskets:
        if basket >= set(antecedent):
            size_class = floor(log2(len(basket) ** 2)) if basket else None
            amount = weight / own[customer] if as_shares else weight
            trials[size_class] += amount
            hits[size_class] += amount * (basket >= set(consequent))
    return trials, hits


def _p_value(baskets, a, c, as_shares):
    trials, hits = _tally(baskets, a, c, as_shares)
    n, k, rates = trials.total(), hits.total(), []
    if not k:
        return 1
    for rates_as_shares in {False, as_shares}:
        every, with_c = _tally(baskets, (), c, rates_as_shares)
        rates.append(with_c.total() / every.total())
        for item in a:
            among, found = _tally(baskets, set(a) - {item}, c, rates_as_shares)
            rates.append(sum(t * found[size] / among[size] for size, t in trials.items()) / n)
    return betainc(k, n - k + 1, max(rates)) if k > n * max(rates) + 1e-6 else 1


def p_value(baskets, a, c, by_customer=True):
    return max(_p_value(baskets, a, c, as_shares) for as_shares in {False, by_customer})


def p_value_of_change(sides, a, c):
    """By customer alone, without Fisher's test."""
    x, n = ([per_customer(side, items) for side in sides] for items in ((*a, *c), a))
    scale = {who: 1 / sqrt(trials) for who, trials in (n[0] + n[1]).items()}
    hits, trials = ([sum(scale[w] * v for w, v in side.items()) for side in s] for s in (x, n))
    rate = sum(hits) / sum(trials)
    change = on_both = on_one = on_either = 0
    for who in scale:
        before, after = ((x[side][who] - rate * n[side][who]) * scale[who] for side in (0, 1))
        term = after / trials[1] - before / trials[0]
        change += term
        if n[0][who] and n[1][who]:
            on_both += term**2
        else:
            on_one += term**2
            on_either += (before + after) ** 2 / (trials[0] * trials[1])
    by_basket = x[1].total() / n[1].total() - x[0].total() / n[0].total()
    if change * by_basket <= 1e-12:
        return 1
    return 2 * norm.sf(abs(change) / sqrt(on_both + max(on_one, on_either)))
