"""From itemsets to rules: generate the candidates, and filter them by their support counts.

If those counts fit in a task, every task gets them all and looks them up itself. If not, each
filter is a partitioned lookup.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import ANY_LENGTH, expand
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.rules.filter import Filter, filters
from fpdist.rules.generate import Candidates
from fpdist.rules.lookup import SupportSource, look_up
from fpdist.rules.support import FromItemsets, FromSupersets, Supersets, SupportIndex, sharding
from fpdist.settings import Settings

ITEMS_PER_TASK = 100_000  # fewer are not worth a task of their own
MOST_COPIES = 16  # each task builds the whole index, so more of them would gain little
REPLICATED_SHARE = 0.5  # of a task's memory budget, for counts that every task gets


def association_rules(
    itemsets: Itemsets, supersets: Supersets | None, dictionary: ItemDictionary, settings: Settings
) -> tuple[Dataset[RuleArray], int]:
    """The rules, and in how many partitions. Without `supersets`, the itemsets have the counts."""
    families, budget = itemsets.families, itemsets.families.memory_budget(settings)
    candidates, steps = Candidates(dictionary, settings), filters(dictionary, settings)
    shortest, longest = lengths(settings)
    expanded = partial(_expanded, max(shortest, 2), longest)
    itemset_bytes = 8 * itemsets.items + 64 * itemsets.count
    basket_bytes = 16 * supersets.totals.items + 64 * supersets.totals.rows if supersets else 0

    if itemset_bytes + basket_bytes < REPLICATED_SHARE * budget:
        tasks = int(np.clip(itemsets.items // ITEMS_PER_TASK, 1, min(families.cores, MOST_COPIES)))
        everything = _replicated(families, expanded, supersets, dictionary, tasks)
        share = partial(_share_of_rules, candidates, steps, tasks)
        return everything.map_partitions_with_index(share).filter(len), tasks

    source: SupportSource
    if supersets:
        source = FromSupersets(sharding(supersets, dictionary, budget / 2), supersets.combine)
    else:
        partitions = max(families.cores, math.ceil(2 * itemset_bytes / budget))
        source = FromItemsets(dictionary.freq, longest, partitions)
    rules = families.flat_map(expanded).flat_map(candidates.of)
    for step in steps:
        rules = look_up(rules, step, source, supersets.blocks if supersets else families)
        rules = rules.filter(len)
    return rules, source.partitions


def _expanded(shortest: int, longest: int, families: ItemsetArray) -> Iterator[ItemsetArray]:
    return (itemsets for itemsets, _ in expand(families, shortest, longest))


def _replicated(
    families: Dataset[ItemsetArray],
    expanded: Callable[[ItemsetArray], Iterator[ItemsetArray]],
    supersets: Supersets | None,
    dictionary: ItemDictionary,
    tasks: int,
) -> Dataset[tuple[ItemsetArray, SupportIndex]]:
    """For each task, all the itemsets and an index of all the counts."""
    source, shards = None, None
    if supersets:
        source = FromSupersets(sharding(supersets, dictionary, budget=None), supersets.combine)
        shards = supersets.blocks.map_partitions(source.route).map(lambda routed: routed.block)
    own_counts = FromItemsets(dictionary.freq, ANY_LENGTH)

    def build(
        blocks: Iterator[ItemsetArray], shards: Iterator[Any]
    ) -> tuple[ItemsetArray, SupportIndex]:
        itemsets = [some for block in blocks for some in expanded(block)]
        if source:
            return ItemsetArray.concat(itemsets), source.index(shards)
        table = own_counts.index(iter(itemsets))
        return table.itemsets[: sum(map(len, itemsets))], table  # one copy serves as both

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
