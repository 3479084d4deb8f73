"""A folder of tables, each a subfolder of Parquet files, as an engine reads and writes it."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from fpdist.engine.dataset import Dataset
from fpdist.engine.files import Files, LocalFiles
from fpdist.engine.threads import ThreadDataset

ROW_GROUP_BYTES = 1 << 25
FILE_BYTES = 1 << 24
File = tuple[str, bytes | None]
"""A name within the folder, and the content, unless the file is gone."""


class Folder:
    """On threads. `engine/spark/folder.py` has Spark's."""

    def __init__(self, path: str, files: Files | None = None) -> None:
        self.path, self.files = path, files or LocalFiles()

    def at(self, path: str) -> "Folder":
        """Another folder of the same engine."""
        other = copy(self)
        other.path = path
        return other

    def list(self, name: str) -> list[str]:
        """The file of that name, or those in that subfolder, without Hadoop's bookkeeping."""
        path = f"{self.path}/{name}"
        if not self.files.is_folder(self.path) or not self.files.exists(path):
            return []
        if not self.files.is_folder(path):
            return [name]
        return [f"{name}/{file}" for file in self.files.list(path) if file[0] not in "_."]

    def read(self, name: str) -> bytes | None:
        try:
            return self.files.read_bytes(f"{self.path}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def scan(self, names: Sequence[str]) -> Dataset[File]:
        """The files, read by the engine's tasks."""
        return ThreadDataset([partial(lambda n: [(n, self.read(n))], name) for name in names])

    def supported(self, kind: pa.DataType) -> pa.DataType:
        """The type in which this engine takes stored values of that one."""
        return kind

    def on_the_tasks_disk(self) -> "Folder | None":
        """This folder as the engine's tasks reach it, if they can write in it themselves."""
        return self

    def write_dataset(
        self, table: str, batches: Dataset[pa.RecordBatch], schema: pa.Schema
    ) -> None:
        """Write a table with the engine's own writer, where its tasks cannot."""
        raise NotImplementedError

    def write_batches(self, table: str, stem: str, batches: Iterable[pa.RecordBatch]) -> None:
        for number, content in enumerate(parquet_files(batches)):
            self.files.write_bytes(f"{self.path}/{table}/part-{stem}-{number:03}.parquet", content)

    def write_table(self, table: str, stem: str, rows: pa.Table) -> None:
        """An empty one gets a file too, for its columns."""
        empty = pa.RecordBatch.from_pylist([], rows.schema)
        self.write_batches(table, stem, rows.to_batches() or [empty])

    def write_text(self, name: str, text: str, in_subfolder: bool = False) -> None:
        path = f"{self.path}/{name}"
        self.files.write_bytes(f"{path}/part-00000" if in_subfolder else path, text.encode())


def parquet_files(batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    """The contents of files that hold the batches, made in bounded memory."""
    tables = _row_groups(batches)
    for first in tables:
        content = pa.BufferOutputStream()
        with _writer(content, first.schema) as writer:
            for table in chain([first], tables):
                writer.write_table(table)
                if content.tell() >= FILE_BYTES:
                    break
        yield content.getvalue().to_pybytes()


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


def _writer(content: pa.BufferOutputStream, schema: pa.Schema) -> pq.ParquetWriter:
    lists = [field.name for field in schema if pa.types.is_list(field.type)]
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return pq.ParquetWriter(
        content,
        schema,
        coerce_timestamps="us",  # Spark reads none finer
        store_schema=False,  # so that items written as a dictionary are read as plain items
        use_dictionary=[f"{name}.list.element" if name in lists else name for name in repeating],
        write_statistics=[name for name in schema.names if name not in lists],
        write_batch_size=1 << 14,
    )
