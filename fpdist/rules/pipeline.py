"""From itemsets to rules: generate the candidates, and filter them by their support counts.

If those counts fit in a task, every task gets them all and looks them up itself. If not, they
are partitioned: see `suffixes` and `lookup`.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import Families, members
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.kernels.itemsets import Array
from fpdist.rules.filter import Filter, by_measures, filters
from fpdist.rules.generate import Candidates
from fpdist.rules.lookup import look_up
from fpdist.rules.suffixes import BySuffix
from fpdist.rules.support import FromSupersets, Supersets, sharding
from fpdist.rules.table import Holds, ItemsetTable, SupportIndex, table_bytes
from fpdist.settings import Settings

ITEMS_PER_TASK = 100_000  # fewer are not worth a task of their own
MOST_COPIES = 16  # each task builds the whole index, so more of them would gain little
TABLE_SHARE = 0.6  # of a task's memory budget, for one partition's itemsets
REPLICATED_SHARE = 0.5  # of a task's memory budget, for counts that every task gets


class LazyRules(NamedTuple):
    blocks: Dataset[RuleArray]
    partitions: int


class _Everything(NamedTuple):
    itemsets: ItemsetArray
    """Those of two or more items."""
    counts: SupportIndex


def association_rules(
    itemsets: Itemsets, supersets: Supersets | None, dictionary: ItemDictionary, settings: Settings
) -> LazyRules:
    """Without `supersets`, the itemsets have all the counts that their rules need."""
    steps = filters(dictionary, settings, itemsets.longest)
    maker = _RuleMaker(itemsets, dictionary, settings, Candidates(dictionary, settings), steps)
    budget = itemsets.families.memory_budget(settings)
    size = table_bytes(itemsets.count, itemsets.items)
    if supersets:
        size += 4 * itemsets.items + 16 * supersets.totals.items + 64 * supersets.totals.rows
    else:  # dividing a table saves memory even where threads share it
        budget = min(budget, settings.worker_memory_mb << 20)

    if size < REPLICATED_SHARE * budget:
        return maker.replicated(supersets)
    if supersets:
        return maker.partitioned_by_last_item(supersets, budget / 2)
    return maker.partitioned_by_suffix(TABLE_SHARE * budget)


@dataclass(frozen=True)
class _RuleMaker:
    """It holds datasets, so the functions that its methods send to tasks must not refer to it."""

    itemsets: Itemsets
    dictionary: ItemDictionary
    settings: Settings
    candidates: Candidates
    steps: list[Filter]

    def replicated(self, supersets: Supersets | None) -> LazyRules:
        """Each task gets all the itemsets and an index of all the counts."""
        families, longest = self.itemsets.families, lengths(self.settings)[1]
        most_tasks = min(families.cores, MOST_COPIES)
        tasks = int(np.clip(self.itemsets.items // ITEMS_PER_TASK, 1, most_tasks))
        if supersets:
            plan = sharding(supersets, self.dictionary, budget=None)
            source = FromSupersets(plan, supersets.combine)
            shards = supersets.blocks.map_partitions(source.route).map(lambda routed: routed.block)
            build = partial(_with_supersets, self.settings, source)
        else:
            holds = Holds.ALL_MINED if self.itemsets.are_from_search else Holds.ALL_LOADED
            shards, build = None, partial(_with_table, longest, self.dictionary.freq, holds)
        share = partial(_share_of_rules, self.candidates, self.steps, tasks)
        rules = families.replicate(shards, tasks, build).map_partitions_with_index(share)
        return LazyRules(rules.filter(len), tasks)

    def partitioned_by_last_item(self, supersets: Supersets, budget: float) -> LazyRules:
        source = FromSupersets(sharding(supersets, self.dictionary, budget), supersets.combine)
        itemsets = self.itemsets.families.flat_map(partial(_longer_members, self.settings))
        rules = itemsets.flat_map(self.candidates.of)
        for step in self.steps:
            shards = supersets.blocks.map_partitions(source.route)
            rules = look_up(rules.filter(len), step, source, shards)
        return LazyRules(rules.filter(len), source.partitions)

    def partitioned_by_suffix(self, budget: float) -> LazyRules:
        families, dictionary, settings = self.itemsets.families, self.dictionary, self.settings
        single = settings.max_consequent_length == 1
        source = BySuffix.of(families, dictionary, lengths(settings)[1], budget)
        rules, steps = source.candidates(families, self.candidates, single), self.steps
        if single:  # they are confident already, which is the first step
            rules = rules.map(partial(by_measures, dictionary=dictionary, settings=settings))
            steps = steps[1:]
        for step in steps:
            rules = look_up(rules.filter(len), step, source, families.map_partitions(source.route))
        return LazyRules(rules.filter(len), source.partitions)


def _longer_members(settings: Settings, families: Families) -> Iterator[ItemsetArray]:
    """The itemsets that can make a rule."""
    shortest, longest = lengths(settings)
    return members(max(shortest, 2), longest, families)


def _with_table(
    longest: int, item_freq: Array, holds: Holds, families: Iterator[Families], _: Iterator[Any]
) -> _Everything:
    table = ItemsetTable(list(families), longest, item_freq, holds)
    return _Everything(table.longer_itemsets(), table)


def _with_supersets(
    settings: Settings, source: FromSupersets, families: Iterator[Families], shards: Iterator[Any]
) -> _Everything:
    parts = [itemsets for block in families for itemsets in _longer_members(settings, block)]
    itemsets = ItemsetArray.concat(parts)
    del parts
    return _Everything(itemsets, source.index(shards))


def _share_of_rules(
    candidates: Candidates,
    steps: list[Filter],
    tasks: int,
    task: int,
    everything: Iterator[_Everything],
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
