"""From Arrow baskets to numbers. Each block has a dictionary of its own, so one pass does it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays import basket_columns
from fpdist.arrays.fingerprint import Example, basket_hashes, checksum_of, example_of
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, narrow
from fpdist.arrays.taxonomy import Levels, spread
from fpdist.arrays.values import (
    as_indices,
    dictionary_encode,
    hash_values,
    number_rows,
    renumbered,
    split_dictionary,
)
from fpdist.columns import ITEMS
from fpdist.engine.dataset import Broadcast
from fpdist.kernels.itemsets import Array


def segments_of(table: pa.Table) -> pa.Table:
    return table.select([name for name in table.column_names if name.startswith("segment_")])


def size_classes(sizes: Array) -> Array:
    """0 for an empty basket, and else 1 + floor(log2(size²))."""
    classes: Array = np.frexp(np.square(sizes, dtype=np.float64))[1]
    return classes


@dataclass(frozen=True)
class Lines:
    """Baskets as order lines, in which an item may recur. A null item has the number -1."""

    baskets: ItemsetArray
    """Their counts are their weights."""
    items: pa.Array
    """What each number stands for."""
    money: Array | None = None
    """With `value_col`: each line's value, times its basket's weight."""

    def without_nulls(self) -> "Lines":
        if self.baskets.items.min(initial=0) >= 0:
            return self
        present = self.baskets.items >= 0
        money = None if self.money is None else self.money[present]
        return Lines(self.baskets.only(present), self.items, money)


class LevelGaps(NamedTuple):
    """How well the item table covers a block's raw items."""

    without_level: Array
    """The hashes of those that lack a value at one of the levels."""
    with_row: bool
    """Whether any of them has a row at all."""


@dataclass(frozen=True)
class BasketBlock:
    """A block of baskets, stored by item. An item is a value within a segment."""

    tid_lists: ItemsetArray
    """For each item, the baskets that hold it, and its support."""
    values: pa.Array  # per item
    segment_of_item: Array
    weights: Array  # per basket
    sizes: Array
    """Each basket's number of distinct items as read, before levels or exclusions."""
    one_size: bool
    """Whether all baskets are of one size class, as rows of attributes are."""
    segments: pa.Table
    segment_of_basket: Array
    """Without segments, it is a single 0."""
    segment_baskets: Array
    """The sum of the weights in each segment."""
    left_out: Counter[str]
    pairs: float
    """How many pairs of items share a basket."""
    checksum: int
    """Adds up, over blocks, to a number that depends on the baskets but not on their order."""
    example: Example | None
    lines: Lines | None
    """Only with `value_col`."""
    customers: Array | None
    """Only with `customer_col`: the hash of each basket's customer, or NO_CUSTOMER."""
    level_gaps: LevelGaps | None
    """Only with levels."""

    def size_classes(self) -> Array:
        return size_classes(np.ones_like(self.sizes) if self.one_size else self.sizes)

    def values_by_rank(self, rank: Array) -> Array:
        """The value of each basket's items that have a rank, by basket and then by rank."""
        assert self.lines
        assert self.lines.money is not None
        ranks = rank[self.lines.baskets.items]
        basket_and_rank = self.lines.baskets.row_of_place * (rank.max(initial=0) + 1) + ranks
        distinct, places = renumbered(basket_and_rank[ranks >= 0])
        return np.bincount(places, self.lines.money[ranks >= 0], len(distinct))


@dataclass(frozen=True)
class Encoding:
    max_basket_size: int | None = None
    levels: Broadcast[Levels] | None = None
    one_size: bool = False
    with_checksum: bool = False
    """Whether blocks get a checksum and an example, which both come from the baskets' hashes."""


class CountedBaskets(NamedTuple):
    lines: Lines
    rows: pa.Table
    """Those of the table that these baskets came from."""
    left_out: Counter[str]


def in_blocks(batches: Iterable[pa.RecordBatch], column: str = ITEMS) -> Iterator[pa.Table]:
    """Regroup batches, of whatever size, into tables with about BLOCK_ITEMS items in a column."""
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        if not batch.num_rows:
            continue
        # The size of the waiting block after each row. A row counts as one more item.
        ends = np.asarray(batch[column].offsets)[1:] + np.arange(1, batch.num_rows + 1)
        ends += size - batch[column].offsets[0].as_py()
        first = 0
        while ends[-1] >= BLOCK_ITEMS:
            last = int(np.searchsorted(ends, BLOCK_ITEMS))
            yield pa.Table.from_batches([*waiting, batch[first : last + 1]])
            waiting, first = [], last + 1
            ends -= ends[last]
        waiting.append(batch[first:])
        size = ends[-1]
    if size:
        yield pa.Table.from_batches(waiting)


def numbered_items(lists: pa.Array | pa.ChunkedArray) -> tuple[ItemsetArray, pa.Array]:
    """The lists with a number for each item, -1 for a null, and the values of those numbers."""
    items = pc.list_flatten(lists)
    places = None
    if pa.types.is_dictionary(items.type):  # only its dictionary needs encoding
        places, items = split_dictionary(items)
    if pa.types.is_null(items.type):
        items = items.cast(pa.string())
    elif pa.types.is_floating(items.type):
        items = pc.add(items, pa.scalar(0, items.type))  # -0.0 is 0.0
    numbers, distinct = dictionary_encode(items)
    lengths = as_indices(pc.list_value_length(lists)).clip(min=0)
    numbers = numbers if places is None else np.append(numbers, np.int32(-1)).take(places)
    return ItemsetArray.of(lengths, numbers), distinct


def counted_baskets(table: pa.Table, max_basket_size: int | None) -> CountedBaskets:
    """The baskets that count: those that are not null, too large or of weight 0."""
    left_out = basket_columns.left_out_as_null(table)
    if table[ITEMS].null_count:
        table = table.filter(pc.is_valid(table[ITEMS]))
    weights = basket_columns.weights(table)
    baskets, items = numbered_items(table[ITEMS])

    counted = weights > 0
    if max_basket_size and baskets.lengths.max(initial=0) > max_basket_size:
        large = _sizes(baskets, baskets.transposed(len(items))) > max_basket_size
        left_out["large_baskets"] = int(weights[large].sum())
        counted &= ~large
    rows = table if counted.all() else table.filter(counted)
    return CountedBaskets(Lines(baskets.with_counts(weights).where(counted), items), rows, left_out)


def encode(table: pa.Table, encoding: Encoding) -> BasketBlock:
    raw, rows, left_out = counted_baskets(table, encoding.max_basket_size)
    raw = replace(raw, money=basket_columns.line_values(rows, raw.baskets))
    segment, segments = number_rows(segments_of(rows))
    is_segmented, weights = segments.num_columns > 0, raw.baskets.counts

    lines, level_gaps = _at_levels(raw, encoding.levels.value) if encoding.levels else (raw, None)
    if is_segmented or lines.money is not None:
        lines = lines.without_nulls()
    segment_of_item = np.zeros(len(lines.items), np.int64)
    if is_segmented:
        lines, segment_of_item = _within_segments(lines, segment)
    tid_lists = lines.baskets.transposed(len(lines.items))
    sizes = _sizes(raw.baskets, raw.baskets.transposed(len(raw.items)) if level_gaps else tid_lists)

    checksum, example = 0, None
    if encoding.with_checksum:
        hashes = basket_hashes(raw.baskets, raw.items, segment, segments)
        checksum = checksum_of(hashes, weights)
        example = example_of(raw.baskets, raw.items, sizes, hashes)
    segment_baskets = np.zeros(segments.num_rows if is_segmented else 1, np.int64)
    np.add.at(segment_baskets, segment, weights)
    return BasketBlock(
        tid_lists=tid_lists,
        values=lines.items,
        segment_of_item=narrow(segment_of_item),
        weights=narrow(weights),
        sizes=narrow(sizes),
        one_size=encoding.one_size,
        segments=segments,
        segment_of_basket=narrow(segment if is_segmented else np.zeros(1, int)),
        segment_baskets=segment_baskets,
        left_out=left_out,
        pairs=float(np.square(lines.baskets.lengths, dtype=np.float64).sum() / 2),
        checksum=checksum,
        example=example,
        lines=None if lines.money is None else lines,
        customers=basket_columns.customers(rows),
        level_gaps=level_gaps,
    )


def _sizes(baskets: ItemsetArray, tid_lists: ItemsetArray) -> Array:
    """Each basket's number of distinct items."""
    if len(tid_lists.items) == len(baskets.items):  # no item is null or repeated
        return baskets.lengths
    return np.bincount(tid_lists.items, minlength=len(baskets))


def _at_levels(raw: Lines, levels: Levels) -> tuple[Lines, LevelGaps]:
    """Each line becomes one for each level, which is null if it is excluded or has no value."""
    numbers, values = levels.apply(raw.items)
    occurs = np.bincount(raw.baskets.items + 1, minlength=len(raw.items) + 1)[1:] > 0
    gaps = LevelGaps(
        without_level=hash_values(raw.items)[occurs & (numbers < 0).any(axis=1)],
        with_row=bool((levels.rows_of(raw.items)[occurs] >= 0).any()),
    )
    baskets = spread(raw.baskets, np.where(levels.is_excluded(raw.items)[:, None], -1, numbers))
    money = None if raw.money is None else np.repeat(raw.money, len(levels.levels))
    return Lines(baskets, values, money), gaps


def _within_segments(lines: Lines, segment: Array) -> tuple[Lines, Array]:
    """With a number for each item in each segment; and the segment of each such number."""
    width = max(len(lines.items), 1)
    codes = np.repeat(segment * width, lines.baskets.lengths) + lines.baskets.items
    distinct, numbers = renumbered(codes)
    segment_of_item, item = np.divmod(distinct, width)
    baskets = lines.baskets.with_items(numbers)
    return Lines(baskets, lines.items.take(item), lines.money), segment_of_item
