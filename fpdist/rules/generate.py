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
    def __init__(self, dictionary: ItemDictionary, settings: Settings) -> None:
        self._freq, self._settings = dictionary.freq, settings
        self._left, self._right = sides(dictionary, settings)
        self._any_side = self._left.all() and self._right.all()

    def of(self, itemsets: ItemsetArray, index: SupportIndex | None = None) -> Iterator[RuleArray]:
        """With an `index` at hand, those that cannot be confident are never built."""
        single = self._settings.max_consequent_length == 1
        if self._any_side:
            places, forced = np.arange(len(itemsets.items)), np.zeros(len(itemsets.items), bool)
        else:
            # An item that no antecedent may hold is forced into the consequent.
            allowed, forced = self._right[itemsets.items], ~self._left[itemsets.items]
            if single and forced.any():
                allowed &= np.repeat(itemsets.sums(forced), itemsets.lengths) == forced
            places = np.flatnonzero(allowed)
        if not index:
            counts = np.full(len(places), UNKNOWN)
        else:
            # If the rest of its itemset does not predict an item, no part of the rest does.
            counts = index.counts_without(itemsets, places)
            freq = at(np.repeat(itemsets.counts, itemsets.lengths), places)
            # A count that the index lacks is another task's to judge, if the consequent is single.
            confident = np.flatnonzero(
                self._meet(freq, counts) & ((counts != UNKNOWN) | (not single))
            )
            places, counts = places[confident], counts[confident]
        if single:
            for rest, alone, stretch in itemsets.split_at(places):
                yield self._rules(rest, alone, counts[stretch])
        else:
            yield from self._with_longer_consequents(itemsets, places, forced)

    def confident(self, rest: ItemsetArray, alone: ItemsetArray, counts: Array) -> RuleArray:
        """Of rules from `rest` to an item `alone`, given the antecedents' counts."""
        return self._rules(rest, alone, counts).where(self._meet(rest.counts, counts))

    def _meet(self, freq: Array, counts: Array) -> Array:
        with np.errstate(divide="ignore"):
            meet: Array = freq / counts >= self._settings.min_confidence
        return meet

    def _with_longer_consequents(
        self, itemsets: ItemsetArray, places: Array, forced: Array
    ) -> Iterator[RuleArray]:
        """Consequents of the items at `places`, each with all the `forced` ones."""
        allowed = np.zeros(len(forced), bool)
        allowed[places] = True
        allowed &= np.repeat(itemsets.sums(forced & ~allowed) == 0, itemsets.lengths)
        choices = as_families(itemsets, ~forced).only(allowed)
        longest = min(self._settings.max_consequent_length, ANY_LENGTH)
        for consequents, rows in proper_subsets(itemsets, choices, 1, longest):
            rest = itemsets.take(rows, without=consequents)
            yield self._rules(rest, consequents, np.full(len(rest), UNKNOWN))

    def _rules(self, rest: ItemsetArray, consequents: ItemsetArray, counts: Array) -> RuleArray:
        singly = self._freq[consequents.firsts]  # a longer consequent's count is looked up later
        return RuleArray(rest.with_counts(counts), consequents.with_counts(singly), rest.counts)
