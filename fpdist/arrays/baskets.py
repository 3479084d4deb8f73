"""From Arrow baskets to numbers. Each block has a dictionary of its own, so one pass does it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, narrow
from fpdist.arrays.taxonomy import Levels, spread
from fpdist.arrays.values import (
    as_indices,
    dictionary_encode,
    hash_values,
    number_rows,
    renumbered,
    split_dictionary,
    whole,
)
from fpdist.columns import ITEMS, ROWS_WITHOUT_KEY, VALUE, WEIGHT
from fpdist.engine.dataset import Broadcast
from fpdist.errors import DataError
from fpdist.kernels.itemsets import Array

MOST_BASKETS = 2**53  # doubles, in which thresholds are judged, count exactly up to here


def segments_of(table: pa.Table) -> pa.Table:
    return table.select([name for name in table.column_names if name.startswith("segment_")])


@dataclass(frozen=True)
class BasketBlock:
    """A block of baskets, stored by item. An item is a value within a segment."""

    tid_lists: ItemsetArray
    """For each item, the baskets that hold it, and its support."""
    values: pa.Array
    segment_of_item: Array
    weights: Array
    segments: pa.Table
    segment_of_basket: Array
    segment_baskets: Array
    left_out: Counter[str]
    pairs: float
    """How many pairs of items share a basket."""
    checksum: int
    """Adds up, over blocks, to a number that depends on the baskets but not on their order."""
    sizes: Array | None = None
    """Of each basket, where that is not the number of items that it has here."""
    lines: tuple[ItemsetArray, Array] | None = None
    """With `value_col`: each basket's order lines as items, and their values times its weight."""
    without_level: Array | None = None
    """With levels: the hashes of the raw items that lack a value at one of them."""
    with_row: bool = False
    """With levels: whether any raw item has a row in the item table."""

    def size_classes(self) -> Array:
        """0 for an empty basket, and else 1 + floor(log2(size²))."""
        sizes = self.sizes
        if sizes is None:
            sizes = np.bincount(self.tid_lists.items, minlength=len(self.weights))
        classes: Array = np.frexp(np.square(sizes, dtype=np.float64))[1]
        return classes

    def values_by_rank(self, rank: Array) -> Array:
        """The value of each basket's items that have a rank, by basket and then by rank."""
        assert self.lines
        lines, values = self.lines
        ranks = rank[lines.items]
        rows = np.repeat(np.arange(len(lines)) * (rank.max(initial=0) + 1), lines.lengths)
        distinct, places = renumbered((rows + ranks)[ranks >= 0])
        return np.bincount(places, values[ranks >= 0], len(distinct))


@dataclass(frozen=True)
class Encoding:
    max_basket_size: int | None = None
    levels: Broadcast[Levels] | None = None
    one_size: bool = False
    """Whether all baskets are of one size class, as rows of attributes are."""
    with_checksum: bool = False


def in_blocks(batches: Iterable[pa.RecordBatch], column: str = ITEMS) -> Iterator[pa.Table]:
    """Regroup batches, of whatever size, into tables with about BLOCK_ITEMS items in a column."""
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        if not batch.num_rows:
            continue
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


def counted_baskets(
    table: pa.Table, max_basket_size: int | None
) -> tuple[ItemsetArray, pa.Array, pa.Table, Counter[str]]:
    """The baskets that count, with their weights; their items; their rows; what was left out."""
    left_out = Counter[str](null_baskets=table[ITEMS].null_count)
    if ROWS_WITHOUT_KEY in table.column_names:
        left_out["rows_without_key"] = pc.sum(table[ROWS_WITHOUT_KEY]).as_py() or 0
        left_out["null_baskets"] -= int((as_indices(table[ROWS_WITHOUT_KEY]) > 0).sum())
    if table[ITEMS].null_count:
        table = table.filter(pc.is_valid(table[ITEMS]))
    weights = _weights(table)
    baskets, values = numbered_items(table[ITEMS])

    counted = weights > 0
    if max_basket_size and baskets.lengths.max(initial=0) > max_basket_size:
        large = baskets.relabelled(np.arange(len(values))).lengths > max_basket_size
        left_out["large_baskets"] = int(weights[large].sum())
        counted &= ~large
    rows = table if counted.all() else table.filter(counted)
    return baskets.with_counts(weights).where(counted), values, rows, left_out


def encode(table: pa.Table, encoding: Encoding) -> BasketBlock:
    baskets, values, table, left_out = counted_baskets(table, encoding.max_basket_size)
    segment, segments = number_rows(segments_of(table))
    checksum = _checksum(baskets, values, segment, segments) if encoding.with_checksum else 0
    money = _line_values(table, baskets) if VALUE in table.column_names else None
    sizes = np.ones(len(baskets), np.uint8) if encoding.one_size else None

    without_level, with_row = None, False
    if levels := encoding.levels and encoding.levels.value:
        numbers, mined = levels.apply(values)
        used = np.bincount(baskets.items + 1, minlength=len(values) + 1)[1:] > 0
        without_level = hash_values(values)[used & (numbers < 0).any(axis=1)]
        with_row = bool((levels.rows_of(values)[used] >= 0).any())
        if sizes is None:
            finest = spread(baskets, numbers[:, [levels.finest]]).transposed(len(mined))
            sizes = narrow(np.bincount(finest.items, minlength=len(baskets)))
        baskets = spread(baskets, np.where(levels.is_excluded(values)[:, None], -1, numbers))
        values, money = mined, None if money is None else np.repeat(money, numbers.shape[1])

    if (segments.num_columns or money is not None) and baskets.items.min(initial=0) < 0:
        present = baskets.items >= 0
        baskets, money = baskets.only(present), None if money is None else money[present]
    segment_of_item = np.zeros(len(values), np.int64)
    if segments.num_columns:
        pairs, items = renumbered(np.repeat(segment * len(values), baskets.lengths) + baskets.items)
        segment_of_item, value = np.divmod(pairs, max(len(values), 1))
        baskets, values = baskets.with_items(items), values.take(value)
    segment_baskets = np.zeros(segments.num_rows if segments.num_columns else 1, np.int64)
    np.add.at(segment_baskets, segment, baskets.counts)
    return BasketBlock(
        tid_lists=baskets.transposed(len(values)),
        values=values,
        segment_of_item=narrow(segment_of_item),
        weights=narrow(baskets.counts),
        segments=segments,
        segment_of_basket=narrow(segment if segments.num_columns else np.zeros(1, int)),
        segment_baskets=segment_baskets,
        left_out=left_out,
        pairs=float(np.square(baskets.lengths, dtype=np.float64).sum() / 2),
        checksum=checksum,
        sizes=sizes,
        lines=None if money is None else (baskets, money),
        without_level=without_level,
        with_row=with_row,
    )


def _line_values(table: pa.Table, baskets: ItemsetArray) -> Array:
    """Beside each item, its value times its basket's weight."""
    if (as_indices(pc.list_value_length(table[VALUE])).clip(min=0) != baskets.lengths).any():
        raise DataError("`value_col` must have a value beside each item, but a basket's differ.")
    column = whole(pc.list_flatten(table[VALUE])).cast(pa.float64(), safe=False)
    values = column.to_numpy(zero_copy_only=False)
    if (wrong := np.flatnonzero(~np.isfinite(values) & (baskets.items >= 0))).size:
        value = column[int(wrong[0])].as_py()
        raise DataError(
            f"An order line has {'no value' if value is None else f'the value {value}'}, but "
            "`value_col` must hold a number on each. Leave such lines out, or give them 0."
        )
    if WEIGHT in table.column_names:
        values = values * np.repeat(baskets.counts, baskets.lengths)
    return np.asarray(values)


def _weights(table: pa.Table) -> Array:
    if WEIGHT not in table.column_names:
        return np.ones(table.num_rows, np.int64)
    column = table[WEIGHT]
    weights = np.asarray(column.cast(pa.float64(), safe=False).fill_null(-1))
    wrong = ~((weights >= 0) & (weights == np.floor(weights)) & np.isfinite(weights))
    if wrong.any():
        value = column[int(wrong.argmax())].as_py()
        raise DataError(
            f"A basket has the weight {'null' if value is None else value}, but `weight_col` must "
            "hold whole numbers, 0 or more: the times that each basket counts."
        )
    check_total(weights.sum())
    return weights.astype(np.int64)


def check_total(baskets: float) -> None:
    if baskets >= MOST_BASKETS:
        raise DataError("The weights in `weight_col` add up to 2^53 or more. Scale them down.")


def _checksum(baskets: ItemsetArray, values: pa.Array, segment: Array, segments: pa.Table) -> int:
    item_hashes = np.append(hash_values(values).view(np.int64), 0)
    hashes = baskets.sums(item_hashes[baskets.items]).view(np.uint64)
    for column in segments.columns:
        hashes = hashes * np.uint64(31) + hash_values(whole(column))[segment]
    # Mixed, so that two baskets cannot trade items unnoticed.
    hashes = (hashes ^ hashes >> np.uint64(32) ^ np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    hashes ^= hashes >> np.uint64(32)
    return int((hashes * baskets.counts.view(np.uint64)).sum())
