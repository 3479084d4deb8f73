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
from fpdist.engine.dataset import Broadcast, Dataset, Routed
from fpdist.errors import LimitError
from fpdist.fpgrowth.count import Counted
from fpdist.fpgrowth.partition import Groups
from fpdist.kernels.itemsets import Array
from fpdist.kernels.sequences.shard import add_suffix_sizes
from fpdist.sequences.arrays import (
    PatternArray,
    RuleColumns,
    SequenceArray,
    item_numbers,
    items_of,
    open_steps,
)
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
LARGE_PREFIX = 0.25  # of a group
LONGER_HOLDERS = 2  # the sequences that hold a longer prefix may be so many times as long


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
    room, tree = capacity / caution, PrefixTree.of_items(query.dictionary)
    most_groups = blocks.cores * (GROUPS_PER_THREAD if blocks.shares_memory else 1)

    most_events = math.sqrt(2 * totals.pairs * totals.rows)
    if most_events * (2 if query.rules else 1) <= room:  # rules need the mirror images too
        prefixes, surveys = np.arange(len(tree)), list[Survey]()
        work = _work(tree.freq * totals.items / max(totals.rows, 1), tree, prefixes, query)
        wanted = int(np.clip(work.sum() // WORK_PER_GROUP, 1, most_groups))
        groups = _by_work(prefixes, work, min(settings.num_partitions or wanted, MOST_GROUPS))
    else:
        tree, sizes, surveys = _without_heavy_prefixes(blocks, query, tree, room)
        prefixes = np.setdiff1d(np.arange(len(tree)), [found.node for found in surveys])
        work = _work(sizes[prefixes], tree, prefixes, query)
        least = min(settings.num_partitions or blocks.cores, MOST_GROUPS)
        groups = _by_size(prefixes, sizes[prefixes] / room, work, least)
    heavy = _patterns_of(surveys, tree, query)
    return Partitioning(query, tree, groups, heavy, totals.checksum, capacity)


def _work(events: Array, tree: PrefixTree, prefixes: Array, query: Query) -> Array:
    """A common prefix has more sequences to read, and more patterns to read them for."""
    min_count = query.dictionary.min_count[query.dictionary.segment[items_of(tree.code[prefixes])]]
    work: Array = events * np.sqrt(tree.freq[prefixes] / min_count)
    return work


def _parts(work: Array, groups: int) -> Array:
    """Among how many of so many groups each prefix's search is divided."""
    parts: Array = (2 * groups * work / max(work.sum(), 1)).clip(1, groups).astype(np.int64)
    return parts


def _by_work(prefixes: Array, work: Array, groups: int) -> Groups:
    """Where any group could hold all the sequences."""
    first = (np.cumsum(work) - work) * groups * PIECES / max(work.sum(), 1)
    return Groups.of(prefixes, first.astype(np.int64), _parts(work, groups), groups)


def _by_size(prefixes: Array, fill: Array, work: Array, least: int) -> Groups:
    """Groups that each fit a worker, of whose room each prefix would `fill` a share, at most 1.

    A large prefix, or each part of it, has a group to itself. The others share groups in turn.
    """
    load = np.maximum(fill, work * least / max(work.sum(), 1))
    is_large, parts = load > LARGE_PREFIX, _parts(work, least)
    own_groups, small = np.where(is_large, parts, 0), np.where(is_large, 0, load)
    shared = own_groups.sum() + (np.cumsum(small) - small) // (1 - LARGE_PREFIX)
    first = np.where(is_large, np.cumsum(own_groups) - own_groups, shared).astype(np.int64)
    return Groups.of(prefixes, first, parts, int((first + parts).max(initial=1)))


def _without_heavy_prefixes(
    blocks: Dataset[BasketBlock], query: Query, tree: PrefixTree, room: float
) -> tuple[PrefixTree, Array, list[Survey]]:
    """The tree, grown until each leaf's events fit the room; those events; and its inner nodes."""
    sizes, surveys = _events_by_item(blocks, query), list[Survey]()
    heavy = np.flatnonzero(sizes > room)
    while len(heavy):
        _check_few(len(surveys) + len(heavy))
        first_new = len(tree)
        for found in survey(blocks, query, tree, heavy):
            freq = found.extensions.counts
            share = np.minimum(LONGER_HOLDERS * freq / tree.freq[found.node], 1)
            sizes = np.append(sizes, sizes[found.node] * share)
            tree = tree.with_children(found.node, found.extensions.lasts, freq)
            surveys.append(found)
        heavy = first_new + np.flatnonzero(sizes[first_new:] > room)
    return tree, sizes, surveys


def _check_few(heavy: int) -> None:
    if heavy > MOST_HEAVY:
        raise LimitError(
            f"More than {MOST_HEAVY:,} patterns each occur in more sequences than a worker can "
            "hold. Raise `worker_memory_mb`, or leave out the commonest items with `exclude_items`."
        )


def _events_by_item(blocks: Dataset[BasketBlock], query: Query) -> Array:
    """For each item, the events that its group would be sent for it."""
    shares = blocks.map_partitions(partial(_count_events, blocks.broadcast(query)))
    (sizes,) = shares.shuffle(1, ordered=False).map_partitions(lambda some: [sum(some)]).collect()
    events: Array = np.zeros(len(query.dictionary)) + sizes
    return events


def _count_events(
    shared: Broadcast[Query], blocks: Iterator[BasketBlock]
) -> Iterator[Routed[Array]]:
    query = shared.value
    sizes, whole = np.zeros(len(query.dictionary), np.int64), query.settings.target == "closed"
    for block in blocks:
        numbers = item_numbers(block, query.dictionary)
        for mirrored in (False, True) if query.rules else (False,):
            codes = SequenceArray.of(block, numbers, mirrored).codes
            add_suffix_sizes(codes.packed, whole, LONG_SEQUENCE, np.zeros_like(sizes), sizes)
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
