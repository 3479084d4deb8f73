"""The Parquet tables of a result folder, read so that a missing or changed file is an error."""

import zlib
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import File, Folder
from fpdist.model.manifest import damaged

BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class StoredTable:
    """A large table. The engine holds its files' bytes, so it outlives a change to the folder."""

    files: Dataset[File]
    checksums: dict[str, int]
    rows: int
    path: str

    @classmethod
    def open(cls, folder: Folder, table: str, rows: int | None) -> "StoredTable":
        if not (names := folder.list(table)):
            raise damaged(folder.path, f"{table} has no files")
        files, tasks = folder.scan(names).persist_with_summaries(_inspect)
        seen = {name: facts for task in tasks for name, facts in task.items()}
        if None in seen.values():
            raise damaged(folder.path, f"{table} cannot be read")
        found = sum(facts[1] for facts in seen.values() if facts)
        if rows not in (None, found):
            raise damaged(folder.path, f"{table} has {found:,} rows instead of {rows:,}")
        return cls(files, {name: f[0] for name, f in seen.items() if f}, found, folder.path)

    def batches(self, columns: Sequence[str] | None = None) -> Dataset[pa.RecordBatch]:
        """Lists of text come as dictionaries."""
        return self.files.flat_map(partial(_batches, self.path, self.checksums, columns))


def read_small_table(folder: Folder, table: str) -> pa.Table | None:
    try:
        parts = [_parquet(folder.read(name) or b"").read() for name in folder.list(table)]
        return pa.concat_tables(parts) if parts else None
    except (pa.ArrowException, OSError):
        raise damaged(folder.path, f"{table} cannot be read") from None


def _inspect(
    _: int, files: Iterator[File]
) -> Generator[File, None, dict[str, tuple[int, int] | None]]:
    """Pass the files on, and return each one's checksum and rows."""
    seen: dict[str, tuple[int, int] | None] = {}
    for name, content in files:
        try:
            seen[name] = zlib.crc32(content or b""), _parquet(content or b"").metadata.num_rows
        except (pa.ArrowException, OSError):
            seen[name] = None
        yield name, content
    return seen


def _batches(
    path: str, checksums: dict[str, int], columns: Sequence[str] | None, file: File
) -> Iterator[pa.RecordBatch]:
    name, content = file
    table = name.partition("/")[0]
    if content is None or zlib.crc32(content) != checksums[name]:  # Spark has read it again
        raise damaged(path, f"{table} has changed since it was loaded")
    try:
        texts = [c.path for c in _parquet(content).schema if c.logical_type.type == "STRING"]
        parquet = _parquet(content, [text for text in texts if text.endswith(".list.element")])
        for group in range(parquet.num_row_groups):  # each has dictionaries of its own
            for batch in parquet.iter_batches(BATCH_ROWS, [group], columns, use_threads=False):
                yield batch.select(columns or batch.schema.names)
    except (pa.ArrowException, OSError, KeyError) as error:
        raise damaged(path, f"{table} cannot be read ({error})") from None


def _parquet(content: bytes, as_dictionaries: Sequence[str] = ()) -> pq.ParquetFile:
    return pq.ParquetFile(pa.BufferReader(content), read_dictionary=as_dictionaries)
