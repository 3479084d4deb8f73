"""Run the miner's own steps one at a time, and read their arrays back as plain values."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.baskets import Encoding, encode
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import NO_COLUMNS
from fpdist.columns import FREQ, ITEM
from fpdist.fpgrowth.item_counts import item_counts
from fpdist.fpgrowth.miner import fp_tree, scratch_for
from fpdist.fpgrowth.partition import Groups, Partitioning
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.shard import cut, ranked
from fpdist.kernels.itemsets import Array
from fpdist.kernels.tree import ENTRY, PATH, SHARED, Tree, count_base, filter_base


class Path(NamedTuple):
    """Ascending ranks that stand for some baskets: a transaction, or the way to a node."""

    ranks: tuple[int, ...]
    baskets: int


def paths_of(sets: ItemsetArray) -> list[Path]:
    ranks = (tuple(sets.items[start:stop].tolist()) for start, stop in pairwise(sets.offsets))
    return list(map(Path, ranks, sets.counts.tolist()))


class Ranked:
    """The steps before any tree: count, rank, reorder and shard."""

    def __init__(self, baskets: pa.Table, min_count: int) -> None:
        self._block = encode(baskets, Encoding())
        counts = item_counts(self._block)
        frequent = pc.greater_equal(counts[FREQ], min_count)
        sizes = np.array([baskets.num_rows]), np.array([min_count])
        self._dictionary = ItemDictionary.of(NO_COLUMNS, *sizes, counts.filter(frequent))
        self._ranking = Ranking.by_frequency(self._dictionary)

        self.items: pa.Array = self._dictionary.decode(self._ranking.item)  # per rank
        self.counts: Array = self._dictionary.freq[self._ranking.item]  # per rank
        rare = counts.filter(pc.invert(frequent)).sort_by(
            [(FREQ, "descending"), (ITEM, "ascending")]
        )
        self.rare: dict[Any, int] = {row[ITEM]: row[FREQ] for row in rare.to_pylist()}
        self._in_rank_order = ranked(self._block, self._dictionary, self._ranking)
        self.transactions = self._in_rank_order.baskets

    def shards(self, number: int) -> Iterator[tuple[list[int], list[Path]]]:
        """Each group's ranks and conditional transactions.

        The items go to the groups in turn: balancing by cost, as a run does, is noise here.
        """
        groups = Groups.in_turn(len(self.items), number)
        plan = Partitioning(self._dictionary, self._ranking, groups, checksum=0)
        sent = {c.group: c.transactions for c in cut(self._block, self._in_rank_order, plan)}
        for group in range(number):
            ranks = groups.ranks_of(group).tolist()
            yield ranks, paths_of(sent.get(group, ItemsetArray.empty()).merged())


class FPTree:
    def __init__(self, transactions: ItemsetArray, counts: Array) -> None:
        """`counts` has a place per rank, with 0 for an item that is not in the tree."""
        self.transactions = transactions
        self.header: dict[int, int] = {rank: n for rank, n in enumerate(counts.tolist()) if n}
        self._ranks = len(counts)
        entries = np.zeros(len(self.header), ENTRY)
        entries["item"], entries["count"] = list(self.header), list(self.header.values())
        self._tree = fp_tree(
            transactions, entries, SHARED, scratch_for(len(counts), len(transactions))
        )
        self._nodes = {int(e["item"]): self._tree.paths[e["first"] : e["end"]] for e in entries}

    def pattern_base(self, rank: int) -> list[Path]:
        """The prefix path and the count of each of an item's nodes."""
        cells, nodes = self._tree.cells, self._nodes[rank].tolist()
        return sorted(Path(tuple(cells[start:stop].tolist()), n) for start, stop, n in nodes)

    def nodes(self) -> list[Path]:
        """Depth first, since that is how paths sort."""
        return sorted(
            Path((*prefix, rank), count)
            for rank in self.header
            for prefix, count in self.pattern_base(rank)
        )

    def base_counts(self, rank: int, min_count: int) -> Array:
        """For each rank, its count in this item's pattern base, or 0 if that is too low."""
        scratch = scratch_for(self._ranks, 0)
        count_base(self._tree.cells, self._nodes[rank], min_count, scratch)
        return scratch.tally

    def conditional(self, rank: int, min_count: int) -> "FPTree":
        base, counts = self._nodes[rank], self.base_counts(rank, min_count)
        out = Tree(np.empty(len(self._tree.cells) + 1, np.int32), np.empty(len(base), PATH))
        cells, rows = filter_base(self._tree.cells, base, counts, out, 0, 0)
        kept = out.paths[:rows]
        transactions = ItemsetArray.of(
            kept["stop"] - kept["start"], out.cells[:cells], kept["count"]
        )
        return FPTree(transactions, counts)
