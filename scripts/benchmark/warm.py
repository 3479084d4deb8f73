"""fpdist and MLlib in one warm Spark session, from Parquet to Parquet."""

import json
import os
import statistics
from dataclasses import replace
from functools import partial
from typing import Any

from pyspark.ml import fpm
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from fpdist import FPGrowth, FPGrowthModel
from scripts.benchmark import mllib_job
from scripts.benchmark.cases import WORK, Case
from scripts.benchmark.measure import Table, require_equal, seconds

# On a cluster: FPDIST_MASTER=spark://HOST:7077 FPDIST_STORE=hdfs:///some/folder
MASTER, STORE = os.getenv("FPDIST_MASTER", "local[2]"), os.getenv("FPDIST_STORE", str(WORK))
OURS, FRAMES, THEIRS, FLOOR = (f"{STORE}/{name}" for name in ("saved", "frames", "mllib", "floor"))
STAGES = ("count", "mine", "write")
WARM_UPS = 6
REPEATS = 3


def mining(cases: list[Case], partitions: tuple[int, ...]) -> dict[str, tuple[float, float]]:
    """Returns the seconds of MLlib and of fpdist for each case."""
    spark = mllib_job.session(MASTER)
    easy = replace(cases[0], support=min(cases[0].support * 100, 0.9))
    for _ in range(WARM_UPS):
        _theirs(spark, easy, 2)
        _saved(spark, easy)
        _through_frames(spark, easy)
    table = Table(
        f"Warm, on {MASTER} (seconds)",
        *("case", "itemsets", "rules", "MLlib", "its partitions", "fpdist", "ratio"),
        *("through DataFrames", "ratio", "floor", *STAGES),
    )
    times, frame_ratios = {}, []
    for case in cases:
        tried = {
            n: seconds(partial(_theirs, spark, case, n)) for n in partitions or case.partitions
        }
        best = min(tried, key=tried.__getitem__)
        itemsets, rules = expected = _digests(spark, THEIRS)
        frames = seconds(partial(_through_frames, spark, case), REPEATS)
        require_equal(f"The DataFrames of {case.name}", _digests(spark, FRAMES), expected)
        ours, *stages = sorted(_saved(spark, case) for _ in range(REPEATS))[REPEATS // 2]
        require_equal(f"The saved results of {case.name}", _digests(spark, OURS), expected)
        theirs = tried[best]
        times[case.name] = theirs, ours
        frame_ratios.append(theirs / frames)
        found = case.name, itemsets[0], rules[0], theirs, best
        table.row(
            *found, ours, theirs / ours, frames, theirs / frames, _floor(spark, case), *stages
        )
    ratio = statistics.geometric_mean(theirs / ours for theirs, ours in times.values())
    frames = statistics.geometric_mean(frame_ratios)
    print(f"\nGeometric mean: {ratio:.1f}; through DataFrames {frames:.1f}")
    return times


def scoring(case: Case) -> None:
    spark = mllib_job.session()
    baskets = spark.read.parquet(case.parquet.as_uri())
    thresholds: dict[str, Any] = {"minSupport": 2 * case.support, "minConfidence": case.confidence}

    def score(model: Any, output: str, rows: DataFrame = baskets) -> None:
        model.transform(rows).write.mode("overwrite").parquet(output)

    theirs = fpm.FPGrowth(numPartitions=2, **thresholds).fit(baskets)
    theirs.freqItemsets.cache()
    rules = theirs.associationRules.cache().count()
    score(theirs, THEIRS, baskets.limit(500))
    # A new model each time, so that making the rules and their index is timed too.
    models = [FPGrowth(**thresholds).fit(baskets) for _ in range(REPEATS + 1)]
    score(models.pop(), FRAMES)
    our_time = seconds(lambda: score(models.pop(), FRAMES), REPEATS)
    their_time = seconds(lambda: score(theirs, THEIRS))
    found = (
        _digest(spark.read.parquet(path), "items", F.array_sort("prediction"))
        for path in (FRAMES, THEIRS)
    )
    require_equal("The predictions", *found)
    table = Table("Scoring, on local[2] (seconds)", "case", "rules", "MLlib", "fpdist", "ratio")
    table.row(
        f"{case.name} at {2 * case.support}", rules, their_time, our_time, their_time / our_time
    )


def _fit(spark: SparkSession, case: Case) -> FPGrowthModel:
    estimator = FPGrowth(minSupport=case.support, minConfidence=case.confidence)
    return estimator.fit(spark.read.parquet(case.parquet.as_uri()))


def _saved(spark: SparkSession, case: Case) -> list[float]:
    """Write the result folder, as the command does. The seconds in all, then of each stage."""
    took = seconds(lambda: _fit(spark, case).write().overwrite().save(OURS))
    stages = json.loads(spark.read.text(f"{OURS}/run.json", wholetext=True).collect()[0][0])[
        "seconds"
    ]
    return [took, *(stages[name] for name in STAGES)]


def _through_frames(spark: SparkSession, case: Case) -> None:
    """The code that was written for MLlib."""
    model = _fit(spark, case)
    model.freqItemsets.write.mode("overwrite").parquet(f"{FRAMES}/itemsets")
    model.associationRules.write.mode("overwrite").parquet(f"{FRAMES}/rules")


def _theirs(spark: SparkSession, case: Case, partitions: int) -> None:
    baskets = spark.read.parquet(case.parquet.as_uri())
    mllib_job.mine(baskets, THEIRS, case.support, case.confidence, partitions)


def _floor(spark: SparkSession, case: Case) -> float:
    """Spark alone: read the input, and write the finished result out of its cache."""
    ready = {
        name: spark.read.parquet(f"{FRAMES}/{name}").repartition(2).cache()
        for name in ("itemsets", "rules")
    }

    def read_and_write() -> None:
        spark.read.parquet(case.parquet.as_uri()).write.format("noop").mode("overwrite").save()
        for name, frame in ready.items():
            frame.write.mode("overwrite").parquet(f"{FLOOR}/{name}")

    read_and_write()
    took = seconds(read_and_write)
    for frame in ready.values():
        frame.unpersist()
    return took


def _digests(spark: SparkSession, folder: str) -> tuple[Any, Any]:
    itemsets, rules = (spark.read.parquet(f"{folder}/{name}") for name in ("itemsets", "rules"))
    return (
        _digest(itemsets, F.array_sort("items"), "freq"),
        _digest(rules, F.array_sort("antecedent"), "consequent", "confidence", "support"),
    )


def _digest(frame: DataFrame, *columns: Any) -> tuple[Any, ...]:
    return tuple(frame.agg(F.count("*"), F.bit_xor(F.xxhash64(*columns))).collect()[0])
