"""The long layout: order lines are packed into lists within each block, then shuffled by key.

Lines need not be sorted. Where they are, a basket travels as one row.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import hash_values
from fpdist.columns import ITEMS, ROWS_WITHOUT_KEY, WEIGHT
from fpdist.engine.dataset import Dataset, Routed
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.cells import Numbers

BUCKET_LINES = 2_000_000
"""A task groups about this many lines at a time, which bounds its memory."""
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Exchange:
    """Brings the rows of each key together, in one table for each bucket of keys."""

    key: Sequence[str]
    buckets: int
    partitions: int
    compacts: bool

    @classmethod
    def of(cls, rows: Dataset[pa.Table], key: Sequence[str], lines: float) -> "Exchange":
        cores, local = rows.cores, rows.shares_memory
        buckets = int(lines) // (BUCKET_LINES * (4 if local else 1)) + 1
        if lines > BUCKET_LINES / 20:  # every core gets as many
            buckets = -(-buckets // cores) * cores
        return cls(key, buckets, min(buckets, max(cores, buckets // 8)), not local)

    def __call__(self, blocks: Dataset[pa.Table]) -> Dataset[pa.Table]:
        return blocks.flat_map(self._routed).shuffle(self.partitions).map_partitions(_by_bucket)

    def _routed(self, table: pa.Table) -> Iterator[Routed[tuple[int, pa.Table]]]:
        if self.buckets == 1:
            yield Routed(0, (0, table))
            return
        hashes = np.zeros(len(table), np.uint64)
        for name in self.key:
            hashes = (hashes ^ _hashes(cells.plain(table[name]))) * _MIX
        bucket = ((hashes >> np.uint64(32)) * np.uint64(self.buckets)) >> np.uint64(32)
        order, lengths = _by_number(bucket.astype(np.int64))
        for number, rows in enumerate(np.split(order, lengths.cumsum()[:-1])):
            if len(rows):
                some = _compacted(table.take(rows)) if self.compacts else table.take(rows)
                yield Routed(number % self.partitions, (number, some), number)


def pack(lines: pa.Table, key: Sequence[str], per_line: Sequence[str]) -> pa.Table:
    """A row for each run of lines that differ only in the `per_line` columns, which become lists.

    If some lines have no key, a last row counts them in ROWS_WITHOUT_KEY.
    """
    keyed = _has_key(lines, key)
    without_key = len(lines) - keyed.true_count
    lines = (lines.filter(keyed) if without_key else lines).combine_chunks()
    shared = lines.drop_columns(list(per_line))
    is_start = np.arange(len(lines)) == 0
    for column in map(cells.one_array, shared.columns):
        differs = pc.not_equal(column[1:], column[:-1])
        if column.null_count:
            differs = pc.coalesce(differs, pc.xor(column[1:].is_null(), column[:-1].is_null()))
        is_start[1:] |= np.asarray(differs)
    starts = np.flatnonzero(is_start)
    packed = shared if is_start.all() else shared.take(starts)
    lengths = np.diff(starts, append=len(lines))
    for name in per_line:
        packed = packed.append_column(name, cells.lists_of(lengths, lines[name]))
    if not without_key:
        return packed
    count = pa.table({ROWS_WITHOUT_KEY: [without_key]})
    return pa.concat_tables([packed, count], promote_options="default")


def merge(packs: pa.Table, key: Sequence[str]) -> pa.Table:
    """Join the packs that have the same key and segment into baskets."""
    without_key = 0
    if ROWS_WITHOUT_KEY in packs.column_names:
        without_key = pc.sum(packs[ROWS_WITHOUT_KEY]).as_py() or 0
        packs = packs.filter(packs[ROWS_WITHOUT_KEY].is_null()).drop_columns([ROWS_WITHOUT_KEY])
    per_line = [field.name for field in packs.schema if cells.is_list(field.type)]
    by = [name for name in packs.column_names if name not in (*per_line, WEIGHT)]
    basket, baskets = cells.numbered(packs.select(by))
    order, counts = _by_number(basket)
    if WEIGHT in packs.column_names:
        weights = _one_weight(cells.one_array(packs[WEIGHT]), basket, baskets.select(key))
        baskets = baskets.append_column(WEIGHT, weights)
    lists = {}
    for name in per_line:
        runs = cells.lists_of(cells.lengths_of(packs[name]), pc.list_flatten(packs[name]))
        runs = runs.take(order)
        lengths = np.diff(np.asarray(runs.offsets)[np.append(0, counts.cumsum())])
        lists[name] = cells.lists_of(lengths, runs.flatten())
    items = lists[ITEMS].flatten()
    for name, each in lists.items():
        each = cells.only(each, items.is_valid()) if items.null_count else each
        baskets = baskets.append_column(name, each)
    baskets = baskets.append_column(ROWS_WITHOUT_KEY, pa.array(np.zeros(len(baskets), np.int64)))
    if not without_key:
        return baskets
    count = pa.table({ROWS_WITHOUT_KEY: [without_key]})
    return pa.concat_tables([baskets, count], promote_options="default")


def fill(lines: pa.Table, key: Sequence[str], fields: Sequence[str]) -> pa.Table:
    """Give every line of a basket the value that any of its lines has in each of the fields."""
    keys = lines.select(key)
    basket, baskets = cells.numbered(keys)
    basket = np.where(_has_key(keys, key), basket, len(baskets) + np.arange(len(lines)))
    for name in fields:
        values = cells.plain(lines[name])
        filled = np.flatnonzero(pc.invert(values.is_null(nan_is_null=True)))
        line = np.full(len(baskets) + len(lines), -1)
        line[basket[filled]] = filled
        found = values.take(pa.array(line[basket], mask=line[basket] < 0))
        if (
            at := pc.index(pc.not_equal(found.take(filled), values.take(filled)), True).as_py()
        ) >= 0:
            at = filled[at]
            raise DataError(
                f"The basket {_spelled(keys, at)} has two values in {name!r}, '{values[at]}' and "
                f"'{found[at]}'. A `basket_field` must have one for the whole basket."
            )
        lines = lines.set_column(lines.column_names.index(name), name, found)
    return lines


def _has_key(lines: pa.Table, key: Sequence[str]) -> pa.Array:
    return cells.one_array(
        pc.invert(reduce(pc.or_, (lines[k].is_null(nan_is_null=True) for k in key)))
    )


def _hashes(values: pa.Array) -> Numbers:
    if pa.types.is_integer(values.type):
        hashes = np.asarray(values.fill_null(0)).astype(np.uint64)
    else:
        hashes = hash_values(values)
    if values.null_count:  # such rows belong nowhere, and may be too many for one bucket
        return np.where(values.is_null(), np.arange(len(values), dtype=np.uint64), hashes)
    return hashes


def _by_number(numbers: Numbers) -> tuple[Numbers, Numbers]:
    """The rows in the order of their numbers, and how many have each number."""
    # Sorting is several times faster than ordering, so each number carries its row along.
    packed = numbers << 32 | np.arange(len(numbers))
    packed.sort()
    return packed & 0xFFFFFFFF, np.bincount(numbers)


def _compacted(table: pa.Table) -> pa.Table:
    """Without the part of each dictionary that other buckets use."""

    def compacted(values: pa.Array) -> pa.Array:
        if cells.is_list(values.type):
            return cells.with_items(values, compacted(values.flatten()))
        return cells.compacted(values) if pa.types.is_dictionary(values.type) else values

    return cells.table_of(
        [compacted(cells.one_array(c)) for c in table.columns], table.column_names
    )


def _by_bucket(blocks: Iterable[tuple[int, pa.Table]]) -> Iterator[pa.Table]:
    for _, group in groupby(blocks, itemgetter(0)):
        yield pa.concat_tables([table for _, table in group], promote_options="default")


def _one_weight(weights: pa.Array, basket: Numbers, keys: pa.Table) -> pa.Array:
    """Each basket's weight, or null if one of its lines has none."""
    strict = pc.ScalarAggregateOptions(skip_nulls=False)
    groups = pa.table({"basket": basket, "w": weights}).group_by("basket", use_threads=False)
    found = groups.aggregate([("w", "min", strict), ("w", "max", strict)]).sort_by("basket")
    least, most = cells.one_array(found["w_min"]), cells.one_array(found["w_max"])
    if (at := pc.index(pc.less(least, most), True).as_py()) >= 0:
        one, other = (each[at].cast(pa.string()) for each in (least, most))
        raise DataError(
            f"The basket {_spelled(keys, at)} has two weights, {one} and {other}. `weight_col` is "
            "the number of times that a whole basket counts, so it must be the same on all of its "
            "rows."
        )
    return least


def _spelled(keys: pa.Table, row: int) -> str:
    return ", ".join(str(column[row]) for column in keys.columns)
