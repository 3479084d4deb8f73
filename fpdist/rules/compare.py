"""What differs between two sets of baskets, by more than chance explains.

The candidates are the itemsets and rules that pass the thresholds on either side. Here an itemset
is a rule with no antecedent: its trials are all the baskets, and its confidence is its support.
Each step adds to a candidate's measures, under names that end in the side, such as freq_before.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import members
from fpdist.arrays.flagged import FlaggedSets
from fpdist.arrays.itemsets import ItemsetArray, rows_by
from fpdist.arrays.rules import RuleArray
from fpdist.columns import CONSEQUENT_VALUE, CUSTOMERS, FREQ, SUPPORT, VALUE
from fpdist.engine.dataset import Dataset, Routed
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.kernels.customers import Products
from fpdist.kernels.itemsets import Array
from fpdist.measures import STORED_COUNTS, Counts
from fpdist.rules.baskets import BasketCounter
from fpdist.rules.changes import CriticalValues, p_values_by_basket, p_values_by_customer
from fpdist.rules.customers import CustomerCounter, CustomerSums
from fpdist.rules.findings import Columns, Findings, rule_columns
from fpdist.rules.lookup import Query
from fpdist.rules.support import Supersets
from fpdist.rules.table import table_bytes
from fpdist.rules.values import valued_rules
from fpdist.settings import Settings

SUFFIXES = ("_before", "_after")
P_VALUE = "p_value"
CANDIDATE_ITEMS_AT_ONCE = 1 << 19
CANDIDATES_SHARE = 0.25  # of a task's memory budget


@dataclass(frozen=True)
class Side:
    """One of the two sets of baskets, and what was mined from it."""

    dictionary: ItemDictionary
    itemsets: Itemsets
    rules: Dataset[RuleArray]
    baskets: Supersets
    distinct_items: int


@dataclass(frozen=True)
class Comparison:
    dictionary: ItemDictionary
    """Of both sides together. The findings are in its numbers."""
    itemsets: Findings[ItemsetArray]
    rules: Findings[RuleArray]


def compared(before: Side, after: Side, settings: Settings) -> Comparison:
    """The itemsets whose support differs, and the rules whose confidence does."""
    sides, baskets = (before, after), (before.baskets, after.baskets)
    dictionary = ItemDictionary.union([side.dictionary for side in sides])
    counters = [BasketCounter.of(some, dictionary, settings) for some in baskets]
    customers = None
    if settings.customer_col:
        customers = CustomerCounter.for_products(baskets, dictionary, settings)
    items = before.distinct_items + after.distinct_items
    critical = CriticalValues(settings, len(dictionary.baskets), items)
    totals = [counter.totals[:, 0] for counter in counters]

    def changes(are_rules: bool) -> Findings[RuleArray]:
        steps = _Steps(dictionary, critical, totals, are_rules)
        blocks = _candidates(sides, dictionary, settings, are_rules)
        for side, counter in enumerate(counters):
            blocks = counter.look_up(blocks, Query(steps.needs, partial(steps.counted, side)))
        blocks = blocks.map(steps.changed_by_basket).filter(len)
        if customers:
            blocks = customers.look_up(blocks, steps.flagged, steps.changed_by_customer).filter(len)
        if settings.value_col:
            for some, suffix in zip(baskets, SUFFIXES, strict=True):
                blocks = valued_rules(blocks, some, dictionary, settings, suffix)
        return Findings(blocks.map(steps.with_columns), steps.with_columns(RuleArray.concat([])))

    itemsets = changes(are_rules=False)
    as_itemsets = Findings(itemsets.blocks.map(_as_itemsets), _as_itemsets(itemsets.empty))
    return Comparison(dictionary, as_itemsets, changes(are_rules=True))


def _as_itemsets(block: tuple[RuleArray, Columns]) -> tuple[ItemsetArray, Columns]:
    rules, columns = block
    return rules.consequents, columns


def _candidates(
    sides: Sequence[Side], dictionary: ItemDictionary, settings: Settings, are_rules: bool
) -> Dataset[RuleArray]:
    """Those of either side, once each, in the numbers of the joint `dictionary`."""

    def of_side(side: Side) -> Dataset[FlaggedSets]:
        numbers = side.dictionary.numbers_in(dictionary)
        if are_rules:
            sets = side.rules.map(lambda rules: rules.as_flagged(len(numbers)))
        else:
            itemsets = side.itemsets.families.flat_map(partial(members, *lengths(settings)))
            sets = itemsets.map(lambda some: FlaggedSets.of(some, True))
        return sets.map(lambda some: some.relabelled(numbers))

    before, after = map(of_side, sides)
    size = sum(table_bytes(side.itemsets.count, side.itemsets.items) for side in sides)
    if are_rules:
        size *= max(side.itemsets.longest for side in sides)
    budget = CANDIDATES_SHARE * before.memory_budget(settings)
    partitions = max(before.cores, int(size / budget) + 1)
    by_hash = before.union(after).flat_map(partial(_by_hash, partitions)).shuffle(partitions)
    return by_hash.map_partitions(_each_once).filter(len)


def _by_hash(partitions: int, sets: FlaggedSets) -> Iterator[Routed[FlaggedSets]]:
    partition = (sets.hashes() >> np.uint64(32)) % np.uint64(partitions)
    return (Routed(to, sets.take(rows)) for to, rows in rows_by(partition))


def _each_once(blocks: Iterator[FlaggedSets]) -> Iterator[RuleArray]:
    once, _ = FlaggedSets.concat(list(blocks)).distinct()
    # In a fixed order, since a task that is run again must yield the same blocks.
    for sets in once.take(np.argsort(once.hashes())).blocks(CANDIDATE_ITEMS_AT_ONCE):
        antecedents, consequents = sets.split()
        yield RuleArray(antecedents, consequents, sets.counts)


@dataclass(frozen=True)
class _Steps:
    """What the tasks do to a block of candidates, in this order."""

    dictionary: ItemDictionary
    critical: CriticalValues
    totals: Sequence[Array]
    """For each side, the baskets of each segment."""
    are_rules: bool

    def needs(self, block: RuleArray) -> list[ItemsetArray]:
        if not self.are_rules:
            return [block.consequents]
        return [block.itemsets(len(self.dictionary)), block.antecedents, block.consequents]

    def counted(self, side: int, block: RuleArray, counts: Array) -> RuleArray:
        freq = counts[:, 0]
        found = np.split(freq, 3) if self.are_rules else [freq, self._baskets(side, block), freq]
        names = (name + SUFFIXES[side] for name in STORED_COUNTS)
        return block.with_measures(dict(zip(names, found, strict=True)))

    def changed_by_basket(self, block: RuleArray) -> RuleArray:
        before, after = self._counts(0, block), self._counts(1, block)
        hits, trials = np.array([before.both, after.both]), np.array([before.a, after.a])
        return self._significant(block.with_measures({P_VALUE: p_values_by_basket(hits, trials)}))

    def flagged(self, block: RuleArray) -> FlaggedSets:
        return block.as_flagged(len(self.dictionary))

    def changed_by_customer(self, block: RuleArray, sums: CustomerSums) -> RuleArray:
        hits, trials = Products.of(sums.hits), Products.of(sums.trials)
        p_values = np.maximum(block.measured[P_VALUE], p_values_by_customer(hits, trials))
        customers = {CUSTOMERS + s: hits.customers[:, side] for side, s in enumerate(SUFFIXES)}
        block = block.with_measures({P_VALUE: p_values, **customers})
        if self.are_rules:  # as in mining, a rule is a candidate if it passes on either side
            least = self.critical.settings.min_customers or 0
            block = block.where(hits.customers.max(axis=1) >= least)
        return self._significant(block)

    def with_columns(self, block: RuleArray) -> tuple[RuleArray, Columns]:
        sides = [self._side_columns(side, block) for side in range(len(SUFFIXES))]
        columns = {
            name + suffix: side[name]
            for name in sides[0]
            for suffix, side in zip(SUFFIXES, sides, strict=True)
        }
        before, after = self._counts(0, block), self._counts(1, block)
        columns["extra_baskets"] = after.both - before.both / before.a * after.a
        columns[P_VALUE] = block.measured[P_VALUE] if len(block) else np.zeros(0)
        return block, columns

    def _side_columns(self, side: int, block: RuleArray) -> Columns:
        settings, columns = self.critical.settings, rule_columns(self._counts(side, block))
        if not self.are_rules:
            columns = {name: columns[name] for name in (FREQ, SUPPORT)}
        if settings.value_col:
            names = (VALUE, CONSEQUENT_VALUE) if self.are_rules else (VALUE,)
            columns |= {name: self._measure(name, side, block) for name in names}
        if settings.customer_col:
            columns[CUSTOMERS] = self._measure(CUSTOMERS, side, block).astype(np.int64)
        return columns

    def _significant(self, block: RuleArray) -> RuleArray:
        sizes = block.antecedents.lengths + block.consequents.lengths
        return block.where(self.critical.are_met(block.measured[P_VALUE], sizes, self.are_rules))

    def _counts(self, side: int, block: RuleArray) -> Counts:
        both, a, c = (self._measure(n, side, block).astype(np.int64) for n in STORED_COUNTS)
        return Counts(both, a, c, self._baskets(side, block))

    def _baskets(self, side: int, block: RuleArray) -> Array:
        baskets: Array = self.totals[side][self.dictionary.segment_of(block.consequents)]
        return baskets

    def _measure(self, name: str, side: int, block: RuleArray) -> Array:
        return block.measure(name + SUFFIXES[side], self.dictionary)
