"""Arrow batches as the bytes of Parquet files."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

ROW_GROUP_BYTES = 1 << 25
FILE_BYTES = 1 << 24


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
