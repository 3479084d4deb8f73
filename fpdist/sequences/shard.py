"""Step 3, shard: send each group the sequences that may hold one of its prefixes.

A group gets a sequence once, from the first step at which one of those could begin. To tell closed
patterns it gets all of it, and for rules also its mirror image.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.engine.dataset import Broadcast, Routed
from fpdist.fpgrowth.checksums import Checksum, with_checksums
from fpdist.kernels.itemsets import Array
from fpdist.kernels.sequences.shard import mark_holders, suffixes
from fpdist.sequences.arrays import NO_TIMES, SequenceArray, item_numbers, items_of
from fpdist.sequences.partition import Partitioning
from fpdist.sequences.searcher import Query


class Shard(NamedTuple):
    sequences: SequenceArray
    mirrored: bool


def shard(
    shared: Broadcast[Partitioning], blocks: Iterator[BasketBlock]
) -> Iterator[Routed[Shard] | Routed[Checksum]]:
    plan = shared.value
    prefixes = [plan.tree.patterns(plan.groups.ranks_of(g)) for g in range(len(plan.groups))]
    return with_checksums(partial(_route, plan.query, prefixes), len(prefixes), blocks)


def _route(
    query: Query, prefixes: list[ItemsetArray], block: BasketBlock
) -> Iterator[Routed[Shard]]:
    numbers = item_numbers(block, query.dictionary)
    column_of = np.full(len(query.dictionary) + 1, -1)
    column_of[numbers] = np.arange(len(numbers))
    for mirrored in (False, True) if query.rules else (False,):
        sequences, tid_lists = (
            SequenceArray.of(block, numbers, mirrored),
            _tid_lists(block, mirrored),
        )
        if not query.needs_times:
            sequences = SequenceArray(sequences.codes, NO_TIMES)
        for group, own in enumerate(prefixes):
            if len(rows := _holders(sequences, tid_lists, column_of, own)):
                is_start = np.full(len(column_of), query.settings.target == "closed")
                is_start[items_of(own.firsts)] = True
                yield Routed(group, Shard(_suffixes(sequences, rows, is_start), mirrored))


def _tid_lists(block: BasketBlock, mirrored: bool) -> ItemsetArray:
    lists = block.tid_lists
    return lists.with_items(len(block.weights) - 1 - lists.items) if mirrored else lists


def _holders(
    sequences: SequenceArray, tid_lists: ItemsetArray, column_of: Array, prefixes: ItemsetArray
) -> Array:
    columns, marked = column_of[items_of(prefixes.lasts)], np.zeros(len(sequences), bool)
    present = prefixes.where(columns >= 0)
    mark_holders(
        sequences.codes.packed, tid_lists.packed, present.packed, columns[columns >= 0], marked
    )
    return np.flatnonzero(marked)


def _suffixes(sequences: SequenceArray, rows: Array, is_start: Array) -> SequenceArray:
    most = sequences.codes.lengths[rows].sum()
    out = ItemsetArray.allocate(len(rows), most).with_counts(np.ones(len(rows), np.int64))
    times = np.empty(most) if len(sequences.times) else NO_TIMES
    suffixes(sequences.codes.packed, sequences.times, rows, is_start, out.packed, times)
    return SequenceArray(out[:], times[: out.offsets[-1]])
