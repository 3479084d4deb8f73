"""How many rules there are at least and at most, told from the itemsets before any is made."""

from functools import partial
from math import comb

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import COUNTLESS, Families
from fpdist.arrays.itemsets import once_per_distinct
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings

ENOUGH_ITEMS = 64  # the subsets of so many are countless already


def most_rules(itemsets: Itemsets, settings: Settings) -> float:
    if settings.max_consequent_length == 1:
        return itemsets.items
    return itemsets.count * _subsets(itemsets.longest, settings.max_consequent_length)


def fewest_rules(itemsets: Itemsets, dictionary: ItemDictionary, settings: Settings) -> float:
    """Those that are certain to be confident. It is 0 if some other filter could drop them."""
    if settings.further_filters or settings.restricts_sides:
        return 0
    return sum(itemsets.families.map(partial(_certain, dictionary.freq, settings)).collect())


def _certain(item_freq: Array, settings: Settings, families: Families) -> float:
    """The rules of these families that need no lookup to be known as confident.

    Optional items follow from the rest with a confidence of 1. And if one required item alone
    predicts its itemset well enough, so does any antecedent with that item.
    """
    optional = families.flags_per_set()
    required = families.lengths - optional
    freq_if_required = np.where(families.flags, COUNTLESS, item_freq[families.plain.items])
    rarest = np.minimum.reduceat(freq_if_required, families.codes.offsets[:-1])
    rarest_predicts = families.counts / rarest >= settings.min_confidence
    predicted = np.where(rarest_predicts, required - 1, 0)
    rules = once_per_distinct(partial(_of_one_family, settings), required, optional, predicted)
    return float(min(rules.sum(), COUNTLESS))


def _of_one_family(settings: Settings, required: int, optional: int, predicted: int) -> int:
    """Its rules whose consequents hold only optional items, and the `predicted` required ones."""
    shortest, longest = lengths(settings)
    fewest, most = max(shortest - required, 0), min(optional, longest - required, ENOUGH_ITEMS)
    rules = sum(
        comb(optional, chosen) * _subsets(chosen + predicted, settings.max_consequent_length)
        for chosen in range(fewest, most + 1)
    )
    return min(rules, COUNTLESS)


def _subsets(items: int, most: int) -> int:
    """Of 1 to `most` of so many items."""
    sizes = range(1, min(most, items, ENOUGH_ITEMS) + 1)
    return min(sum(comb(items, size) for size in sizes), COUNTLESS)
