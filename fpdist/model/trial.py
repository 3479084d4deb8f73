"""Trying other thresholds on a model, at a cost that does not grow with its result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.families import as_families, expand
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.taxonomy import Bans, Taxonomy
from fpdist.arrays.values import whole
from fpdist.columns import ITEMS, WEIGHT
from fpdist.engine.dataset import Routed
from fpdist.errors import LimitError
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.pipeline import fp_growth
from fpdist.fpgrowth.rank import lengths
from fpdist.model.model import Model

SAMPLE_ITEMS = 200_000  # in all the candidate rules of the sampled itemsets
MANY = 1_000_000


def sampled(model: Model) -> Model:
    """The model with only its most frequent itemsets, so its rules are some of the model's."""
    itemsets, (shortest, longest) = model.itemsets(), lengths(model.settings)
    shortest = max(shortest, 2)
    if model.settings.target == "frequent" and itemsets.count > MANY:
        longest = min(longest, shortest + 1)
    blocks = itemsets.families.flat_map(lambda f: (s for s, _ in expand(f, shortest, longest)))
    of_each_task = blocks.map_partitions(_most_frequent).map(partial(Routed, 0))
    best = of_each_task.shuffle(1).map_partitions(_most_frequent)
    families = best.map(partial(as_families, optional=False)).persist()
    size = min(itemsets.count, SAMPLE_ITEMS // 4), min(itemsets.items, SAMPLE_ITEMS // 2)
    sample = Itemsets(families, *size, itemsets.longest, [])
    return replace(model, itemsets=lambda: sample, stored_rules=None, persisted=[families])


def rules_of(sample: Model, **changes: Any) -> RuleArray:
    """At any confidence, and with these other settings."""
    settings = replace(sample.settings, min_confidence=0, measures=(), value_col=None, **changes)
    if not settings.significance:  # whose test depends on how many rules there could be
        settings = replace(settings, max_consequent_length=1)
    trial = replace(sample, settings=replace(settings, max_rules=MANY), persisted=[])
    try:
        return RuleArray.concat(trial.rules().collect())
    except LimitError:
        return RuleArray.concat([])
    finally:
        trial.unpersist()


def mined_again(model: Model, **changes: Any) -> Model:
    """The model's own baskets under other settings."""
    assert model.baskets
    settings = replace(model.settings, max_itemsets=MANY, max_basket_size=None, **changes)
    dictionary = model.dictionary
    columns = [(ITEMS, pa.list_(dictionary.values.type)), (WEIGHT, pa.int64())]
    counted, itemsets = fp_growth(
        model.baskets.blocks.blocks.map(_decoded),
        pa.schema([*dictionary.segments.schema, *columns]),
        replace(settings, value_col=None, measures=()),
        on_stage=lambda _: None,
        taxonomy=model.taxonomy and cast(Taxonomy, _LevelsApplied(model.taxonomy)),
    )
    return replace(
        model,
        settings=settings,
        dictionary=counted.dictionary,
        itemsets=lambda: itemsets,
        baskets=replace(model.baskets, frequent_items=counted.frequent_items),
        persisted=[itemsets.families, counted.baskets],
    )


@dataclass(frozen=True)
class _LevelsApplied:
    """For baskets that already hold the mined values: only the bans are left to apply."""

    taxonomy: Taxonomy
    levels: None = None

    def bans(self, frequent: pa.Array) -> Bans | None:
        return self.taxonomy.bans(frequent)


def _decoded(block: BasketBlock) -> pa.RecordBatch:
    baskets = block.tid_lists.transposed(len(block.weights))
    items = pa.DictionaryArray.from_arrays(baskets.items, block.values)
    segments = [whole(column).take(block.segment_of_basket) for column in block.segments.columns]
    lists = pa.ListArray.from_arrays(baskets.offsets.astype(np.int32), items)
    return pa.record_batch(
        [*segments, lists, block.weights.astype(np.int64)],
        [*block.segments.column_names, ITEMS, WEIGHT],
    )


def _most_frequent(blocks: Iterator[ItemsetArray]) -> list[ItemsetArray]:
    """Shorter ones win a tie, so the subsets of each, which its rules need, are kept too."""
    best = ItemsetArray.concat([])
    least = 0
    for block in blocks:
        sets = ItemsetArray.concat([best, block.where(block.counts >= least)])
        order = np.lexsort((sets.hashes(), sets.lengths, -sets.counts))
        fitting = np.searchsorted(np.cumsum(sets.lengths[order] ** 2), SAMPLE_ITEMS)
        best = sets.take(order[: max(fitting, 1)])
        least = best.counts[-1] if len(best) < len(sets) else least
    return [best] if len(best) else []
