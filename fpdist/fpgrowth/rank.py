"""The F-list: the frequent items in the order of the search, and what the constraints ask."""

from dataclasses import dataclass

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import ANY_LENGTH
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.taxonomy import Bans
from fpdist.kernels import growth
from fpdist.kernels.itemsets import Array
from fpdist.settings import TARGETS, Settings

# Each item constraint is a role, and a reported itemset needs an item that plays it.
ANTECEDENT, INCLUDED, CONSEQUENT = 1, 2, 4
MOST_COST = 1 << 20


def lengths(settings: Settings) -> tuple[int, int]:
    """The fewest and the most items of a reported itemset."""
    two_sides = 2 if settings.antecedent_items or settings.consequent_items else 1
    shortest = min(max(settings.min_length, two_sides), ANY_LENGTH)
    return shortest, min(settings.max_length or ANY_LENGTH, ANY_LENGTH)


def sides(dictionary: ItemDictionary, settings: Settings) -> tuple[Array, Array]:
    """For each item, whether an antecedent may hold it, and whether a consequent may."""

    def allowed(option: str) -> Array:
        listed = getattr(settings, option)
        return dictionary.is_listed(listed, option) if listed else np.ones(len(dictionary), bool)

    return allowed("antecedent_items"), allowed("consequent_items")


@dataclass(frozen=True)
class Ranking:
    """Within a segment, rank is count descending, then item ascending.

    An itemset belongs to its last item. Items that every itemset must have one of are moved to
    the end, so that only they are roots of the search and the rest is never visited.
    """

    item: Array  # per rank
    rank: Array  # per item; -1 if the search has no use for it
    is_root: Array  # per rank
    goal: growth.Goal

    @classmethod
    def of(
        cls, dictionary: ItemDictionary, settings: Settings, bans: Bans | None = None
    ) -> "Ranking":
        left, right = sides(dictionary, settings)
        included = dictionary.is_listed(settings.include_items, "include_items")
        needed = INCLUDED * bool(settings.include_items)
        needed |= CONSEQUENT * bool(settings.consequent_items)
        needed |= ANTECEDENT * bool(settings.antecedent_items)
        roles = (ANTECEDENT * left | INCLUDED * included | CONSEQUENT * right) & needed
        # An item that no antecedent may hold costs one of the consequent's places. One that
        # neither side may hold costs more than there are.
        budget = min(settings.max_consequent_length, MOST_COST)
        cost = np.where(left, 0, np.where(right, 1, budget + 1))

        # The roots are the items that play the highest role needed, or all if none is.
        is_root = roles >= 1 << needed.bit_length() >> 1
        item = np.lexsort((-dictionary.freq, is_root, dictionary.segment))
        if settings.target == "frequent":
            item = item[cost[item] <= budget]
        rank = np.full(len(dictionary), -1)
        rank[item] = np.arange(len(item))

        items = np.zeros(len(item), growth.ITEM)
        items["min_count"] = dictionary.min_count[dictionary.segment[item]]
        items["roles"], items["cost"], items["parts"] = roles[item], cost[item], 1
        marks = checks = ItemsetArray.allocate(0, 0).packed
        if bans:
            marks, checks = (sets.take(dictionary.value[item]).packed for sets in bans)
        goal = growth.Goal(
            items, TARGETS.index(settings.target), *lengths(settings), needed, budget, marks, checks
        )
        return cls(item, rank, is_root[item], goal)

    def __len__(self) -> int:
        return len(self.item)

    @property
    def whole_baskets(self) -> bool:
        """Whether a group needs a basket's later items too, to tell closed or maximal itemsets."""
        return self.goal.target != growth.FREQUENT
