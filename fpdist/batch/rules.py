"""Step 5, rules: draft them from itemsets, then judge them in rounds as their counts arrive.

A round asks for the counts of some itemsets and is given them, so it does not care whether they
come from this process or another machine.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import ANY_LENGTH, as_families, members
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray
from fpdist.batch.lookup import Lookup
from fpdist.batch.rank import sides
from fpdist.kernels.itemsets import Array
from fpdist.measures import MEASURES, Counts
from fpdist.settings import Settings

UNKNOWN = 0  # no itemset of a rule has this count


@dataclass(frozen=True)
class Rules:
    """The counts of each side are its own, once they are known."""

    antecedents: ItemsetArray
    consequents: ItemsetArray
    freq: Array

    @classmethod
    def concat(cls, parts: Sequence["Rules"]) -> "Rules":
        return cls(
            ItemsetArray.concat([part.antecedents for part in parts]),
            ItemsetArray.concat([part.consequents for part in parts]),
            np.concatenate([np.zeros(0, np.int64), *(part.freq for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.freq)

    def take(self, rows: Array) -> "Rules":
        return Rules(self.antecedents.take(rows), self.consequents.take(rows), self.freq[rows])

    def where(self, wanted: Array) -> "Rules":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def counts(self, catalog: ItemDictionary) -> Counts:
        baskets = catalog.baskets_of(self.consequents)
        return Counts(self.freq, self.antecedents.counts, self.consequents.counts, baskets)

    def best(self, how_many: int, catalog: ItemDictionary) -> "Rules":
        """The first by lift, then confidence, then support."""
        counts = self.counts(catalog)
        lift = MEASURES["lift"].of(counts)
        rows = np.arange(len(self))
        if len(self) > how_many:
            rows = np.flatnonzero(lift >= np.partition(lift, -how_many)[-how_many])
        rules, counts = self.take(rows), Counts(*(count[rows] for count in counts))
        keys = [-MEASURES[name].of(counts) for name in ("support", "confidence", "lift")]
        ties = [rules.antecedents.hashes(), rules.consequents.hashes(), rules.antecedents.lengths]
        return rules.take(np.lexsort(ties + keys)[:how_many])


class Round(NamedTuple):
    ask: Callable[[Rules], Iterator[ItemsetArray]]
    judge: Callable[[Rules, Array], Rules]
    """Gets the counts of all that was asked, in order."""


class RuleBuilder:
    def __init__(self, catalog: ItemDictionary, settings: Settings) -> None:
        self._catalog, self._settings = catalog, settings
        self._left, self._right = sides(catalog, settings)

    def drafts(self, itemsets: ItemsetArray, lookup: Lookup | None = None) -> Iterator[Rules]:
        """Every allowed way to split the itemsets in two. A `lookup` spares the hopeless ones."""
        single = self._settings.max_consequent_length == 1
        allowed, forced = self._right[itemsets.items], ~self._left[itemsets.items]
        if single and forced.any():
            allowed &= np.repeat(itemsets.sums(forced), itemsets.lengths) == forced
        places = np.flatnonzero(allowed)
        counts = np.full(len(places), UNKNOWN)
        if lookup:
            # If the rest of its itemset does not predict an item, no part of the rest does.
            counts = lookup.counts_without(itemsets, places)
            freq = np.repeat(itemsets.counts, itemsets.lengths)[places]
            confident = np.flatnonzero(freq / counts >= self._settings.min_confidence)
            places, counts = places[confident], counts[confident]
        if single:
            for rest, alone, stretch in itemsets.split_at(places):
                yield self._draft(rest, alone, counts[stretch])
        else:
            yield from self._longer_drafts(itemsets, places, forced)

    def _longer_drafts(
        self, itemsets: ItemsetArray, places: Array, forced: Array
    ) -> Iterator[Rules]:
        """Consequents of the items at `places`, with all those that an antecedent may not hold."""
        allowed = np.zeros(len(forced), bool)
        allowed[places] = True
        allowed &= np.repeat(itemsets.sums(forced & ~allowed) == 0, itemsets.lengths)
        choices = as_families(itemsets, ~forced).only(allowed)
        longest = min(self._settings.max_consequent_length, ANY_LENGTH)
        for consequents, rows in _proper_subsets(itemsets, choices, 1, longest):
            rest = itemsets.take(rows, without=consequents)
            yield self._draft(rest, consequents, np.full(len(rest), UNKNOWN))

    def _draft(self, rest: ItemsetArray, consequents: ItemsetArray, counts: Array) -> Rules:
        singly = self._catalog.freq[consequents.firsts]
        return Rules(rest.with_counts(counts), consequents.with_counts(singly), rest.counts)

    def rounds(self) -> list[Round]:
        rounds = [Round(self._unknown_antecedents, self._judge_confidence)]
        if self._settings.max_consequent_length > 1:
            rounds.append(Round(lambda rules: iter([rules.consequents]), self._judge_consequents))
        if self._settings.prune_redundant:
            # Dropping one item exposes most redundant rules. In those that are left no item is
            # implied by the others, so they are short enough to try every subset.
            rounds += [self._redundancy(1, 1), self._redundancy(2, ANY_LENGTH)]
        return rounds

    def _unknown_antecedents(self, rules: Rules) -> Iterator[ItemsetArray]:
        if UNKNOWN in rules.antecedents.counts[:1]:  # a block of drafts has them all or none
            yield rules.antecedents

    def _judge_confidence(self, rules: Rules, counts: Array) -> Rules:
        if len(counts):
            rules = replace(rules, antecedents=rules.antecedents.with_counts(counts))
            rules = rules.where(rules.freq / counts >= self._settings.min_confidence)
        return self._interesting(rules) if self._settings.max_consequent_length == 1 else rules

    def _judge_consequents(self, rules: Rules, counts: Array) -> Rules:
        return self._interesting(replace(rules, consequents=rules.consequents.with_counts(counts)))

    def _interesting(self, rules: Rules) -> Rules:
        if (least := self._settings.min_lift) is not None:
            rules = rules.where(MEASURES["lift"].of(rules.counts(self._catalog)) >= least)
        if (most := self._settings.max_p_value) is not None:
            rules = rules.where(MEASURES["p_value"].of(rules.counts(self._catalog)) <= most)
        return rules

    def _redundancy(self, fewest: int, most: int) -> Round:
        """Compare each rule with those that drop between `fewest` and `most` of its antecedent."""

        def dropped(rules: Rules) -> Iterator[tuple[ItemsetArray, Array]]:
            sets = rules.antecedents
            return _proper_subsets(sets, as_families(sets, True), fewest, most)

        def ask(rules: Rules) -> Iterator[ItemsetArray]:
            itemsets = _union(rules.antecedents, rules.consequents, len(self._catalog))
            for items, rows in dropped(rules):
                yield rules.antecedents.take(rows, without=items)
                yield itemsets.take(rows, without=items)

        def judge(rules: Rules, counts: Array) -> Rules:
            confidence, kept = rules.freq / rules.antecedents.counts, np.ones(len(rules), bool)
            for _, rows in dropped(rules):
                antecedent, both, counts = np.split(counts, [len(rows), 2 * len(rows)])
                kept[rows[both / antecedent >= confidence[rows]]] = False
            return rules.where(kept)

        return Round(ask, judge)


def _proper_subsets(
    sets: ItemsetArray, choices: ItemsetArray, fewest: int, most: int
) -> Iterator[tuple[ItemsetArray, Array]]:
    """The members of each set's family of `choices` that are not the whole set, with its row."""
    at_once = max(BLOCK_ITEMS // int(sets.lengths.max(initial=1)), 1)
    for subsets, rows in members(choices, fewest, most, at_once):
        proper = subsets.lengths < sets.lengths[rows]
        yield subsets.where(proper), rows[proper]


def _union(left: ItemsetArray, right: ItemsetArray, width: int) -> ItemsetArray:
    in_turn = np.arange(2 * len(left)).reshape(2, -1).T.ravel()
    both = ItemsetArray.concat([left, right]).take(in_turn)
    return ItemsetArray(both.offsets[::2].copy(), both.items, left.counts).relabelled(
        np.arange(width)
    )
