"""Parallel FP-growth from end to end."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pyarrow as pa

from fpdist.arrays.taxonomy import Taxonomy
from fpdist.engine.dataset import Dataset
from fpdist.fpgrowth import top_k
from fpdist.fpgrowth.count import Counted, count
from fpdist.fpgrowth.merge import Itemsets, merge
from fpdist.fpgrowth.mine import mine
from fpdist.fpgrowth.partition import partition
from fpdist.fpgrowth.shard import shard
from fpdist.settings import Settings


def fp_growth(
    batches: Dataset[pa.RecordBatch],
    schema: pa.Schema,
    settings: Settings,
    on_stage: Callable[[str], None],
    min_baskets: int = 0,
    taxonomy: Taxonomy | None = None,
    one_size: bool = False,
) -> tuple[Counted, Itemsets]:
    on_stage("count")
    counted = count(batches, schema, settings, taxonomy, one_size)
    with counted.baskets.unpersisted_on_error():
        counted.totals.require(min_baskets)
        if settings.top_k:
            on_stage("top_k")
            counted = replace(counted, dictionary=top_k.raise_threshold(counted, settings))

        on_stage("mine")
        plan = partition(counted, counted.dictionary, settings)
        while True:
            shared, groups = batches.broadcast(plan), len(plan.groups)
            shards = counted.baskets.map_partitions(partial(shard, shared))
            by_group = shards.shuffle(groups, ordered=False)
            mined = by_group.map_partitions_with_index(partial(mine, shared))
            itemsets = merge(mined, groups, counted.dictionary, settings)
            # Nearly always one pass: another follows only if a group did not fit its worker.
            if not (finer := plan.regrouped(itemsets.reports, counted.totals)):
                return counted, itemsets
            plan = finer
