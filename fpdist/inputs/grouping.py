"""Bringing together the rows that have the same key, such as the lines of a basket."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import hash_values
from fpdist.engine.dataset import Dataset, Routed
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
        order, lengths = by_number(bucket.astype(np.int64))
        for number, rows in enumerate(np.split(order, lengths.cumsum()[:-1])):
            if len(rows):
                some = _compacted(table.take(rows)) if self.compacts else table.take(rows)
                yield Routed(number % self.partitions, (number, some), order=number)


def has_key(rows: pa.Table, key: Sequence[str]) -> pa.Array:
    is_empty = reduce(pc.or_, (rows[name].is_null(nan_is_null=True) for name in key))
    return cells.whole(pc.invert(is_empty))


def shared_value(values: pa.Array, group: Numbers, groups: int) -> tuple[pa.Array, int | None]:
    """For each group, the value that any of its rows has. Also a row that has another, if any."""
    filled = np.flatnonzero(pc.invert(values.is_null(nan_is_null=True)))
    example = np.full(groups, -1)
    example[group[filled]] = filled
    shared = values.take(pa.array(example, mask=example < 0))
    differs = pc.not_equal(shared.take(group[filled]), values.take(filled))
    at = pc.index(differs, True).as_py()
    return shared, None if at < 0 else int(filled[at])


def spelled_key(keys: pa.Table, row: int) -> str:
    return ", ".join(str(column[row]) for column in keys.columns)


def _hashes(values: pa.Array) -> Numbers:
    if pa.types.is_integer(values.type):
        hashes = np.asarray(values.fill_null(0)).astype(np.uint64)
    else:
        hashes = hash_values(values)
    if values.null_count:  # such rows belong nowhere, and may be too many for one bucket
        return np.where(values.is_null(), np.arange(len(values), dtype=np.uint64), hashes)
    return hashes


def by_number(numbers: Numbers) -> tuple[Numbers, Numbers]:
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

    return cells.table_of([compacted(cells.whole(c)) for c in table.columns], table.column_names)


def _by_bucket(blocks: Iterable[tuple[int, pa.Table]]) -> Iterator[pa.Table]:
    """The shuffle has put the blocks in the order of their buckets."""
    for _, group in groupby(blocks, itemgetter(0)):
        yield pa.concat_tables([table for _, table in group], promote_options="default")
