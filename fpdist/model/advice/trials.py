"""Trying other thresholds on a model, at a cost that does not grow with its result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.families import as_families
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.taxonomy import Bans, Taxonomy
from fpdist.arrays.values import whole
from fpdist.columns import ITEMS, WEIGHT
from fpdist.engine.dataset import Dataset, Routed
from fpdist.engine.top import best_of
from fpdist.errors import LimitError
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.pipeline import fp_growth
from fpdist.model.lazy import Lazy
from fpdist.model.model import Model
from fpdist.model.options import for_itemsets_alone, without_basket_measures

SAMPLE_ITEMS = 200_000  # in all the candidate rules of the sampled itemsets
MANY = 1_000_000  # a trial gives up past so many itemsets or rules


@contextmanager
def sampled(model: Model) -> Iterator[Model]:
    """The model with only its most frequent itemsets, so its rules are some of the model's."""
    itemsets, settings = model.itemsets(), model.settings
    if settings.target == "frequent" and itemsets.count > MANY:
        # The most frequent are among the shortest, so the others are not even listed.
        longest = max(settings.min_length, 2) + 1
        settings = replace(settings, max_length=min(settings.max_length or longest, longest))
    combinations = replace(model, settings=settings).expanded_itemsets(shortest=2)
    best_of_each_task = combinations.map_partitions(_most_frequent)
    best = best_of_each_task.map(partial(Routed, 0)).shuffle(1).map_partitions(_most_frequent)
    families = best.map(partial(as_families, optional=False)).persist()
    sample = Itemsets(
        families,
        count=min(itemsets.count, SAMPLE_ITEMS // 4),  # upper bounds, since each has two items
        items=min(itemsets.items, SAMPLE_ITEMS // 2),
        longest=itemsets.longest,
        reports=[],
    )
    stored = replace(model.stored, rules=None)
    yield from _released(replace(model, itemsets=Lazy.of(sample), stored=stored), [families])


def rules_of(sample: Model, **changes: Any) -> RuleArray:
    """At any confidence, and with these other settings. None of them if there are too many."""
    settings = replace(sample.settings, min_confidence=0, max_rules=MANY, **changes)
    if not settings.significance:  # whose test depends on how many rules there could be
        settings = replace(settings, max_consequent_length=1)
    trial = replace(sample, settings=without_basket_measures(settings), persisted=[])
    try:
        return RuleArray.concat(trial.rules().collect())
    except LimitError:
        return RuleArray.concat([])
    finally:
        trial.unpersist()


@contextmanager
def mined_again(model: Model, **changes: Any) -> Iterator[Model]:
    """A model of the same baskets under other settings."""
    assert model.baskets
    settings = replace(model.settings, max_itemsets=MANY, max_basket_size=None, **changes)
    columns = [(ITEMS, pa.list_(model.dictionary.values.type)), (WEIGHT, pa.int64())]
    counted, itemsets = fp_growth(
        model.baskets.encoded.blocks.map(_decoded),
        pa.schema([*model.dictionary.segments.schema, *columns]),
        for_itemsets_alone(settings),
        on_stage=lambda _: None,
        taxonomy=model.taxonomy and cast(Taxonomy, _LevelsApplied(model.taxonomy)),
    )
    trial = replace(
        model,
        settings=settings,
        dictionary=counted.dictionary,
        itemsets=Lazy.of(itemsets),
        baskets=replace(model.baskets, frequent_items=counted.frequent_items),
    )
    yield from _released(trial, [itemsets.families, counted.baskets])


def _released(trial: Model, its_own: list[Dataset[Any]]) -> Iterator[Model]:
    """Yields the trial, and afterwards unpersists the datasets that were made for it."""
    trial = replace(trial, persisted=its_own)
    try:
        yield trial
    finally:
        trial.unpersist()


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
    best = best_of(blocks, _first_by_count)
    return [best] if len(best) else []


def _first_by_count(blocks: list[ItemsetArray]) -> ItemsetArray:
    """As many as fit in a sample: an itemset of n items makes n rules of n items.

    Shorter ones win a tie, so the subsets of each, which its rules need, are kept too.
    """
    sets = ItemsetArray.concat(blocks)
    if len(sets) > SAMPLE_ITEMS:  # most cannot be among the first, and need no sorting
        sets = sets.where(sets.counts >= np.partition(sets.counts, -SAMPLE_ITEMS)[-SAMPLE_ITEMS])
    order = np.lexsort((sets.hashes(), sets.lengths, -sets.counts))
    fitting = np.searchsorted(np.cumsum(sets.lengths[order] ** 2), SAMPLE_ITEMS)
    return sets.take(order[: max(fitting, 1)])
