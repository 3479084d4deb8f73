"""The model, mined or loaded, on either engine: its itemsets, and the rules that follow.

Itemsets are held. Rules are made from them when asked for, under rule options that can change
without mining again. A fitted model also keeps its baskets, which some measures and filters count
in. A loaded model has the tables that were saved instead.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.taxonomy import Taxonomy
from fpdist.engine.dataset import Broadcast, Dataset
from fpdist.errors import UsageError
from fpdist.fpgrowth.limits import Limit, Measured
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.kernels.itemsets import Array
from fpdist.model.item_table import ItemTable
from fpdist.model.lazy import Lazy
from fpdist.model.manifest import Manifest
from fpdist.model.options import RULE_OPTIONS, without_basket_measures
from fpdist.model.schema import Schema
from fpdist.model.stored import Stored
from fpdist.rules.bounds import fewest_rules, most_rules
from fpdist.rules.pipeline import association_rules
from fpdist.rules.recommend import Scorer
from fpdist.rules.support import Supersets
from fpdist.rules.trust import checked_in_baskets
from fpdist.rules.values import valued_itemsets
from fpdist.settings import Settings

MOST_SCORING_RULES = 10_000_000
TOO_MANY_RULES = (
    "There are more than {most:,} rules. Raise `min_confidence` or `min_support`, set "
    "`max_length`, set `target` to closed, ask for the `top_k`, or raise `max_rules`."
)
TOO_MANY_TO_SCORE = (
    "Scoring takes up to {most:,} rules, and there are {found:,} or more. Raise `min_confidence`, "
    "or use `prune_redundant`."
)
NEEDS_THE_BASKETS = (
    "`significance`, adjusted lift, customers and values need the baskets, which a saved model "
    "lacks. It keeps those that it was saved with, and can raise `min_confidence` and "
    "`min_customers`. For anything else, fit again."
)
NEEDS_THE_SUBSETS = (
    "This saved model holds maximal or constrained itemsets, which lack the counts for rules that "
    "were not saved with it. Fit again with the `min_confidence` you want."
)


@dataclass(frozen=True)
class MinedBaskets:
    encoded: Supersets
    frequent_items: Array
    """How many each segment has: the search has ranged over all their combinations."""


class CountedRules(NamedTuple):
    blocks: Dataset[RuleArray]
    number: int


@dataclass
class _RuleCache:
    """What a model has made under its own rule options."""

    rules: CountedRules | None = None
    persisted: list[Dataset[RuleArray]] = field(default_factory=list)


@dataclass(frozen=True)
class Model:
    settings: Settings
    """With the lists of items as the dictionary spells them."""
    dictionary: ItemDictionary
    manifest: Manifest
    itemsets: Lazy[Itemsets]
    persisted: list[Dataset[Any]]
    """What the engine holds for it, and for the models that differ only in rule options."""
    baskets: MinedBaskets | None = None
    """A loaded model has none."""
    stored: Stored = field(default_factory=Stored)
    """For a fitted model it is empty."""
    item_table: ItemTable | None = None
    names: pa.Table | None = None
    """The columns item and name."""
    _cache: _RuleCache = field(default_factory=_RuleCache, init=False)

    def with_rule_options(self, values: Mapping[str, Any]) -> "Model":
        """A rule option that is not among the values goes back to its default."""
        changes: dict[str, Any] = {name: values.get(name) for name in RULE_OPTIONS}
        settings = replace(self.settings, **changes)
        return self if settings == self.settings else replace(self, settings=settings)

    def picklable(self) -> "Model":
        """With nothing left to read from files, and without what it has cached."""
        stored = self.stored.in_memory()
        return replace(self, stored=stored, persisted=[self.itemsets().families])

    def unpersist(self) -> None:
        for dataset in [*self.persisted, *self._cache.persisted]:
            dataset.unpersist()

    @property
    def parameters(self) -> dict[str, Any]:
        """As they were given, with the rule options as they are now."""
        return self.manifest.parameters | {n: getattr(self.settings, n) for n in RULE_OPTIONS}

    @property
    def taxonomy(self) -> Taxonomy | None:
        return self.item_table.taxonomy if self.item_table else None

    @property
    def raw_item_type(self) -> pa.DataType:
        """Of the items in baskets, before any levels apply."""
        return (self.item_table.keys if self.item_table else self.dictionary.values).type

    def schema(self, measures: tuple[str, ...] | None = None) -> Schema:
        """Its rules have these measures or, by default, those that the settings ask for."""
        settings = self.settings
        measures = measures or settings.measure_columns
        return Schema(self.dictionary, settings.segment_cols, measures, bool(settings.value_col))

    # Itemsets

    def expanded_itemsets(self, shortest: int = 1) -> Dataset[ItemsetArray]:
        """Each itemset by itself, no longer in families."""
        least, longest = lengths(self.settings)
        limits = max(least, shortest), longest
        return self.itemsets().families.flat_map(lambda f: (sets for sets, _ in expand(f, *limits)))

    def itemset_batches(self, schema: Schema | None = None) -> Dataset[pa.RecordBatch]:
        as_batches = (schema or self.schema()).itemset_batches
        return self._valued_itemsets().flat_map(lambda block: as_batches(*block))

    def _valued_itemsets(self) -> Dataset[tuple[ItemsetArray, Any]]:
        """Each block beside its values or, without `value_col`, beside None."""
        if self.stored.values:
            return self.stored.values
        itemsets = self.expanded_itemsets()
        if self.settings.value_col and self.baskets:
            return valued_itemsets(itemsets, self.baskets.encoded, self.dictionary, self.settings)
        return itemsets.map(lambda sets: (sets, None))

    # Rules

    @property
    def has_rule_counts(self) -> bool:
        """Whether it has the count of every itemset that a rule can need."""
        return bool(self.settings.keeps_subsets or self.baskets or self.stored.closed_itemsets)

    @property
    def has_rules(self) -> bool:
        """False only for a result saved without rules, and without what it takes to make any."""
        has_measures = self.baskets or not self.settings.basket_measures
        return bool(self.stored.rules or (self.has_rule_counts and has_measures))

    @property
    def rules_are_stored(self) -> bool:
        return bool(self.stored.rules and self.stored.rules.include(self.settings))

    @property
    def kept_rules(self) -> CountedRules | None:
        """Those that `rules` has counted and kept, if it has had to."""
        return self._cache.rules

    def most_rules(self) -> float:
        """An upper bound, which costs nothing to find."""
        if self.kept_rules:
            return self.kept_rules.number
        if self.rules_are_stored:
            return self.manifest.rules or 0
        return most_rules(self.itemsets(), self.settings)

    def rule_batches(self, schema: Schema | None = None) -> Dataset[pa.RecordBatch]:
        return self.rules().flat_map((schema or self.schema()).rule_batches)

    def rules(self, keep: bool = True) -> Dataset[RuleArray]:
        """The rules, or a LimitError if there are more than `max_rules`.

        Usually they are made as they are read. If they might pass the limit, they are counted
        first and, with `keep`, kept. Those that are counted in the baskets are always kept, since
        that is too costly to do twice.
        """
        if self._cache.rules is None:
            is_costly = bool(self.baskets and self.settings.basket_measures)
            if self.most_rules() <= self.settings.max_rules and not is_costly:
                return self._lazy_rules()[0]
            if not (keep or is_costly):
                return self._counted_rules(self.settings.max_rules, TOO_MANY_RULES, False).blocks
            self._cache.rules = self._counted_rules(self.settings.max_rules, TOO_MANY_RULES)
        return self._cache.rules.blocks

    def for_counts_alone(self) -> "Model":
        """A model with the same rules, for work that needs none of their basket measures."""
        plain = without_basket_measures(self.settings)
        are_at_hand = self.kept_rules or self.rules_are_stored
        filter_needs_baskets = bool(plain.basket_measures)
        if are_at_hand or filter_needs_baskets or not self.settings.basket_measures:
            return self
        model = replace(self, settings=plain)
        model._cache.persisted = self._cache.persisted  # so that `unpersist` releases its rules
        return model

    @cached_property
    def scorer(self) -> Scorer:
        model = self.for_counts_alone()
        if min(model.most_rules(), self.settings.max_rules) <= MOST_SCORING_RULES:
            rules = model.rules()
        else:
            rules = model._counted_rules(MOST_SCORING_RULES, TOO_MANY_TO_SCORE).blocks
        levels = self.taxonomy.levels if self.taxonomy else None
        return Scorer.of(rules.collect(), self.dictionary, self.settings, levels)

    @cached_property
    def shared_scorer(self) -> Broadcast[Scorer]:
        return self.persisted[0].broadcast(self.scorer)

    def _counted_rules(self, most: int, refusal: str, keep: bool = True) -> CountedRules:
        """Make the rules now, and stop with the `refusal` once there are more than `most`."""
        limit = Limit(most, refusal, self.dictionary)
        if not self.rules_are_stored and self.most_rules() > most:
            certain = fewest_rules(self.itemsets(), self.dictionary, self.settings)
            if certain > most and not self.settings.segment_cols:  # else name the largest segment
                raise limit.refusal(certain)
        rules, partitions = self._lazy_rules()
        measure = partial(_by_segment, self.dictionary)
        persisted, number, _ = limit.persist(rules, partitions, measure, lambda _: None, keep)
        if persisted:
            self._cache.persisted.append(persisted)
        return CountedRules(persisted or rules, number)

    def _lazy_rules(self) -> tuple[Dataset[RuleArray], int]:
        """The rules, still to be computed, and the number of their partitions."""
        settings, baskets = self.settings, self.baskets
        if self.stored.rules and self.rules_are_stored:
            return self.stored.rules.passing(settings), 1
        if settings.basket_measures and not baskets:
            raise UsageError(NEEDS_THE_BASKETS)
        rules, partitions = association_rules(
            self.itemsets(), self._supersets(), self.dictionary, settings
        )
        if not (settings.basket_measures and baskets):
            return rules, partitions
        return checked_in_baskets(
            rules, baskets.encoded, self.dictionary, settings, baskets.frequent_items
        )

    def _supersets(self) -> Supersets | None:
        """Where to count a rule's sides, if those are not all among the itemsets."""
        if self.settings.keeps_subsets:
            return None
        if self.baskets:
            return self.baskets.encoded
        if self.stored.closed_itemsets:
            return self.stored.closed_itemsets()
        raise UsageError(NEEDS_THE_SUBSETS)


def _by_segment(dictionary: ItemDictionary, rules: RuleArray) -> Measured[RuleArray, None]:
    return Measured(rules, np.bincount(dictionary.segment_of(rules.consequents)), None)
