"""Choose the rules for a page in the tasks that hold them. The driver gets only the chosen.

No one measure finds the good rules: lift favours the rare, support the obvious. And the best
rules of a result are mostly about the same few items. So several lists are kept, the best by each
measure in each segment and the best of each item, and they take turns to fill the page.

Rules come as Arrow tables: the two sides as lists of item numbers, and columns of numbers.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import offsets_of
from fpdist.columns import ANTECEDENT, CONSEQUENT
from fpdist.engine.dataset import Dataset, Routed
from fpdist.report.leaders import Array, Leaders, Ranked

SIDES = [ANTECEDENT, CONSEQUENT]
RULES_PER_SIDE = 4  # that the page shows for a picked item
MOST_PER_SIDE = 15
OVERALL_SHARE = 10  # the best of the whole result get one part in this many, before any item
CORES_PER_MERGE = 16

Rankings = Callable[[pa.Table], list[list[Array]]]
"""For each measure to choose by, the leading one first: each rule's score and tie-breaker."""


class Choice(NamedTuple):
    rules: pa.Table | None
    """None if there are none."""
    per_item: Array
    """For each side and item number, how many of all the rules have that item there."""
    per_segment: Array


@dataclass(frozen=True)
class Grouping:
    """What tasks need of the item dictionary."""

    segment: Array
    value: Array
    segments: int
    values: int


def choose(
    rules: Dataset[pa.Table], rankings: Rankings, dictionary: ItemDictionary, limit: int
) -> Choice:
    """Up to `limit` rules, the same however they are partitioned, and the counts of them all."""
    sizes = len(dictionary.baskets), len(dictionary.values)
    grouping = rules.broadcast(Grouping(dictionary.segment, dictionary.value, *sizes))

    def shortlist(tables: Iterator[pa.Table]) -> Iterator[Choice]:
        kept = Shortlist(grouping.value, rankings, limit)
        for table in tables:
            kept.count(table)
            kept.offer(table)
        yield kept.candidates()

    def merge(choices: Dataset[Choice], partitions: int) -> Dataset[Choice]:
        def merged(parts: Iterator[Choice]) -> Iterator[Choice]:
            kept = Shortlist(grouping.value, rankings, limit)
            for part in parts:
                kept.add(part)
            yield kept.page() if partitions == 1 else kept.candidates()

        routed = choices.map_partitions_with_index(
            lambda index, parts: (Routed(index % partitions, part) for part in parts)
        )
        return routed.shuffle(partitions, ordered=False).map_partitions(merged)

    choices = rules.map_partitions(shortlist)
    if (partitions := rules.cores // CORES_PER_MERGE) > 1:  # too much for one task to merge
        choices = merge(choices, partitions)
    chosen = merge(choices, 1).collect()
    return chosen[0] if chosen else Shortlist(grouping.value, rankings, limit).page()


class Shortlist:
    """The rules seen so far that could end up on the page."""

    def __init__(self, grouping: Grouping, rankings: Rankings, limit: int) -> None:
        self._grouping, self._rankings, self._limit = grouping, rankings, limit
        self._per_item = np.zeros((len(SIDES), len(grouping.segment)), np.int64)
        self._per_segment = np.zeros(grouping.segments, np.int64)
        self._by_measure: dict[int, Leaders] = {}
        # A group is a side of an item: over all segments, and within each.
        widths = [grouping.values, *([len(grouping.segment)] if grouping.segments > 1 else [])]
        self._by_item = [Leaders(2 * width, MOST_PER_SIDE, 4 * limit) for width in widths]
        self._tables: list[pa.Table] = []
        self._unranked = 0

    def count(self, rules: pa.Table) -> None:
        for counts, side in zip(self._per_item, SIDES, strict=True):
            counts += np.bincount(items_of(rules, side), minlength=len(counts))
        segment = segments_of(rules, self._grouping.segment)
        self._per_segment += np.bincount(segment, minlength=len(self._per_segment))

    def add(self, other: Choice) -> None:
        self._per_item += other.per_item
        self._per_segment += other.per_segment
        if other.rules:
            self.offer(other.rules)

    def offer(self, rules: pa.Table) -> None:
        wanted = np.zeros(len(rules), bool)
        for leaders, rows, groups, keys in self._entries(rules):
            wanted[leaders.passing(rows, groups, keys)[0]] = True
        if wanted.any():
            self._tables.append(rules if wanted.all() else rules.filter(wanted))
            self._unranked += int(wanted.sum())
        if self._unranked > 4 * self._limit:
            self._drop_beaten()

    def candidates(self) -> Choice:
        if self._unranked:
            self._drop_beaten()
        return Choice(next(iter(self._tables), None), self._per_item, self._per_segment)

    def page(self) -> Choice:
        if not self._tables:
            return self.candidates()
        rules, lists = self._rank()
        by_measure, by_item = lists[: len(self._by_measure)], lists[len(self._by_measure) :]
        lead, items = by_measure[0], by_item[0]
        overall = _in_turn(*(ranked.rows for ranked in by_measure))
        best_of_item = items.rows[_firsts(items.groups // 2)]
        in_order = np.concatenate(
            [
                _distinct(overall)[: self._limit // OVERALL_SHARE],
                _in_turn(lead.rows[lead.ranks < RULES_PER_SIDE], best_of_item),
                items.rows[items.ranks < RULES_PER_SIDE],
                _in_turn(overall, *(ranked.rows for ranked in by_item)),
            ]
        )
        chosen = rules.take(_distinct(in_order)[: self._limit])
        return Choice(chosen, self._per_item, self._per_segment)

    def _drop_beaten(self) -> None:
        rules, lists = self._rank()
        self._tables = [rules.take(np.unique(np.concatenate([each.rows for each in lists])))]
        self._unranked = 0

    def _rank(self) -> tuple[pa.Table, list[Ranked]]:
        rules = pa.concat_tables(self._tables).combine_chunks()
        last = _last_tie_breaker(rules)
        entries = self._entries(rules)
        return rules, [
            each.rank(rows, groups, [*keys, last]) for each, rows, groups, keys in entries
        ]

    def _entries(self, rules: pa.Table) -> Iterator[tuple[Leaders, Array, Array, list[Array]]]:
        """Each list, with the rules' entries for it (their rows and groups) and its keys."""
        rankings = [[np.fmax(key, -np.inf) for key in keys] for keys in self._rankings(rules)]
        rows, segment = np.arange(len(rules)), segments_of(rules, self._grouping.segment)
        for measure, keys in enumerate(rankings):
            if measure not in self._by_measure:
                # The leading measure alone can fill the page, should the others agree with it.
                total = -(-self._limit // len(rankings)) if measure else self._limit
                self._by_measure[measure] = Leaders(self._grouping.segments, total, total)
            yield self._by_measure[measure], rows, segment, keys

        rows = np.concatenate([np.repeat(rows, _lengths(rules, side)) for side in SIDES])
        numbers = [items_of(rules, side) for side in SIDES]
        values = (
            [self._grouping.value[items] for items in numbers] if self._by_item[1:] else numbers
        )
        for leaders, (left, right) in zip(self._by_item, [values, numbers], strict=False):
            yield leaders, rows, np.concatenate([2 * left, 2 * right + 1]), rankings[0]


def items_of(rules: pa.Table, side: str) -> Array:
    """The item numbers on one side of all the rules, end to end."""
    return np.asarray(pc.list_flatten(rules[side]))


def segments_of(rules: pa.Table, segment_of_item: Array) -> Array:
    return np.asarray(segment_of_item[np.asarray(pc.list_element(rules[CONSEQUENT], 0))])


def _lengths(rules: pa.Table, side: str) -> Array:
    return np.asarray(pc.list_value_length(rules[side]))


def _last_tie_breaker(rules: pa.Table) -> Array:
    """Shorter rules come first. Among those of one length, a hash of the items decides."""
    key = np.zeros(len(rules))
    for salt, side in enumerate(SIDES, 1):
        lengths = _lengths(rules, side)
        mixed = (2 * items_of(rules, side).astype(np.uint64) + salt) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
        sums = np.concatenate([np.zeros(1, np.uint64), np.cumsum(mixed)])[offsets_of(lengths)]
        key += np.diff(sums) / 2.0**65 - lengths
    return key


def _in_turn(*lists: Array) -> Array:
    turns = np.concatenate([np.arange(len(rows)) for rows in lists])
    return np.concatenate(lists)[np.argsort(turns, kind="stable")]


def _firsts(values: Array) -> Array:
    """The ascending places where each value first occurs."""
    return np.sort(np.unique(values, return_index=True)[1])


def _distinct(rows: Array) -> Array:
    return np.asarray(rows[_firsts(rows)])
