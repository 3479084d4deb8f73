"""A result, mined or loaded, on either engine: its itemsets, and the rules that follow."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import members
from fpdist.batch.rank import lengths
from fpdist.batch.rules import Rules
from fpdist.batch.score import Scorer
from fpdist.batch.tables import Form
from fpdist.engine.dataset import Blocks
from fpdist.errors import LimitError, UsageError
from fpdist.kernels.itemsets import Array
from fpdist.model.manifest import Manifest
from fpdist.plan.counts import SupersetBlocks
from fpdist.plan.digest import Digest
from fpdist.plan.itemsets import Itemsets
from fpdist.plan.limits import Kept, Limit
from fpdist.plan.rules import build_rules
from fpdist.settings import Settings

RULE_FILTERS = ("min_confidence", "min_lift", "max_p_value", "prune_redundant")
RULE_OPTIONS = (*RULE_FILTERS, "measures", "max_rules")
"""What can change without mining again."""
MOST_SCORING_RULES = 10_000_000


@dataclass(frozen=True)
class StoredRules:
    blocks: Blocks
    settings: Settings

    def cover(self, settings: Settings) -> bool:
        """Whether the rules of these settings are those stored, or the most confident of them."""
        same = all(getattr(settings, n) == getattr(self.settings, n) for n in RULE_FILTERS[1:])
        return same and settings.min_confidence >= self.settings.min_confidence


@dataclass(frozen=True)
class Findings:
    settings: Settings
    catalog: ItemDictionary
    manifest: Manifest
    itemsets: Callable[[], Itemsets]
    supersets: Callable[[], SupersetBlocks] | None = None
    stored_rules: StoredRules | None = None
    held: list[Blocks] = field(default_factory=list)

    def with_rule_options(self, values: dict[str, Any]) -> "Findings":
        changes: dict[str, Any] = {name: values.get(name) for name in RULE_OPTIONS}
        settings = replace(self.settings, **changes)
        return self if settings == self.settings else replace(self, settings=settings)

    @property
    def has_rules(self) -> bool:
        """False only for a result saved without rules, and without the counts to make any."""
        return bool(self.settings.keeps_subsets or self.supersets or self.stored_rules)

    def release(self) -> None:
        for blocks in self.held:
            blocks.release()
        if "kept_rules" in vars(self):
            self.kept_rules.blocks.release()

    def itemset_batches(self, for_files: bool = False) -> Blocks:
        shortest, longest = lengths(self.settings)
        form = self.form(for_files)
        spelled_out = self.itemsets().families.each(lambda some: members(some, shortest, longest))
        return spelled_out.each(lambda block: form.itemset_batches(block[0]))

    def rule_batches(self, for_files: bool = False) -> Blocks:
        return self.rule_blocks().each(self.form(for_files).rule_batches)

    def rule_blocks(self) -> Blocks:
        return self._rules_within(self.settings.max_rules)

    def form(self, for_files: bool = False) -> Form:
        settings = self.settings
        return Form(self.catalog, settings.segment_cols, settings.measure_columns, for_files)

    @cached_property
    def kept_rules(self) -> Kept:
        ways_out = (
            "Raise `min_confidence` or `min_support`, set `max_length`, set `target` to closed, "
            "ask for the `top_k`, or raise `max_rules`."
        )
        blocks, partitions = self._made_rules()
        meter, total = partial(_measure, self.form()), partial(Digest.total, self.form())
        segments = len(self.catalog.baskets)
        limit = Limit(self.settings.max_rules, "rules", ways_out, segments, meter, total)
        return limit.keep(blocks, lambda _, rules: rules, partitions, self.catalog)

    def digest(self) -> Digest:
        """Makes the rules, and keeps them for whatever reads them next."""
        return Digest.total(self.form(), self.kept_rules.notes)

    @cached_property
    def scorer(self) -> Scorer:
        blocks = self._rules_within(min(MOST_SCORING_RULES, self.settings.max_rules))
        if "kept_rules" in vars(self) and self.kept_rules.found > MOST_SCORING_RULES:
            raise LimitError(
                f"Scoring takes up to {MOST_SCORING_RULES:,} rules, and there are "
                f"{self.kept_rules.found:,}. Raise `min_confidence`, or use `prune_redundant`."
            )
        return Scorer.of(blocks.gather(), self.catalog)

    def _rules_within(self, limit: int) -> Blocks:
        """Rules that cannot pass the limit are made as they are read. Others are counted first."""
        if "kept_rules" not in vars(self) and self._most_rules() <= limit:
            return self._made_rules()[0]
        return self.kept_rules.blocks

    def _most_rules(self) -> float:
        if self.stored_rules and self.stored_rules.cover(self.settings):
            return self.manifest.rules or 0
        itemsets = self.itemsets()
        longest, consequent = itemsets.size.longest, self.settings.max_consequent_length
        splits = sum(math.comb(longest, n + 1) for n in range(min(consequent, longest, 64)))
        return itemsets.size.items if consequent == 1 else itemsets.count * splits

    def _made_rules(self) -> tuple[Blocks, int]:
        settings = self.settings
        if self.stored_rules and self.stored_rules.cover(settings):
            least = settings.min_confidence
            stored = self.stored_rules.blocks
            return stored.each(lambda r: [r.where(r.freq / r.antecedents.counts >= least)]), 1
        if not (settings.keeps_subsets or self.supersets):
            raise UsageError(
                "This saved model holds maximal or constrained itemsets, which lack the counts for "
                "rules that were not saved with it. Fit again with the `min_confidence` you want."
            )
        supersets = None if settings.keeps_subsets or not self.supersets else self.supersets()
        return build_rules(self.itemsets(), supersets, self.catalog, settings)


def _measure(form: Form, rules: Rules) -> tuple[Array, Digest]:
    catalog = form.catalog
    found = np.bincount(catalog.segment_of(rules.consequents), minlength=len(catalog.baskets))
    return found, Digest.of(form, rules)
