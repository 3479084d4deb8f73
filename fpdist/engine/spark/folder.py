"""A folder of tables on any file system that Spark can reach."""

import re
from collections.abc import Sequence
from typing import cast
from urllib.parse import unquote

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import File, Folder
from fpdist.engine.spark import compat
from fpdist.engine.spark.dataset import SparkDataset, small_frame
from fpdist.engine.spark.hadoop import HadoopFiles

ROWS_PER_FILE = 1 << 21  # a task reads a file whole


def spark_folder(spark: SparkSession, path: str) -> "SparkFolder":
    if compat.is_classic(spark):
        return SparkFolder(spark, path, HadoopFiles(spark))
    return ConnectFolder(spark, path)


class SparkFolder(Folder):
    def __init__(self, spark: SparkSession, path: str, files: HadoopFiles | None = None) -> None:
        super().__init__(path, files)
        self.spark = spark

    def scan(self, names: Sequence[str]) -> Dataset[File]:
        # Spark passes over a file that is gone, so the list of names leads the join.
        wanted = small_frame(self.spark, pa.table({"name": pa.array(names, pa.string())}))
        found = self._files(*sorted({name.partition("/")[0] for name in names})).select(
            F.substring_index("path", "/", -2).alias("name"), "content"
        )
        files = SparkDataset.of(wanted.join(found.hint("merge"), "name", "left"))
        return files.flat_map(
            lambda batch: ((n.as_py(), c.as_py()) for n, c in zip(*batch.columns, strict=True))
        )

    def supported(self, kind: pa.DataType) -> pa.DataType:
        if pa.types.is_unsigned_integer(kind):
            return pa.decimal128(20) if kind == pa.uint64() else pa.int64()
        return compat.arrow_schema(compat.spark_schema(pa.schema([("value", kind)]))).types[0]

    def on_the_tasks_disk(self) -> Folder | None:
        if not compat.is_local(self.spark):
            return None
        local = cast(HadoopFiles, self.files).local_path(self.path)
        return Folder(local) if local else None

    def write_dataset(
        self, table: str, batches: Dataset[pa.RecordBatch], schema: pa.Schema
    ) -> None:
        frame = cast(SparkDataset[pa.RecordBatch], batches).to_frame(compat.spark_schema(schema))
        self._write(table, frame)

    def _write(self, table: str, frame: DataFrame) -> None:
        writer = frame.write.option("maxRecordsPerFile", ROWS_PER_FILE)
        writer.parquet(f"{self.path}/{table}", compression="snappy")

    def _files(self, *names: str) -> DataFrame:
        reader = self.spark.read.format("binaryFile")
        reader = reader.options(recursiveFileLookup=True, ignoreMissingFiles=True)
        return reader.load([literal(f"{self.path}/{name}") for name in names])


class ConnectFolder(SparkFolder):
    """Spark Connect reaches files only through DataFrames, and writes a file as a folder of one."""

    def at(self, path: str) -> Folder:
        return self  # without the file system, it cannot follow a result that was set aside

    def list(self, name: str) -> list[str]:
        try:
            paths = [unquote(path) for (path,) in self._files(name).select("path").collect()]
        except AnalysisException:  # there is no such path
            return []
        files = sorted(path.rpartition("/")[2] for path in paths)
        return files if files == [name] else [f"{name}/{file}" for file in files]

    def read(self, name: str) -> bytes | None:
        try:
            return b"".join(row[0] for row in self._files(name).select("content").collect())
        except AnalysisException:
            return None

    def write_table(self, table: str, stem: str, rows: pa.Table) -> None:
        self._write(table, small_frame(self.spark, rows).coalesce(1))

    def write_text(self, name: str, text: str, in_subfolder: bool = False) -> None:
        line = small_frame(self.spark, pa.table({"value": [text]})).coalesce(1)
        line.write.text(f"{self.path}/{name}", compression="none")


def literal(path: str) -> str:
    """Spark reads every path as a glob."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", path)
