"""From Arrow baskets to numbers. Each block has a dictionary of its own, so one pass does it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, narrow
from fpdist.arrays.values import (
    as_indices,
    dictionary_encode,
    hash_values,
    number_rows,
    renumbered,
    split_dictionary,
    whole,
)
from fpdist.columns import ITEMS, ROWS_WITHOUT_KEY, WEIGHT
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
    segment_baskets: Array
    left_out: Counter[str]
    pairs: float
    """How many pairs of items share a basket."""
    checksum: int
    """Adds up, over blocks, to a number that depends on the baskets but not on their order."""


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


def encode(table: pa.Table, max_basket_size: int | None, with_checksum: bool) -> BasketBlock:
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
    baskets = baskets.with_counts(weights).where(counted)
    segment, segments = number_rows(segments_of(table if counted.all() else table.filter(counted)))
    checksum = _checksum(baskets, values, segment, segments) if with_checksum else 0

    segment_of_item = np.zeros(len(values), np.int64)
    if segments.num_columns:
        baskets = baskets.only(baskets.items >= 0) if baskets.items.min(initial=0) < 0 else baskets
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
        segment_baskets=segment_baskets,
        left_out=left_out,
        pairs=float(np.square(baskets.lengths, dtype=np.float64).sum() / 2),
        checksum=checksum,
    )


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
