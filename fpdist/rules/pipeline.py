"""From itemsets to rules: generate the candidates, and filter them by their support counts.

If those counts fit in a task, every task gets them all and looks them up itself. If not, they
are partitioned: see `suffixes` and `lookup`.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.rules.filter import Filter, by_measures, filters
from fpdist.rules.generate import Candidates
from fpdist.rules.lookup import SupportSource, look_up
from fpdist.rules.suffixes import BySuffix
from fpdist.rules.support import (
    FromSupersets,
    ItemsetTable,
    Supersets,
    SupportIndex,
    sharding,
    table_bytes,
)
from fpdist.settings import Settings

ITEMS_PER_TASK = 100_000  # fewer are not worth a task of their own
MOST_COPIES = 16  # each task builds the whole index, so more of them would gain little
TABLE_SHARE = 0.6  # of a task's memory budget, for one partition's itemsets
REPLICATED_SHARE = 0.5  # of a task's memory budget, for counts that every task gets


def association_rules(
    itemsets: Itemsets, supersets: Supersets | None, dictionary: ItemDictionary, settings: Settings
) -> tuple[Dataset[RuleArray], int]:
    """The rules, and in how many partitions. Without `supersets`, the itemsets have the counts."""
    families = itemsets.families
    budget = min(families.memory_budget(settings), settings.worker_memory_mb << 20)
    candidates, steps = (
        Candidates(dictionary, settings),
        filters(dictionary, settings, itemsets.longest),
    )
    shortest, longest = lengths(settings)
    expanded = partial(_expanded, max(shortest, 2), longest)
    size = table_bytes(itemsets.count, itemsets.items)
    if supersets:
        size += 4 * itemsets.items + 16 * supersets.totals.items + 64 * supersets.totals.rows
        budget = families.memory_budget(settings)

    if size < REPLICATED_SHARE * budget:
        tasks = int(np.clip(itemsets.items // ITEMS_PER_TASK, 1, min(families.cores, MOST_COPIES)))
        everything = _replicated(families, expanded, longest, supersets, dictionary, tasks)
        share = partial(_share_of_rules, candidates, steps, tasks)
        return everything.map_partitions_with_index(share).filter(len), tasks

    source: SupportSource
    if supersets:
        source = FromSupersets(sharding(supersets, dictionary, budget / 2), supersets.combine)
        rules = families.flat_map(expanded).flat_map(candidates.of)
    else:
        single = settings.max_consequent_length == 1
        source = by_suffix = BySuffix.of(families, dictionary, longest, TABLE_SHARE * budget)
        rules = by_suffix.candidates(families, candidates, single)
        if single:  # they are confident already
            rules = rules.map(partial(by_measures, dictionary=dictionary, settings=settings))
            steps = steps[1:]
    for step in steps:
        data = supersets.blocks if supersets else families
        rules = look_up(rules.filter(len), step, source, data)
    return rules.filter(len), source.partitions


def _expanded(shortest: int, longest: int, families: ItemsetArray) -> Iterator[ItemsetArray]:
    return (itemsets for itemsets, _ in expand(families, shortest, longest))


def _replicated(
    families: Dataset[ItemsetArray],
    expanded: Callable[[ItemsetArray], Iterator[ItemsetArray]],
    longest: int,
    supersets: Supersets | None,
    dictionary: ItemDictionary,
    tasks: int,
) -> Dataset[tuple[ItemsetArray, SupportIndex]]:
    """For each task, all the itemsets and an index of all the counts."""
    source, shards, item_freq = None, None, dictionary.freq
    if supersets:
        source = FromSupersets(sharding(supersets, dictionary, budget=None), supersets.combine)
        shards = supersets.blocks.map_partitions(source.route).map(lambda routed: routed.block)

    def build(
        blocks: Iterator[ItemsetArray], shards: Iterator[Any]
    ) -> tuple[ItemsetArray, SupportIndex]:
        if source:
            itemsets = ItemsetArray.concat([some for block in blocks for some in expanded(block)])
            return itemsets, source.index(shards)
        table = ItemsetTable.of(list(blocks), longest, item_freq)
        return table.longer_itemsets(), table

    return families.replicate(shards, tasks, build)


def _share_of_rules(
    candidates: Candidates,
    steps: list[Filter],
    tasks: int,
    task: int,
    everything: Iterator[tuple[ItemsetArray, SupportIndex]],
) -> Iterator[RuleArray]:
    """The tasks take batches of the itemsets in turn, and each as many."""
    itemsets, index = next(everything)
    turns = len(itemsets.items) // (tasks * index.batch_size) + 1
    batches = itemsets.blocks(len(itemsets.items) // (tasks * turns) + 1)
    for batch in itertools.islice(batches, task, None, tasks):
        for rules in candidates.of(batch, index):
            for step in steps:
                rules = step.run(rules, index)
            yield rules
