"""Sorting a table of any size: a sample gives ranges, and each task sorts the rows of one."""

import glob
import math
import os
import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.itemsets import rows_by
from fpdist.engine.dataset import Broadcast, Dataset, Routed
from fpdist.engine.threads import ThreadDataset
from fpdist.engine.top import top
from fpdist.store.kinds import SortKey, Table
from fpdist.store.spelling import as_text, is_list, joined

RANGE_BYTES = 1 << 25
SAMPLE_ROWS = 30_000

ASCENDING, DESCENDING = "ascending", "descending"
Order = Sequence[tuple[SortKey, str]]
"""What to sort by, each with its direction."""


def best_first(
    table: Table, schema: pa.Schema, groups: Sequence[str] = (), ties: Sequence[str] = ()
) -> Order:
    """A table's declared order within `groups`. Items break ties, the same on each engine."""
    items = [name for name in table.item_cols if name in schema.names]
    return [
        *((name, ASCENDING) for name in (*groups, *table.grouped_by)),
        *((key, DESCENDING) for key in table.best_by),
        *((name, ASCENDING) for name in (*ties, *items) if name not in table.grouped_by),
    ]


def sort(
    batches: Dataset[pa.RecordBatch], rows: int, order: Order, scratch: str
) -> Dataset[pa.RecordBatch]:
    """The `rows` rows in order, partition after partition. Threads keep them in `scratch`."""
    bounds = _bounds(batches, rows, order) if rows > SAMPLE_ROWS else None
    if bounds is None:
        ranges = batches.map(partial(Routed, 0)).shuffle(1)
    else:
        routed = batches.flat_map(partial(_route, batches.broadcast(bounds), order))
        count = bounds.num_rows + 1
        ranges = _spill(routed, count, scratch) if batches.shares_memory else routed.shuffle(count)
    return ranges.map_partitions(partial(_sorted, order))


def first(batches: Dataset[pa.RecordBatch], schema: pa.Schema, order: Order, rows: int) -> pa.Table:
    """The rows that a sort would start with. Without an order, they are the first as stored."""

    def head(blocks: list[pa.RecordBatch]) -> pa.RecordBatch:
        ordered = next(_sorted(order, blocks), pa.RecordBatch.from_pylist([], schema))
        return ordered.take(np.arange(min(rows, len(ordered))))  # a slice would keep all alive

    return pa.table(top(batches, head))


def _keys(rows: pa.RecordBatch, order: Order) -> pa.Table:
    """A column that Arrow can sort for each key of the order."""

    def column(key: SortKey) -> pa.Array:
        if callable(key):
            return pa.array(key(rows))
        return _sortable_text(rows[key]) if pa.types.is_nested(rows[key].type) else rows[key]

    return pa.table({f"k{place}": column(key) for place, (key, _) in enumerate(order)})


def _sortable_text(values: pa.Array) -> pa.Array:
    """Arrow sorts no lists. Joined by the lowest character, they sort as their items do."""
    if is_list(values.type):
        return joined(values, _sortable_text, "\0\0" if is_list(values.type.value_type) else "\0")
    texts = as_text(values)
    return pc.ascii_lpad(texts, 20) if pa.types.is_integer(values.type) else texts  # 9 before 10


def _argsort(keys: pa.Table, order: Order) -> pa.Array:
    ways = [(name, way) for name, (_, way) in zip(keys.column_names, order, strict=True)]
    return pc.sort_indices(keys.combine_chunks(), ways)


def _bounds(batches: Dataset[pa.RecordBatch], rows: int, order: Order) -> pa.Table | None:
    """The keys at which each range but the last ends, or None if one range will do."""

    step = rows // SAMPLE_ROWS

    def sample(batch: pa.RecordBatch) -> tuple[pa.Table, int]:
        return _keys(batch.take(np.arange(0, len(batch), step)), order), batch.nbytes

    samples, sizes = zip(*batches.map(sample).collect(), strict=True)
    keys = pa.concat_tables(samples)
    ranges = min(math.ceil(sum(sizes) / RANGE_BYTES), keys.num_rows)
    ends = np.arange(1, ranges) * keys.num_rows // ranges
    return keys.take(_argsort(keys, order).take(ends)) if ranges > 1 else None


def _route(
    bounds: Broadcast[pa.Table], order: Order, batch: pa.RecordBatch
) -> Iterator[Routed[pa.RecordBatch]]:
    """Sorted together with the bounds, a row's range is the number of bounds before it."""
    places = np.asarray(_argsort(pa.concat_tables([_keys(batch, order), bounds.value]), order))
    is_row = places < len(batch)
    rows, ranges = places[is_row], np.cumsum(~is_row)[is_row]
    return (Routed(number, batch.take(rows[some])) for number, some in rows_by(ranges))


def _spill(
    routed: Dataset[Routed[pa.RecordBatch]], ranges: int, scratch: str
) -> Dataset[pa.RecordBatch]:
    """A shuffle through files, since that of threads holds everything in memory."""

    def write(task: int, blocks: Iterator[Routed[pa.RecordBatch]]) -> list[None]:
        for each in blocks:
            with open(f"{scratch}/{each.partition}-{task}", "ab") as file:
                pickle.dump(each.block, file, protocol=5)
        return []

    def read(number: int) -> Iterator[pa.RecordBatch]:
        for path in glob.glob(f"{glob.escape(scratch)}/{number}-*"):
            with open(path, "rb") as file:
                while file.peek(1):
                    yield pickle.load(file)

    os.makedirs(scratch, mode=0o700)
    routed.map_partitions_with_index(write).collect()
    return ThreadDataset([partial(read, number) for number in range(ranges)])


def _sorted(order: Order, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    if arrived := list(filter(len, batches)):
        (rows,) = pa.Table.from_batches(arrived).combine_chunks().to_batches()
        del arrived
        yield rows.take(_argsort(_keys(rows, order), order)) if order else rows
