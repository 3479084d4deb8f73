"""Choose the rules for a page in the tasks that hold them. The driver gets only the chosen.

No one measure finds the good rules: lift favours the rare, support the obvious. And the best
rules of a result are mostly about the same few items. So several lists are kept, the best by each
measure in each segment and the best of each item, and they take turns to fill the page.

Rules come as Arrow tables: the two sides as lists of item numbers, and columns of numbers.
"""

import math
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
SPARE = 4  # a task keeps this many pages' worth of rules before it drops the beaten ones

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
    """What tasks need of the item dictionary. An item has a number in each of its segments."""

    segment: Array
    """Of each item number."""
    value: Array
    """Of each item number: which item it is, whatever its segment."""
    segments: int


class Arrays(NamedTuple):
    """A table of rules, in the forms that the lists need."""

    lengths: list[Array]
    """For each side: its number of items in each rule."""
    items: list[Array]
    """For each side: the items of all the rules, end to end."""
    segment: Array
    keys: list[list[Array]]
    """What the `Rankings` give."""


class Entries(NamedTuple):
    """What some rules offer to one list. Entry i is the rule in rows[i], within groups[i]."""

    leaders: Leaders
    rows: Array
    groups: Array
    keys: list[Array]


class ItemList(NamedTuple):
    """The best rules of each item. A group is one side of an item."""

    leaders: Leaders
    group_of: Array
    """For each side and item number."""

    @classmethod
    def of(cls, item_of: Array, limit: int) -> "ItemList":
        """Item numbers with the same `item_of` share their groups."""
        leaders = Leaders(len(SIDES) * len(item_of), MOST_PER_SIDE, SPARE * limit)
        return cls(leaders, np.stack([len(SIDES) * item_of + side for side in range(len(SIDES))]))

    def entries(self, rules: Arrays) -> Entries:
        """By the leading measure: an entry for each item of a rule that reaches that item's bar."""
        keys, all_rows, all_groups = rules.keys[0], [], []
        for groups, items, lengths in zip(self.group_of, rules.items, rules.lengths, strict=True):
            bars = self.leaders.least_scores[groups]
            places = np.flatnonzero(np.repeat(keys[0], lengths) >= bars.take(items))
            all_rows.append(np.repeat(np.arange(len(lengths)), lengths)[places])
            all_groups.append(groups[items[places]])
        return Entries(self.leaders, np.concatenate(all_rows), np.concatenate(all_groups), keys)


def choose(
    rules: Dataset[pa.Table], rankings: Rankings, dictionary: ItemDictionary, limit: int
) -> Choice:
    """Up to `limit` rules, the same however they are partitioned, and the counts of them all."""
    segments = len(dictionary.baskets)
    grouping = rules.broadcast(Grouping(dictionary.segment, dictionary.value, segments))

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
        self._by_item = [ItemList.of(grouping.value, limit)]  # over all segments
        if grouping.segments > 1:  # and within each
            self._by_item.append(ItemList.of(np.arange(len(grouping.segment)), limit))
        self._tables: list[pa.Table] = []
        self._unranked = 0  # how many of their rules came since the last `_drop_beaten`

    def add_rules(self, table: pa.Table) -> None:
        """Count these rules, and keep those that could be chosen."""
        rules = self._arrays(table)
        for counts, items in zip(self._per_item, rules.items, strict=True):
            counts += np.bincount(items, minlength=len(counts))
        self._per_segment += np.bincount(rules.segment, minlength=len(self._per_segment))
        self._offer(table, rules)

    def add_choice(self, other: Choice) -> None:
        """Take in another shortlist's `candidates`."""
        self._per_item += other.per_item
        self._per_segment += other.per_segment
        if other.rules:
            self._offer(other.rules, self._arrays(other.rules))

    def candidates(self) -> Choice:
        """The rules that some list still holds, for another shortlist to merge."""
        if self._unranked:
            self._drop_beaten()
        return Choice(next(iter(self._tables), None), self._per_item, self._per_segment)

    def page(self) -> Choice:
        """The final choice, once all rules have been added."""
        if not self._tables:
            return self.candidates()
        rules, by_measure, by_item = self._rank()
        lead, items = by_measure[0], by_item[0]
        overall = _in_turn(*(ranked.rows for ranked in by_measure))
        best_of_all = _distinct(overall)[: self._limit // OVERALL_SHARE]
        best_of_segments = lead.rows[lead.ranks < RULES_PER_SIDE]
        best_of_items = items.rows[_firsts(items.groups // len(SIDES))]
        for_picked_items = items.rows[items.ranks < RULES_PER_SIDE]
        the_rest = _in_turn(overall, *(ranked.rows for ranked in by_item))
        in_order = np.concatenate(
            [best_of_all, _in_turn(best_of_segments, best_of_items), for_picked_items, the_rest]
        )
        chosen = rules.take(_distinct(in_order)[: self._limit])
        return Choice(chosen, self._per_item, self._per_segment)

    def _offer(self, table: pa.Table, rules: Arrays) -> None:
        """Keep the rules that any list may want."""
        wanted = np.zeros(len(table), bool)
        for leaders, rows, groups, keys in self._entries(rules):
            wanted[leaders.passing(rows, groups, keys)[0]] = True
        if wanted.any():
            self._tables.append(table if wanted.all() else table.take(np.flatnonzero(wanted)))
            self._unranked += len(self._tables[-1])
        if self._unranked > SPARE * self._limit:
            self._drop_beaten()

    def _drop_beaten(self) -> None:
        """Rank what is kept, and let go of the rules that are on no list."""
        rules, by_measure, by_item = self._rank()
        mentions = np.bincount(np.concatenate([ranked.rows for ranked in by_measure + by_item]))
        self._tables, self._unranked = [rules.take(np.flatnonzero(mentions))], 0

    def _rank(self) -> tuple[pa.Table, list[Ranked], list[Ranked]]:
        """The kept rules as one table, and its rows on the lists by measure and by item."""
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
        first_of_consequent = items[-1][offsets_of(lengths[-1])[:-1]]
        segment = self._grouping.segment[first_of_consequent]
        return Arrays(lengths, items, segment, self._rankings(table))

    def _entries(self, rules: Arrays) -> Iterator[Entries]:
        """For each list, those that reach its bars. In a list by measure, a group is a segment."""
        if not self._by_measure:
            # The leading measure alone can fill the page, should the others agree with it.
            share = math.ceil(self._limit / len(rules.keys))
            totals = [self._limit, *(share for _ in rules.keys[1:])]
            self._by_measure = [Leaders(self._grouping.segments, n, n) for n in totals]
        for leaders, keys in zip(self._by_measure, rules.keys, strict=True):
            rows = np.flatnonzero(keys[0] >= leaders.least_scores[rules.segment])
            yield Entries(leaders, rows, rules.segment[rows], keys)
        for item_list in self._by_item:
            yield item_list.entries(rules)


def _last_tie_breaker(rules: Arrays) -> Array:
    """Shorter rules come first. Among those of one length, a hash of the items decides."""
    key = np.zeros(len(rules.segment))
    for salt, (items, lengths) in enumerate(zip(rules.items, rules.lengths, strict=True), 1):
        hashes = _scrambled(2 * items.astype(np.uint64) + salt)
        running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(hashes)])
        of_side = np.diff(running[offsets_of(lengths)])
        key += of_side / 2.0**65 - lengths  # both hashes add up to less than one item
    return key


def _scrambled(numbers: Array) -> Array:
    """A 64-bit hash of each."""
    mixed = numbers * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93))


def _in_turn(*lists: Array) -> Array:
    """The first of each list, then the second of each, and so on."""
    turns = np.concatenate([np.arange(len(rows)) for rows in lists])
    return np.concatenate(lists)[np.argsort(turns, kind="stable")]


def _firsts(values: Array) -> Array:
    """The ascending places where each value first occurs."""
    return np.sort(np.unique(values, return_index=True)[1])


def _distinct(rows: Array) -> Array:
    return np.asarray(rows[_firsts(rows)])
