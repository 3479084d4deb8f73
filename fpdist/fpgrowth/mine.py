"""Step 4, mine: build a group's FP-tree, and run FP-growth on the group's own items.

For each of those items, the search counts its conditional pattern base, builds the conditional
tree, and goes on in that tree. That loop is `search` in `kernels/growth.py`, and the tree is built
by `build_conditional_tree` in `kernels/bases.py`. It finds the itemsets whose last item, by rank,
is this one.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.engine.dataset import Broadcast, T
from fpdist.fpgrowth.miner import Miner
from fpdist.fpgrowth.partition import GroupReport, Partitioning
from fpdist.fpgrowth.shard import Shard, received
from fpdist.fpgrowth.workload import footprint

FEW_SHARDS = 8


@dataclass(frozen=True)
class Mined(Generic[T]):
    """A block of what a group found or, last of all, its report."""

    found: T | None = None
    report: GroupReport | None = None


def mine(
    plan: Broadcast[Partitioning],
    group: int,
    shards: Iterator[Shard],
    search: Callable[[Miner], Iterable[Any]] = Miner.families,
) -> Iterator[Mined[Any]]:
    transactions, oversize = _gather(plan.value, group, shards)
    if oversize:
        yield Mined(report=GroupReport(group, 0, 0, 0, 0, oversize))
        return
    began = time.thread_time()
    miner = Miner(transactions, plan.value.dictionary, plan.value.ranking, plan.value.groups, group)
    size = len(transactions), len(transactions.items)
    del transactions  # the tree has taken over their items, and needs no more of them
    built = time.thread_time()
    yield from map(Mined, search(miner))
    yield Mined(report=GroupReport(group, *size, built - began, time.thread_time() - built))


def _gather(plan: Partitioning, group: int, shards: Iterator[Shard]) -> tuple[ItemsetArray, float]:
    """The group's transactions and 0 or, if their tree would not fit, the bytes that it needs."""
    supports = plan.dictionary.freq[plan.ranking.item[plan.groups.ranks_of(group)]]
    parts: list[ItemsetArray] = []
    rows = items = 0
    fits = True

    def size() -> float:
        return footprint(rows, items, min(items, int(np.minimum(supports, rows).sum())))

    def joined() -> ItemsetArray:
        whole = ItemsetArray.concat(parts)
        parts.clear()
        return whole

    for some in (shard.transactions for shard in received(plan, shards)):
        rows, items = rows + len(some), items + len(some.items)
        if fits:
            parts.append(some)
        if fits and footprint(rows, items, items) > plan.budget and size() > plan.budget:
            parts.append(joined().merged())  # equal transactions may be what fills the memory
            rows, items = len(parts[0]), len(parts[0].items)
            if not (fits := size() < 0.8 * plan.budget):
                parts.clear()
    # Only whole baskets need merging here, and only if the shards suggest that many are equal.
    repeats = len(parts) > FEW_SHARDS or sum(part.counts.sum() for part in parts) > 1.1 * rows
    merge = plan.ranking.whole_baskets and len(parts) > 1 and repeats
    return joined().merged() if merge else joined(), 0 if fits else size()
