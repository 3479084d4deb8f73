"""The tables that a loaded model has in place of its baskets."""

from dataclasses import dataclass, replace
from functools import partial

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.columns import CUSTOMERS
from fpdist.engine.dataset import Dataset
from fpdist.kernels.itemsets import Array
from fpdist.model.lazy import Lazy
from fpdist.rules.support import Supersets
from fpdist.settings import Settings


@dataclass(frozen=True)
class StoredRules:
    blocks: Dataset[RuleArray]
    settings: Settings
    """Those that they were made with."""

    def include(self, wanted: Settings) -> bool:
        """Whether they hold all the rules of these settings, with all their measures."""
        filters = {*self.settings.further_filters, *wanted.further_filters} - {"min_customers"}
        return (
            wanted.min_confidence >= self.settings.min_confidence
            and (wanted.min_customers or 0) >= (self.settings.min_customers or 0)
            and all(getattr(wanted, name) == getattr(self.settings, name) for name in filters)
            and set(wanted.basket_measures) <= set(self.settings.basket_measures)
        )

    def passing(self, wanted: Settings) -> Dataset[RuleArray]:
        """The rules of settings that they `include`."""
        return self.blocks.map(partial(_passing, wanted))

    def in_memory(self) -> "StoredRules":
        return replace(self, blocks=self.blocks.persist())


@dataclass(frozen=True)
class Stored:
    rules: StoredRules | None = None
    pairs: StoredRules | None = None
    """Those that passed the basket filters: see `pairs.py`."""
    values: Dataset[tuple[ItemsetArray, Array]] | None = None
    """The itemsets, beside their values."""
    closed_itemsets: Lazy[Supersets] | None = None
    """If the result has them all. The count of any itemset is the largest of its supersets'."""

    def in_memory(self) -> "Stored":
        """Decoded from the files now, so that it can be pickled."""
        closed = self.closed_itemsets() if self.closed_itemsets else None
        return Stored(
            self.rules.in_memory() if self.rules else None,
            self.pairs.in_memory() if self.pairs else None,
            self.values.persist() if self.values else None,
            Lazy.of(replace(closed, blocks=closed.blocks.persist())) if closed else None,
        )


def _passing(settings: Settings, rules: RuleArray) -> RuleArray:
    passes = rules.freq / rules.antecedents.counts >= settings.min_confidence
    if settings.min_customers:
        passes &= rules.measured[CUSTOMERS] >= settings.min_customers
    return rules.where(passes)
