"""The tests of a change: does a rule hit at another rate on one side than on the other?

This module has only the arithmetic. `compare.py` brings the counts.
"""

from dataclasses import dataclass
from math import comb, log

import numpy as np

from fpdist.arrays.itemsets import once_per_distinct
from fpdist.kernels.customers import Products
from fpdist.kernels.itemsets import Array
from fpdist.kernels.tails import normal_tails, two_sided
from fpdist.rules.significance import log_share_of_alpha
from fpdist.settings import Settings

ON_ONE_SIDE, ON_BOTH_SIDES = range(2)


def p_values_by_basket(hits: Array, trials: Array) -> Array:
    """By Fisher's two-sided test. Both have a row for each side."""
    p_values = np.empty(hits.shape[1])
    two_sided(hits[0], trials[0], hits.sum(axis=0), trials.sum(axis=0), p_values)
    return p_values


def p_values_by_customer(hits: Products, trials: Products) -> Array:
    """From how much the customers differ among themselves. All rules must have trials on each side.

    The change in rate is a sum over the customers of their residuals, x - rate * n, on each side
    divided by that side's trials. It is set against the root of the sum of those terms' squares.
    """
    rate = (hits.scaled.sum(axis=1) / trials.scaled.sum(axis=1))[:, None, None, None]
    # By rule, kind of customer, side and side: the sums of the products of their residuals.
    mixed = hits.with_trials + hits.with_trials.swapaxes(2, 3)
    residuals = hits.with_itself - rate * mixed + rate**2 * trials.with_itself
    factors = np.array([-1, 1]) / trials.scaled
    squares = np.einsum("ri,rkij,rj->kr", factors, residuals, factors)

    # A small side may by luck have none of the few customers with a habit, and then shows no
    # spread at all. So those on one side count at least as if they could have been on either.
    on_either = np.einsum("rii->r", residuals[:, ON_ONE_SIDE]) / trials.scaled.prod(axis=1)
    variance = squares[ON_BOTH_SIDES] + np.maximum(squares[ON_ONE_SIDE], on_either)

    change = (factors * hits.scaled).sum(axis=1)
    change_by_basket = np.diff(hits.baskets / trials.baskets, axis=1)[:, 0]
    agrees = (change * change_by_basket > 0) & (variance > 0)
    z = np.zeros(len(change))
    z[agrees] = change[agrees] / np.sqrt(variance[agrees])
    p_values = np.empty(len(z))
    normal_tails(z, p_values)
    return p_values


@dataclass(frozen=True)
class CriticalValues:
    """Alpha, divided among all the itemsets or rules that the items could have made.

    The split has had a hand in choosing the candidates, so their own number would be too small.
    """

    settings: Settings
    segments: int
    items: int
    """No fewer than the distinct items of both sides together."""

    def are_met(self, p_values: Array, lengths: Array, are_rules: bool) -> Array:
        logs = once_per_distinct(lambda length: self._log_value(length, are_rules), lengths)
        with np.errstate(divide="ignore"):
            met: Array = np.log(p_values) <= logs
        return met

    def _log_value(self, length: int, are_rules: bool) -> float:
        possible = self.segments * comb(self.items, length)
        if are_rules:
            widest = min(self.settings.max_consequent_length, length - 1)
            possible *= sum(comb(length, size) for size in range(1, widest + 1))
        alpha = (self.settings.significance or 1) / 2  # half for the itemsets, half for the rules
        return log(alpha) + log_share_of_alpha(length, self.settings.max_length) - log(possible)
