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
from fpdist.present.report.leaders import Array, Leaders, Ranked

SIDES = [ANTECEDENT, CONSEQUENT]
RULES_PER_SIDE = 4  # that the page shows for a picked item
MOST_PER_SIDE = 15
OVERALL_SHARE = 10  # the best of the whole result get one part in this many, before any item
CORES_PER_MERGE = 16

Rankings = Callable[[pa.Table], list[list[Array]]]
"""For each measure to choose by, the leading one first: each rule's score and tie-breaker.

Neither may be NaN.
"""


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


class Arrays(NamedTuple):
    """A table of rules, in the forms that the lists need."""

    lengths: list[Array]  # of each side
    items: list[Array]  # of each side, end to end
    segment: Array
    keys: list[list[Array]]


def choose(
    rules: Dataset[pa.Table], rankings: Rankings, dictionary: ItemDictionary, limit: int
) -> Choice:
    """Up to `limit` rules, the same however they are partitioned, and the counts of them all."""
    sizes = len(dictionary.baskets), len(dictionary.values)
    grouping = rules.broadcast(Grouping(dictionary.segment, dictionary.value, *sizes))

    def shortlist(tables: Iterator[pa.Table]) -> Iterator[Choice]:
        kept = Shortlist(grouping.value, rankings, limit)
        for table in tables:
            kept.add_rules(table)
        yield kept.candidates()

    def merge(choices: Dataset[Choice], partitions: int) -> Dataset[Choice]:
        def merged(parts: Iterator[Choice]) -> Iterator[Choice]:
            kept = Shortlist(grouping.value, rankings, limit)
            for part in parts:
                kept.add_choice(part)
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
        self._by_measure: list[Leaders] = []
        # Here a group is one side of an item: over all segments, and then within each. For each
        # list, the group of each side and item number.
        ways = [grouping.value, np.arange(len(grouping.segment))][: min(grouping.segments, 2)]
        self._by_item = [
            (Leaders(2 * len(way), MOST_PER_SIDE, 4 * limit), np.stack([2 * way, 2 * way + 1]))
            for way in ways
        ]
        self._tables: list[pa.Table] = []
        self._unranked = 0

    def add_rules(self, table: pa.Table) -> None:
        rules = self._arrays(table)
        for counts, items in zip(self._per_item, rules.items, strict=True):
            counts += np.bincount(items, minlength=len(counts))
        self._per_segment += np.bincount(rules.segment, minlength=len(self._per_segment))
        self._offer(table, rules)

    def add_choice(self, other: Choice) -> None:
        self._per_item += other.per_item
        self._per_segment += other.per_segment
        if other.rules:
            self._offer(other.rules, self._arrays(other.rules))

    def candidates(self) -> Choice:
        if self._unranked:
            self._drop_beaten()
        return Choice(next(iter(self._tables), None), self._per_item, self._per_segment)

    def page(self) -> Choice:
        if not self._tables:
            return self.candidates()
        rules, by_measure, by_item = self._rank()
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

    def _offer(self, table: pa.Table, rules: Arrays) -> None:
        wanted = np.zeros(len(table), bool)
        for leaders, rows, groups, keys in self._entries(rules):
            wanted[leaders.passing(rows, groups, keys)[0]] = True
        if wanted.any():
            self._tables.append(table if wanted.all() else table.take(np.flatnonzero(wanted)))
            self._unranked += len(self._tables[-1])
        if self._unranked > 4 * self._limit:
            self._drop_beaten()

    def _drop_beaten(self) -> None:
        rules, by_measure, by_item = self._rank()
        mentions = np.bincount(np.concatenate([ranked.rows for ranked in by_measure + by_item]))
        self._tables, self._unranked = [rules.take(np.flatnonzero(mentions))], 0

    def _rank(self) -> tuple[pa.Table, list[Ranked], list[Ranked]]:
        table = pa.concat_tables(self._tables).combine_chunks()
        rules = self._arrays(table)
        last = _last_tie_breaker(rules)
        lists = [
            leaders.rank(rows, groups, [*keys, last])
            for leaders, rows, groups, keys in self._entries(rules)
        ]
        return table, lists[: len(self._by_measure)], lists[len(self._by_measure) :]

    def _arrays(self, table: pa.Table) -> Arrays:
        lengths = [np.asarray(pc.list_value_length(table[side])) for side in SIDES]
        items = [np.asarray(pc.list_flatten(table[side]), np.intp) for side in SIDES]
        segment = self._grouping.segment[items[1][offsets_of(lengths[1])[:-1]]]
        return Arrays(lengths, items, segment, self._rankings(table))

    def _entries(self, rules: Arrays) -> Iterator[tuple[Leaders, Array, Array, list[Array]]]:
        """Each list, with the rows and groups of the entries that reach its bars, and its keys."""
        if not self._by_measure:
            # The leading measure alone can fill the page, should the others agree with it.
            totals = [self._limit] + [-(-self._limit // len(rules.keys))] * len(rules.keys[1:])
            self._by_measure = [Leaders(self._grouping.segments, n, n) for n in totals]
        for leaders, keys in zip(self._by_measure, rules.keys, strict=True):
            rows = np.flatnonzero(keys[0] >= leaders.least_scores[rules.segment])
            yield leaders, rows, rules.segment[rows], keys

        keys = rules.keys[0]
        for leaders, group_of in self._by_item:
            entries = []
            for groups, items, lengths in zip(group_of, rules.items, rules.lengths, strict=True):
                bars = leaders.least_scores[groups]
                places = np.flatnonzero(np.repeat(keys[0], lengths) >= bars.take(items))
                rows = np.repeat(np.arange(len(lengths)), lengths)[places]
                entries.append([rows, groups[items[places]]])
            rows, groups = np.concatenate(entries, axis=1)
            yield leaders, rows, groups, keys


def _last_tie_breaker(rules: Arrays) -> Array:
    """Shorter rules come first. Among those of one length, a hash of the items decides."""
    key = np.zeros(len(rules.segment))
    for salt, (items, lengths) in enumerate(zip(rules.items, rules.lengths, strict=True), 1):
        mixed = (2 * items.astype(np.uint64) + salt) * np.uint64(0x9E3779B97F4A7C15)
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
