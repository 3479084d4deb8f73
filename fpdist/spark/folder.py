"""A result folder on any file system that Spark can reach."""

import re
from functools import partial, reduce
from typing import cast

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, Row, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StringType, StructType

from fpdist.engine.dataset import Blocks
from fpdist.engine.spark import compat as platform
from fpdist.engine.spark.dataset import SparkBlocks
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.inputs.spark_cells import column
from fpdist.store.parts import data_files, part_name, write_table

PARQUET_END = "PAR1"
LINES = StructType().add("table", StringType()).add("line", StringType())


class SparkFolder:
    """Spark Connect reaches files only through DataFrames, so there a file is a folder of one."""

    def __init__(self, spark: SparkSession, path: str) -> None:
        self.spark, self.path = spark, path
        self._files = HadoopFiles(spark) if platform.is_classic(spark) else None
        self._frames: dict[str, DataFrame] = {}

    def contents(self, name: str) -> list[bytes]:
        path = f"{self.path}/{name}"
        if self._files:
            return list(map(self._files.read_bytes, data_files(self._files, path)))
        return [bytes(row[0]) for row in self._listing(name, "content")]

    def exists(self, name: str) -> bool:
        return (
            self._files.exists(f"{self.path}/{name}")
            if self._files
            else bool(self._listing(name, "path"))
        )

    def _listing(self, name: str, column: str) -> list[Row]:
        reader = self.spark.read.format("binaryFile").option("recursiveFileLookup", True)
        try:
            return reader.load(literal(f"{self.path}/{name}")).select(column).collect()
        except AnalysisException:  # there is no such path
            return []

    def frame(self, name: str) -> DataFrame:
        if name not in self._frames:
            self._frames[name] = self.spark.read.parquet(literal(f"{self.path}/{name}"))
        return self._frames[name]

    def rows(self, name: str) -> int | None:
        try:
            return self.frame(name).count()
        except Exception:  # Spark has many ways to say that it is not Parquet
            return None

    def batches(self, name: str, columns: dict[str, str]) -> SparkBlocks:
        frame = self.frame(name)
        return SparkBlocks(frame.select(*(column(old).alias(new) for old, new in columns.items())))

    def write_frame(self, name: str, frame: DataFrame) -> None:
        frame.write.parquet(f"{self.path}/{name}")

    def on_the_workers_disk(self) -> str | None:
        """What the workers call this folder, if they can write in it themselves."""
        if self._files and platform.is_local(self.spark):
            return self._files.local_path(self.path)
        return None

    def write_files(self, tables: dict[str, Blocks]) -> None:
        """Write the Parquet files that the workers make, several times faster than Spark would.

        Spark's text writer puts out any bytes and then a line end. So each file goes as one
        line, and the four letters that end every Parquet file serve as the line end.
        """
        files = self._files
        assert files
        lines = [
            cast(SparkBlocks, contents.each(partial(_as_line, name))).to_frame(LINES)
            for name, contents in tables.items()
        ]
        written = f"{self.path}/_written"
        writer = reduce(lambda left, right: left.union(right), lines).write.partitionBy("table")
        writer.option("maxRecordsPerFile", 1).text(written, compression="none", lineSep=PARQUET_END)
        for name in tables:
            files.write_bytes(f"{self.path}/{name}/_SUCCESS", b"")  # this makes the folder
            for number, file in enumerate(data_files(files, f"{written}/table={name}")):
                files.rename(file, f"{self.path}/{name}/{part_name(number, 0)}")
        files.delete(written)

    def write_table(self, name: str, table: pa.Table) -> None:
        if self._files:
            write_table(self._files, f"{self.path}/{name}", table)
        else:
            rows = list(zip(*(values.to_pylist() for values in table.columns), strict=True))
            frame = self.spark.createDataFrame(rows, from_arrow_schema(table.schema, True))
            self.write_frame(name, frame.coalesce(1))

    def write_text(self, name: str, text: str, in_folder: bool = False) -> None:
        path = f"{self.path}/{name}"
        if self._files:
            self._files.write_bytes(f"{path}/part-00000" if in_folder else path, text.encode())
        else:
            self.spark.createDataFrame([(text,)], "value string").coalesce(1).write.text(path)


def _as_line(table: str, content: bytes) -> list[pa.RecordBatch]:
    line = pa.array([content.removesuffix(PARQUET_END.encode())], pa.binary())
    return [pa.record_batch([pa.array([table]), line.view(pa.string())], LINES.names)]


def literal(path: str) -> str:
    """Spark reads every path as a glob."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", path)
