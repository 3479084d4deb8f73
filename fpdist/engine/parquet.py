"""Large tables as Parquet files, which tasks encode in bounded memory."""

import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from fpdist.engine.dataset import Dataset

ROW_GROUP_BYTES = 1 << 25
FILE_BYTES = 1 << 24
File = tuple[str, bytes | None]
"""A name within the folder, and the content, unless the file is gone."""


class FileFacts(NamedTuple):
    name: str
    checksum: int
    rows: int | None
    """None if it is not the Parquet file that it should be."""


class Receipt(NamedTuple):
    """What one task has made of a table."""

    table: str
    rows: int
    summary: Any


Part = tuple[File, Receipt | None]
"""A file or, last of all in a task, its receipt beside no content."""


def _unchanged(batches: Iterator[pa.RecordBatch]) -> Generator[pa.RecordBatch, None, None]:
    yield from batches


@dataclass(frozen=True)
class Output:
    """A large table, still to be computed and written."""

    name: str
    schema: pa.Schema
    blocks: Dataset[Any]
    task: Callable[[Iterator[Any]], Generator[pa.RecordBatch, None, Any]] = _unchanged
    """Turns a partition's blocks into batches, and may return a summary of them."""
    is_held: bool = False
    """Whether the blocks are persisted, or follow cheaply from some that are."""

    def receipts(self) -> list[Receipt]:
        """From a pass that keeps no batches."""
        name, task = self.name, self.task

        def of_task(blocks: Iterator[Any]) -> Iterator[Receipt]:
            batches = with_receipt(name, task(blocks))
            try:
                while True:
                    next(batches)
            except StopIteration as end:
                yield end.value

        return self.blocks.map_partitions(of_task).collect()

    def parts(self, stem: str) -> Dataset[Part]:
        name, task = self.name, self.task  # a task cannot take the dataset along

        def encode(index: int, blocks: Iterator[Any]) -> Iterator[Part]:
            receipt = None

            def batches() -> Iterator[pa.RecordBatch]:
                nonlocal receipt
                receipt = yield from with_receipt(name, task(blocks))

            # A task that is run again gives its files the same names.
            for file in parquet_files(name, f"{index:05}-{stem}", batches()):
                yield file, None
            yield (name, None), receipt

        return self.blocks.map_partitions_with_index(encode)


def with_receipt(
    table: str, batches: Generator[pa.RecordBatch, None, Any]
) -> Generator[pa.RecordBatch, None, Receipt]:
    rows = 0
    while True:
        try:
            batch = next(batches)
        except StopIteration as end:
            return Receipt(table, rows, end.value)
        if len(batch):
            rows += len(batch)
            yield batch


def parquet_files(
    table: str, stem: str, batches: Iterable[pa.RecordBatch]
) -> Iterator[tuple[str, bytes]]:
    groups = _row_groups(batches)
    for number, first in enumerate(groups):
        content = pa.BufferOutputStream()
        with _writer(content, first.schema) as writer:
            for group in chain([first], groups):
                writer.write_table(group)
                if content.tell() >= FILE_BYTES:
                    break
        yield f"{table}/part-{stem}-{number:03}.parquet", content.getvalue().to_pybytes()


def inspect(file: File, checksum: int | None = None) -> FileFacts:
    """A file's checksum and rows. One that lacks the `checksum` stored for it is not parsed."""
    name, content = file[0], file[1] or b""
    found = zlib.crc32(content)
    try:
        intact = checksum in (None, found)
        rows = pq.read_metadata(pa.BufferReader(content)).num_rows if intact else None
    except (pa.ArrowException, OSError, ValueError):
        rows = None
    return FileFacts(name, found, rows)


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        size += batch.get_total_buffer_size()
        if size >= ROW_GROUP_BYTES:
            yield pa.Table.from_batches(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.Table.from_batches(waiting)


def _leaf(path: str, kind: pa.DataType) -> str:
    """Parquet's name for the values of a column, which may lie within lists."""
    return _leaf(f"{path}.list.element", kind.value_type) if pa.types.is_list(kind) else path


def _writer(content: pa.BufferOutputStream, schema: pa.Schema) -> pq.ParquetWriter:
    lists = [field.name for field in schema if pa.types.is_list(field.type)]
    repeating = [field for field in schema if not pa.types.is_floating(field.type)]
    return pq.ParquetWriter(
        content,
        schema,
        coerce_timestamps="us",  # Spark reads none finer
        store_schema=False,  # so that items written as a dictionary are read as plain items
        use_dictionary=[_leaf(field.name, field.type) for field in repeating],
        write_statistics=[name for name in schema.names if name not in lists],
        write_batch_size=1 << 14,
    )
