"""Files on any file system that Spark can reach. Spark fetches their bytes, and Arrow parses."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.files import (
    CHUNK,
    HADOOP_CODECS,
    Listing,
    Piece,
    Read,
    codec,
    first_bytes,
    local_path,
    unpacked,
)
from fpdist.inputs.options import Source
from fpdist.inputs.text.lines import join_lines

_GLOB = r"[][{}*?\\]"
_FILE, _OFFSET = "_metadata.file_path", "_metadata.file_block_start"
_LARGEST_BLOCK = 1 << 20  # of a compressed stream, which gives nothing until it has been read


class SparkListing(Listing):
    def __init__(self, spark: SparkSession, source: Source) -> None:
        self.spark, self.source = spark, source
        self._hadoop = HadoopFiles(spark)
        self._hadoop.configure(source.options)
        is_name = re.search(_GLOB, source.path) and self._hadoop.exists(source.path)
        self._pattern = _literal(source.path) if is_name else source.path
        self._lines = self.load("text")
        super().__init__(source, map(unquote, self._lines.inputFiles()), self._lines.columns[1:])
        for file in self.paths:
            if file.startswith("file:") and ":" in file.rpartition("/")[2]:
                raise _colon_error(file)

    def load(self, format: str, file: str | None = None, schema: Any = None) -> DataFrame:
        """All the files, or one of them, as Spark reads them."""
        reader = self.spark.read.format(format).options(**self.source.options)
        try:
            return reader.load(_literal(file) if file else self._pattern, schema=schema)
        except (AnalysisException, IllegalArgumentException) as error:
            if colon := re.search("Relative path in absolute URI: (.*)", str(error)):
                raise _colon_error(colon[1]) from None
            if "PATH_NOT_FOUND" in str(error):
                raise DataError(f"The input {self.source.path} does not exist.") from None
            raise

    def holds(self, name: str) -> bool:
        path = self.source.path
        return self._hadoop.is_folder(path) and self._hadoop.exists(f"{path}/{name}")

    def start(self, file: str, size: int | None) -> bytes:
        if codec(file) in HADOOP_CODECS:
            lines = self.load("text", file).select(F.col("value").cast("binary"))
            # Every line has at least its end, so that many lines fill the size.
            rows = lines.collect() if size is None else lines.take(size)
            return b"".join(row[0] + b"\n" for row in rows)[:size]
        limit = size and size + (_LARGEST_BLOCK if codec(file) else 0)
        raw = pa.BufferReader(self._hadoop.read_bytes(file, limit))
        return first_bytes(unpacked(file, raw, min(size or 1 << 24, 1 << 15)), size)

    def end(self, file: str, size: int) -> bytes:
        """A file's last bytes."""
        if path := local_path(file):
            with open(path, "rb") as raw:
                raw.seek(max(raw.seek(0, 2) - size, 0))
                return raw.read()
        last = F.expr(f"substring(content, -least(length, {size}))")
        return bytes(self.load("binaryFile", file).select(last).take(1)[0][0])

    def sizes(self) -> Mapping[str, int]:
        return self._sizes

    @cached_property
    def _sizes(self) -> Mapping[str, int]:
        with suppress(OSError):  # saves a job
            if all(file.startswith("file:") for file in self.paths):
                return {file: os.path.getsize(str(local_path(file))) for file in self.paths}
        return dict(map(tuple, self.load("binaryFile").select("path", "length").collect()))

    def scan(self, read: Read, whole: bool) -> Dataset[pa.Table]:
        codecs = set(map(codec, self.paths))
        # Not every Hadoop can open Zstandard.
        if not codecs.isdisjoint(("zst", "zstd")) or (whole and codecs.isdisjoint(HADOOP_CODECS)):
            frame = self.load("binaryFile").select("content", _FILE)
            return SparkDataset.of(frame).flat_map(partial(_read_files, read))
        # As binary, since Spark would replace invalid bytes silently. Lines of one file go
        # without its name, which would be most of what is sent.
        only = self.paths[0] if len(self.paths) == 1 else None
        line = F.col("value").cast("binary")
        frame = self._lines.select(line, _OFFSET, *([] if only else [_FILE]))
        return SparkDataset.of(frame).map_partitions(partial(_read_lines, read, only))


def _read_files(read: Read, batch: pa.RecordBatch) -> Iterator[pa.Table]:
    for content, uri in zip(*batch.columns, strict=True):
        file = unquote(uri.as_py())
        yield from read(Piece(file, True, unpacked(file, pa.BufferReader(content.as_buffer()))))


def _read_lines(
    read: Read, only: str | None, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.Table]:
    for (file, offset), runs in groupby(_splits(batches, only), itemgetter(0)):
        blocks = cells.gathered((lines for _, lines in runs), CHUNK)
        yield from read(Piece(file, offset == 0, (join_lines(block[0]) for block in blocks)))


def _splits(
    batches: Iterable[pa.RecordBatch], only: str | None
) -> Iterator[tuple[tuple[str, int], pa.Table]]:
    """Runs of lines, each with its file and the offset at which Spark's split of that starts."""
    for batch in filter(len, batches):
        lines, *place = batch.columns
        changes = np.zeros(len(batch) - 1, bool)
        if any(column[0] != column[-1] for column in place):
            changes = np.any([pc.not_equal(c[1:], c[:-1]) for c in place], axis=0)
        starts = [0, *(np.flatnonzero(changes) + 1).tolist()]
        for start, end in zip(starts, [*starts[1:], len(batch)], strict=True):
            file = only or unquote(place[1][start].as_py())
            yield (file, place[0][start].as_py()), pa.table({"line": lines[start:end]})


def _literal(path: str) -> str:
    """A name that Spark does not take for a glob."""
    return re.sub(_GLOB, r"\\\g<0>", path)


def _colon_error(name: str) -> DataError:
    return DataError(f"Hadoop cannot open a file with a colon in its name. Rename {name}.")
