"""Parallel PrefixSpan from end to end.

The input has a row for each sequence: its items in order of time, and beside them their times.
That is a basket with a value for each line, so step 1, count, is that of FP-growth.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.engine.dataset import Broadcast, Dataset
from fpdist.errors import LimitError
from fpdist.fpgrowth.count import Counted
from fpdist.fpgrowth.histogram import Histogram
from fpdist.fpgrowth.top_k import raise_threshold
from fpdist.sequences.merge import Patterns, merge
from fpdist.sequences.mine import Mined, Search, all_patterns, mine
from fpdist.sequences.partition import Partitioning, partition
from fpdist.sequences.searcher import BYTES_PER_EVENT, Query
from fpdist.sequences.shard import shard
from fpdist.sequences.top_k import best_patterns, histogram
from fpdist.settings.sequences import SequenceSettings

ATTEMPTS = 4
T = TypeVar("T")
Finish = Callable[[Dataset[Mined], Broadcast[Partitioning], Partitioning], tuple[T, list[int]]]


def at_top_k(counted: Counted, settings: SequenceSettings) -> Counted:
    """With each segment's threshold raised to the count of its K-th most frequent pattern."""
    search = partial(_histogram, counted, settings)
    return replace(counted, dictionary=raise_threshold(counted, settings.of_items, search))


def prefix_span(counted: Counted, settings: SequenceSettings, rules: bool = False) -> Patterns:
    """The patterns and, with `rules`, what only their sequences can tell of them as rules."""
    return _run(counted, Query(settings, counted.dictionary, rules), all_patterns, merge)


def _run(counted: Counted, query: Query, search: Search, finish: Finish[T]) -> T:
    caution = 1.0
    for _ in range(ATTEMPTS):
        plan = partition(counted, query, caution)
        shared = counted.baskets.broadcast(plan)
        shards = counted.baskets.map_partitions(partial(shard, shared))
        by_group = shards.shuffle(len(plan.groups), ordered=False)
        mined = by_group.map_partitions_with_index(partial(mine, shared, search))
        result, group_events = finish(mined, shared, plan)
        # Nearly always one pass: another follows only if a group did not fit its worker.
        if (largest := max(group_events, default=0)) <= plan.capacity:
            return result
        caution *= 2 * largest / plan.capacity
    raise LimitError(
        f"The sequences of one prefix need about {largest * BYTES_PER_EVENT / 2**20:,.0f} MiB, "
        "more than a worker has. Raise `worker_memory_mb`, or leave out the longest sequences."
    )


def _histogram(
    counted: Counted, settings: SequenceSettings, dictionary: ItemDictionary
) -> Histogram:
    def collected(
        mined: Dataset[Mined], shared: Broadcast[Partitioning], _: Partitioning
    ) -> tuple[Histogram, list[int]]:
        outputs = mined.filter(lambda some: some.events or len(some.found)).map(
            lambda some: (histogram(shared.value.query.dictionary, some.found), some.events)
        )
        pairs = outputs.collect()
        return Histogram.concat([bars for bars, _ in pairs]), [events for _, events in pairs]

    search = partial(best_patterns, settings.top_k or 0)
    return _run(counted, Query(settings, dictionary, rules=False), search, collected)
