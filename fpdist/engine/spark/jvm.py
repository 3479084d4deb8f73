"""Persisting a DataFrame as an RDD, through PySpark's private handles on the JVM.

A cached DataFrame must be unpersisted by hand, but Python cannot know when the last DataFrame
derived from it is gone. The JVM does know that of an RDD. It also takes one Spark job less to fill,
which is a tenth of a small fit. Without these handles, as over Connect, `compat` caches instead.
"""

from collections.abc import Callable
from typing import Any

from pyspark.sql import DataFrame


def has_handles(frame: DataFrame) -> bool:
    return "_jdf" in vars(frame) and "_jsparkSession" in vars(frame.sparkSession)


def persisted_as_rdd(frame: DataFrame) -> tuple[DataFrame, Callable[[], Any]]:
    """The same rows, held until the JVM can reach them no more, and how to let go sooner."""
    spark: Any = frame.sparkSession
    rdd = frame._jdf.javaRDD().persist(
        spark._jvm.org.apache.spark.api.java.StorageLevels.MEMORY_AND_DISK
    )
    rows = spark._jsparkSession.createDataFrame(rdd, frame._jdf.schema())
    return DataFrame(rows, spark), lambda: rdd.unpersist(False)
