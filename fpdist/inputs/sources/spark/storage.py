"""Files on any file system that Spark can reach. Spark fetches their bytes, and Arrow parses."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.engine.uris import is_remote
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.sources import globs, listing
from fpdist.inputs.sources.storage import (
    CHUNK,
    HADOOP_CODECS,
    Disk,
    Entry,
    Piece,
    Read,
    Storage,
    T,
    child,
    codec,
    split_root,
    unpacked,
)
from fpdist.inputs.sources.text.lines import join_lines

_FILE, _OFFSET = "_metadata.file_path", "_metadata.file_block_start"
_READ_AHEAD = 1 << 16
_DISK = Disk()


class SparkStorage(Storage):
    """The driver looks at local files itself, which saves many calls to the JVM."""

    def __init__(self, spark: SparkSession, options: Mapping[str, str]) -> None:
        self.spark = spark
        self.zone = spark.conf.get("spark.sql.session.timeZone")
        self._options = {k: v for k, v in options.items() if k.lower() not in listing.OPTIONS}
        self._hadoop = HadoopFiles(spark)
        self._hadoop.configure(options)

    def resolve(self, path: str) -> str:
        return self._hadoop.local_path(path) or self._hadoop.qualified(path)

    def entry(self, path: str) -> Entry | None:
        if not is_remote(path):
            return _DISK.entry(path)
        status = self._hadoop.status(path)
        return status and Entry(path, *status)

    def entries(self, folder: str) -> list[Entry]:
        if not is_remote(folder):
            return _DISK.entries(folder)
        statuses = self._hadoop.statuses(folder).items()
        return [Entry(child(folder, name), *status) for name, status in statuses]

    def open(self, file: str) -> pa.NativeFile:
        if not is_remote(file):
            return _DISK.open(file)
        entry = self.entry(file)
        if entry is None:
            raise FileNotFoundError(f"{file} does not exist")
        return pa.PythonFile(io.BufferedReader(_RemoteFile(self._hadoop, entry), _READ_AHEAD), "r")

    def start(self, file: str, size: int | None) -> bytes:
        if codec(file) not in HADOOP_CODECS:
            return super().start(file, size)
        lines = self.load("text", [file]).select(F.col("value").cast("binary"))
        # Every line has at least its end, so that many lines fill the size.
        rows = lines.collect() if size is None else lines.take(size)
        return b"".join(row[0] + b"\n" for row in rows)[:size]

    def uri(self, path: str) -> str:
        return path if is_remote(path) else f"file:{path}"

    def load(
        self,
        format: str,
        paths: Iterable[str],
        schema: StructType | None = None,
        base: str | None = None,
    ) -> DataFrame:
        """Exactly these files. Only below a `base` do their folders give columns."""
        reader = self.spark.read.format(format).options(**self._options)
        if base is not None:
            reader = reader.option("basePath", self.uri(base))
        return reader.load(
            [globs.escaped(self.uri(_openable(path))) for path in paths], schema=schema
        )

    def whole_files(
        self, files: Iterable[str], read: Callable[[pa.NativeFile, str], Iterable[T]]
    ) -> Dataset[T]:
        """Have a task read all the bytes of each file, which must be under 2 GB."""
        names = {place_of(file): file for file in files}

        def read_each(batch: pa.RecordBatch) -> Iterator[T]:
            for content, uri in zip(*batch.columns, strict=True):
                file = names[place_of(unquote(uri.as_py()))]
                yield from read(pa.BufferReader(content.as_buffer()), file)

        frame = self.load("binaryFile", names.values()).select("content", _FILE)
        return SparkDataset.of(frame).flat_map(read_each)

    def scan(self, sizes: Mapping[str, int], read: Read[T], whole: bool) -> Dataset[T]:
        codecs = set(map(codec, sizes))
        # Not every Hadoop can open Zstandard.
        if not codecs.isdisjoint(("zst", "zstd")) or (whole and codecs.isdisjoint(HADOOP_CODECS)):
            return self.whole_files(
                sizes, lambda raw, file: read(Piece(file, True, unpacked(file, raw)))
            )
        # As binary, since Spark would replace invalid bytes silently. Lines of one file go
        # without its name, which would be most of what is sent.
        columns = [F.col("value").cast("binary"), F.col(_OFFSET)]
        columns += [F.col(_FILE)] if len(sizes) > 1 else []
        frame = self.load("text", sizes).select(*columns)
        names = {place_of(file): file for file in sizes}
        return SparkDataset.of(frame).map_partitions(partial(_read_lines, read, names))


class _RemoteFile(io.RawIOBase):
    def __init__(self, hadoop: HadoopFiles, entry: Entry) -> None:
        self._hadoop, self._entry, self._position = hadoop, entry, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        starts = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._entry.size}
        self._position = starts[whence] + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), self._entry.size - self._position)
        found = self._hadoop.read_range(self._entry.path, self._position, size) if size > 0 else b""
        buffer[: len(found)] = found
        self._position += len(found)
        return len(found)


def place_of(path: str) -> str:
    """A path without its file system, which Spark may spell in another way."""
    return "/".join(split_root(path)[1])


def _openable(path: str) -> str:
    name = path.rpartition("/")[2]
    if ":" in name and not is_remote(path):
        raise DataError(f"Hadoop cannot open a file with a colon in its name. Rename {path}.")
    if globs.is_hidden(name):
        raise DataError(f"Spark reads no file whose name starts with _ or a dot. Rename {path}.")
    return path


def _read_lines(
    read: Read[T], names: Mapping[str, str], batches: Iterator[pa.RecordBatch]
) -> Iterator[T]:
    for (file, offset), runs in groupby(_splits(batches, names), itemgetter(0)):
        blocks = cells.gathered((lines for _, lines in runs), CHUNK)
        yield from read(Piece(file, offset == 0, (join_lines(block[0]) for block in blocks)))


def _splits(
    batches: Iterable[pa.RecordBatch], names: Mapping[str, str]
) -> Iterator[tuple[tuple[str, int], pa.Table]]:
    """Runs of lines, each with its file and the offset at which Spark's split of that starts."""
    for batch in filter(len, batches):
        lines, offsets, *uris = batch.columns
        changes = np.zeros(len(batch) - 1, bool)
        if any(column[0] != column[-1] for column in (offsets, *uris)):
            changes = np.any([pc.not_equal(c[1:], c[:-1]) for c in (offsets, *uris)], axis=0)
        starts = [0, *(np.flatnonzero(changes) + 1).tolist()]
        for start, end in zip(starts, [*starts[1:], len(batch)], strict=True):
            place = place_of(unquote(uris[0][start].as_py())) if uris else next(iter(names))
            yield (names[place], offsets[start].as_py()), pa.table({"line": lines[start:end]})
