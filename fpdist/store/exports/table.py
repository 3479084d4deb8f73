"""A table to export, and its files."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.engine.dataset import Dataset
from fpdist.store.exports.names import with_names
from fpdist.store.exports.text import FORMATS
from fpdist.store.findings import Findings, LargeTable, no_rows
from fpdist.store.kinds import Table
from fpdist.store.order import Order, best_first, sort

SPREADSHEET_ROWS = 1_048_575
CHUNK_BYTES = 1 << 21  # of rows, formatted at once


@dataclass(frozen=True)
class Export:
    declared: Table
    table: LargeTable
    order: Order
    """It must tell all different rows apart, for a file to be the same on each engine."""
    names: pa.Table | None
    reshape: Callable[[pa.RecordBatch], Iterator[pa.RecordBatch]] | None = None
    """Makes the exported rows, if those are not the rows that are sorted."""
    reshaped_rows: int | None = None

    @classmethod
    def of(cls, findings: Findings, name: str) -> "Export":
        """A table as its kind declares it: segment by segment, the best rows first."""
        declared, table = findings.kind.table(name), findings.tables[name]
        order = best_first(declared, table.schema, groups=findings.segment_cols(name))
        return cls(declared, table, order, findings.names or None)

    @property
    def rows(self) -> int:
        return self.table.rows if self.reshaped_rows is None else self.reshaped_rows

    @property
    def schema(self) -> pa.Schema:
        empty = no_rows(self.table.schema)
        reshaped = next(self.reshape(empty)) if self.reshape else empty
        return with_names(reshaped, self.declared.item_cols, self.names).schema

    def in_any_order(self) -> Dataset[pa.RecordBatch]:
        return self._finished(self.table.batches)

    def in_order(self, scratch: str) -> Dataset[pa.RecordBatch]:
        """Threads sort through files in the folder `scratch`."""
        if not self.order:
            return self.in_any_order()
        return self._finished(sort(self.table.batches, self.table.rows, self.order, scratch))

    def _finished(self, batches: Dataset[pa.RecordBatch]) -> Dataset[pa.RecordBatch]:
        names, columns = batches.broadcast(self.names), self.declared.item_cols
        rows = batches.flat_map(self.reshape) if self.reshape else batches
        return rows.flat_map(_in_chunks).map(lambda some: with_names(some, columns, names.value))


def chunks_of(batches: Dataset[pa.RecordBatch], format: str) -> Dataset[pa.Array]:
    """Arrays of one text each, which holds many lines and lacks the last one's end."""
    lines = FORMATS[format].lines

    def chunk(rows: pa.RecordBatch) -> pa.Array:
        return pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], lines(rows)), "\n")

    return batches.map(chunk)


def write_local_file(path: str, head: bytes, chunks: Dataset[pa.Array]) -> None:
    """Each task writes a part, and the parts are joined in order."""
    parts = chunks.map_partitions_with_index(partial(_write_part, path)).collect()
    with open(path, "wb") as whole:
        whole.write(head)
        for _, part in sorted(parts):
            with open(part, "rb") as file:
                shutil.copyfileobj(file, whole, 1 << 20)
            os.remove(part)


def _write_part(path: str, task: int, chunks: Iterator[pa.Array]) -> list[tuple[int, str]]:
    with open(part := f"{path}-{task}", "wb") as file:
        for chunk in chunks:
            file.writelines([chunk[0].as_buffer(), b"\n"])
    return [(task, part)]


def _in_chunks(rows: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
    size = max(len(rows) * CHUNK_BYTES // max(rows.nbytes, 1), 1)
    return (rows.slice(first, size) for first in range(0, len(rows), size))
