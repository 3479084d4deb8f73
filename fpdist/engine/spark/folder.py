"""A folder of tables on any file system that Spark can reach."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from typing import Any, NamedTuple, cast
from urllib.parse import unquote

import pyarrow as pa
from pyspark.accumulators import AccumulatorParam
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, StructType

from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.engine.parquet import File, FileFacts, Output, Part, Receipt, inspect, with_receipt
from fpdist.engine.spark import compat
from fpdist.engine.spark.dataset import SparkDataset, small_frame
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.errors import FpdistError

PARQUET_END = "PAR1"
LINES = StructType().add("line", BinaryType())
UNNAMED = "unnamed"
RENAMES_AT_ONCE = 16  # on an object store, each is a copy
ROWS_PER_FILE = 1 << 21  # a task reads a file whole


class _Made(NamedTuple):
    size: int
    facts: FileFacts


class _Appending(AccumulatorParam[list[Any]]):
    def zero(self, value: list[Any]) -> list[Any]:
        return []

    def addInPlace(self, value1: list[Any], value2: list[Any]) -> list[Any]:
        value1.extend(value2)
        return value1


def spark_folder(spark: SparkSession, path: str) -> "SparkFolder":
    if compat.is_classic(spark):
        return SparkFolder(spark, path, HadoopFiles(spark))
    return ConnectFolder(spark, path)


class SparkFolder(Folder):
    def __init__(self, spark: SparkSession, path: str, files: HadoopFiles | None = None) -> None:
        super().__init__(path, files)
        self.spark = spark
        self._stored: dict[str, FileFacts] = {}  # those that `_name` has read back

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

    def write_outputs(self, stem: str, outputs: Sequence[Output]) -> Sequence[Receipt]:
        """Through Spark's text writer, since Python workers cannot reach Hadoop's file systems.

        It puts out any bytes and then a line end, with the committer that the store needs. So each
        file goes as one line, and the four letters that end all Parquet files are the line end.
        On large tables, that is about three times as fast as Spark's own Parquet writer.
        """
        if local := self.on_the_tasks_disk():
            return local.write_outputs(stem, outputs)
        # An accumulator hears from exactly those attempts whose files are committed.
        notes = self.spark.sparkContext.accumulator([], _Appending())
        lines: list[Any] = [o.parts(stem).flat_map(partial(_as_lines, notes)) for o in outputs]
        frame = reduce(lambda some, more: some.union(more), (one.to_frame(LINES) for one in lines))
        writer = frame.selectExpr("cast(line as string)").write
        unnamed = f"{self.path}/{UNNAMED}"
        writer.option("maxRecordsPerFile", 1).text(unnamed, "none", lineSep=PARQUET_END)
        made, notes.value = notes.value, []  # Spark keeps an accumulator for good
        self._name([note for note in made if isinstance(note, _Made)])
        self.files.delete(unnamed)
        return [note for note in made if isinstance(note, Receipt)]

    def read_back(self, names: Sequence[str]) -> Sequence[FileFacts]:
        if local := self.on_the_tasks_disk():
            return local.read_back(names)
        # The others are the small files that the driver wrote.
        return [self._stored.get(name) or inspect((name, self.read(name))) for name in names]

    def _name(self, made: Sequence[_Made]) -> None:
        """Spark has named the files. Each gets our name once it is read back with its checksum."""
        unclaimed, moves = defaultdict(list), []
        for size, facts in made:
            unclaimed[size, facts.checksum].append(facts)
        found = self._files(UNNAMED).where("length > 0")
        for path, size, checksum in found.selectExpr("path", "length", "crc32(content)").collect():
            if not (same := unclaimed[size, checksum]):
                raise FpdistError(f"{path} is not as it was written, so nothing was published.")
            facts = same.pop()
            self._stored[facts.name] = facts
            moves.append((f"{UNNAMED}/{unquote(path.rpartition('/')[2])}", facts.name))
        files = cast(HadoopFiles, self.files)
        for table in {name.partition("/")[0] for _, name in moves}:
            files.make_folder(f"{self.path}/{table}")
        with ThreadPoolExecutor(RENAMES_AT_ONCE) as pool:
            list(pool.map(lambda move: files.move(*(f"{self.path}/{n}" for n in move)), moves))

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

    def write_outputs(self, stem: str, outputs: Sequence[Output]) -> Sequence[Receipt]:
        """With Spark's Parquet writer, since files could not be renamed afterwards."""
        return [receipt for output in outputs for receipt in self._write_output(output)]

    def read_back(self, names: Sequence[str]) -> Sequence[FileFacts]:
        return Folder.read_back(self, names)

    def write_table(self, table: str, stem: str, rows: pa.Table) -> None:
        self._write(table, small_frame(self.spark, rows).coalesce(1))

    def write_text(self, name: str, text: str, in_subfolder: bool = False) -> None:
        line = small_frame(self.spark, pa.table({"value": [text]})).coalesce(1)
        line.write.text(f"{self.path}/{name}", compression="none")

    def _write_output(self, output: Output) -> Sequence[Receipt]:
        """It takes two passes, for the receipts and for the rows, but computes the blocks once."""
        name, schema, task = output.name, output.schema, output.task
        if output.is_held:
            batches, receipts = output.blocks.map_partitions(task), output.receipts()
        else:
            batches, receipts = output.blocks.persist_with_summaries(
                lambda _, blocks: with_receipt(name, task(blocks))
            )
        if any(receipt.rows for receipt in receipts):
            plain: Any = batches.flat_map(lambda batch: pa.table(batch).cast(schema).to_batches())
            self._write(name, plain.to_frame(compat.spark_schema(schema)))
        if not output.is_held:
            batches.unpersist()
        return receipts

    def _write(self, table: str, frame: DataFrame) -> None:
        writer = frame.write.option("maxRecordsPerFile", ROWS_PER_FILE)
        writer.parquet(f"{self.path}/{table}", compression="snappy")


def _as_lines(notes: Any, part: Part) -> Iterator[pa.RecordBatch]:
    (name, content), receipt = part
    notes.add([_Made(len(content), inspect((name, content))) if content else receipt])
    if content:
        yield pa.record_batch([pa.array([content[: -len(PARQUET_END)]])], LINES.names)


def literal(path: str) -> str:
    """Spark reads every path as a glob."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", path)
