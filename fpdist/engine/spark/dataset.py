"""Blocks on Spark: rows of a DataFrame. Steps with no shuffle between them run in one task."""

import pickle
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, cast

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fpdist.engine.dataset import DRIVER, Blocks, Step
from fpdist.engine.spark import compat as platform
from fpdist.engine.spark import worker
from fpdist.spark.shipping import shipped

ROWS = (
    T.StructType()
    .add("to", T.IntegerType())
    .add("order", T.LongType())
    .add("block", T.BinaryType())
)


class Cache:
    """Unpersists a DataFrame when told to, or when nothing refers to this object any more."""

    def __init__(self, frame: DataFrame) -> None:
        self.release = weakref.finalize(self, _unpersist, frame)
        self.release.atexit = False


def _unpersist(frame: DataFrame) -> None:
    def unpersist() -> None:
        with suppress(Exception):  # the session may have stopped
            frame.unpersist()

    # The garbage collector can call in the middle of this thread's own exchange with the JVM.
    thread = threading.Thread(target=unpersist, daemon=True)
    thread.start()
    thread.join(timeout=5)


@dataclass(frozen=True, eq=False)
class SparkBlocks(Blocks):
    source: DataFrame
    form: str = "batches"
    """batches: the source's own Arrow batches. rows: ROWS. delivered, groups: blocks only."""
    steps: tuple[Step, ...] = ()
    caches: tuple[Cache, ...] = ()
    """Those that these blocks are computed from; a kept one's own comes last."""
    shares_memory: bool = field(default=False, init=False)

    @property
    def cores(self) -> int:
        return platform.cores(self.source.sparkSession)

    def map(self, step: Step) -> "SparkBlocks":
        return replace(self, steps=(*self.steps, step))

    def deliver(self, partitions: int, *others: Blocks) -> "SparkBlocks":
        rows, caches = self._with(others)
        key = platform.partition_keys(partitions)[F.col("to")]
        letters = rows.where("`to` >= 0").repartition(partitions, key)
        return SparkBlocks(letters.sortWithinPartitions("order"), "delivered", (), caches)

    def deliver_to_groups(self, groups: int) -> "SparkBlocks":
        key = platform.partition_keys(groups)[F.col("to")]
        letters = self._rows().where("`to` >= 0").repartition(groups, key)
        return SparkBlocks(letters, "groups", (), self.caches)

    def share(
        self, partitions: int, build: Callable[[Iterator[Any]], Any], *others: Blocks
    ) -> "SparkBlocks":
        rows, caches = self._with(others)
        places = F.posexplode(platform.partition_keys(partitions)).alias("to", "key")
        copies = rows.where("`to` is null").select(places, "order", "block")
        shared = copies.repartition(partitions, "key").sortWithinPartitions("order")
        return SparkBlocks(shared, "delivered", (lambda _, blocks: [build(blocks)],), caches)

    def keep(self) -> "SparkBlocks":
        rows = platform.persisted(self._rows())
        return SparkBlocks(rows, "rows", (), (*self.caches, Cache(rows)))

    def release(self) -> None:
        self.caches[-1].release()

    def collect(self, *others: Blocks) -> list[Any]:
        letters = self._with(others)[0].where(f"`to` = {DRIVER}").select("block").collect()
        return [pickle.loads(letter[0]) for letter in letters]

    def to_frame(self, schema: T.StructType) -> DataFrame:
        """The blocks, which are Arrow batches, as a DataFrame that keeps their caches alive."""
        frame = self._run(worker.as_they_are, schema)
        vars(frame)["_fpdist_caches"] = self.caches
        return frame

    def _with(self, others: tuple[Blocks, ...]) -> tuple[DataFrame, tuple[Cache, ...]]:
        parts = [self, *cast(tuple[SparkBlocks, ...], others)]
        rows = reduce(lambda left, right: left.union(right), (part._rows() for part in parts))
        return rows, tuple(cache for part in parts for cache in part.caches)

    def _rows(self) -> DataFrame:
        if self.form == "rows" and not self.steps:
            return self.source
        if self.form == "groups" and platform.is_classic(self.source.sparkSession):
            task = shipped(partial(worker.run, self.steps, worker.from_rows, worker.to_rows))
            return platform.map_partitions(self.source.select("to", "block"), task, ROWS)
        return self._run(worker.to_batches, ROWS)

    def _run(self, write: Callable[..., Any], schema: T.StructType) -> DataFrame:
        source, read = self.source, worker.unaddressed
        if self.form != "batches":
            source = source.where("`to` is null") if self.form == "rows" else source
            source, read = source.select("to", "block"), worker.from_batches
        task: Any = shipped(partial(worker.run, self.steps, read, write))
        return source.mapInArrow(task, schema)
