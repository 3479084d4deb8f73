"""Prefixes whose sequences no worker could hold are counted where the sequences lie.

Each block is searched for the prefix and its extensions, and the findings are added up. The
frequent extensions then take the prefix's place, as in MLlib.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.engine.dataset import Broadcast, Dataset, Routed
from fpdist.kernels.itemsets import Array
from fpdist.sequences.arrays import NO_TIMES, SequenceArray, item_numbers, items_of, open_steps
from fpdist.sequences.prefixes import EMPTY_PATTERN, PrefixTree
from fpdist.sequences.searcher import Query, Searcher


@dataclass(frozen=True)
class Survey:
    """Of one prefix, in all the sequences."""

    node: int
    extensions: ItemsetArray
    """The frequent ones."""
    reverse_freq: int
    median_gap: float
    is_closed: bool


@dataclass(frozen=True)
class _Findings:
    """Of one prefix, in one block."""

    node: int
    extensions: ItemsetArray
    reverse_freq: int
    gaps: Array
    fitting: list[Array] | None
    """For closed patterns, if the block has the prefix: the items that fit each of its slots."""


def survey(
    blocks: Dataset[BasketBlock], query: Query, tree: PrefixTree, nodes: Array
) -> list[Survey]:
    shared, reducers = blocks.broadcast((query, tree)), min(blocks.cores, len(nodes))
    findings = blocks.flat_map(partial(_search_block, shared, nodes, reducers))
    surveys = findings.shuffle(reducers, ordered=False).map_partitions(partial(_add_up, shared))
    return sorted(surveys.collect(), key=lambda found: found.node)


def _search_block(
    shared: Broadcast[tuple[Query, PrefixTree]], nodes: Array, reducers: int, block: BasketBlock
) -> Iterator[Routed[_Findings]]:
    query, tree = shared.value
    numbers = item_numbers(block, query.dictionary)
    forward = Searcher(query, SequenceArray.of(block, numbers), len(block.weights))
    if query.rules and (tree.parent[nodes] != EMPTY_PATTERN).any():  # a single item is no rule
        mirrored = Searcher(query, SequenceArray.of(block, numbers, True), len(block.weights))
    for index, node in enumerate(nodes):
        pattern = tree.patterns(nodes[index : index + 1]).items
        search = partial(_found, tree.for_search(nodes[index : index + 1]))
        is_rule = query.rules and open_steps(pattern).sum() > 1
        is_closed_asked = query.settings.target == "closed"
        reverse_freq, gaps, fitting = 0, NO_TIMES, None
        if (is_rule or is_closed_asked) and (own := search(forward, len(pattern), rules=True)):
            gaps = forward.last_gaps(own.counts[0]) if is_rule else NO_TIMES
            fitting = forward.items_that_fit(pattern) if is_closed_asked else None
        if is_rule:
            reverse_freq = int(search(mirrored, len(pattern)).counts.sum())
        extensions = ItemsetArray.empty()
        if len(pattern) != query.settings.max_length:
            extensions = search(forward, len(pattern) + 1)
        yield Routed(index % reducers, _Findings(node, extensions, reverse_freq, gaps, fitting))


def _found(nodes: Array, searcher: Searcher, length: int, rules: bool = False) -> ItemsetArray:
    """All the patterns of this length that begin with the prefix, however rare."""
    goal = searcher.goal(nodes, np.ones_like(searcher.query.dictionary.min_count))
    goal.items["included"] = True
    goal = goal._replace(
        min_length=length, max_length=length, closed=False, rules=rules, min_confidence=0.0
    )
    return ItemsetArray.concat([block.codes for block in searcher.patterns(goal)])


def _add_up(
    shared: Broadcast[tuple[Query, PrefixTree]], findings: Iterator[_Findings]
) -> Iterator[Survey]:
    dictionary = shared.value[0].dictionary
    extensions: dict[int, ItemsetArray] = defaultdict(ItemsetArray.empty)
    reverse_freq: dict[int, int] = defaultdict(int)
    gaps: dict[int, list[Array]] = defaultdict(list)
    fitting: dict[int, list[list[Array]]] = defaultdict(list)
    for some in findings:
        extensions[some.node] = ItemsetArray.concat(
            [extensions[some.node], some.extensions]
        ).merged()
        reverse_freq[some.node] += some.reverse_freq
        gaps[some.node].append(some.gaps)
        fitting[some.node] += [some.fitting] if some.fitting else []
    for node, counted in extensions.items():
        min_count = dictionary.min_count[dictionary.segment[items_of(counted.firsts)]]
        all_gaps = np.concatenate(gaps.pop(node))
        slots = zip(*fitting[node], strict=True)
        yield Survey(
            node,
            counted.where(counted.counts >= min_count),
            reverse_freq[node],
            float(np.median(all_gaps)) if len(all_gaps) else 0.0,
            is_closed=not any(len(reduce(np.intersect1d, slot)) for slot in slots),
        )
