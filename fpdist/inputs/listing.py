"""The files behind a path, their format, and their first bytes. None of it runs a Spark job."""

import re
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.sql import DataFrame, SparkSession

from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.errors import DataError, UsageError
from fpdist.inputs.options import Source

TEXT = "text"
"""The format of a file whose name and first bytes tell no more than that."""

_COMPRESSED = re.compile(r"\.(gz|bz2|deflate|lz4|snappy|zst|zstd)$")
_BY_EXTENSION = {
    **dict.fromkeys(["parquet", "parq", "pq"], "parquet"),
    **dict.fromkeys(["json", "jsonl", "ndjson"], "json"),
    **dict.fromkeys(["tsv", "tab"], "tsv"),
    **{name: name for name in ["csv", "orc", "avro", "fimi", "spmf"]},
}
# A table's folder also holds files that are no longer part of the table.
_BY_SUBFOLDER = {"_delta_log": "delta", ".hoodie": "hudi"}
_UNREADABLE = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a spreadsheet or a zip archive. Save the sheet as "
    "CSV UTF-8, or unpack the archive",
    (b"\x1f\x8b",): "compressed with gzip. Give it a name that ends in .gz",
    (b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a"): "an archive that Spark cannot open. Unpack it",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML. Export the data as CSV",
    (b"ARROW1", b"SQLite format", b"%PDF"): "in a format that Spark cannot open. Export the data "
    "as Parquet or CSV",
}
_CHUNK = 1 << 15


class Listing(HadoopFiles):
    """The files that Spark reads for a source's path: a file, a folder or a glob."""

    def __init__(self, spark: SparkSession, source: Source) -> None:
        super().__init__(spark)
        self.spark = spark
        self.source = source
        for key, value in source.options.items():  # such as an object store's credentials
            self._conf.set(key, str(value))
        self._codecs = self._jvm.org.apache.hadoop.io.compress.CompressionCodecFactory(self._conf)
        io = self._jvm.org.apache.commons.io  # each dot is a call to the JVM
        read_all, limited = io.IOUtils.toByteArray, io.input.BoundedInputStream
        self._next_chunk: Callable[[Any], bytes] = lambda s: bytes(read_all(limited(s, _CHUNK)))
        self.pattern = source.path
        if re.search(r"[][{}*?\\]", source.path) and self.exists(source.path):
            self.pattern = re.sub(r"[][{}*?\\]", r"\\\g<0>", source.path)  # a name, not a glob

    def load(self, format: str, **options: Any) -> DataFrame:
        reader = self.spark.read.format(format).options(**self.source.options)
        try:
            return reader.options(**options).load(self.pattern)
        except (AnalysisException, IllegalArgumentException) as error:
            if colon := re.search("Relative path in absolute URI: (.*)", str(error)):
                raise _colon_error(colon[1]) from None
            if "PATH_NOT_FOUND" in str(error):
                raise DataError(f"The input {self.source.path} does not exist.") from None
            raise

    @cached_property
    def lines(self) -> DataFrame:
        return self.load("text")

    @cached_property
    def files(self) -> list[str]:
        files = sorted(map(unquote, self.lines.inputFiles()))
        if not files:
            raise DataError(
                f"There is nothing to read in {self.source.path}. Names that start "
                "with _ or a dot do not count. For files in subfolders, give a glob."
            )
        for file in files:
            if file.startswith("file:") and ":" in file.rpartition("/")[2]:
                raise _colon_error(file)
        return files

    def format(self) -> str:
        """The format that the files' names tell, or else their first bytes."""
        for subfolder, format in _BY_SUBFOLDER.items():
            if self.is_folder(self.source.path) and self.exists(f"{self.source.path}/{subfolder}"):
                return format
        examples = {_format_by_name(file): file for file in self.files}
        if len(examples) > 1:
            one, other, *_ = examples.values()
            raise UsageError(
                f"{self.source.path} holds files of several kinds, such as {one} and {other}. "
                "Choose among them with a glob, such as '*.csv', or give `format`."
            )
        ((format, file),) = examples.items()
        if format == TEXT:
            with closing(self.chunks(file)) as chunks:
                start = next(chunks, b"")
            if start.startswith(b"PAR1\x15"):
                return "parquet"
            if start.startswith(b"ORC") and b"\0" in start:
                return "orc"
            if start.startswith(b'{"'):
                return "json"
        return format

    def chunks(self, file: str) -> Generator[bytes, None, None]:
        """A file's content from its start, decompressed as Spark would."""
        with self._at(file) as (system, location), closing(system.open(location)) as raw:
            codec = self._codecs.getCodec(location)
            stream = raw if codec is None else codec.createInputStream(raw)
            chunk = self._next_chunk(stream)
            for starts, advice in _UNREADABLE.items():
                if chunk.startswith(starts):
                    raise DataError(f"{file} is {advice}.")
            while chunk:
                yield chunk
                chunk = b"" if len(chunk) < _CHUNK else self._next_chunk(stream)

    def parquet_schema(self) -> str:
        """The first file's schema, in Parquet's own words."""
        parquet = self._jvm.org.apache.parquet.hadoop
        with self._at(self.files[0]) as (_, location):
            file = parquet.util.HadoopInputFile.fromPath(location, self._conf)
            with closing(parquet.ParquetFileReader.open(file)) as reader:
                return str(reader.getFileMetaData().getSchema().toString())


def _colon_error(name: str) -> DataError:
    return DataError(f"Hadoop cannot open a file with a colon in its name. Rename {name}.")


def _format_by_name(file: str) -> str:
    return _BY_EXTENSION.get(_COMPRESSED.sub("", file.lower()).rpartition(".")[2], TEXT)
