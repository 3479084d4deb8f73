"""Each item's best partners, from the frequent pairs. A pair is a rule from item to partner."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import Families, members
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, places_in_runs, rows_by
from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset, Routed
from fpdist.engine.top import best_of
from fpdist.errors import UsageError
from fpdist.kernels.itemsets import Array
from fpdist.measures import MEASURES
from fpdist.settings import SearchSettings, Trait

LOWER_IS_BETTER = ("p_value", "imbalance")
MOST_PARTITIONS = 1000


def options_that_hide_pairs(settings: SearchSettings) -> list[str]:
    """Those that have left frequent pairs out of the result. `across` only rules pairs out."""
    hiding = {
        "target": settings.target != "frequent",
        "min_length": settings.min_length > 2,
        "max_length": settings.max_length == 1,
    }
    lists = [name for name in SearchSettings.options(Trait.CONSTRAINT) if getattr(settings, name)]
    return [name for name, hides in hiding.items() if hides] + lists


def check_related(settings: SearchSettings, by: str) -> None:
    choice = [name for name, measure in MEASURES.items() if name == "freq" or not measure.whole]
    if by not in choice:
        raise UsageError(f"`by` is {by!r}, but must be one of {', '.join(choice)}.")
    if options := [f"`{name}`" for name in options_that_hide_pairs(settings)]:
        raise UsageError(
            f"Related items need all the frequent pairs, and {' and '.join(options)} left some out "
            "of this result. Mine again without that; pairs alone are quick, with `max_length` 2."
        )


def pair_rules(families: Dataset[Families], dictionary: ItemDictionary) -> Dataset[RuleArray]:
    """Both rules of each frequent pair, whatever their confidence."""
    item_freq = dictionary.freq

    def alone(items: Array) -> ItemsetArray:
        return ItemsetArray.singles(items, item_freq[items])

    def both_ways(block: Families) -> Iterator[RuleArray]:
        for pairs in members(2, 2, block):
            first, second = alone(pairs.firsts), alone(pairs.lasts)
            yield RuleArray(first, second, pairs.counts)
            yield RuleArray(second, first, pairs.counts)

    return families.flat_map(both_ways)


def best_partners(
    pairs: Dataset[RuleArray], dictionary: ItemDictionary, k: int, by: str
) -> Dataset[RuleArray]:
    """Each item's k best pairs by a measure. They are in one block, by item and then best first."""
    partitions = min(len(dictionary) * k // BLOCK_ITEMS + 1, MOST_PARTITIONS)

    def best_in_task(blocks: Iterator[RuleArray]) -> list[RuleArray]:
        return [best_of(blocks, partial(_best, dictionary, k, by))]

    def by_item(block: RuleArray) -> Iterator[Routed[RuleArray]]:
        for partition, rows in rows_by(block.antecedents.items % partitions):
            yield Routed(partition, block.take(rows))

    shuffled = pairs.map_partitions(best_in_task).flat_map(by_item).shuffle(partitions)
    return shuffled.map_partitions(best_in_task)


def ranks(pairs: RuleArray) -> Array:
    """For pairs that are sorted by item: the place of each among those of its item, from 0."""
    return places_in_runs(pairs.antecedents.items)


def _best(dictionary: ItemDictionary, k: int, by: str, blocks: list[RuleArray]) -> RuleArray:
    pairs = RuleArray.concat(blocks)
    score = pairs.measure(by, dictionary)
    badness = score if by in LOWER_IS_BETTER else -score
    item, partner = pairs.antecedents.items, pairs.consequents.items
    pairs = pairs.take(np.lexsort((partner, -pairs.freq, badness, item)))
    return pairs.where(ranks(pairs) < k)
