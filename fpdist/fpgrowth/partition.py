"""Step 2, partition: give each frequent item to a group. The paper calls this the G-list.

The groups get equal shares of the estimated work. An item too heavy for one group goes to several,
and each of those takes a part of its search.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import offsets_of
from fpdist.errors import LimitError
from fpdist.fpgrowth.count import Counted
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.totals import Totals
from fpdist.fpgrowth.workload import Workload
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings

MOST_GROUPS = 100_000
PIECES = 16  # of work per group; handing them out in turn evens out the estimate's errors


@dataclass(frozen=True)
class Groups:
    """Group g mines the items ranks[offsets[g]:offsets[g + 1]]."""

    offsets: Array
    ranks: Array
    part: Array
    """Beside each rank: which part of that item's search is this group's, of how many `parts`."""
    parts: Array

    @classmethod
    def balanced(cls, workload: Workload, groups: int) -> "Groups":
        """Lay the items along a line by cost, cut it into equal pieces, and hand those out in turn.

        Neighbours stay together, so a small segment's baskets go to one group only.
        """
        ranks = np.flatnonzero(workload.base)  # the roots of the search
        cost = (workload.base + workload.search)[ranks]
        piece = cost.sum() / (groups * PIECES)
        first = ((np.cumsum(cost) - cost) / piece).astype(np.int64)
        # Each part reads the whole base again, so it must bring more search than that.
        parts = workload.search[ranks] / np.maximum(piece, workload.base[ranks])
        return cls.of(ranks, first, parts.clip(1, groups).astype(np.int64), groups)

    @classmethod
    def in_turn(cls, items: int, groups: int) -> "Groups":
        """Rank r goes to group r % groups."""
        ranks = np.arange(items)
        return cls.of(ranks, ranks, np.ones_like(ranks), groups)

    @classmethod
    def of(cls, ranks: Array, first: Array, parts: Array, groups: int) -> "Groups":
        """Give ranks[i] to parts[i] groups in a row, from group first[i] on, wrapping around."""
        part = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
        group = (np.repeat(first, parts) + part) % groups
        order = np.argsort(group, kind="stable")
        offsets = offsets_of(np.bincount(group, minlength=groups))
        return cls(
            offsets, np.repeat(ranks, parts)[order], part[order], np.repeat(parts, parts)[order]
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def ranks_of(self, group: int) -> Array:
        return self.ranks[self.stretch(group)]

    def stretch(self, group: int) -> slice:
        """The group's places in `ranks`, `part` and `parts`."""
        return slice(self.offsets[group], self.offsets[group + 1])


class GroupReport(NamedTuple):
    group: int
    transactions: int
    items: int
    tree_seconds: float
    search_seconds: float
    oversize: float = 0
    """The bytes that its tree needs, if that is too many and the group was not mined."""


@dataclass(frozen=True)
class Partitioning:
    """What every task of the next two steps must know."""

    dictionary: ItemDictionary
    ranking: Ranking
    groups: Groups
    checksum: int
    """Of the baskets that were counted."""
    budget: float = math.inf
    """The bytes that a group's tree may take."""
    oversize: float = math.inf
    """Of the largest group of the attempt before."""

    def regrouped(self, reports: list[GroupReport], totals: Totals) -> "Partitioning | None":
        """With more groups, if one has turned out too large to mine."""
        if not (largest := max((report.oversize for report in reports), default=0)):
            # Spark may skip a stage that has no input at all.
            assert len(reports) == len(self.groups) or not totals.rows
            return None
        if largest > 0.9 * self.oversize:  # more groups have not helped
            raise LimitError(
                f"The baskets of one item need about {largest / 2**20:,.0f} MiB, more than a "
                "worker has. Raise `worker_memory_mb`, or leave out the largest baskets with "
                "`max_basket_size`."
            )
        workload = Workload.of(self.dictionary, self.ranking, totals)
        groups = len(self.groups) * 2 * math.ceil(largest / self.budget)
        return replace(self, groups=Groups.balanced(workload, groups), oversize=largest)


def partition(counted: Counted, dictionary: ItemDictionary, settings: Settings) -> Partitioning:
    bans = counted.taxonomy.bans(dictionary.values) if counted.taxonomy else None
    ranking = Ranking.of(dictionary, settings, bans)
    workload = Workload.of(dictionary, ranking, counted.totals)
    budget = counted.baskets.memory_budget(settings)
    number = settings.num_partitions or workload.groups_needed(counted.baskets.cores, budget)
    groups = Groups.balanced(workload, min(number, MOST_GROUPS))
    return Partitioning(dictionary, ranking, groups, counted.totals.checksum, budget)
