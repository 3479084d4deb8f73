"""The F-list: the frequent items in the order of the search, and what the constraints ask."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import ANY_LENGTH
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.taxonomy import Bans
from fpdist.kernels import growth
from fpdist.kernels.itemsets import Array
from fpdist.settings import TARGETS, SearchSettings

LONGEST_CONSEQUENT = 1 << 20  # as good as unlimited, and its costs add up within 32 bits


class ItemList(IntFlag):
    """The options that list items. A reported itemset has an item of each list that is given.

    They are in the order of their usual lengths, from the shortest.
    """

    consequent_items = 1
    include_items = 2
    antecedent_items = 4


def lengths(settings: SearchSettings) -> tuple[int, int]:
    """The fewest and the most items of a reported itemset."""
    shortest = max(settings.min_length, 2 if settings.restricts_sides else 1)
    return min(shortest, ANY_LENGTH), min(settings.max_length or ANY_LENGTH, ANY_LENGTH)


def sides(dictionary: ItemDictionary, settings: SearchSettings) -> tuple[Array, Array]:
    """For each item, whether an antecedent may hold it, and whether a consequent may."""

    def allowed(option: str) -> Array:
        listed = getattr(settings, option)
        return dictionary.is_listed(listed, option) if listed else np.ones(len(dictionary), bool)

    return allowed("antecedent_items"), allowed("consequent_items")


@dataclass(frozen=True)
class Ranking:
    """Within a segment, rank is count descending, then item ascending.

    The search finds an itemset under its last item, its root. If every itemset must have an item
    of some list, those items are moved to the end. Then only they are roots, and the itemsets
    without them are never visited.
    """

    item: Array  # per rank
    rank: Array  # per item; -1 if the search has no use for it
    is_root: Array  # per rank
    goal: growth.Goal

    @classmethod
    def by_frequency(cls, dictionary: ItemDictionary) -> "Ranking":
        """Of all the items, under no constraints."""
        return cls.of(dictionary, SearchSettings())

    @classmethod
    def of(
        cls, dictionary: ItemDictionary, settings: SearchSettings, bans: Bans | None = None
    ) -> "Ranking":
        lists = _given_lists(dictionary, settings)
        is_root = lists[min(lists)] if lists else np.ones(len(dictionary), bool)
        budget = min(settings.max_consequent_length, LONGEST_CONSEQUENT)
        cost = _consequent_places(dictionary, settings, budget)

        item = np.lexsort((-dictionary.freq, is_root, dictionary.segment))
        # An item that no rule may hold is of no use, except to show that an itemset is not closed.
        if settings.target == "frequent":
            item = item[cost[item] <= budget]
        rank = np.full(len(dictionary), -1)
        rank[item] = np.arange(len(item))

        items = np.zeros(len(item), growth.ITEM)
        items["min_count"] = dictionary.min_count[dictionary.segment[item]]
        items["cost"] = cost[item]
        items["parts"] = 1
        for flag, is_listed in lists.items():
            items["lists"][is_listed[item]] |= flag.value
        tags = banned_tags = ItemsetArray.empty()
        if bans:
            tags, banned_tags = (sets.take(dictionary.value[item]) for sets in bans)
        shortest, longest = lengths(settings)
        goal = growth.Goal(
            items=items,
            target=TARGETS.index(settings.target),
            min_length=shortest,
            max_length=longest,
            lists=sum(flag.value for flag in lists),
            budget=budget,
            tags=tags.packed,
            banned_tags=banned_tags.packed,
        )
        return cls(item, rank, is_root[item], goal)

    def __len__(self) -> int:
        return len(self.item)

    @property
    def whole_baskets(self) -> bool:
        """Whether a group needs a basket's later items too, to tell closed or maximal itemsets."""
        return self.goal.target != growth.FREQUENT


def _given_lists(dictionary: ItemDictionary, settings: SearchSettings) -> dict[ItemList, Array]:
    """For each list that the settings give, whether it has each item."""
    return {
        flag: dictionary.is_listed(listed, option)
        for option, flag in ItemList.__members__.items()
        if (listed := getattr(settings, option))
    }


def _consequent_places(dictionary: ItemDictionary, settings: SearchSettings, places: int) -> Array:
    """How many of a consequent's `places` each item must take.

    That is none if an antecedent may hold it, one if only a consequent may, and more than there
    are if neither may.
    """
    in_antecedent, in_consequent = sides(dictionary, settings)
    return np.select([in_antecedent, in_consequent], [0, 1], default=places + 1)
