"""Step 3, shard: turn each basket into a conditional transaction for every group that needs it.

A basket's frequent items are put in rank order. A group gets the prefix that ends at the last of
its own items there, which is all that those items' conditional pattern bases can hold.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import find_rows
from fpdist.engine.dataset import Broadcast, Routed
from fpdist.errors import DataError
from fpdist.fpgrowth.partition import Partitioning
from fpdist.fpgrowth.rank import Ranking
from fpdist.kernels.itemsets import Array
from fpdist.kernels.shard import conditional_transactions

SAMPLED_FROM = 1 << 13  # transactions


class Shard(NamedTuple):
    transactions: ItemsetArray
    checksum: int = 0
    """A task's last shard to each group has that of all the baskets which the task read."""
    size_class: int = 0
    values: Array | None = None
    """Beside each item. This and the size class are for `rules/baskets.py`."""


def shard(
    plan: Broadcast[Partitioning], blocks: Iterator[BasketBlock], combine: np.ufunc = np.add
) -> Iterator[Routed[Shard]]:
    """Where many transactions are equal, they travel once, with their counts combined."""
    checksum = 0
    for block in blocks:
        checksum += block.checksum
        for group, transactions in cut(block, plan.value):
            merge = _repeats(transactions)
            yield Routed(group, Shard(transactions.merged(combine) if merge else transactions))
    yield from last_shards(plan.value, checksum)


def _repeats(transactions: ItemsetArray) -> bool:
    """By a stretch from the middle. Equal ones are near, as their last items give the order."""
    if (rows := len(transactions)) < SAMPLED_FROM:
        return True
    sample = transactions[rows // 2 : rows * 5 // 8]
    return len(sample.merged().items) < 0.9 * len(sample.items)


def last_shards(plan: Partitioning, checksum: int) -> Iterator[Routed[Shard]]:
    for group in range(len(plan.groups)):
        yield Routed(group, Shard(ItemsetArray.allocate(0, 0), checksum))


def received(plan: Partitioning, shards: Iterator[Shard]) -> Iterator[Shard]:
    """A group's shards. It is an error if they are not of the baskets that were counted."""
    checksum = 0
    for some in shards:
        checksum += some.checksum
        if len(some.transactions):
            yield some
    if (checksum - plan.checksum) % 2**64:
        raise DataError(
            "The input changed while it was being mined: a second reading gave other baskets. "
            "If it is a sample, a limit or a live table, save a snapshot and mine that."
        )


def cut(
    block: BasketBlock, plan: Partitioning, in_rank_order: tuple[ItemsetArray, Array] | None = None
) -> Iterator[tuple[int, ItemsetArray]]:
    """Each group's conditional transactions."""
    baskets, rank = in_rank_order or ranked(block, plan.dictionary, plan.ranking)
    tid_list_of = np.full(len(plan.ranking) + 1, -1)
    tid_list_of[rank] = np.arange(len(rank))
    for group in range(len(plan.groups)):
        ranks = plan.groups.ranks_of(group)
        ranks = ranks[tid_list_of[ranks] >= 0]
        out = ItemsetArray.allocate(len(baskets), len(baskets.items))
        taken = conditional_transactions(
            baskets.packed,
            block.tid_lists.packed,
            tid_list_of[ranks],
            ranks,
            plan.ranking.whole_baskets,
            out.packed,
        )
        if taken:
            own = out[:taken]
            is_small = 2 * len(own.items) < len(out.items)  # then let go of the spare room
            yield group, own.with_items(own.items.copy()) if is_small else own


def ranked(
    block: BasketBlock, dictionary: ItemDictionary, ranking: Ranking
) -> tuple[ItemsetArray, Array]:
    """The baskets as ascending ranks, and the rank of each of the block's items, or -1."""
    segment = find_rows(block.segments, dictionary.segments)[block.segment_of_item]
    number = dictionary.numbers_of(segment, dictionary.places_of(block.values))
    rank = np.append(ranking.rank, -1)[number]
    baskets = block.tid_lists.transposed(len(block.weights), rank)
    return baskets.with_counts(block.weights.astype(np.int64)), rank
