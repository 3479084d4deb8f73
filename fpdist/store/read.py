"""The files of a result folder, read so that a missing or changed one is an error."""

import zlib
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.engine.parquet import File, FileFacts, inspect
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import NAMES, Kind
from fpdist.store.manifest import current, damaged, read_manifest, reading, schema_from_text

BATCH_ROWS = 1 << 16


@dataclass(frozen=True)
class StoredTable:
    """A large table. The engine holds its files' bytes, so it outlives a change to the folder."""

    files: Dataset[File]
    checksums: dict[str, int]
    rows: int
    path: str

    def batches(self, columns: Sequence[str] | None = None) -> Dataset[pa.RecordBatch]:
        """Lists of text come as dictionaries."""
        return self.files.flat_map(partial(_batches, self.path, self.checksums, columns))


@dataclass(frozen=True)
class ResultFiles:
    """The subfolders of one result, each file checked against its manifest."""

    folder: Folder
    checksums: dict[str, int]
    """From the manifest. Format 1 and MLlib have none, so there the folder is listed."""

    def names(self, table: str) -> list[str]:
        if not self.checksums:
            return self.folder.list(table)
        return [name for name in self.checksums if name.startswith(f"{table}/")]

    def contents(self, table: str) -> list[bytes]:
        files = ((name, self.folder.read(name)) for name in self.names(table))
        return [_verified(self.folder.path, self.checksums, file) for file in files]

    def small(self, table: str) -> pa.Table | None:
        with reading(self.folder.path, table):
            parts = [_parquet(content).read() for content in self.contents(table)]
            for part in parts:
                part.validate(full=True)
            return pa.concat_tables(parts) if parts else None

    def schema(self, table: str) -> pa.Schema:
        first = self.names(table)[0]
        content = _verified(self.folder.path, self.checksums, (first, self.folder.read(first)))
        return _parquet(content).schema_arrow.remove_metadata()

    def large(self, table: str, rows: int | None) -> StoredTable:
        """Have the engine read and check a table's files, which must hold so many `rows`."""
        path, names = self.folder.path, self.names(table)
        if not names or not self.folder.list(table):
            raise damaged(path, f"{table} has no files")
        files, tasks = self.folder.scan(names).persist_with_summaries(
            partial(_inspect_all, self.checksums)
        )
        with files.unpersisted_on_error():
            seen = [facts for task in tasks for facts in task]
            for facts in seen:
                if facts.rows is None:
                    raise damaged(path, f"{table} has a missing or changed file, {facts.name}")
            found = sum(facts.rows or 0 for facts in seen)
            if rows is not None and found != rows:
                raise damaged(path, f"{table} has {found:,} rows instead of {rows:,}")
        return StoredTable(files, {facts.name: facts.checksum for facts in seen}, found, path)


def read_findings(folder: Folder, kind: Kind) -> Findings:
    """Open a folder that `kind_in` has found to be of this kind."""
    folder = current(folder, kind)
    if (record := read_manifest(folder, kind)) is None:
        raise damaged(folder.path, f"{kind.manifest} is empty")
    with reading(folder.path, kind.manifest):
        # Earlier releases listed less, so what is not listed comes from the files themselves.
        files = ResultFiles(folder, record.pop("files", {}))
        rows = record.pop("tables", {table.name: None for table in kind.tables})
        types = record.pop("types", {})
        tables = {}
        for name in rows:
            stored = files.large(name, rows[name])
            schema = schema_from_text(types[name]) if name in types else files.schema(name)
            batches = LargeTable(stored.batches(), schema, stored.rows).plain_batches()
            tables[name] = LargeTable(batches, schema, stored.rows)
    record.pop("checksum", None)
    return Findings(kind, tables, record, files.small(NAMES))


def _inspect_all(
    checksums: dict[str, int], _: int, files: Iterator[File]
) -> Generator[File, None, list[FileFacts]]:
    seen = []
    for file in files:
        seen.append(inspect(file, checksums.get(file[0])))
        yield file
    return seen


def _verified(path: str, checksums: dict[str, int], file: File) -> bytes:
    name, content = file
    if content is None or checksums.get(name) not in (None, zlib.crc32(content)):
        raise damaged(path, f"{name.partition('/')[0]} has a missing or changed file, {name}")
    return content


def _batches(
    path: str, checksums: dict[str, int], columns: Sequence[str] | None, file: File
) -> Iterator[pa.RecordBatch]:
    content = _verified(path, checksums, file)  # again, as Spark may have lost it and read anew
    with reading(path, file[0].partition("/")[0]):
        texts = [c.path for c in _parquet(content).schema if c.logical_type.type == "STRING"]
        parquet = _parquet(content, [text for text in texts if text.endswith(".list.element")])
        for group in range(parquet.num_row_groups):  # each has dictionaries of its own
            for batch in parquet.iter_batches(BATCH_ROWS, [group], columns, use_threads=False):
                yield batch.select(columns or batch.schema.names)


def _parquet(content: bytes, as_dictionaries: Sequence[str] = ()) -> pq.ParquetFile:
    return pq.ParquetFile(pa.BufferReader(content), read_dictionary=as_dictionaries)
