"""Step 3, shard: turn each basket into a conditional transaction for every group that needs it.

A basket's frequent items are put in rank order. A group gets the prefix that ends at the last of
its own items there, which is all that those items' conditional pattern bases can hold. A shard is
what one block of baskets sends to one group.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import find_rows
from fpdist.engine.dataset import Broadcast, Routed
from fpdist.fpgrowth.checksums import with_checksums
from fpdist.fpgrowth.partition import Partitioning
from fpdist.fpgrowth.rank import Ranking
from fpdist.kernels.itemsets import Array
from fpdist.kernels.shard import conditional_transactions

SAMPLED_FROM = 1 << 13  # transactions; to merge fewer costs no more than to ask whether it pays


class RankedBlock(NamedTuple):
    baskets: ItemsetArray
    """As ascending ranks, with their weights."""
    rank: Array
    """Of each of the block's items, or -1."""


class Cut(NamedTuple):
    group: int
    transactions: ItemsetArray
    rows: Array
    """The basket that each was cut from."""


def shard(
    plan: Broadcast[Partitioning], blocks: Iterator[BasketBlock], combine: np.ufunc = np.add
) -> Iterator[Routed[Any]]:
    """The shards and checksums for each group. Equal transactions may be made one."""

    def shards(block: BasketBlock) -> Iterator[Routed[ItemsetArray]]:
        in_rank_order = ranked(block, plan.value.dictionary, plan.value.ranking)
        for group, transactions, _ in cut(block, in_rank_order, plan.value):
            yield Routed(group, merged_if_it_pays(transactions, combine))

    return with_checksums(shards, len(plan.value.groups), blocks)


def merged_if_it_pays(transactions: ItemsetArray, combine: np.ufunc = np.add) -> ItemsetArray:
    """With equal transactions made one, if a sample shows that this saves a tenth of the items."""
    if len(transactions) >= SAMPLED_FROM:
        # About an eighth, chosen by their content, so that equal ones are chosen together.
        sample = transactions.where((transactions.lasts + transactions.lengths) % 8 == 0)
        if len(sample.merged().items) > 0.9 * len(sample.items):
            return transactions
    return transactions.merged(combine)


def ranked(block: BasketBlock, dictionary: ItemDictionary, ranking: Ranking) -> RankedBlock:
    segment = find_rows(block.segments, dictionary.segments)[block.segment_of_item]
    number = dictionary.numbers_of(segment, dictionary.places_of(block.values))
    rank = np.append(ranking.rank, -1)[number]  # the number -1 takes the appended rank
    baskets = block.tid_lists.transposed(len(block.weights), rank)
    return RankedBlock(baskets.with_counts(block.weights.astype(np.int64)), rank)


def cut(block: BasketBlock, in_rank_order: RankedBlock, plan: Partitioning) -> Iterator[Cut]:
    """The conditional transactions of each group that gets any."""
    baskets, rank = in_rank_order
    tid_list_of = np.full(len(plan.ranking) + 1, -1)  # per rank; the last place takes the rank -1
    tid_list_of[rank] = np.arange(len(rank))
    for group in range(len(plan.groups)):
        ranks = plan.groups.ranks_of(group)
        ranks = ranks[tid_list_of[ranks] >= 0]
        out = ItemsetArray.allocate(len(baskets), len(baskets.items))
        rows = np.empty(len(baskets), np.int64)
        taken = conditional_transactions(
            baskets.packed,
            block.tid_lists.packed,
            tid_list_of[ranks],
            ranks,
            plan.ranking.whole_baskets,
            out.packed,
            rows,
        )
        if not taken:
            continue
        transactions = out[:taken]
        if 2 * len(transactions.items) < len(out.items):  # let go of the spare room
            transactions = transactions.with_items(transactions.items.copy())
        yield Cut(group, transactions, rows[:taken])
