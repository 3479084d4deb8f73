"""What differs between two sets of baskets, by more than chance explains.

The candidates are the itemsets and rules that pass the thresholds on either side. The split has
had a hand in choosing them, so alpha is divided among all that the items could have made.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import comb, log
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import expand, labels
from fpdist.arrays.itemsets import ItemsetArray, rows_by
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import Sums, as_indices, find_rows, with_freq
from fpdist.columns import CONSEQUENT_VALUE, FREQ, ITEM, VALUE
from fpdist.engine.dataset import Dataset, Routed
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.rank import lengths
from fpdist.kernels.itemsets import Array
from fpdist.kernels.tails import two_sided
from fpdist.rules import baskets
from fpdist.rules.baskets import BasketCounter, to_count, to_value
from fpdist.rules.evaluate import RULE_ITEMS_AT_ONCE, Recounted, ratio, recount, rule_columns
from fpdist.rules.findings import Findings
from fpdist.rules.support import Supersets, table_bytes
from fpdist.rules.trust import as_one_set, log_share_of_alpha
from fpdist.settings import Settings

SIDES = ("before", "after")
Columns = dict[str, Any]


def joint_dictionary(sides: Sequence[ItemDictionary]) -> tuple[ItemDictionary, list[Array]]:
    """The items that are frequent on either side, and each side's numbers in it."""
    segments, items = Sums(), Sums()
    for side in sides:
        columns = {n: side.segments[n].take(side.segment) for n in side.segments.column_names}
        own = with_freq(pa.table({**columns, ITEM: side.decode(side.numbers)}), side.freq)
        items.add(own.cast(items.table().schema) if items.rows else own)
        own = with_freq(side.segments, side.baskets)
        segments.add(own.cast(segments.table().schema) if segments.rows else own)
    sizes = as_indices(segments.table()[FREQ])
    joint = ItemDictionary.of(
        segments.table().drop_columns(FREQ), sizes, np.ones_like(sizes), items.table()
    )
    return joint, [
        joint.numbers_of(
            find_rows(side.segments, joint.segments)[side.segment],
            joint.places_of(side.values)[side.value],
        )
        for side in sides
    ]


def distinct(sets: Dataset[ItemsetArray], partitions: int) -> Dataset[ItemsetArray]:
    def route(block: ItemsetArray) -> Iterator[Routed[ItemsetArray]]:
        partition = (block.hashes() >> np.uint64(32)) % np.uint64(partitions)
        return (Routed(to, block.take(rows)) for to, rows in rows_by(partition))

    def each_once(blocks: Iterator[ItemsetArray]) -> Iterator[ItemsetArray]:
        once, _ = ItemsetArray.concat(list(blocks)).distinct()
        # In a fixed order, since a task that is run again must yield the same blocks.
        return once.take(np.argsort(once.hashes())).blocks(RULE_ITEMS_AT_ONCE)

    return sets.flat_map(route).shuffle(partitions).map_partitions(each_once).filter(len)


def as_rules(sets: ItemsetArray) -> Recounted:
    """The reverse of `as_one_set`."""
    plain, in_consequent = sets.with_items(sets.items >> 1), (sets.items & 1).astype(bool)
    return Recounted(RuleArray(plain.only(~in_consequent), plain.only(in_consequent), sets.counts))


def count_itemsets(
    blocks: Dataset[tuple[ItemsetArray, list[Array]]], counter: BasketCounter, values: bool
) -> Dataset[tuple[ItemsetArray, list[Array]]]:
    """Add one side's answers to each block's."""
    asks = [to_count, to_value] if values else [to_count]
    return counter.look_up(
        blocks,
        lambda block: (ask(block[0]) for ask in asks),
        lambda block, answers: (block[0], [*block[1], answers]),
    )


@dataclass(frozen=True)
class Changes:
    """Turns the counts of both sides into the columns of the changes that are significant."""

    dictionary: ItemDictionary
    settings: Settings
    baskets: Sequence[Array]
    """For each side, by segment."""
    items: int
    """No fewer than the distinct items of both sides together."""

    def of_itemsets(self, sets: ItemsetArray, answers: list[Array]) -> tuple[ItemsetArray, Columns]:
        segment = self.dictionary.segment_of(sets)
        freq = [some[: len(sets), 0].astype(np.int64) for some in answers]
        sizes = [side[segment] for side in self.baskets]
        sides: list[Columns] = [
            {FREQ: count, "support": ratio(count, size)}
            for count, size in zip(freq, sizes, strict=True)
        ]
        for side, some in zip(sides, answers if self.settings.value_col else [], strict=False):
            side[VALUE] = some[len(sets) :, baskets.VALUE].copy()
        kept, columns = self._tested(sides, freq, sizes, sets.lengths, lambda length: 1)
        return sets.take(kept), columns

    def of_rules(self, block: Recounted) -> tuple[RuleArray, Columns]:
        rules, most = block.rules, self.settings.max_consequent_length
        segment = self.dictionary.segment_of(rules.consequents)
        values = (VALUE, CONSEQUENT_VALUE) if self.settings.value_col else ()
        sides = [
            rule_columns(counted, sizes[segment])
            | {name: counted.measure(name, self.dictionary) for name in values}
            for counted, sizes in zip(block.counted, self.baskets, strict=True)
        ]
        kept, columns = self._tested(
            sides,
            [counted.freq for counted in block.counted],
            [counted.antecedents.counts for counted in block.counted],
            rules.antecedents.lengths + rules.consequents.lengths,
            lambda length: sum(comb(length, n) for n in range(1, min(most, length - 1) + 1)),
        )
        return rules.take(kept), columns

    def _tested(
        self,
        sides: list[Columns],
        hits: list[Array],
        trials: list[Array],
        lengths: Array,
        ways: Any,
    ) -> tuple[Array, Columns]:
        """The rows whose rate of hits differs. An itemset gives so many `ways` to be tested."""
        p_value = np.empty(len(lengths))
        two_sided(hits[0], trials[0], hits[0] + hits[1], trials[0] + trials[1], p_value)
        sizes, place = np.unique(lengths, return_inverse=True)
        critical = np.array(list(map(partial(self._log_critical_value, ways), sizes.tolist())))
        with np.errstate(divide="ignore"):
            kept = np.flatnonzero(np.log(p_value) <= critical[place])
        columns = {
            f"{name}_{when}": side[name].take(kept)
            for name in sides[0]
            for when, side in zip(SIDES, sides, strict=True)
        }
        expected = hits[0][kept] / trials[0][kept] * trials[1][kept]
        return kept, columns | {"extra_baskets": hits[1][kept] - expected, "p_value": p_value[kept]}

    def _log_critical_value(self, ways: Any, length: int) -> float:
        # Half of alpha is for the itemsets, and half for the rules.
        possible = 2 * len(self.dictionary.baskets) * comb(self.items, length) * ways(length)
        share = log_share_of_alpha(length, self.settings.max_length)
        return log(self.settings.significance or 1) + share - log(possible)


@dataclass(frozen=True)
class Side:
    """One of the two sets of baskets, and what was mined from it."""

    dictionary: ItemDictionary
    itemsets: Itemsets
    rules: Dataset[RuleArray]
    baskets: Supersets
    distinct_items: int


@dataclass(frozen=True)
class Comparison:
    dictionary: ItemDictionary
    """Of both sides together. The findings are in its numbers."""
    itemsets: Findings[ItemsetArray]
    rules: Findings[RuleArray]


def compared(before: Side, after: Side, settings: Settings) -> Comparison:
    """The itemsets whose support differs, and the rules whose confidence does."""
    sides, valued = (before, after), bool(settings.value_col)
    dictionary, numbers = joint_dictionary([side.dictionary for side in sides])
    counters = [BasketCounter.of(side.baskets, dictionary, settings) for side in sides]
    items = before.distinct_items + after.distinct_items
    test = Changes(dictionary, settings, [counter.sizes[:, 0] for counter in counters], items)
    shortest, longest = lengths(settings)

    def of_side(side: Side, number: Array) -> tuple[Any, Any]:
        width = len(side.dictionary)
        sets = side.itemsets.families.flat_map(
            lambda f: (s for s, _ in expand(f, shortest, longest))
        )
        rules = side.rules.map(lambda r: as_one_set(r, width))
        return (
            sets.map(lambda s: s.with_items(number[s.items])),
            rules.map(lambda s: s.with_items(labels(number)[s.items])),
        )

    size = sum(table_bytes(side.itemsets.count, side.itemsets.items) for side in sides)
    engine, widest = before.baskets.blocks, max(side.itemsets.longest for side in sides)
    budget = engine.memory_budget(settings) / 4
    both = zip(*map(of_side, sides, numbers), strict=True)
    itemsets, rules = (
        distinct(left.union(right), max(engine.cores, int(size * times / budget) + 1))
        for (left, right), times in zip(both, (1, widest), strict=True)
    )
    counted_itemsets: Dataset[Any] = itemsets.map(lambda sets: (sets, []))
    counted_rules = rules.map(as_rules)
    for counter in counters:
        counted_itemsets = count_itemsets(counted_itemsets, counter, valued)
        counted_rules = recount(counted_rules, counter, dictionary, valued)
    none = RuleArray.concat([])
    return Comparison(
        dictionary,
        Findings(
            counted_itemsets.map(lambda block: test.of_itemsets(*block)),
            test.of_itemsets(ItemsetArray.allocate(0, 0), [np.zeros((0, 3))] * 2),
        ),
        Findings(counted_rules.map(test.of_rules), test.of_rules(Recounted(none, (none, none)))),
    )
