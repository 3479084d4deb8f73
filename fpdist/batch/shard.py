"""Step 2, shard: a block of baskets becomes each group's conditional transactions."""

from collections.abc import Iterator

import numpy as np

from fpdist.arrays import values as keys
from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.batch.groups import Groups
from fpdist.batch.rank import Ranking
from fpdist.kernels.itemsets import Array
from fpdist.kernels.shard import conditional_transactions


def ranked(
    block: BasketBlock, catalog: ItemDictionary, ranking: Ranking
) -> tuple[ItemsetArray, Array]:
    """The baskets as ascending ranks, and the rank of each of the block's items, or -1."""
    segment = keys.find_rows(block.segments, catalog.segments)[block.segment_of_item]
    number = catalog.numbers_of(segment, catalog.places_of(block.values))
    rank = np.append(ranking.rank, -1)[number]
    baskets = block.holders.transposed(len(block.weights), rank)
    return baskets.with_counts(block.weights.astype(np.int64)), rank


def shard(
    block: BasketBlock,
    catalog: ItemDictionary,
    ranking: Ranking,
    groups: Groups,
    combine: np.ufunc = np.add,
) -> Iterator[tuple[int, ItemsetArray]]:
    """Each group's transactions, with equal ones merged into a count."""
    baskets, rank = ranked(block, catalog, ranking)
    column_of = np.full(len(ranking) + 1, -1)
    column_of[rank] = np.arange(len(rank))
    for group in range(len(groups)):
        ranks = groups.ranks[groups.stretch(group)]
        ranks = ranks[column_of[ranks] >= 0]
        out = ItemsetArray.allocate(len(baskets), len(baskets.items))
        taken = conditional_transactions(
            baskets.packed,
            block.holders.packed,
            column_of[ranks],
            ranks,
            ranking.whole_baskets,
            out.packed,
        )
        if taken:
            yield group, out[:taken].merged(combine)
