"""Step 5, merge: the groups' itemsets together are the result.

Nothing has to be compared or dropped. An itemset is found only under its last item by rank, and
that item belongs to one group, or to several that each search another part. So the blocks stay
where they are, persisted, and only their sizes go to the driver.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fpdist.arrays import families
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import Families
from fpdist.engine.dataset import Dataset
from fpdist.fpgrowth.limits import Limit, Measured
from fpdist.fpgrowth.mine import Mined
from fpdist.fpgrowth.partition import GroupReport
from fpdist.fpgrowth.rank import lengths
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings

REFUSAL = (
    "There are more than {most:,} itemsets. Raise `min_support`, set `max_length`, set `target` to "
    "closed, ask for the `top_k`, or raise `max_itemsets`."
)


@dataclass(frozen=True)
class Itemsets:
    families: Dataset[Families]
    """See `arrays/families.py`."""
    count: int
    items: float
    """In all of them together; an upper bound where a limit on length cuts a family."""
    longest: int
    reports: list[GroupReport]

    @property
    def are_from_search(self) -> bool:
        """Then none is missing for certain. Those read from files have no groups' reports."""
        return bool(self.reports)


class _Size(NamedTuple):
    items: float
    longest: int
    reports: list[GroupReport]


def merge(
    mined: Dataset[Mined[Families]], groups: int, dictionary: ItemDictionary, settings: Settings
) -> Itemsets:
    """Raises LimitError, and early, if the itemsets are more than `max_itemsets`."""
    limit = Limit(settings.max_itemsets, REFUSAL, dictionary)
    measure = partial(_measure, dictionary.segment, *lengths(settings))
    persisted, count, size = limit.persist(mined, groups, measure, _total)
    if persisted is None:  # they are within the limit, but took too much room to keep on trial
        persisted = mined.map(_found).filter(len).persist()
    return Itemsets(persisted, count, size.items, size.longest, size.reports)


def _found(mined: Mined[Families]) -> Families:
    return mined.found or Families.empty()


def _measure(
    segment: Array, shortest: int, longest: int, mined: Mined[Families]
) -> Measured[Families, _Size]:
    block = _found(mined)
    sizes, widths = families.sizes(block, shortest, longest), block.lengths.clip(max=longest)
    # Where a limit on length leaves members out, the longest stands in for the mean.
    cut = (block.lengths > longest) | (shortest > 1)
    means = np.where(cut, widths, families.mean_lengths(block, longest))
    reports = [mined.report] if mined.report else []
    size = _Size(float((sizes * means).sum()), int(widths.max(initial=0)), reports)
    return Measured(block, np.bincount(segment[block.firsts], sizes), size)


def _total(sizes: list[_Size]) -> _Size:
    return _Size(
        sum(size.items for size in sizes),
        max((size.longest for size in sizes), default=0),
        [report for size in sizes for report in size.reports],
    )
