"""What only the baskets can tell of a rule: its adjusted lift, significance, customers and value.

Large baskets hold everything, so unrelated items seem to go together: a rule is therefore judged
among baskets of like size. One shopper's habit fills many baskets: with `customer_col`, a rule is
therefore tested a second time, with each customer as one trial.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.flagged import FlaggedSets
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.columns import ADJUSTED_LIFT, CONSEQUENT_VALUE, CUSTOMERS, EXTRA_VALUE
from fpdist.engine.dataset import Dataset
from fpdist.kernels.customers import Shares
from fpdist.kernels.itemsets import Array
from fpdist.rules.baskets import BasketCounter, SizeClasses
from fpdist.rules.customers import CustomerCounter, CustomerSums
from fpdist.rules.lookup import ANSWERS_AT_ONCE, Query
from fpdist.rules.pipeline import LazyRules
from fpdist.rules.significance import (
    CriticalValues,
    SimplerRules,
    Tally,
    expected_hits,
    log_p_values,
)
from fpdist.rules.support import Supersets
from fpdist.rules.values import valued_rules
from fpdist.settings import Settings

LOG_P_VALUE = "log_p_value"
"""Among a rule's measures while it is being tested. With customers, it is the larger of two."""


def checked_in_baskets(
    rules: Dataset[RuleArray],
    mined: Supersets,
    dictionary: ItemDictionary,
    settings: Settings,
    frequent_items: Array,
) -> LazyRules:
    """The rules that pass `significance` and `min_customers`, with the settings' basket measures.

    The cheapest step comes first, and each later one gets only the rules that are left.
    """
    tested = bool(settings.significance)
    passing = partial(_passing, CriticalValues(dictionary, settings, frequent_items))
    partitions = 1
    if ADJUSTED_LIFT in settings.basket_measures:
        counter = BasketCounter.of(mined, dictionary, settings, by_size=True)
        rules = measured_by_size(rules, counter, dictionary, tested).map(passing).filter(len)
        partitions = counter.partitions
    if settings.customer_col:
        rules, of_customers = measured_by_customer(rules, mined, dictionary, settings, tested)
        rules = rules.map(passing).filter(len)
        partitions = partitions if settings.value_col else of_customers
    if settings.value_col:
        rules = valued_rules(rules, mined, dictionary, settings)
        rules = rules.map(partial(_with_extra_value, dictionary))
    return LazyRules(rules.map(_without_p_values), partitions)


def _passing(critical: CriticalValues, rules: RuleArray) -> RuleArray:
    """By what has been measured so far."""
    if LOG_P_VALUE in rules.measured:
        rules = rules.where(rules.measured[LOG_P_VALUE] <= critical.logs_for(rules))
    if CUSTOMERS in rules.measured:
        rules = rules.where(rules.measured[CUSTOMERS] >= (critical.settings.min_customers or 0))
    return rules


def _with_extra_value(dictionary: ItemDictionary, rules: RuleArray) -> RuleArray:
    lift = np.minimum(rules.measure("lift", dictionary), rules.measured[ADJUSTED_LIFT])
    return rules.with_measures({EXTRA_VALUE: rules.measured[CONSEQUENT_VALUE] * (1 - 1 / lift)})


def _without_p_values(rules: RuleArray) -> RuleArray:
    return replace(rules, measured={n: v for n, v in rules.measured.items() if n != LOG_P_VALUE})


# By size


def measured_by_size(
    rules: Dataset[RuleArray],
    counter: BasketCounter,
    dictionary: ItemDictionary,
    tested: bool,
    recounted: bool = False,
) -> Dataset[RuleArray]:
    """With their adjusted lift and, if `tested`, their LOG_P_VALUE by basket.

    Rules that were mined from other baskets must be `recounted`.
    """
    step = _BySize(dictionary, counter.totals, tested, recounted)
    items = ANSWERS_AT_ONCE // (counter.totals.shape[1] + 2)
    blocks = rules.flat_map(lambda block: block.blocks(items))
    return counter.look_up(blocks, Query(step.needs, step.finish))


@dataclass(frozen=True)
class _BySize:
    dictionary: ItemDictionary
    totals: Array
    tested: bool
    recounted: bool

    def needs(self, rules: RuleArray) -> list[ItemsetArray]:
        needed = [rules.antecedents, rules.consequents]
        if self.tested or self.recounted:
            itemsets = rules.itemsets(len(self.dictionary))
            if self.recounted:
                needed.append(itemsets)
            if self.tested:
                simpler = SimplerRules.of(rules)
                needed += [simpler.cut_from(rules.antecedents), simpler.cut_from(itemsets)]
        return needed

    def finish(self, rules: RuleArray, counts: Array) -> RuleArray:
        trials, consequents, rest = np.split(counts, [len(rules), 2 * len(rules)])
        if self.recounted:
            hits, rest = np.split(rest, [len(rules)])
            rules = rules.with_counts(*(c.sum(axis=1) for c in (hits, trials, consequents)))
        chance = Tally(self.totals[self.dictionary.segment_of(rules.consequents)], consequents)
        with np.errstate(invalid="ignore"):  # in new baskets, a side may never occur
            rules = rules.with_measures({ADJUSTED_LIFT: rules.freq / chance.predicted_hits(trials)})
        if not self.tested:
            return rules
        simpler = Tally(*np.split(rest, 2))
        expected = expected_hits(trials, chance, simpler, SimplerRules.of(rules).rows)
        log_p = log_p_values(rules.freq, rules.antecedents.counts, expected)
        return rules.with_measures({LOG_P_VALUE: log_p})


# By customer


def measured_by_customer(
    rules: Dataset[RuleArray],
    baskets: Supersets,
    dictionary: ItemDictionary,
    settings: Settings,
    tested: bool,
) -> LazyRules:
    """With their customers. If they are `tested`, they must have been measured by size."""
    classes = SizeClasses(baskets.totals.size_classes()) if tested else SizeClasses.one()
    counter = CustomerCounter.for_shares(baskets, classes, dictionary, settings)
    step = _ByCustomer(len(dictionary), tested)
    return LazyRules(counter.look_up(rules, step.needs, step.finish), counter.partitions)


@dataclass(frozen=True)
class _ByCustomer:
    items: int
    tested: bool

    def needs(self, rules: RuleArray) -> FlaggedSets:
        """The rules, and for a test their consequents with no antecedent, and the simpler rules."""
        whole = rules.as_flagged(self.items)
        if not self.tested:
            return whole
        simpler = SimplerRules.of(rules)
        shorter = simpler.cut_from(rules.antecedents), rules.consequents.take(simpler.rows)
        chance = FlaggedSets.of(rules.consequents, True)
        return FlaggedSets.concat([whole, chance, FlaggedSets.joined(*shorter, self.items)])

    def finish(self, rules: RuleArray, sums: CustomerSums) -> RuleArray:
        trials, hits = Shares.of(sums.trials), Shares.of(sums.hits)
        own, chance, simpler = (
            slice(len(rules)),
            slice(len(rules), 2 * len(rules)),
            slice(2 * len(rules), None),
        )
        rules = rules.with_measures({CUSTOMERS: hits.customers[own].astype(np.int64)})
        if not self.tested:
            return rules

        def expected(of_trials: Array, of_hits: Array) -> Array:
            tallies = (Tally(of_trials[rows], of_hits[rows]) for rows in (chance, simpler))
            by_chance, by_simpler = tallies
            return expected_hits(trials.shares[own], by_chance, by_simpler, simpler_rows)

        # A rule must beat the rates of the average basket, and those of the average customer.
        # One customer with very many baskets can sway the first, and many visitors the second.
        simpler_rows = SimplerRules.of(rules).rows
        most = np.maximum(
            expected(trials.baskets, hits.baskets), expected(trials.shares, hits.shares)
        )
        log_p = log_p_values(hits.shares[own].sum(axis=1), trials.shares[own].sum(axis=1), most)
        return rules.with_measures({LOG_P_VALUE: np.maximum(log_p, rules.measured[LOG_P_VALUE])})
