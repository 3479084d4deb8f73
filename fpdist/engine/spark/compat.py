"""The one place that knows how classic Spark, Spark Connect and their versions differ."""

import inspect
import pickle
import secrets
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import SparkFiles, StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from fpdist.engine.dataset import Broadcast, Constant, T
from fpdist.engine.spark import jvm

COALESCE_CACHED = "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning"
_SETTING = threading.Lock()  # or one fit could take another's passing value for the user's own

UNLIMITED = 2**31 - 1
CONNECT_INLINE_BYTES = 1 << 24  # well below the 128 MiB that one message may have


def is_classic(spark: SparkSession) -> bool:
    """Whether there are RDDs, and a JVM in reach."""
    return isinstance(spark, SparkSession)


def is_local(spark: SparkSession) -> bool:
    """Whether the workers run on the driver's machine."""
    return is_classic(spark) and str(spark.sparkContext.master).startswith("local")


def cores(spark: SparkSession) -> int:
    """Those that are there now or, if that is more, those that the cluster has been asked for."""
    if is_classic(spark):
        present = spark.sparkContext.defaultParallelism
    else:
        present = spark.range(1 << 17).select(F.spark_partition_id()).distinct().count()
    if is_local(spark):
        return present

    def setting(key: str, default: str) -> str:
        with suppress(PySparkException):  # a platform may hide it
            return spark.conf.get(f"spark.{key}", None) or default
        return default

    executors = setting("executor.instances", "0")
    if setting("dynamicAllocation.enabled", "false").lower() == "true":
        executors = setting("dynamicAllocation.maxExecutors", str(UNLIMITED))
    if int(executors) >= UNLIMITED:  # then take Spark's own idea of how wide a job should be
        wide = setting("sql.shuffle.partitions", "")
        return max(present, int(wide) if wide.isdecimal() else 200)
    each = int(setting("executor.cores", "1")) // float(setting("task.cpus", "1"))
    return max(present, int(executors) * int(each))


def broadcast(spark: SparkSession, value: T) -> Broadcast[T]:
    """Connect has no broadcast. There a value goes with the task or, if large, as a file."""
    if is_classic(spark):
        return spark.sparkContext.broadcast(value)
    content = pickle.dumps(value, protocol=5)
    if len(content) < CONNECT_INLINE_BYTES:
        return Constant(value)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"fpdist-{secrets.token_hex(8)}.pickle")
        file.write_bytes(content)
        spark.addArtifact(str(file), file=True)
    return _Artifact(file.name)


@dataclass(frozen=True)
class _Artifact:
    name: str

    @cached_property
    def value(self) -> Any:
        return pickle.loads(Path(SparkFiles.get(self.name)).read_bytes())


class Cache:
    """Lets go of persisted rows."""

    def __init__(self, release: Callable[[], object]) -> None:
        self._release = release

    def release(self) -> None:
        with suppress(Exception):  # the session may have stopped
            self._release()


def persisted(frame: DataFrame) -> tuple[DataFrame, Cache]:
    """Held until released or no longer referenced. Serverless platforms compute it again."""
    if jvm.has_handles(frame):
        rows, unpersist = jvm.persisted_as_rdd(frame)
        return rows, Cache(unpersist)
    # Without this setting, input that ends in a shuffle keeps all its partitions, however empty.
    with _setting(frame.sparkSession, COALESCE_CACHED, "true"), suppress(PySparkException):
        frame.persist(StorageLevel.MEMORY_AND_DISK_DESER)
    cache = Cache(frame.unpersist)
    weakref.finalize(cache, _release_in_a_thread, Cache(frame.unpersist)).atexit = False
    return frame, cache


def _release_in_a_thread(cache: Cache) -> None:
    """The garbage collector can call in the middle of this thread's own exchange with Spark."""
    thread = threading.Thread(target=cache.release, daemon=True)
    thread.start()
    thread.join(timeout=5)


@contextmanager
def _setting(spark: SparkSession, key: str, value: str) -> Iterator[None]:
    """For a moment, if the platform lets it be set."""
    with _SETTING, ExitStack() as undo:
        with suppress(PySparkException):
            before = spark.conf.get(key, None)
            spark.conf.set(key, value)
            if before is None:
                undo.callback(spark.conf.unset, key)
            else:
                undo.callback(spark.conf.set, key, before)
        yield


def repartition_by_id(frame: DataFrame, partitions: int, column: str) -> DataFrame:
    """Send each row to the partition that a column names."""
    if hasattr(frame, "repartitionById") and frame.sparkSession.version >= "4.1":
        return frame.repartitionById(partitions, column)
    return frame.repartition(partitions, partition_keys(partitions)[F.col(column)])


def partition_keys(partitions: int) -> Column:
    """An array whose i-th element Spark's hash partitioning sends to partition i.

    Hashing the numbers themselves would leave some partitions empty and double others.
    """
    keys = np.arange(40 * partitions, dtype=np.uint32)
    found, first = np.unique(_murmur3(keys).view(np.int32) % partitions, return_index=True)
    assert len(found) == partitions
    return F.expr(f"array({','.join(map(str, first))})")


def _murmur3(keys: Any) -> Any:
    """Spark's `hash` of 32-bit integers."""

    def rotated(words: Any, bits: int) -> Any:
        return words << np.uint32(bits) | words >> np.uint32(32 - bits)

    mixed = rotated(keys * np.uint32(0xCC9E2D51), 15) * np.uint32(0x1B873593)
    mixed = (rotated(mixed ^ np.uint32(42), 13) * np.uint32(5) + np.uint32(0xE6546B64)) ^ np.uint32(
        4
    )
    for shift, factor in [(16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)]:
        mixed = (mixed ^ mixed >> np.uint32(shift)) * np.uint32(factor)
    return mixed


def arrow_schema(schema: StructType) -> pa.Schema:
    zoned = "timezone" in inspect.signature(to_arrow_schema).parameters
    return to_arrow_schema(schema, **({"timezone": "UTC"} if zoned else {}))  # type: ignore[arg-type]


def spark_schema(schema: pa.Schema) -> StructType:
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def arrow_udf() -> Any:
    """The decorator for functions of Arrow arrays, which came with Spark 4.1, or None."""
    return getattr(F, "arrow_udf", None)


def takes_arrow(spark: SparkSession) -> bool:
    """Whether `createDataFrame` takes an Arrow table, which came with Spark 4."""
    return hasattr(DataFrame, "toArrow") and spark.version >= "4"
