"""What only the baskets can tell of a rule: its adjusted lift, its significance and its value.

Large baskets hold everything, so unrelated items seem to go together. Both statistics therefore
compare a rule with what is expected among baskets of like size.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb, log

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.columns import ADJUSTED_LIFT, CONSEQUENT_VALUE, EXTRA_VALUE, VALUE
from fpdist.engine.dataset import Dataset
from fpdist.kernels.itemsets import Array
from fpdist.kernels.tails import log_binomial_tail
from fpdist.rules import baskets
from fpdist.rules.baskets import BasketCounter, to_count, to_value
from fpdist.rules.support import Supersets
from fpdist.settings import Settings

ANSWERS_AT_ONCE = 1 << 21  # numbers that come back for one block of rules


def measured_in_baskets(
    rules: Dataset[RuleArray],
    counter: BasketCounter,
    dictionary: ItemDictionary,
    settings: Settings,
    frequent_items: Array,
) -> Dataset[RuleArray]:
    """The significant rules, with their measures. The search ranged over `frequent_items`."""
    test = _Test(dictionary, settings, counter.sizes, frequent_items)
    items = ANSWERS_AT_ONCE // (counter.sizes.shape[1] + 2)
    blocks = rules.flat_map(lambda block: block.blocks(items))
    return counter.look_up(blocks, test.needs, test.finish).filter(len)


def as_one_set(rules: RuleArray, width: int) -> ItemsetArray:
    """Each rule as a set whose consequent is marked. That also asks for its two values."""
    sides = RuleArray(to_count(rules.antecedents), to_value(rules.consequents), rules.freq)
    return sides.itemsets(2 * width)


def log_share_of_alpha(length: int, longest: int | None) -> float:
    """Alpha is divided among the lengths from 1: equally if they end, else by halves."""
    return -log(longest) if longest and longest < 8 else -length * log(2)


@dataclass(frozen=True)
class _Test:
    dictionary: ItemDictionary
    settings: Settings
    sizes: Array
    frequent_items: Array

    def needs(self, rules: RuleArray) -> Iterator[ItemsetArray]:
        yield to_count(rules.antecedents)
        yield to_count(rules.consequents)
        if self.settings.value_col:
            yield as_one_set(rules, len(self.dictionary))
        if self.settings.significance:  # each simpler rule: its antecedent, and both its sides
            rows, places = _longer(rules)
            alone = ItemsetArray.of(np.ones_like(rows), rules.antecedents.items[places])
            yield to_count(rules.antecedents.take(rows, without=alone))
            yield to_count(rules.itemsets(len(self.dictionary)).take(rows, without=alone))

    def finish(self, rules: RuleArray, answers: Array) -> RuleArray:
        counts = answers[:, : self.sizes.shape[1]].astype(np.float64)
        a, c, rest = np.split(counts, [len(rules), 2 * len(rules)])
        expected = _expected(a, c, self.sizes[self.dictionary.segment_of(rules.consequents)])
        measured = {ADJUSTED_LIFT: rules.freq / expected}
        if self.settings.value_col:
            values, rest = answers[2 * len(rules) : 3 * len(rules)], rest[len(rules) :]
            measured[VALUE] = values[:, baskets.VALUE].copy()
            measured[CONSEQUENT_VALUE] = own = values[:, baskets.OWN_VALUE].copy()
            measured[EXTRA_VALUE] = own * (1 - 1 / measured[ADJUSTED_LIFT])
        rules = replace(rules, measured=measured)
        if not self.settings.significance:
            return rules

        # A rule must beat the best of its simpler rules. For one item, that is chance itself.
        rows, _ = _longer(rules)
        simpler, with_consequent = np.split(rest, 2)
        expected[rows] = 0
        np.maximum.at(expected, rows, _expected(a[rows], with_consequent, simpler))
        tails, trials = np.empty(len(rules)), rules.antecedents.counts
        log_binomial_tail(rules.freq, trials, expected / trials, tails)
        return rules.where(tails <= self._log_critical_values(rules))

    def _log_critical_values(self, rules: RuleArray) -> Array:
        """Alpha, divided among the antecedents' lengths and all possible rules of each length.

        These are the layered critical values of Webb (2008).
        """
        items = self.frequent_items[self.dictionary.segment_of(rules.consequents)]
        shapes, place = np.unique(items << 24 | rules.antecedents.lengths, return_inverse=True)
        values = [self._log_critical_value(*divmod(int(shape), 1 << 24)) for shape in shapes]
        return np.array(values)[place]

    def _log_critical_value(self, items: int, length: int) -> float:
        settings = self.settings
        left = min(len(settings.antecedent_items) or items, items)
        right = min(len(settings.consequent_items) or items, items - length)
        widest = min(settings.max_consequent_length, (settings.max_length or 2**60) - length, right)
        consequents = sum(comb(right, size) for size in range(1, widest + 1))
        longest = settings.max_length and settings.max_length - 1
        share = log(settings.significance or 1) + log_share_of_alpha(length, longest)
        return share - log(comb(left, length) * consequents)


def _longer(rules: RuleArray) -> tuple[Array, Array]:
    """The rule and the place of each item of the antecedents with two or more."""
    lengths = rules.antecedents.lengths
    rows = np.repeat(np.arange(len(rules)), lengths)
    places = np.flatnonzero(lengths[rows] > 1)
    return rows[places], places


def _expected(trials: Array, hits: Array, among: Array) -> Array:
    """Summed over the size classes: so many trials, at the rate of those hits."""
    expected: Array = (trials * hits / np.maximum(among, 1)).sum(axis=1)
    return expected


def checked_in_baskets(
    rules: Dataset[RuleArray],
    mined: Supersets,
    dictionary: ItemDictionary,
    settings: Settings,
    frequent_items: Array,
) -> tuple[Dataset[RuleArray], int]:
    """The rules that pass, with their measures from the baskets; and in how many partitions."""
    counter = BasketCounter.of(mined, dictionary, settings, by_size=True)
    rules = measured_in_baskets(rules, counter, dictionary, settings, frequent_items)
    return rules, counter.source.partitions


def valued_itemsets(
    itemsets: Dataset[ItemsetArray],
    mined: Supersets,
    dictionary: ItemDictionary,
    settings: Settings,
) -> Dataset[tuple[ItemsetArray, Array]]:
    """Each block with the value of each itemset's own lines, in the baskets that hold it."""
    return BasketCounter.of(mined, dictionary, settings).look_up(
        itemsets,
        lambda sets: iter([to_value(sets)]),
        lambda sets, answers: (sets, answers[:, baskets.VALUE].copy()),
    )
