"""Datasets on Spark: a DataFrame with a pickled block in each row.

Operations with no shuffle between them are chained, and run in one Python task.
"""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType, IntegerType, LongType, StructType

from fpdist.engine.dataset import Broadcast, Dataset, T, Task, U
from fpdist.engine.spark import compat, worker

ROWS = StructType().add("to", IntegerType()).add("order", LongType()).add("block", BinaryType())


@dataclass(frozen=True, eq=False)
class SparkDataset(Dataset[T]):
    source: DataFrame
    read: Callable[[int, Iterator[Any]], tuple[int, Iterator[Any]]] = worker.read_blocks
    """From the source's Arrow batches, or its rows, to the partition's number and blocks."""
    tasks: tuple[Task, ...] = ()
    caches: tuple[compat.Cache, ...] = ()
    """Those that this dataset is computed from. A persisted dataset's own comes last."""
    shares_memory: bool = field(default=False, init=False)

    @staticmethod
    def of(frame: DataFrame) -> "SparkDataset[pa.RecordBatch]":
        return SparkDataset(frame, worker.read_batches)

    @property
    def cores(self) -> int:
        return compat.cores(self.source.sparkSession)

    def map_partitions_with_index(self, task: Task) -> "SparkDataset[Any]":
        return replace(self, tasks=(*self.tasks, task))

    def shuffle(self, partitions: int, ordered: bool = True) -> Dataset[Any]:
        rows = compat.repartition_by_id(self._run(worker.routed_rows), partitions, "to")
        if ordered:
            return SparkDataset(rows.sortWithinPartitions("order"), caches=self.caches)
        # These tasks run in an RDD's mapPartitions, which hands over one block at a time.
        read = worker.read_rows if compat.is_classic(rows.sparkSession) else worker.read_blocks
        return SparkDataset(rows, read, caches=self.caches)

    def cogroup(self, other: Any, partitions: int, task: Any) -> Dataset[Any]:
        rows = _two_sided(self._run(worker.routed_rows), other._run(worker.routed_rows))
        return self._pair_up(other, rows, partitions, task)

    def replicate(self, other: Any, partitions: int, build: Any) -> Dataset[Any]:
        rows = _two_sided(self._rows(), other and other._rows())
        copies = rows.withColumn("to", F.expr(f"explode(sequence(0, {partitions - 1}))"))
        return self._pair_up(other, copies, partitions, lambda _, *sides: [build(*sides)])

    def broadcast(self, value: U) -> Broadcast[U]:
        return compat.broadcast(self.source.sparkSession, value)

    def union(self, other: Any) -> Dataset[T]:
        return SparkDataset(self._rows().union(other._rows()), caches=self.caches + other.caches)

    def persist(self) -> Dataset[T]:
        rows, cache = compat.persisted(self._rows())
        return SparkDataset(rows, caches=(*self.caches, cache))

    def persist_with_summaries(self, task: Any) -> tuple[Dataset[Any], list[Any]]:
        rows, cache = compat.persisted(self._run(partial(worker.summarised_rows, task)))
        caches = (*self.caches, cache)
        summaries = _unpickled(rows.where(f"`to` = {worker.DRIVER}"))
        return SparkDataset(rows.where("`to` is null"), caches=caches), summaries

    def unpersist(self) -> None:
        self.caches[-1].release()

    def collect(self) -> list[T]:
        return _unpickled(self._rows())

    def to_frame(self, schema: StructType) -> DataFrame:
        """The blocks, which are Arrow batches, as a DataFrame that keeps their caches alive."""
        task: Any = worker.shipped(self.read, self.tasks)
        frame = self.source.mapInArrow(task, schema)
        vars(frame)["_fpdist_caches"] = self.caches
        return frame

    def _pair_up(self, other: Any, rows: DataFrame, partitions: int, task: Any) -> Dataset[Any]:
        rows = compat.repartition_by_id(rows, partitions, "to")
        return SparkDataset(
            rows.sortWithinPartitions("side", "order"),
            worker.read_sides,
            (lambda index, sides: task(index, *sides),),
            self.caches + (other.caches if other else ()),
        )

    def _rows(self) -> DataFrame:
        # Rows that no task changes need not leave the JVM.
        unchanged = self.read is worker.read_blocks and not self.tasks
        return self.source if unchanged else self._run(worker.plain_rows)

    def _run(self, to_rows: Task) -> DataFrame:
        if self.read is worker.read_rows:
            rows = self.source.rdd.mapPartitions(worker.shipped(self.read, [*self.tasks, to_rows]))
            return self.source.sparkSession.createDataFrame(rows, ROWS, verifySchema=False)
        task: Any = worker.shipped(self.read, [*self.tasks, to_rows, worker.in_batches])
        return self.source.mapInArrow(task, ROWS)


def _two_sided(left: DataFrame, right: DataFrame | None) -> DataFrame:
    rows = left.selectExpr("*", "0 AS side")
    return rows if right is None else rows.union(right.selectExpr("*", "1 AS side"))


def _unpickled(rows: DataFrame) -> list[Any]:
    return [pickle.loads(block) for (block,) in rows.select("block").collect()]


def small_frame(spark: SparkSession, table: pa.Table) -> DataFrame:
    """A table of the driver's, as a DataFrame."""
    schema = compat.spark_schema(table.schema)
    if compat.takes_arrow(spark):
        return spark.createDataFrame(table, schema)
    rows = zip(*(values.to_pylist() for values in table.columns), strict=True)
    return spark.createDataFrame(list(rows), schema)
