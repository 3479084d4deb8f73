"""A table to export, and its files."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.cli.exports.names import with_names
from fpdist.cli.exports.order import Order, sort
from fpdist.cli.exports.text import FORMATS
from fpdist.engine.dataset import Dataset

SPREADSHEET_ROWS = 1_048_575
CHUNK_BYTES = 1 << 21  # of rows, formatted at once


@dataclass(frozen=True)
class Export:
    name: str
    batches: Dataset[pa.RecordBatch]
    empty: pa.RecordBatch
    """The columns of the batches."""
    rows: int
    order: Order
    """It must tell all different rows apart, for a file to be the same on each engine."""
    item_cols: Sequence[str]
    names: pa.Table | None
    shape: Callable[[pa.RecordBatch], Iterator[pa.RecordBatch]] | None = None
    """Makes the exported rows, if those are not the rows that are sorted."""
    shaped_rows: int | None = None

    @property
    def exported_rows(self) -> int:
        return self.rows if self.shaped_rows is None else self.shaped_rows

    @property
    def schema(self) -> pa.Schema:
        shaped = next(self.shape(self.empty)) if self.shape else self.empty
        return with_names(shaped, self.item_cols, self.names).schema

    def exported(self, batches: Dataset[pa.RecordBatch]) -> Dataset[pa.RecordBatch]:
        names, columns = batches.broadcast(self.names), self.item_cols
        shaped = batches.flat_map(self.shape) if self.shape else batches
        return shaped.flat_map(_in_chunks).map(lambda rows: with_names(rows, columns, names.value))

    def in_order(self, scratch: str) -> Dataset[pa.RecordBatch]:
        batches = sort(self.batches, self.rows, self.order, scratch) if self.order else self.batches
        return self.exported(batches)


def best_first(
    groups: Sequence[str], measures: Sequence[str], ties: Sequence[str], way: str = "descending"
) -> Order:
    ways = (groups, "ascending"), (measures, way), (ties, "ascending")
    return [(name, way) for names, way in ways for name in names]


def chunks_of(batches: Dataset[pa.RecordBatch], kind: str) -> Dataset[pa.Array]:
    """Arrays of one text each, which holds many lines and lacks the last one's end."""
    lines = FORMATS[kind].lines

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
