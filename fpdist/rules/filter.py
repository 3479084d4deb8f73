"""Filter: keep the candidate rules that meet the thresholds, and are not redundant.

Each filter names the itemsets whose counts it needs and is then given them, so it does not care
whether they come from this task or from another machine.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import ANY_LENGTH, as_families, proper_subsets
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.kernels.itemsets import Array
from fpdist.rules.lookup import Query
from fpdist.rules.table import UNKNOWN
from fpdist.settings import Settings

Filter = Query[RuleArray, RuleArray]
LONG_RULE = 8  # in rules of more items, the commonest is nearly always implied by the others


def filters(dictionary: ItemDictionary, settings: Settings, longest: int) -> list[Filter]:
    """The first is by confidence. `longest` is the length of the longest itemset."""
    single = settings.max_consequent_length == 1

    def unknown_antecedents(rules: RuleArray) -> Iterator[ItemsetArray]:
        if UNKNOWN in rules.antecedents.counts[:1]:  # a block of candidates has them all or none
            yield rules.antecedents

    def by_confidence(rules: RuleArray, counts: Array) -> RuleArray:
        if len(counts):
            rules = replace(rules, antecedents=rules.antecedents.with_counts(counts))
            rules = rules.where(rules.freq / counts >= settings.min_confidence)
        return by_measures(rules, dictionary, settings) if single else rules

    def by_consequents(rules: RuleArray, counts: Array) -> RuleArray:
        rules = replace(rules, consequents=rules.consequents.with_counts(counts))
        return by_measures(rules, dictionary, settings)

    steps = [Query(unknown_antecedents, by_confidence)]
    if not single:
        steps.append(Query(lambda rules: iter([rules.consequents]), by_consequents))
    if settings.prune_redundant and longest > LONG_RULE:
        steps.append(_not_redundant(dictionary, 1, 1, commonest_only=True))
    if settings.prune_redundant:
        # Dropping one item exposes most redundant rules. In those that are left no item is
        # implied by the others, so they are short enough to try every subset.
        steps += [_not_redundant(dictionary, 1, 1), _not_redundant(dictionary, 2, ANY_LENGTH)]
    return steps


def by_measures(rules: RuleArray, dictionary: ItemDictionary, settings: Settings) -> RuleArray:
    if settings.min_lift is not None:
        rules = rules.where(rules.measure("lift", dictionary) >= settings.min_lift)
    if (most := settings.max_p_value) is not None:
        rules = rules.where(rules.measure("p_value", dictionary) <= most)
    return rules


def _not_redundant(
    dictionary: ItemDictionary, fewest: int, most: int, commonest_only: bool = False
) -> Filter:
    """Compare each rule with those that lack from `fewest` to `most` items of its antecedent."""

    place_by_freq = dictionary.freq.argsort().argsort()

    def dropped(rules: RuleArray) -> Iterator[tuple[ItemsetArray, Array]]:
        sets = choices = rules.antecedents
        if commonest_only and len(sets):
            by_freq = place_by_freq[sets.items]
            choices = sets.only(
                by_freq == np.repeat(np.maximum.reduceat(by_freq, sets.offsets[:-1]), sets.lengths)
            )
        return proper_subsets(sets, as_families(choices, True), fewest, most)

    def simpler_rules(rules: RuleArray) -> Iterator[ItemsetArray]:
        itemsets = rules.itemsets(len(dictionary))
        for items, rows in dropped(rules):
            yield rules.antecedents.take(rows, without=items)
            yield itemsets.take(rows, without=items)

    def more_confident(rules: RuleArray, counts: Array) -> RuleArray:
        confidence, kept = rules.freq / rules.antecedents.counts, np.ones(len(rules), bool)
        for _, rows in dropped(rules):
            antecedent, both, counts = np.split(counts, [len(rows), 2 * len(rows)])
            kept[rows[both / antecedent >= confidence[rows]]] = False
        return rules.where(kept)

    return Query(simpler_rules, more_confident)
