"""Each item's best partners, from the frequent pairs."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, rows_by
from fpdist.engine.dataset import Dataset, Routed
from fpdist.errors import UsageError
from fpdist.kernels.itemsets import Array
from fpdist.measures import MEASURES, Counts
from fpdist.settings import Settings

ITEM, PARTNER, FREQ = range(3)  # the columns of an array of pairs
LOWER_IS_BETTER = ("p_value", "imbalance")


def check_related(settings: Settings, by: str) -> None:
    choice = [name for name, measure in MEASURES.items() if name == "freq" or not measure.whole]
    if by not in choice:
        raise UsageError(f"`by` is {by!r}, but must be one of {', '.join(choice)}.")
    hiding = {
        "target": settings.target != "frequent",
        "min_length": settings.min_length > 2,
        "max_length": settings.max_length == 1,
        "include_items": settings.include_items,
        "antecedent_items": settings.antecedent_items,
        "consequent_items": settings.consequent_items,
    }
    if options := [f"`{name}`" for name, hides in hiding.items() if hides]:
        raise UsageError(
            f"Related items need all the frequent pairs, and {' and '.join(options)} left some out "
            "of this result. Mine again without that; pairs alone are quick, with `max_length` 2."
        )


def best_partners(
    families: Dataset[ItemsetArray], dictionary: ItemDictionary, k: int, by: str
) -> Dataset[Array]:
    """Rows of (item, partner, freq), by item and then best first."""
    partitions = int(np.clip(len(dictionary) * k // BLOCK_ITEMS + 1, 1, 1000))
    best = partial(_best, dictionary, k, by)

    def route(pairs: Array) -> Iterator[Routed[Array]]:
        return (Routed(to, pairs[rows]) for to, rows in rows_by(pairs[:, ITEM] % partitions))

    of_each_task = families.flat_map(_pairs).map_partitions(best)
    return of_each_task.flat_map(route).shuffle(partitions).map_partitions(best)


def pair_counts(pairs: Array, dictionary: ItemDictionary) -> Counts:
    item, partner, freq = pairs.T
    baskets = dictionary.baskets[dictionary.segment[item]]
    return Counts(freq.copy(), dictionary.freq[item], dictionary.freq[partner], baskets)


def ranks(pairs: Array) -> Array:
    """From 0, within each item."""
    ranks: Array = np.arange(len(pairs)) - np.searchsorted(pairs[:, ITEM], pairs[:, ITEM])
    return ranks


def _pairs(families: ItemsetArray) -> Iterator[Array]:
    for sets, _ in expand(families, 2, 2):
        one_way = np.column_stack([sets.items.reshape(-1, 2), sets.counts])
        yield np.vstack([one_way, one_way[:, [PARTNER, ITEM, FREQ]]])


def _best(dictionary: ItemDictionary, k: int, by: str, blocks: Iterable[Array]) -> list[Array]:
    def top(parts: list[Array]) -> Array:
        pairs = np.vstack(parts)
        score = MEASURES[by].of(pair_counts(pairs, dictionary))
        score = score if by in LOWER_IS_BETTER else -score
        pairs = pairs[np.lexsort((pairs[:, PARTNER], -pairs[:, FREQ], score, pairs[:, ITEM]))]
        return pairs[ranks(pairs) < k]

    parts = [np.zeros((0, 3), np.int64)]
    for block in blocks:
        parts.append(block)
        if sum(map(len, parts)) > 2 * len(parts[0]) + BLOCK_ITEMS:
            parts = [top(parts)]
    return [top(parts)]
