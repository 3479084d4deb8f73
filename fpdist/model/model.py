"""The model, mined or loaded, on either engine: its itemsets, and the rules that follow."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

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
from fpdist.model.manifest import Manifest
from fpdist.model.schema import Schema
from fpdist.rules.baskets import VALUE, BasketCounter, to_value
from fpdist.rules.bounds import fewest_rules, most_rules
from fpdist.rules.pipeline import association_rules
from fpdist.rules.recommend import Scorer
from fpdist.rules.support import Supersets
from fpdist.rules.trust import measured_in_baskets
from fpdist.settings import Settings
from fpdist.store.read import StoredTable

RULE_FILTERS = ("min_confidence", "min_lift", "max_p_value", "significance", "prune_redundant")
RULE_OPTIONS = (*RULE_FILTERS, "measures", "max_rules")
"""What can change without mining again."""
MOST_SCORING_RULES = 10_000_000
TOP_RULES = 40
ValuedItemsets = tuple[ItemsetArray, Array | None]
TOO_MANY_RULES = (
    "There are more than {most:,} rules. Raise `min_confidence` or `min_support`, set "
    "`max_length`, set `target` to closed, ask for the `top_k`, or raise `max_rules`."
)
TOO_MANY_TO_SCORE = (
    "Scoring takes up to {most:,} rules, and there are {found:,} or more. Raise `min_confidence`, "
    "or use `prune_redundant`."
)


@dataclass(frozen=True)
class MinedBaskets:
    blocks: Supersets
    frequent_items: Array
    """How many each segment has: the search has ranged over all their combinations."""


@dataclass(frozen=True)
class StoredRules:
    blocks: Dataset[RuleArray]
    settings: Settings
    table: StoredTable

    def cover(self, settings: Settings) -> bool:
        """Whether the rules of these settings are those stored, or the most confident of them."""
        same = all(getattr(settings, n) == getattr(self.settings, n) for n in RULE_FILTERS[1:])
        measured = set(settings.basket_measures) <= set(self.settings.basket_measures)
        return same and measured and settings.min_confidence >= self.settings.min_confidence


@dataclass(frozen=True)
class Model:
    settings: Settings
    """With the lists of items as the dictionary spells them."""
    dictionary: ItemDictionary
    manifest: Manifest
    itemsets: Callable[[], Itemsets]
    supersets: Callable[[], Supersets] | None = None
    """Where to count the itemsets that rules need, if those are not all in the result."""
    stored_rules: StoredRules | None = None
    names: pa.Table | None = None
    """The columns item and name."""
    persisted: list[Dataset[Any]] = field(default_factory=list)
    baskets: MinedBaskets | None = None
    """A loaded model has none."""
    item_table: ItemTable | None = None
    stored_values: Dataset[ValuedItemsets] | None = None

    def with_rule_options(self, values: dict[str, Any]) -> "Model":
        changes: dict[str, Any] = {name: values.get(name) for name in RULE_OPTIONS}
        settings = replace(self.settings, **changes)
        return self if settings == self.settings else replace(self, settings=settings)

    @property
    def engine(self) -> Dataset[Any]:
        """A dataset on the engine that holds this model."""
        return self.persisted[0]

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

    @property
    def has_rules(self) -> bool:
        """False only for a result saved without rules, and without the counts to make any."""
        has_counts = self.settings.keeps_subsets or self.supersets
        has_measures = self.baskets or not self.settings.basket_measures
        return bool(self.stored_rules or (has_counts and has_measures))

    def unpersist(self) -> None:
        for dataset in [*self.persisted, *self._kept_rules]:
            dataset.unpersist()

    def schema(self) -> Schema:
        settings, valued = self.settings, bool(self.settings.value_col)
        return Schema(
            self.dictionary, settings.segment_cols, settings.measure_columns, valued=valued
        )

    def expanded_itemsets(self) -> Dataset[ItemsetArray]:
        limits = lengths(self.settings)
        return self.itemsets().families.flat_map(lambda f: (sets for sets, _ in expand(f, *limits)))

    def itemset_batches(self, schema: Schema | None = None) -> Dataset[pa.RecordBatch]:
        blocks: Dataset[ValuedItemsets]
        if self.stored_values:
            blocks = self.stored_values
        elif self.settings.value_col and self.baskets:
            counter = BasketCounter.of(self.baskets.blocks, self.dictionary, self.settings)
            blocks = counter.look_up(
                self.expanded_itemsets(),
                lambda sets: iter([to_value(sets)]),
                lambda sets, answers: (sets, answers[:, VALUE].copy()),
            )
        else:
            blocks = self.expanded_itemsets().map(lambda sets: (sets, None))
        as_batches = (schema or self.schema()).itemset_batches
        return blocks.flat_map(lambda block: as_batches(*block))

    def rule_batches(self, schema: Schema | None = None) -> Dataset[pa.RecordBatch]:
        return self.rules().flat_map((schema or self.schema()).rule_batches)

    def rules(self, keep: bool = True) -> Dataset[RuleArray]:
        """Rules that cannot pass the limit are made as they are read. Others are counted first."""
        costly = self.baskets and self.settings.basket_measures  # too much to compute twice
        within = self.most_rules() <= self.settings.max_rules
        if within and not (self._rules_are_persisted or costly):
            return self._unpersisted_rules()[0]
        if keep or costly or self._rules_are_persisted:
            return self.persisted_rules[0]
        return self._limited_rules(self.settings.max_rules, TOO_MANY_RULES, keep=False)[0]

    @cached_property
    def persisted_rules(self) -> tuple[Dataset[RuleArray], int, RuleArray]:
        """The rules, made now and kept for whatever reads them next; their number; the top few."""
        return self._limited_rules(self.settings.max_rules, TOO_MANY_RULES)

    @cached_property
    def scorer(self) -> Scorer:
        if min(self.most_rules(), self.settings.max_rules) <= MOST_SCORING_RULES:
            rules = self.rules()
        else:
            rules = self._limited_rules(MOST_SCORING_RULES, TOO_MANY_TO_SCORE)[0]
        levels = self.taxonomy.levels if self.taxonomy else None
        return Scorer.of(rules.collect(), self.dictionary, self.settings, levels)

    @cached_property
    def shared_scorer(self) -> Broadcast[Scorer]:
        return self.engine.broadcast(self.scorer)

    @cached_property
    def _kept_rules(self) -> list[Dataset[RuleArray]]:
        """Not in `persisted`, which the models with other rule options share."""
        return []

    @property
    def _rules_are_persisted(self) -> bool:
        return "persisted_rules" in vars(self)

    @property
    def rules_are_stored(self) -> bool:
        return bool(self.stored_rules and self.stored_rules.cover(self.settings))

    def most_rules(self) -> float:
        if self._rules_are_persisted:
            return self.persisted_rules[1]
        if self.rules_are_stored:
            return self.manifest.rules or 0
        return most_rules(self.itemsets(), self.settings)

    def _limited_rules(
        self, most: int, refusal: str, keep: bool = True
    ) -> tuple[Dataset[RuleArray], int, RuleArray]:
        limit = Limit(most, refusal, self.dictionary)
        if not self.rules_are_stored and self.most_rules() > most:
            certain = fewest_rules(self.itemsets(), self.dictionary, self.settings)
            if certain > most and not self.settings.segment_cols:  # else name the largest segment
                raise limit.refusal(certain)
        rules, partitions = self._unpersisted_rules()
        measure, total = partial(_measure, self.dictionary), partial(top_rules, self.dictionary)
        persisted, found, top = limit.persist(rules, partitions, measure, total, keep)
        self._kept_rules.extend([persisted] if persisted else [])
        return persisted or rules, found, top

    def _unpersisted_rules(self) -> tuple[Dataset[RuleArray], int]:
        settings, stored = self.settings, self.stored_rules
        if stored and stored.cover(settings):
            least = settings.min_confidence
            return stored.blocks.map(lambda r: r.where(r.freq / r.antecedents.counts >= least)), 1
        if settings.basket_measures and not self.baskets:
            raise UsageError(
                "`significance`, adjusted lift and values need the baskets, which a saved model "
                "lacks. It keeps those that it was saved with, and can raise `min_confidence`. For "
                "anything else, fit again."
            )
        if not (settings.keeps_subsets or self.supersets):
            raise UsageError(
                "This saved model holds maximal or constrained itemsets, which lack the counts for "
                "rules that were not saved with it. Fit again with the `min_confidence` you want."
            )
        supersets = None if settings.keeps_subsets or not self.supersets else self.supersets()
        rules, tasks = association_rules(self.itemsets(), supersets, self.dictionary, settings)
        if not (self.baskets and settings.basket_measures):
            return rules, tasks
        counter = BasketCounter.of(self.baskets.blocks, self.dictionary, settings, by_size=True)
        searched = self.baskets.frequent_items
        rules = measured_in_baskets(rules, counter, self.dictionary, settings, searched)
        return rules, counter.source.partitions


def top_rules(dictionary: ItemDictionary, blocks: list[RuleArray]) -> RuleArray:
    return RuleArray.concat(blocks).best(TOP_RULES, dictionary)


def _measure(dictionary: ItemDictionary, rules: RuleArray) -> Measured[RuleArray, RuleArray]:
    found = np.bincount(dictionary.segment_of(rules.consequents))
    return Measured(rules, found, top_rules(dictionary, [rules]))
