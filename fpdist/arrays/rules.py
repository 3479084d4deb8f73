"""Many rules as arrays of item numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.kernels.itemsets import Array
from fpdist.measures import MEASURES, Counts


@dataclass(frozen=True)
class RuleArray:
    """Rule i is antecedents[i] -> consequents[i]. Each side's count is that side's support."""

    antecedents: ItemsetArray
    consequents: ItemsetArray
    freq: Array
    """Of both sides together."""

    @classmethod
    def concat(cls, parts: Sequence["RuleArray"]) -> "RuleArray":
        return cls(
            ItemsetArray.concat([part.antecedents for part in parts]),
            ItemsetArray.concat([part.consequents for part in parts]),
            np.concatenate([np.zeros(0, np.int64), *(part.freq for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.freq)

    def take(self, rows: Array) -> "RuleArray":
        return RuleArray(self.antecedents.take(rows), self.consequents.take(rows), self.freq[rows])

    def where(self, wanted: Array) -> "RuleArray":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def itemsets(self, dictionary: ItemDictionary) -> ItemsetArray:
        """Both sides of each rule together."""
        in_turn = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        sides = ItemsetArray.concat([self.antecedents, self.consequents]).take(in_turn)
        both = ItemsetArray(sides.offsets[::2].copy(), sides.items, self.freq)
        return both.relabelled(np.arange(len(dictionary)))

    def counts(self, dictionary: ItemDictionary) -> Counts:
        baskets = dictionary.baskets_of(self.consequents)
        return Counts(self.freq, self.antecedents.counts, self.consequents.counts, baskets)

    def best(self, how_many: int, dictionary: ItemDictionary) -> "RuleArray":
        """The first by lift, then confidence, then support."""
        counts = self.counts(dictionary)
        lift = MEASURES["lift"].of(counts)
        rows = np.arange(len(self))
        if len(self) > how_many:
            rows = np.flatnonzero(lift >= np.partition(lift, -how_many)[-how_many])
        rules, counts = self.take(rows), Counts(*(count[rows] for count in counts))
        keys = [-MEASURES[name].of(counts) for name in ("support", "confidence", "lift")]
        ties = [rules.antecedents.hashes(), rules.consequents.hashes(), rules.antecedents.lengths]
        return rules.take(np.lexsort(ties + keys)[:how_many])
