"""Many rules as arrays of item numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.columns import EXTRA_VALUE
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

    @property
    def sides(self) -> tuple[ItemsetArray, ItemsetArray]:
        return self.antecedents, self.consequents

    @property
    def nbytes(self) -> int:
        return sum(side.nbytes for side in self.sides) + 8 * len(self) * (1 + len(self.measured))

    def blocks(self, items: int) -> Iterator["RuleArray"]:
        """Equal runs of rules, each with about that many items."""
        parts = -(-sum(len(side.items) for side in self.sides) // items)
        if parts <= 1:
            return iter([self] * parts)
        return map(self.take, np.array_split(np.arange(len(self)), min(parts, len(self))))

    def where(self, wanted: Array) -> "RuleArray":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def itemsets(self, width: int) -> ItemsetArray:
        """Both sides of each rule together. All item numbers are below `width`."""
        in_turn = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        sides = ItemsetArray.concat([self.antecedents, self.consequents]).take(in_turn)
        both = ItemsetArray(sides.offsets[::2].copy(), sides.items, self.freq)
        return both.relabelled(np.arange(width))

    def counts(self, dictionary: ItemDictionary) -> Counts:
        baskets = dictionary.baskets_of(self.consequents)
        return Counts(self.freq, self.antecedents.counts, self.consequents.counts, baskets)

    def measure(self, name: str, dictionary: ItemDictionary) -> Array:
        if name in MEASURES:
            return MEASURES[name].of(self.counts(dictionary))
        return self.measured[name] if len(self) else np.zeros(0)

    def best(self, how_many: int, dictionary: ItemDictionary) -> "RuleArray":
        """The first by extra value or, without values, by the baskets beyond chance."""
        both, a, c, n = self.counts(dictionary)
        score = self.measured[EXTRA_VALUE] if EXTRA_VALUE in self.measured else both - a / n * c
        rows = np.arange(len(self))
        if len(self) > how_many:
            rows = np.flatnonzero(score >= np.partition(score, -how_many)[-how_many])
        rules = self.take(rows)
        ties = [*(side.hashes() for side in rules.sides), rules.antecedents.lengths]
        # Rounded, so that a rule and its mirror image tie, and the more confident leads.
        keys = [-both[rows] / a[rows], -both[rows], -score[rows].round(6)]
        return rules.take(np.lexsort(ties + keys)[:how_many])
