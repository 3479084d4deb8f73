"""Adding up the items' counts over all blocks: on the driver if they are few, else by a shuffle."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock, segments_of
from fpdist.arrays.dictionary import item_table
from fpdist.arrays.itemsets import rows_by
from fpdist.arrays.values import (
    UNSUMMED_ROWS,
    Sums,
    as_indices,
    dictionary_encode,
    find_rows,
    hash_values,
    index_in,
    whole,
)
from fpdist.columns import FREQ, ITEM
from fpdist.engine.dataset import Dataset, Routed
from fpdist.fpgrowth import spellings
from fpdist.fpgrowth.overview import commonest_items
from fpdist.fpgrowth.thresholds import places_by_freq, segment_thresholds
from fpdist.fpgrowth.totals import Totals
from fpdist.settings import Settings

SUMMING_OVERHEAD = 8  # summing item counts takes this many times their bytes
NO_ROWS = np.zeros(0, np.int64)


def item_counts(block: BasketBlock) -> pa.Table:
    """Segment columns, item and freq."""
    freq = block.tid_lists.counts
    return item_table(block.segments, block.segment_of_item, block.values, freq).filter(freq > 0)


@dataclass
class PartialCounts:
    """Of some of the baskets."""

    totals: Totals = field(default_factory=Totals)
    items: Sums = field(default_factory=Sums)

    def add_block(self, block: BasketBlock) -> None:
        self.totals.add(Totals.of(block))
        self.items.add(item_counts(block))

    @property
    def nbytes(self) -> int:
        return self.items.nbytes + self.totals.segments.nbytes


@dataclass(frozen=True)
class Share:
    """What one reducer found among its share of the items."""

    totals: Totals
    """Of all the baskets, from the first reducer. Those of the others are empty."""
    table: pa.Table
    """The segment columns, item and freq of the frequent items, or of the commonest of them."""
    frequent_items: int
    distinct_items: int
    differing_in_case: int
    two_spellings: tuple[str, str] | None
    listed_items: pa.Array
    """Those that an option lists, frequent or not."""
    commonest: pa.Table
    """A few items with their freq over all segments, frequent or not."""


class TooManyItems:
    """In place of a share, from a reducer whose distinct items do not fit its memory."""


@dataclass(frozen=True)
class Reducer:
    settings: Settings
    listed: dict[str, pa.Array]
    """The items that each option lists."""
    no_items: pa.Table
    """A table of item counts with no rows."""
    most: float
    """Of each segment's frequent items, only so many of the commonest are wanted."""
    budget: float = np.inf
    """In bytes."""

    def run(self, number: int, parts: Iterable[PartialCounts]) -> list[Share | TooManyItems]:
        totals, sums = Totals(), Sums()
        for part in parts:
            totals.add(part.totals)
            sums.add_all(part.items)
            if sums.summed_bytes * SUMMING_OVERHEAD > self.budget:
                return [TooManyItems()]
        share = self._share(totals, sums.table() if sums.rows else self.no_items)
        return [share if number == 0 else replace(share, totals=Totals())]

    def _share(self, totals: Totals, counts: pa.Table) -> Share:
        segments, _, min_count = segment_thresholds(totals, counts, self.settings)
        freq = as_indices(counts[FREQ])
        segment = np.broadcast_to(find_rows(segments_of(counts), segments), len(freq))
        is_kept = np.ones(len(freq), bool)
        if len(excluded := self.listed["exclude_items"]):
            is_kept = index_in(counts[ITEM], excluded) < 0

        frequent = fetched = np.flatnonzero(is_kept & (freq >= min_count[segment]))
        if len(frequent) > self.most:  # and one more, whose count tells the driver where the cut is
            fetched = frequent[places_by_freq(segment[frequent], freq[frequent]) <= self.most]

        items, overall_freq = whole(counts[ITEM]), freq * is_kept
        if segments.num_columns:  # an item has a row in each of its segments
            numbers, items = dictionary_encode(items)
            overall_freq = np.bincount(numbers, overall_freq, len(items)).astype(np.int64)
        in_any_list = index_in(items, pa.concat_arrays(list(self.listed.values()))) >= 0
        return Share(
            totals=totals,
            table=counts.take(fetched),
            frequent_items=len(frequent),
            distinct_items=len(items),
            differing_in_case=spellings.differing_in_case(items),
            two_spellings=spellings.number_spelled_twice(items),
            listed_items=items.filter(in_any_list),
            commonest=commonest_items(items, overall_freq),
        )


def add_up(
    baskets: Dataset[BasketBlock], task_counts: Sequence[PartialCounts | None], reducer: Reducer
) -> list[Share]:
    """`task_counts` has None for a task whose counts were too large to send to the driver."""
    if all(task_counts):
        results = reducer.run(0, filter(None, task_counts))
    else:
        reducer = replace(reducer, budget=baskets.memory_budget(reducer.settings))
        results = _by_shuffle(baskets, reducer, baskets.cores)
    return [result for result in results if isinstance(result, Share)]


def _by_shuffle(
    baskets: Dataset[BasketBlock], reducer: Reducer, reducers: int
) -> list[Share | TooManyItems]:
    shuffled = baskets.map_partitions(partial(_map, reducers)).shuffle(reducers)
    results = shuffled.map_partitions_with_index(reducer.run).collect()
    if any(isinstance(result, TooManyItems) for result in results):
        return _by_shuffle(baskets, reducer, 4 * reducers)
    return results


def _map(reducers: int, blocks: Iterator[BasketBlock]) -> Iterator[Routed[PartialCounts]]:
    """Sum a task's counts, and send them off whenever they have grown large."""
    counts = None
    for block in blocks:
        counts = counts or PartialCounts()
        counts.add_block(block)
        if counts.items.rows > UNSUMMED_ROWS:
            yield from _routed(counts, reducers)
            counts = None
    if counts:
        yield from _routed(counts, reducers)


def _routed(counts: PartialCounts, reducers: int) -> Iterator[Routed[PartialCounts]]:
    """Each item's counts go to one reducer, and the totals to all."""
    table = counts.items.table()
    # The spellings of one item meet, so that their reducer can report them.
    hashes = hash_values(spellings.plainest(whole(table[ITEM])))
    rows_of = dict(rows_by(hashes % np.uint64(reducers)))
    for reducer in range(reducers):
        share = Sums([table.take(rows_of.get(reducer, NO_ROWS))])
        yield Routed(reducer, PartialCounts(counts.totals, share))
