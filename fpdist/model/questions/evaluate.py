"""How a model's rules do on new baskets."""

from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.dictionary import as_items
from fpdist.columns import CUSTOMER, HOLDS, VALUE
from fpdist.inputs.baskets import Baskets
from fpdist.model.fit import left_out
from fpdist.model.model import Model
from fpdist.model.options import for_itemsets_alone
from fpdist.model.questions.new_baskets import check_types, encoded
from fpdist.rules.evaluate import evaluated
from fpdist.rules.hit_rate import hit_rate as count_hits
from fpdist.rules.recommend import check_k
from fpdist.rules.support import Supersets
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import EVALUATION, RULES


def hit_rate(model: Model, baskets: Baskets, k: int = 5, fill: bool = False) -> dict[str, Any]:
    """The keys hit_rate, best_sellers, coverage and baskets."""
    check_k(k)
    check_types(model, baskets)
    settings, kind = model.settings, model.dictionary.values.type
    excluded = as_items(settings.exclude_items, kind, "exclude_items")
    scorer = model.shared_scorer
    return count_hits(baskets.batches, scorer, excluded, settings.max_basket_size, k, fill)


def evaluate(
    model: Model, baskets: Baskets, k: int | None = 5, fill: bool = False, min_baskets: int = 0
) -> Findings:
    """A row for each rule, with its counts on these baskets. With a k, the hit rate too."""
    check_types(model, baskets)
    # The columns that the new baskets were read with say what can be measured in them.
    settings = replace(
        for_itemsets_alone(model.settings),
        value_col=VALUE if VALUE in baskets.schema.names else None,
        customer_col=CUSTOMER if CUSTOMER in baskets.schema.names else None,
    )
    counted, schema = encoded(model, baskets, settings), model.schema()
    try:
        counted.totals.require(min_baskets)
        rules, new = model.for_counts_alone().rules(), Supersets(counted.baskets, counted.totals)
        found = evaluated(rules, new, model.dictionary, settings)
        table, (holding, confident, never_fired) = LargeTable.computed_with_sums(
            found.blocks.map(lambda block: schema.with_rules(*block)),
            schema.with_rules(*found.empty).schema,
            partial(_outcomes, settings.min_confidence),
        )
    finally:
        counted.baskets.unpersist()
    record = {
        "baskets": counted.totals.baskets,
        "rules": table.rows,
        "holding": holding,
        "by_customer": bool(settings.customer_col),
        "still_confident": confident,
        "never_fired": never_fired,
        "same_baskets": counted.totals.fingerprint == model.manifest.fingerprint,
        "min_confidence": settings.min_confidence,
        "k": k,
        "fill": fill,
        "hit_rate": hit_rate(model, baskets, k, fill) if k else None,
        "segment_cols": settings.segment_cols,
        "run_id": model.manifest.run_id,
        "parameters": model.parameters,
        "input": baskets.description,
        "left_out": left_out(counted.totals),
    }
    return Findings(EVALUATION, {RULES: table}, record, model.names)


def _outcomes(min_confidence: float, rules: pa.RecordBatch) -> list[int]:
    """How many hold, how many still meet the confidence, and how many never fired."""
    confident = pc.greater_equal(rules["confidence"], min_confidence).true_count
    return [rules[HOLDS].true_count, confident, rules["confidence"].null_count]
