"""Many rules as arrays of item numbers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.flagged import FlaggedSets
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.columns import CUSTOMERS, EXTRA_VALUE
from fpdist.kernels.itemsets import Array
from fpdist.measures import MEASURES, Counts


@dataclass(frozen=True)
class RuleArray:
    """Rule i is antecedents[i] -> consequents[i]. Each side's count is that side's support."""

    antecedents: ItemsetArray
    consequents: ItemsetArray
    freq: Array
    """Of both sides together."""
    measured: dict[str, Array] = field(default_factory=dict)
    """The measures that come from the baskets, by name."""

    @classmethod
    def concat(cls, parts: Sequence["RuleArray"]) -> "RuleArray":
        parts = [part for part in parts if len(part)]
        if len(parts) == 1:
            return parts[0]
        names = parts[0].measured if parts else ()
        return cls(
            ItemsetArray.concat([part.antecedents for part in parts]),
            ItemsetArray.concat([part.consequents for part in parts]),
            np.concatenate([np.zeros(0, np.int64), *(part.freq for part in parts)]),
            {name: np.concatenate([part.measured[name] for part in parts]) for name in names},
        )

    def __len__(self) -> int:
        return len(self.freq)

    def take(self, rows: Array) -> "RuleArray":
        measured = {name: values[rows] for name, values in self.measured.items()}
        left, right = (side.take(rows) for side in self.sides)
        return RuleArray(left, right, self.freq[rows], measured)

    def with_measures(self, measures: dict[str, Array]) -> "RuleArray":
        """With these beside those that it has."""
        return replace(self, measured=self.measured | measures)

    def with_counts(self, both: Array, a: Array, c: Array) -> "RuleArray":
        """With the counts of both sides together, of the antecedents, and of the consequents."""
        left, right = self.antecedents.with_counts(a), self.consequents.with_counts(c)
        return RuleArray(left, right, both, self.measured)

    @property
    def sides(self) -> tuple[ItemsetArray, ItemsetArray]:
        return self.antecedents, self.consequents

    @property
    def nbytes(self) -> int:
        return sum(side.nbytes for side in self.sides) + 8 * len(self) * (1 + len(self.measured))

    def blocks(self, items: int) -> Iterator["RuleArray"]:
        """Equal runs of rules, each with about that many items."""
        parts = math.ceil(sum(len(side.items) for side in self.sides) / items)
        if parts <= 1:
            return iter([self] if len(self) else [])
        return map(self.take, np.array_split(np.arange(len(self)), min(parts, len(self))))

    def where(self, wanted: Array) -> "RuleArray":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def itemsets(self, width: int) -> ItemsetArray:
        """Both sides of each rule together. All item numbers are below `width`."""
        return self.antecedents.joined(self.consequents, width).with_counts(self.freq)

    def as_flagged(self, width: int) -> FlaggedSets:
        """Each rule as one set, in which the items of its consequent are flagged."""
        return FlaggedSets.joined(self.antecedents, self.consequents, width)

    def counts(self, dictionary: ItemDictionary) -> Counts:
        baskets = dictionary.baskets_of(self.consequents)
        return Counts(self.freq, self.antecedents.counts, self.consequents.counts, baskets)

    def measure(self, name: str, dictionary: ItemDictionary) -> Array:
        if name in MEASURES:
            return MEASURES[name].of(self.counts(dictionary))
        if not len(self):  # an empty block may have come by a way that measures nothing
            return np.zeros(0, np.int64 if name == CUSTOMERS else np.float64)
        return self.measured[name]

    def importance(self, dictionary: ItemDictionary) -> Array:
        """Each rule's extra value or, without values, its baskets beyond chance."""
        if EXTRA_VALUE in self.measured:
            return self.measured[EXTRA_VALUE]
        both, a, c, n = self.counts(dictionary)
        beyond_chance: Array = both - a / n * c
        return beyond_chance

    def best(self, how_many: int, dictionary: ItemDictionary) -> "RuleArray":
        """The first by importance, then by freq, confidence and shortness."""
        rules, score = self, self.importance(dictionary)
        if len(self) > how_many:  # only those near the top need sorting
            near_top = score >= np.partition(score, -how_many)[-how_many]
            rules, score = self.where(near_top), score[near_top]
        keys = [
            -score.round(6),  # so that a rule and its mirror image tie
            -rules.freq,
            -rules.freq / rules.antecedents.counts,
            rules.antecedents.lengths,
            rules.consequents.hashes(),
            rules.antecedents.hashes(),
        ]
        return rules.take(np.lexsort(keys[::-1])[:how_many])
