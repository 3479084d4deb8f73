"""Generate: every allowed way to split an itemset into an antecedent and a consequent."""

from collections.abc import Iterator

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import ANY_LENGTH, as_families, proper_subsets
from fpdist.arrays.itemsets import ItemsetArray, at
from fpdist.arrays.rules import RuleArray
from fpdist.fpgrowth.rank import sides
from fpdist.kernels.itemsets import Array
from fpdist.rules.table import UNKNOWN, SupportIndex
from fpdist.settings import Settings


class Candidates:
    """It works on places: a place in an array's `items` stands for one item of one itemset."""

    def __init__(self, dictionary: ItemDictionary, settings: Settings) -> None:
        self._freq, self._settings = dictionary.freq, settings
        self._in_antecedent, self._in_consequent = sides(dictionary, settings)
        self._any_side = self._in_antecedent.all() and self._in_consequent.all()
        self._single = settings.max_consequent_length == 1

    def of(self, itemsets: ItemsetArray, index: SupportIndex | None = None) -> Iterator[RuleArray]:
        """With an `index` at hand, those that cannot be confident are never built."""
        places = self._consequent_places(itemsets)
        if index:
            places, counts = self._predicted(itemsets, places, index)
        else:
            counts = np.full(len(places), UNKNOWN)
        if self._single:
            for rest, alone, stretch in itemsets.split_at(places):
                yield self._rules(rest, alone, counts[stretch])
        else:
            yield from self._with_longer_consequents(itemsets, places)

    def confident(self, rest: ItemsetArray, alone: ItemsetArray, counts: Array) -> RuleArray:
        """Of rules from `rest` to an item `alone`, given the antecedents' counts."""
        return self._rules(rest, alone, counts).where(self._are_confident(rest.counts, counts))

    def _consequent_places(self, itemsets: ItemsetArray) -> Array:
        """Those whose items may be in a consequent."""
        if self._any_side:
            return np.arange(len(itemsets.items))
        allowed, forced = self._in_consequent[itemsets.items], self._forced(itemsets)
        if self._single and forced.any():  # then no other item of the itemset may be forced
            others_forced = np.repeat(itemsets.sums(forced), itemsets.lengths) - forced
            allowed &= others_forced == 0
        return np.flatnonzero(allowed)

    def _forced(self, itemsets: ItemsetArray) -> Array:
        """For each place, whether its item is barred from antecedents, and so a consequent's."""
        forced: Array = ~self._in_antecedent[itemsets.items]
        return forced

    def _predicted(
        self, itemsets: ItemsetArray, places: Array, index: SupportIndex
    ) -> tuple[Array, Array]:
        """The places whose items the rest of their itemsets predict, and the counts of those rests.

        An item that the whole rest does not predict cannot be in a longer consequent either.
        """
        counts = index.counts_without(itemsets, places)
        freq = at(np.repeat(itemsets.counts, itemsets.lengths), places)
        wanted = self._are_confident(freq, counts)
        if self._single:  # the task that has the count judges the rule
            wanted &= counts != UNKNOWN
        kept = np.flatnonzero(wanted)
        return places[kept], counts[kept]

    def _are_confident(self, freq: Array, counts: Array) -> Array:
        """An UNKNOWN count passes."""
        with np.errstate(divide="ignore"):
            confident: Array = freq / counts >= self._settings.min_confidence
        return confident

    def _with_longer_consequents(
        self, itemsets: ItemsetArray, places: Array
    ) -> Iterator[RuleArray]:
        """Consequents of the items at `places`, each with all the forced ones."""
        forced = self._forced(itemsets)
        allowed = np.zeros(len(forced), bool)
        allowed[places] = True
        has_any_rule = itemsets.sums(forced & ~allowed) == 0
        allowed &= np.repeat(has_any_rule, itemsets.lengths)
        choices = as_families(itemsets, optional=~forced).only(allowed)
        longest = min(self._settings.max_consequent_length, ANY_LENGTH)
        for consequents, rows in proper_subsets(itemsets, choices, 1, longest):
            rest = itemsets.take(rows, without=consequents)
            yield self._rules(rest, consequents, np.full(len(rest), UNKNOWN))

    def _rules(self, rest: ItemsetArray, consequents: ItemsetArray, counts: Array) -> RuleArray:
        singly = self._freq[consequents.firsts]  # a longer consequent's count is looked up later
        return RuleArray(rest.with_counts(counts), consequents.with_counts(singly), rest.counts)
