"""The test of a rule: do its hits beat the best explanation that needs less than its antecedent?

A rule's trials are the baskets with its antecedent, and its hits are those with both sides. This
module has only the arithmetic. `trust.py` brings the counts.
"""

from dataclasses import dataclass
from math import comb, log
from typing import NamedTuple

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray, once_per_distinct
from fpdist.arrays.rules import RuleArray
from fpdist.kernels.itemsets import Array
from fpdist.kernels.tails import log_binomial_tail
from fpdist.settings import Settings

FEW_LENGTHS = 7  # up to so many share alpha equally


class Tally(NamedTuple):
    """Of some rules, each with a column for every size class."""

    trials: Array
    hits: Array

    def predicted_hits(self, trials: Array) -> Array:
        """Of other trials, if in each size class they hit at the rate of these."""
        rates = self.hits / np.where(self.trials > 0, self.trials, 1)
        predicted: Array = (trials * rates).sum(axis=1)
        return predicted

    def pooled(self) -> "Tally":
        """With all sizes in one class."""
        return Tally(self.trials.sum(axis=1, keepdims=True), self.hits.sum(axis=1, keepdims=True))


class SimplerRules(NamedTuple):
    """Each antecedent of two or more items, without each of its items in turn."""

    rows: Array
    """The rule that each is made from."""
    dropped: ItemsetArray

    @classmethod
    def of(cls, rules: RuleArray) -> "SimplerRules":
        rows = rules.antecedents.row_of_place
        is_longer = rules.antecedents.lengths[rows] > 1
        return cls(rows[is_longer], ItemsetArray.singles(rules.antecedents.items[is_longer]))

    def cut_from(self, sets: ItemsetArray) -> ItemsetArray:
        """From a set for each rule, such as its antecedent: that of each simpler rule."""
        return sets.take(self.rows, without=self.dropped)


def expected_hits(trials: Array, chance: Tally, simpler: Tally, simpler_rows: Array) -> Array:
    """For each rule, the most hits that any of these explanations predicts of its trials.

    - Chance, with no allowance for size. Its trials are all baskets, its hits the consequent's.
    - For an antecedent of one item: chance, among baskets of like size.
    - For a longer one: each of its simpler rules, among baskets of like size.
    """
    by_size = chance.predicted_hits(trials)
    by_size[simpler_rows] = 0
    np.maximum.at(by_size, simpler_rows, simpler.predicted_hits(trials[simpler_rows]))
    plain = chance.pooled().predicted_hits(trials.sum(axis=1, keepdims=True))
    return np.maximum(by_size, plain)


def log_p_values(hits: Array, trials: Array, expected: Array) -> Array:
    """The logarithm of the chance of so many hits, where fewer are expected. Else it is 0."""
    tails = np.empty(len(hits))
    rates = expected / np.where(trials > 0, trials, 1)
    log_binomial_tail(hits.astype(np.float64), trials.astype(np.float64), rates, tails)
    return tails


def log_share_of_alpha(length: int, longest: int | None) -> float:
    """Alpha is divided among the lengths from 1: equally if they are few, else by halves."""
    return -log(longest) if longest and longest <= FEW_LENGTHS else -length * log(2)


@dataclass(frozen=True)
class CriticalValues:
    """Alpha, divided among the antecedents' lengths and then all possible rules of each length.

    These are the layered critical values of Webb (2008).
    """

    dictionary: ItemDictionary
    settings: Settings
    frequent_items: Array
    """How many each segment has: the search has ranged over all their combinations."""

    def logs_for(self, rules: RuleArray) -> Array:
        items = self.frequent_items[self.dictionary.segment_of(rules.consequents)]
        return once_per_distinct(self._log_value, items, rules.antecedents.lengths)

    def _log_value(self, items: int, length: int) -> float:
        settings = self.settings
        for_antecedent = min(len(settings.antecedent_items) or items, items)
        for_consequent = min(len(settings.consequent_items) or items, items - length)
        widest = min(settings.max_consequent_length, for_consequent)
        longest_antecedent = None
        if settings.max_length:
            widest = min(widest, settings.max_length - length)
            longest_antecedent = settings.max_length - 1
        consequents = sum(comb(for_consequent, size) for size in range(1, widest + 1))
        share = log(settings.significance or 1) + log_share_of_alpha(length, longest_antecedent)
        return share - log(comb(for_antecedent, length) * consequents)
