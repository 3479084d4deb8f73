"""What can be asked of a model: how it does on new baskets, what changed, what goes together."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.dictionary import as_items
from fpdist.arrays.families import labels
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import check_comparable
from fpdist.columns import CONSEQUENT_VALUE, FREQ, ITEM, ITEMS, VALUE
from fpdist.engine.dataset import Dataset
from fpdist.fpgrowth.count import count
from fpdist.inputs.baskets import Baskets
from fpdist.measures import MEASURES
from fpdist.model.fit import fit
from fpdist.model.model import Model
from fpdist.model.schema import Schema
from fpdist.rules import compare as changes
from fpdist.rules import evaluate as scores
from fpdist.rules import related as partners
from fpdist.rules.baskets import BasketCounter
from fpdist.rules.evaluate import RULE_ITEMS_AT_ONCE, Recounted, recount
from fpdist.rules.recommend import check_k
from fpdist.rules.support import Supersets, table_bytes
from fpdist.rules.trust import as_one_set
from fpdist.settings import Settings
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import COMPARISON, EVALUATION, PARTNERS

DEFAULT_SIGNIFICANCE = 0.05
NO_RULES = RuleArray.concat([])


def hit_rate(model: Model, baskets: Baskets, k: int = 5, fill: bool = False) -> dict[str, Any]:
    """The keys hit_rate, best_sellers, coverage and baskets."""
    check_k(k)
    check_types(model, baskets)
    settings, kind = model.settings, model.dictionary.values.type
    excluded = as_items(settings.exclude_items, kind, "exclude_items")
    scorer = model.shared_scorer
    return scores.hit_rate(baskets.batches, scorer, excluded, settings.max_basket_size, k, fill)


def evaluate(
    model: Model, baskets: Baskets, k: int | None = 5, fill: bool = False, min_baskets: int = 0
) -> Findings:
    """A row for each rule, with its counts on these baskets. With a k, the hit rate too."""
    check_types(model, baskets)
    dictionary, schema, valued = model.dictionary, model.schema(), VALUE in baskets.schema.names
    settings = Settings(
        min_count=2**60,  # no item is wanted: the model's own are the ones to count
        max_basket_size=model.settings.max_basket_size,
        worker_memory_mb=model.settings.worker_memory_mb,
        value_col=VALUE if valued else None,
    )
    counted = count(baskets.batches, baskets.schema, settings, model.taxonomy)
    try:
        counted.totals.require(min_baskets)
        counter = BasketCounter.of(Supersets(counted.baskets, counted.totals), dictionary, settings)
        rules = model.rules().flat_map(lambda some: some.blocks(RULE_ITEMS_AT_ONCE)).map(Recounted)
        as_batch = partial(_evaluation, schema, counter.sizes[:, 0], valued)
        table, (confident, silent) = LargeTable.computed_with_sums(
            recount(rules, counter, dictionary, valued).map(as_batch),
            as_batch(Recounted(NO_RULES, (NO_RULES,))).schema,
            partial(_figures, model.settings.min_confidence),
        )
    finally:
        counted.baskets.unpersist()
    record = {
        "baskets": counted.totals.baskets,
        "rules": table.rows,
        "still_confident": confident,
        "never_fired": silent,
        "min_confidence": model.settings.min_confidence,
        "k": k,
        "fill": fill,
        "hit_rate": k and hit_rate(model, baskets, k, fill),
        "segment_cols": model.settings.segment_cols,
        "run_id": model.manifest.run_id,
        "parameters": model.parameters,
        "input": baskets.description,
    }
    return Findings(EVALUATION, {"rules": table}, record, model.names)


def compare(
    before: Baskets,
    after: Baskets,
    settings: Settings,
    *,
    item_info: pa.Table | None = None,
    min_baskets: int = 0,
    on_stage: Callable[[str], None] | None = None,
) -> Findings:
    """The itemsets whose support differs, and the rules whose confidence does."""
    alpha = settings.significance or DEFAULT_SIGNIFICANCE
    plain = replace(settings, significance=None, measures=(), value_col=None)
    options: dict[str, Any] = {"min_baskets": min_baskets, "on_stage": on_stage}
    models = [fit(before, plain, item_info=item_info, keep_baskets=True, **options)]
    check_types(models[0], after)
    models.append(fit(after, plain, item_info=item_info, keep_baskets=True, **options))
    if on_stage:
        on_stage("compare")
    settings = replace(models[0].settings, significance=alpha, value_col=settings.value_col)
    dictionary, numbers = changes.joint_dictionary([model.dictionary for model in models])
    counters = [
        BasketCounter.of(model.baskets.blocks, dictionary, settings)
        for model in models
        if model.baskets
    ]
    test = changes.Changes(
        dictionary,
        settings,
        [counter.sizes[:, 0] for counter in counters],
        sum(model.manifest.distinct_items for model in models),
    )
    schema, valued = Schema(dictionary, settings.segment_cols, ()), bool(settings.value_col)
    itemsets, rules = _candidates(models, numbers)
    counted_itemsets: Dataset[Any] = itemsets.map(lambda sets: (sets, []))
    counted_rules = rules.map(changes.as_rules)
    for counter in counters:
        counted_itemsets = changes.count_itemsets(counted_itemsets, counter, valued)
        counted_rules = recount(counted_rules, counter, dictionary, valued)

    def itemset_batch(block: Any) -> pa.RecordBatch:
        return schema.with_itemsets(*test.of_itemsets(*block))

    def rule_batch(block: Recounted) -> pa.RecordBatch:
        return schema.with_rules(*test.of_rules(block))

    no_itemsets = itemset_batch((ItemsetArray.allocate(0, 0), [np.zeros((0, 3))] * 2))
    no_rules = rule_batch(Recounted(NO_RULES, (NO_RULES, NO_RULES)))
    tables = {
        "itemsets": LargeTable.computed(counted_itemsets.map(itemset_batch), no_itemsets.schema),
        "rules": LargeTable.computed(counted_rules.map(rule_batch), no_rules.schema),
    }
    record: dict[str, Any] = {"significance": alpha, "segment_cols": settings.segment_cols}
    record["parameters"] = models[0].parameters | {
        "significance": alpha,
        "value_col": settings.value_col,
    }
    for when, model in zip(changes.SIDES, models, strict=True):
        record[f"baskets_{when}"], record[f"input_{when}"] = (
            model.manifest.baskets,
            model.manifest.input,
        )
        record[f"itemsets_{when}"] = model.manifest.itemsets
        model.unpersist()
    named = [model.names for model in models if model.names is not None]
    names = (
        pa.concat_tables(named).group_by([ITEM, "name"], use_threads=False).aggregate([])
        if named
        else None
    )
    return Findings(COMPARISON, tables, record, names)


def related(model: Model, k: int = 5, by: str = "cosine") -> Findings:
    """Each item's k best partners by a measure, among the frequent pairs."""
    check_k(k)
    partners.check_related(model.settings, by)
    dictionary, schema = model.dictionary, model.schema()

    def as_batch(pairs: Any) -> pa.RecordBatch:
        item, partner, _ = pairs.T
        counts = partners.pair_counts(pairs, dictionary)
        columns = {
            ITEM: dictionary.decode(item.copy()),
            "rank": partners.ranks(pairs) + 1,
            "related": dictionary.decode(partner.copy()),
            FREQ: counts.both,
            "item_freq": counts.a,
            "related_freq": counts.c,
        }
        return schema.batch(dictionary.segment[item], columns | {by: MEASURES[by].of(counts)})

    best = partners.best_partners(model.itemsets().families, dictionary, k, by)
    table = LargeTable.computed(best.map(as_batch), as_batch(np.zeros((0, 3), np.int64)).schema)
    record = {
        "k": k,
        "by": by,
        "run_id": model.manifest.run_id,
        "segment_cols": schema.segment_cols,
    }
    return Findings(PARTNERS, {"related": table}, record, model.names)


def check_types(model: Model, baskets: Baskets) -> None:
    given = baskets.schema.field(ITEMS).type.value_type
    check_comparable("The baskets' items", given, model.raw_item_type)
    for name, wanted in zip(
        model.settings.segment_cols, model.dictionary.segments.schema, strict=True
    ):
        check_comparable(
            f"The values of {name!r}", baskets.schema.field(wanted.name).type, wanted.type
        )


def _evaluation(schema: Schema, sizes: Any, valued: bool, block: Recounted) -> pa.RecordBatch:
    dictionary, mined, (new,) = schema.dictionary, block.rules, block.counted
    columns = scores.rule_columns(new, sizes[dictionary.segment_of(mined.consequents)])
    columns |= {f"mined_{name}": mined.measure(name, dictionary) for name in ("confidence", "lift")}
    columns |= {n: new.measure(n, dictionary) for n in (VALUE, CONSEQUENT_VALUE) if valued}
    return schema.with_rules(mined, columns)


def _figures(min_confidence: float, batch: pa.RecordBatch) -> list[int]:
    """The rules that still meet the confidence, and those that never fired."""
    confident = pc.greater_equal(batch["confidence"], min_confidence).true_count
    return [confident, batch["confidence"].null_count]


def _candidates(
    models: list[Model], numbers: list[Any]
) -> tuple[Dataset[ItemsetArray], Dataset[ItemsetArray]]:
    """The itemsets and the rules of either side, once each, in the joint dictionary's numbers."""

    def of_side(model: Model, number: Any) -> tuple[Dataset[ItemsetArray], Dataset[ItemsetArray]]:
        rules = model.rules().map(partial(_rules_as_sets, len(model.dictionary), labels(number)))
        return model.expanded_itemsets().map(
            lambda sets: sets.with_items(number[sets.items])
        ), rules

    size = sum(table_bytes(model.itemsets().count, model.itemsets().items) for model in models)
    engine, longest = models[0].engine, max(model.itemsets().longest for model in models)
    budget = engine.memory_budget(models[0].settings) / 4
    sides = zip(*map(of_side, models, numbers), strict=True)
    itemsets, rules = (
        changes.distinct(left.union(right), max(engine.cores, int(size * times / budget) + 1))
        for (left, right), times in zip(sides, (1, longest), strict=True)
    )
    return itemsets, rules


def _rules_as_sets(width: int, marked: Any, rules: RuleArray) -> ItemsetArray:
    sets = as_one_set(rules, width)
    return sets.with_items(marked[sets.items])
