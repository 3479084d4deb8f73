"""A table in a result folder is a subfolder of Parquet files."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from fpdist.engine.files import Files

ROW_GROUP_BYTES = 1 << 25
FILE_BYTES = 1 << 24


def data_files(files: Files, path: str) -> list[str]:
    """The file at `path`, or those in the folder there, without Hadoop's bookkeeping."""
    if not files.exists(path):
        return []
    if not files.is_folder(path):
        return [path]
    return [f"{path}/{name}" for name in files.list(path) if not name.startswith(("_", "."))]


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


def write_table(files: Files, path: str, table: pa.Table) -> None:
    """Write a table that is in memory. An empty one gets a file too, for its columns."""
    batches = table.to_batches() or [pa.RecordBatch.from_pylist([], table.schema)]
    write_files(files, path, parquet_files(batches))


def write_files(files: Files, path: str, contents: Iterable[bytes], partition: int = 0) -> None:
    for number, content in enumerate(contents):
        files.write_bytes(f"{path}/{part_name(partition, number)}", content)


def part_name(partition: int, number: int) -> str:
    return f"part-{partition:05}-{number:03}.parquet"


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
