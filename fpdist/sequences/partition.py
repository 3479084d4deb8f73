"""Step 2, partition: give each prefix to a group, which finds all the patterns that begin with it.

A prefix with too much work for one group goes to several, and each takes a part of its search. One
with too many sequences for a worker's memory is replaced by its extensions.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.engine.dataset import Broadcast, Dataset, Routed
from fpdist.errors import LimitError
from fpdist.fpgrowth.count import Counted
from fpdist.fpgrowth.partition import Groups
from fpdist.kernels.itemsets import Array
from fpdist.sequences.arrays import PatternArray, RuleColumns, item_numbers, items_of, open_steps
from fpdist.sequences.prefixes import EMPTY_PATTERN, PrefixTree
from fpdist.sequences.searcher import BYTES_PER_EVENT, Query, included
from fpdist.sequences.survey import Survey, survey

MOST_GROUPS = 100_000
MOST_HEAVY = 2000
PIECES = 16  # of work per group; handing them out in turn evens out the estimate's errors
GROUPS_PER_THREAD = 3  # threads take the next group as they finish, which evens them out further
WORK_PER_GROUP = 1e5  # less is not worth a group
# A very long sequence holds most items, but a group gets it only once, so it counts as this long.
LONG_SEQUENCE = 10_000


@dataclass(frozen=True)
class Partitioning:
    """What every task of the next two steps must know."""

    query: Query
    tree: PrefixTree
    groups: Groups
    """Of the tree's nodes."""
    heavy: PatternArray
    """Those of the replaced prefixes that belong to the result. No group finds them."""
    checksum: int
    capacity: float
    """The events that a group can hold."""


def partition(counted: Counted, query: Query, caution: float = 1) -> Partitioning:
    """With more `caution`, groups are planned to be that many times smaller than they may be."""
    blocks, totals, settings = counted.baskets, counted.totals, query.settings
    capacity = blocks.memory_budget(settings.of_items) / BYTES_PER_EVENT
    room = capacity / caution / (2 if query.rules else 1)  # rules need the mirrored sequences too
    tree = PrefixTree.of_items(query.dictionary)
    prefixes, surveys = np.arange(len(tree)), list[Survey]()

    if math.sqrt(2 * totals.pairs * totals.rows) <= room:  # at least the number of events
        base = tree.freq * totals.items / max(totals.rows, 1)
        # A common prefix has more sequences to read, and more patterns to read them for.
        work = base * np.sqrt(tree.freq / query.dictionary.min_count[query.dictionary.segment])
        most = blocks.cores * (GROUPS_PER_THREAD if blocks.shares_memory else 1)
        groups = settings.num_partitions or int(np.clip(work.sum() // WORK_PER_GROUP, 1, most))
        parts = (2 * groups * work / max(work.sum(), 1)).clip(1, groups)
    else:
        sizes = _events_by_item(blocks, query.dictionary)
        while len(heavy := prefixes[sizes[prefixes] > room]):
            _check_few(len(surveys) + len(heavy))
            for found in survey(blocks, query, tree, heavy):
                freq = found.extensions.counts
                sizes = np.append(sizes, sizes[found.node] * freq / tree.freq[found.node])
                tree = tree.with_children(found.node, found.extensions.lasts, freq)
                surveys.append(found)
            prefixes = np.setdiff1d(np.arange(len(tree)), [found.node for found in surveys])
        work, parts = sizes[prefixes], np.ones(len(prefixes))
        groups = max(settings.num_partitions or blocks.cores, math.ceil(work.sum() / room))

    groups = min(groups, MOST_GROUPS)
    first = (np.cumsum(work) - work) * groups * PIECES / max(work.sum(), 1)
    assigned = Groups.of(
        prefixes, first.astype(np.int64), parts.clip(max=groups).astype(np.int64), groups
    )
    return Partitioning(
        query, tree, assigned, _patterns_of(surveys, tree, query), totals.checksum, capacity
    )


def _check_few(heavy: int) -> None:
    if heavy > MOST_HEAVY:
        raise LimitError(
            f"More than {MOST_HEAVY:,} patterns each occur in more sequences than a worker can "
            "hold. Raise `worker_memory_mb`, or leave out the commonest items with `exclude_items`."
        )


def _events_by_item(blocks: Dataset[BasketBlock], dictionary: ItemDictionary) -> Array:
    """For each item, the events in the sequences that have it."""
    shares = blocks.map_partitions(partial(_count_events, blocks.broadcast(dictionary)))
    (sizes,) = shares.shuffle(1, ordered=False).map_partitions(lambda some: [sum(some)]).collect()
    return np.zeros(len(dictionary)) + sizes


def _count_events(
    dictionary: Broadcast[ItemDictionary], blocks: Iterator[BasketBlock]
) -> Iterator[Routed[Array]]:
    sizes = np.zeros(len(dictionary.value))
    for block in blocks:
        assert block.lines
        numbers, lines = item_numbers(block, dictionary.value), block.lines.baskets
        lengths = lines.sums(numbers[lines.items] >= 0).clip(max=LONG_SEQUENCE)
        sizes[numbers[numbers >= 0]] += block.tid_lists.sums(lengths[block.tid_lists.items])[
            numbers >= 0
        ]
    yield Routed(0, sizes)


def _patterns_of(surveys: list[Survey], tree: PrefixTree, query: Query) -> PatternArray:
    settings, nodes = query.settings, np.array([found.node for found in surveys], np.int64)
    patterns, paths = tree.patterns(nodes), tree.paths(nodes)
    wanted = patterns.lengths >= settings.min_length
    wanted &= patterns.sums(included(query.dictionary, settings)[items_of(patterns.items)]) > 0
    wanted &= np.array([found.is_closed for found in surveys], bool)

    rules = RuleColumns.allocate(len(nodes))
    for row, found in enumerate(surveys):
        last_step = paths[row][open_steps(tree.code[paths[row]])][-1]
        if (before := tree.parent[last_step]) != EMPTY_PATTERN:
            is_rule = tree.freq[found.node] / tree.freq[before] >= settings.min_confidence
            rules.antecedent_freq[row] = tree.freq[before] if is_rule else 0
            rules.reverse_freq[row], rules.median_gap[row] = found.reverse_freq, found.median_gap
    return PatternArray(patterns, rules if query.rules else None).take(np.flatnonzero(wanted))
