"""fpdist and MLlib in one warm Spark session, from Parquet to Parquet."""

import statistics
from dataclasses import replace
from functools import partial
from typing import Any

from pyspark.ml import fpm
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from fpdist import FPGrowth
from scripts.benchmark import mllib_job
from scripts.benchmark.cases import WORK, Case
from scripts.benchmark.measure import Table, require_equal, seconds

OURS, THEIRS, FLOOR = (str(WORK / name) for name in ("fpdist", "mllib", "floor"))
REPEATS = 3


def mining(cases: list[Case], partitions: tuple[int, ...]) -> dict[str, tuple[float, float]]:
    """Returns the seconds of MLlib and of fpdist for each case."""
    spark = mllib_job.session()
    easy = replace(cases[0], support=min(cases[0].support * 10, 0.9))
    for _ in range(REPEATS):
        _theirs(spark, easy, 2)
        _ours(spark, easy)
    table = Table(
        "Warm, on local[2] (seconds)",
        *("case", "itemsets", "rules", "MLlib", "its partitions", "fpdist", "ratio", "floor"),
        *("count", "mine", "write itemsets", "make and write rules"),
    )
    times = {}
    for case in cases:
        _ours(spark, case)
        stages = sorted((_ours(spark, case) for _ in range(REPEATS)), key=sum)[REPEATS // 2]
        floor = _floor(spark, case)
        tried = {
            n: seconds(partial(_theirs, spark, case, n)) for n in partitions or case.partitions
        }
        best = min(tried, key=tried.__getitem__)
        itemsets, rules = found = _digests(spark, OURS)
        require_equal(f"The results on {case.name}", found, _digests(spark, THEIRS))
        times[case.name] = theirs, ours = tried[best], sum(stages)
        table.row(
            case.name, itemsets[0], rules[0], theirs, best, ours, theirs / ours, floor, *stages
        )
    ratio = statistics.geometric_mean(theirs / ours for theirs, ours in times.values())
    print(f"\nGeometric mean of the ratios: {ratio:.1f}")
    return times


def scoring(case: Case) -> None:
    spark = mllib_job.session()
    baskets = spark.read.parquet(str(case.parquet))
    thresholds: dict[str, Any] = {"minSupport": 2 * case.support, "minConfidence": case.confidence}

    def score(model: Any, output: str, rows: DataFrame = baskets) -> None:
        model.transform(rows).write.mode("overwrite").parquet(output)

    theirs = fpm.FPGrowth(numPartitions=2, **thresholds).fit(baskets)
    theirs.freqItemsets.cache()
    rules = theirs.associationRules.cache().count()
    score(theirs, THEIRS, baskets.limit(500))
    # A new model each time, so that making the rules and their index is timed too.
    models = [FPGrowth(**thresholds).fit(baskets) for _ in range(REPEATS + 1)]
    score(models.pop(), OURS)
    our_time = seconds(lambda: score(models.pop(), OURS), REPEATS)
    their_time = seconds(lambda: score(theirs, THEIRS))
    found = (
        _digest(spark.read.parquet(path), "items", F.array_sort("prediction"))
        for path in (OURS, THEIRS)
    )
    require_equal("The predictions", *found)
    table = Table("Scoring, on local[2] (seconds)", "case", "rules", "MLlib", "fpdist", "ratio")
    table.row(
        f"{case.name} at {2 * case.support}", rules, their_time, our_time, their_time / our_time
    )


def _ours(spark: SparkSession, case: Case) -> list[float]:
    """The seconds of each stage."""
    models = []
    estimator = FPGrowth(minSupport=case.support, minConfidence=case.confidence)
    fit = seconds(lambda: models.append(estimator.fit(spark.read.parquet(str(case.parquet)))))
    (model,) = models
    itemsets = seconds(
        lambda: model.freqItemsets.write.mode("overwrite").parquet(f"{OURS}/itemsets")
    )
    rules = seconds(lambda: model.associationRules.write.mode("overwrite").parquet(f"{OURS}/rules"))
    mine = model.manifest.seconds["mine"]
    return [fit - mine, mine, itemsets, rules]


def _theirs(spark: SparkSession, case: Case, partitions: int) -> None:
    baskets = spark.read.parquet(str(case.parquet))
    mllib_job.mine(baskets, THEIRS, case.support, case.confidence, partitions)


def _floor(spark: SparkSession, case: Case) -> float:
    """Spark alone: read the input, and write the finished result out of its cache."""
    ready = {
        name: spark.read.parquet(f"{OURS}/{name}").repartition(2).cache()
        for name in ("itemsets", "rules")
    }

    def read_and_write() -> None:
        spark.read.parquet(str(case.parquet)).write.format("noop").mode("overwrite").save()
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
