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
from fpdist.fpgrowth.checksums import Checksum, verified
from fpdist.fpgrowth.miner import Miner
from fpdist.fpgrowth.partition import GroupReport, Partitioning
from fpdist.fpgrowth.shard import merged_if_it_pays
from fpdist.fpgrowth.workload import footprint


@dataclass(frozen=True)
class Mined(Generic[T]):
    """A block of what a group found or, last of all, its report."""

    found: T | None = None
    report: GroupReport | None = None


@dataclass(frozen=True)
class _TooLarge:
    """In place of a group's transactions, if their tree would not fit its worker."""

    needed_bytes: float


def mine(
    plan: Broadcast[Partitioning],
    group: int,
    shards: Iterator[ItemsetArray | Checksum],
    search: Callable[[Miner], Iterable[Any]] = Miner.families,
) -> Iterator[Mined[Any]]:
    transactions = _gather(plan.value, group, verified(shards, plan.value.checksum))
    if isinstance(transactions, _TooLarge):
        yield Mined(report=GroupReport(group, 0, 0, 0, 0, oversize=transactions.needed_bytes))
        return
    began = time.thread_time()
    miner = Miner(transactions, plan.value.dictionary, plan.value.ranking, plan.value.groups, group)
    rows, items = len(transactions), len(transactions.items)
    del transactions  # the tree has taken over their items, and needs no more of them
    built = time.thread_time()
    yield from map(Mined, search(miner))
    yield Mined(report=GroupReport(group, rows, items, built - began, time.thread_time() - built))


def _gather(
    plan: Partitioning, group: int, shards: Iterator[ItemsetArray]
) -> ItemsetArray | _TooLarge:
    """All the group's transactions, if they fit the budget."""
    supports = plan.dictionary.freq[plan.ranking.item[plan.groups.ranks_of(group)]]

    def needed_bytes(rows: int, items: int) -> float:
        # An item has no more nodes than its support, and than there are transactions.
        return footprint(rows, items, nodes=min(items, int(np.minimum(supports, rows).sum())))

    parts: list[ItemsetArray] = []
    rows = items = 0
    for part in shards:
        parts.append(part)
        rows, items = rows + len(part), items + len(part.items)
        surely_fits = footprint(rows, items, nodes=items) <= plan.budget
        if surely_fits or needed_bytes(rows, items) <= plan.budget:
            continue
        parts.append(_drained(parts).merged())  # equal transactions may be what fills the memory
        rows, items = len(parts[0]), len(parts[0].items)
        if needed_bytes(rows, items) >= 0.8 * plan.budget:
            parts.clear()
            for rest in shards:  # only measured, to tell how many more groups are needed
                rows, items = rows + len(rest), items + len(rest.items)
            return _TooLarge(needed_bytes(rows, items))

    # A tree joins equal prefixes by itself, but not equal whole baskets.
    if plan.ranking.whole_baskets and len(parts) > 1:
        return merged_if_it_pays(_drained(parts))
    return _drained(parts)


def _drained(parts: list[ItemsetArray]) -> ItemsetArray:
    """The parts as one. The list is emptied, so that their memory is free for the next step."""
    joined = ItemsetArray.concat(parts)
    parts.clear()
    return joined
