"""How many rules there are at least and at most, told from the itemsets before any is made."""

from functools import partial
from math import comb

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import COUNTLESS, optional_items
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings


def most_rules(itemsets: Itemsets, settings: Settings) -> float:
    if settings.max_consequent_length == 1:
        return itemsets.items
    return itemsets.count * _subsets(itemsets.longest, settings.max_consequent_length)


def fewest_rules(itemsets: Itemsets, dictionary: ItemDictionary, settings: Settings) -> float:
    """Those that are certain to be confident. It is 0 if some other filter could drop them."""
    filtered = settings.min_lift or settings.max_p_value is not None or settings.significance
    one_sided = settings.antecedent_items or settings.consequent_items
    if filtered or one_sided or settings.prune_redundant:
        return 0
    return sum(itemsets.families.map(partial(_certain, dictionary.freq, settings)).collect())


def _certain(item_freq: Array, settings: Settings, families: ItemsetArray) -> float:
    """Optional items follow from the rest with a confidence of 1.

    And if a required item alone predicts its itemset well enough, so does any antecedent with it.
    """
    optional = optional_items(families)
    freq = np.where(families.items & 1, COUNTLESS, item_freq[families.items >> 1])
    rarest = np.minimum.reduceat(freq, families.offsets[:-1])
    strong = families.counts / rarest >= settings.min_confidence
    shapes = (families.lengths - optional) << 32 | optional << 1 | strong
    (shortest, longest), total = lengths(settings), 0
    for shape, times in zip(
        *(a.tolist() for a in np.unique(shapes, return_counts=True)), strict=True
    ):
        required, some = shape >> 32, shape >> 1 & 2**31 - 1
        for chosen in range(max(shortest - required, 0), min(some, longest - required, 64) + 1):
            free = chosen + (required - 1) * (shape & 1)  # the items that a consequent may take
            total += times * comb(some, chosen) * _subsets(free, settings.max_consequent_length)
    return float(min(total, COUNTLESS))


def _subsets(items: int, most: int) -> int:
    """Of 1 to `most` of so many items; or, if that is countless, of up to 64."""
    return min(sum(comb(items, size) for size in range(1, min(most, items, 64) + 1)), COUNTLESS)
