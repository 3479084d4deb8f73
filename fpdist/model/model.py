"""The model, mined or loaded, on either engine: its itemsets, and the rules that follow."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand
from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Broadcast, Dataset
from fpdist.errors import LimitError, UsageError
from fpdist.fpgrowth.limits import Limit, Measured
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.pipeline import fp_growth
from fpdist.fpgrowth.rank import lengths
from fpdist.model.manifest import Manifest
from fpdist.model.schema import Schema
from fpdist.model.tables import StoredTable
from fpdist.rules.pipeline import association_rules
from fpdist.rules.recommend import Scorer
from fpdist.rules.support import Supersets
from fpdist.settings import Settings

RULE_FILTERS = ("min_confidence", "min_lift", "max_p_value", "prune_redundant")
RULE_OPTIONS = (*RULE_FILTERS, "measures", "max_rules")
"""What can change without mining again."""
MOST_SCORING_RULES = 10_000_000
TOP_RULES = 10
WAYS_OUT = (
    "Raise `min_confidence` or `min_support`, set `max_length`, set `target` to closed, "
    "ask for the `top_k`, or raise `max_rules`."
)


class Stopwatch:
    """The seconds of each stage of a run."""

    def __init__(self, on_stage: Callable[[str], None] | None = None) -> None:
        self._seconds: dict[str, float] = {}
        self._on_stage, self._stage, self._began = on_stage, "", 0.0

    def start(self, stage: str) -> None:
        self.stop()
        if self._on_stage:
            self._on_stage(stage)
        self._stage, self._began = stage, time.perf_counter()

    def stop(self) -> dict[str, float]:
        if self._stage:
            self._seconds[self._stage] = round(time.perf_counter() - self._began, 3)
        self._stage = ""
        return self._seconds


@dataclass(frozen=True)
class StoredRules:
    blocks: Dataset[RuleArray]
    settings: Settings
    table: StoredTable

    def cover(self, settings: Settings) -> bool:
        """Whether the rules of these settings are those stored, or the most confident of them."""
        same = all(getattr(settings, n) == getattr(self.settings, n) for n in RULE_FILTERS[1:])
        return same and settings.min_confidence >= self.settings.min_confidence


@dataclass(frozen=True)
class Model:
    settings: Settings
    dictionary: ItemDictionary
    manifest: Manifest
    itemsets: Callable[[], Itemsets]
    supersets: Callable[[], Supersets] | None = None
    """Where to count the itemsets that rules need, if those are not all in the result."""
    stored_rules: StoredRules | None = None
    names: pa.Table | None = None
    """The columns item and name."""
    persisted: list[Dataset[Any]] = field(default_factory=list)

    @classmethod
    def fit(
        cls,
        batches: Dataset[pa.RecordBatch],
        schema: pa.Schema,
        settings: Settings,
        *,
        input: dict[str, Any] | None = None,
        names: pa.Table | None = None,
        min_baskets: int = 0,
        on_stage: Callable[[str], None] | None = None,
    ) -> "Model":
        clock = Stopwatch(on_stage)
        counted, itemsets = fp_growth(batches, schema, settings, clock.start, min_baskets)
        totals, dictionary = counted.totals, counted.dictionary
        segmented = bool(settings.segment_cols)
        manifest = Manifest(
            baskets=totals.baskets,
            min_count=None if segmented else int(dictionary.min_count[0]),
            itemsets=itemsets.count,
            rules=None,
            parameters=asdict(settings),
            frequent_items=len(dictionary),
            distinct_items=counted.distinct_items,
            items_differing_in_case=counted.items_differing_in_case,
            segments=len(dictionary.baskets) if segmented else None,
            groups=len(itemsets.reports),
            shuffled_items=sum(report.items for report in itemsets.reports),
            left_out={reason: int(count) for reason, count in totals.left_out.items() if count},
            input=input or {},
            seconds=clock.stop(),
        )
        model = cls(settings, dictionary, manifest, lambda: itemsets, names=names)
        model.persisted.append(itemsets.families)
        if settings.keeps_subsets:
            counted.baskets.unpersist()
            return model
        model.persisted.append(counted.baskets)
        return replace(model, supersets=partial(Supersets, counted.baskets, totals))

    def with_rule_options(self, values: dict[str, Any]) -> "Model":
        changes: dict[str, Any] = {name: values.get(name) for name in RULE_OPTIONS}
        settings = replace(self.settings, **changes)
        return self if settings == self.settings else replace(self, settings=settings)

    @property
    def engine(self) -> Dataset[Any]:
        """A dataset on the engine that holds this model."""
        return self.persisted[0]

    @property
    def has_rules(self) -> bool:
        """False only for a result saved without rules, and without the counts to make any."""
        return bool(self.settings.keeps_subsets or self.supersets or self.stored_rules)

    def unpersist(self) -> None:
        for dataset in self.persisted:
            dataset.unpersist()
        if self._rules_are_persisted:
            self.persisted_rules[0].unpersist()

    def schema(self) -> Schema:
        return Schema(self.dictionary, self.settings.segment_cols, self.settings.measure_columns)

    def itemset_batches(self, schema: Schema | None = None) -> Dataset[pa.RecordBatch]:
        as_batches, limits = (schema or self.schema()).itemset_batches, lengths(self.settings)
        expanded = self.itemsets().families.flat_map(lambda families: expand(families, *limits))
        return expanded.flat_map(lambda block: as_batches(block[0]))

    def rule_batches(self, schema: Schema | None = None) -> Dataset[pa.RecordBatch]:
        return self.rules().flat_map((schema or self.schema()).rule_batches)

    def rules(self, limit: float = math.inf) -> Dataset[RuleArray]:
        """Rules that cannot pass the limit are made as they are read. Others are counted first."""
        limit = min(limit, self.settings.max_rules)
        if not self._rules_are_persisted and self._most_rules() <= limit:
            return self._unpersisted_rules()[0]
        return self.persisted_rules[0]

    @cached_property
    def persisted_rules(self) -> tuple[Dataset[RuleArray], int, RuleArray]:
        """The rules, made now and kept for whatever reads them next; their number; the top few."""
        limit = Limit(self.settings.max_rules, "rules", WAYS_OUT, self.dictionary)
        measure, total = partial(_measure, self.dictionary), partial(top_rules, self.dictionary)
        return limit.persist(*self._unpersisted_rules(), measure, total)

    @cached_property
    def scorer(self) -> Scorer:
        rules = self.rules(MOST_SCORING_RULES)
        if self._rules_are_persisted and (found := self.persisted_rules[1]) > MOST_SCORING_RULES:
            raise LimitError(
                f"Scoring takes up to {MOST_SCORING_RULES:,} rules, and there are "
                f"{found:,}. Raise `min_confidence`, or use `prune_redundant`."
            )
        return Scorer.of(rules.collect(), self.dictionary)

    @cached_property
    def shared_scorer(self) -> Broadcast[Scorer]:
        return self.engine.broadcast(self.scorer)

    @property
    def _rules_are_persisted(self) -> bool:
        return "persisted_rules" in vars(self)

    def _most_rules(self) -> float:
        if self.stored_rules and self.stored_rules.cover(self.settings):
            return self.manifest.rules or 0
        itemsets, consequent = self.itemsets(), self.settings.max_consequent_length
        sizes = range(1, min(consequent, itemsets.longest, 64) + 1)
        splits = sum(math.comb(itemsets.longest, size) for size in sizes)
        return itemsets.items if consequent == 1 else itemsets.count * splits

    def _unpersisted_rules(self) -> tuple[Dataset[RuleArray], int]:
        settings, stored = self.settings, self.stored_rules
        if stored and stored.cover(settings):
            least = settings.min_confidence
            return stored.blocks.map(lambda r: r.where(r.freq / r.antecedents.counts >= least)), 1
        if not (settings.keeps_subsets or self.supersets):
            raise UsageError(
                "This saved model holds maximal or constrained itemsets, which lack the counts for "
                "rules that were not saved with it. Fit again with the `min_confidence` you want."
            )
        supersets = None if settings.keeps_subsets or not self.supersets else self.supersets()
        return association_rules(self.itemsets(), supersets, self.dictionary, settings)


def top_rules(dictionary: ItemDictionary, blocks: list[RuleArray]) -> RuleArray:
    return RuleArray.concat([r.best(TOP_RULES, dictionary) for r in blocks]).best(
        TOP_RULES, dictionary
    )


def _measure(dictionary: ItemDictionary, rules: RuleArray) -> Measured[RuleArray, RuleArray]:
    return Measured(rules, np.bincount(dictionary.segment_of(rules.consequents)), rules)
