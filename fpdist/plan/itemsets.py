"""Shard, mine and merge: from the surveyed baskets to kept families of itemsets."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fpdist.arrays import families
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.batch import top_k
from fpdist.batch.groups import Groups, Workload
from fpdist.batch.mine import Miner
from fpdist.batch.rank import Ranking, lengths
from fpdist.engine.dataset import DRIVER, Blocks, Letter, Step
from fpdist.errors import LimitError
from fpdist.kernels.itemsets import Array
from fpdist.plan.limits import Limit
from fpdist.plan.survey import Survey
from fpdist.plan.transactions import Shuffle
from fpdist.settings import Settings

MOST_GROUPS = 100_000
T = TypeVar("T")


class Size(NamedTuple):
    """Upper bounds, for planning."""

    items: float = 0
    longest: int = 0

    @classmethod
    def total(cls, sizes: list["Size"]) -> "Size":
        return cls(sum(s.items for s in sizes), max((s.longest for s in sizes), default=0))


class GroupReport(NamedTuple):
    group: int
    transactions: int
    items: int
    tree_seconds: float
    search_seconds: float


class _Overflow(NamedTuple):
    bytes: float


@dataclass(frozen=True)
class Itemsets:
    """An itemset belongs to its last item, so the groups' families never overlap."""

    families: Blocks
    count: int
    size: Size
    reports: list[GroupReport]

    @classmethod
    def kept(
        cls,
        blocks: Blocks,
        step: Step,
        partitions: int,
        catalog: ItemDictionary,
        settings: Settings,
    ) -> "Itemsets":
        """The families that the step makes, if they are within the limit."""
        ways_out = (
            "Raise `min_support`, set `max_length`, set `target` to closed, ask for the `top_k`, "
            "or raise `max_itemsets`."
        )
        meter = partial(_measure, catalog, *lengths(settings))
        limit = Limit(
            settings.max_itemsets, "itemsets", ways_out, len(catalog.baskets), meter, Size.total
        )
        kept = limit.keep(blocks, step, partitions, catalog)
        return cls(kept.blocks, kept.found, Size.total(kept.notes), kept.letters)


def mine_itemsets(survey: Survey, catalog: ItemDictionary, settings: Settings) -> Itemsets:
    def run(blocks: Blocks, step: Step, groups: int) -> tuple[Itemsets, list[Any]]:
        itemsets = Itemsets.kept(blocks, step, groups, catalog, settings)
        return itemsets, itemsets.reports

    return _in_groups(survey, catalog, settings, lambda miner, _: miner.families(), run)


def top_k_catalog(survey: Survey, settings: Settings, k: int) -> ItemDictionary:
    """The catalog at the threshold that leaves each segment K itemsets, with ties."""
    everything, floor = survey.catalog, survey.catalog.min_count
    guess, settled = top_k.first_guess(everything, k), np.zeros(len(floor), bool)
    while not settled.all():
        catalog = everything.at_least(np.where(settled, np.iinfo(np.int64).max, guess))
        _, last = top_k.best(_best_counts(survey, catalog, settings, k), k)
        guess[last.segment], settled[last.segment] = last.freq, True
        settled |= guess == floor
        guess = np.where(settled, guess, np.maximum(guess // 4, floor))
    return everything.at_least(guess)


def _best_counts(survey: Survey, catalog: ItemDictionary, settings: Settings, k: int) -> list[Any]:
    def search(miner: Miner, ranking: Ranking) -> Iterator[Letter | None]:
        for bars in top_k.search(miner, catalog, ranking, k):
            yield Letter(DRIVER, bars) if len(bars.freq) else None

    def run(blocks: Blocks, step: Step, _: int) -> tuple[list[Any], list[Any]]:
        letters = blocks.map(step).collect()
        return [letter for letter in letters if isinstance(letter, top_k.Histogram)], letters

    return _in_groups(survey, catalog, settings, search, run)


def _in_groups(
    survey: Survey,
    catalog: ItemDictionary,
    settings: Settings,
    search: Callable[[Miner, Ranking], Iterable[Any]],
    run: Callable[[Blocks, Step, int], tuple[T, list[Any]]],
) -> T:
    """Shard the baskets and `run` the groups' searches, with more groups if one does not fit."""
    ranking = Ranking.of(catalog, settings)
    workload = Workload.of(catalog, ranking, survey.totals)
    room = survey.baskets.room(settings)
    groups = min(
        settings.num_partitions or workload.groups_needed(survey.baskets.cores, room), MOST_GROUPS
    )
    largest_before = math.inf
    while True:
        shuffle = Shuffle(
            catalog, ranking, Groups.balanced(workload, groups), survey.totals.fingerprint
        )
        delivered = survey.baskets.map(shuffle.send).deliver_to_groups(groups)
        outcome, letters = run(delivered, partial(_mine_group, shuffle, room, search), groups)
        largest = max(
            (letter.bytes for letter in letters if isinstance(letter, _Overflow)), default=0
        )
        if not largest:
            reports = sum(isinstance(letter, GroupReport) for letter in letters)
            # Spark may skip a stage that has no input at all.
            assert reports == groups or not survey.totals.blocks
            return outcome
        if largest > 0.9 * largest_before:
            raise LimitError(
                f"The baskets of one item need about {largest / 2**20:,.0f} MiB, more than a "
                "worker has. Raise `worker_memory_mb`, or leave out the largest baskets with "
                "`max_basket_size`."
            )
        largest_before = largest
        groups *= 2 * math.ceil(largest / room)


def _mine_group(
    shuffle: Shuffle,
    room: float,
    search: Callable[[Miner, Ranking], Iterable[Any]],
    group: int,
    letters: Iterator[Any],
) -> Iterator[Any]:
    transactions = shuffle.receive(group, letters, room)
    if not isinstance(transactions, ItemsetArray):
        yield Letter(DRIVER, _Overflow(transactions))
        return
    began = time.thread_time()
    miner = Miner(transactions, shuffle.catalog, shuffle.ranking, shuffle.groups, group)
    size = len(transactions), len(transactions.items)
    del transactions
    planted = time.thread_time()
    yield from search(miner, shuffle.ranking)
    yield Letter(DRIVER, GroupReport(group, *size, planted - began, time.thread_time() - planted))


def _measure(
    catalog: ItemDictionary, shortest: int, longest: int, block: ItemsetArray
) -> tuple[Array, Size]:
    sizes, widths = families.sizes(block, shortest, longest), block.lengths.clip(max=longest)
    found = np.bincount(catalog.segment[block.firsts >> 1], sizes, len(catalog.baskets))
    return found, Size(float((sizes * widths).sum()), int(widths.max()))
