"""As a script: BASKETS OUTPUT OPTIONS. It mines and saves on Spark, where every task fails once."""

import json
import sys
from pathlib import Path

from pyspark import TaskContext
from pyspark.sql import SparkSession

from fpdist import FPGrowth
from fpdist.engine.spark import worker
from fpdist.engine.spark.folder import SparkFolder

baskets, output, options = sys.argv[1:]
stage = "mining"


def failing_once(note):
    def task(_, blocks):
        """It fails after all its work, so its files and most of its output are there already."""
        yield from blocks
        if TaskContext.get().attemptNumber() == 0:
            Path(note).touch()
            raise OSError("This attempt fails on purpose.")

    return task


shipped = worker.shipped
worker.shipped = lambda read, tasks: shipped(read, [*tasks, failing_once(f"{output}/{stage}")])
spark = (
    SparkSession.builder.master("local[2, 2]")
    .config("spark.sql.shuffle.partitions", "2")
    .config("spark.ui.enabled", "false")
    .config("spark.log.level", "OFF")
    .getOrCreate()
)
model = FPGrowth(**json.loads(options)).fit(spark.read.parquet(baskets))
stage = "writing by the tasks"
model.write().save(f"{output}/by-tasks")
stage = "writing by Spark"
SparkFolder.on_the_tasks_disk = lambda self: None  # as on a cluster
model.write().save(f"{output}/by-spark")
