"""`fpdist.PrefixSpan` beside MLlib's, and the job at scale."""

import json
import statistics
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.ml import fpm
from pyspark.sql import SparkSession

import fpdist
from scripts.benchmark.cases import WORK
from scripts.benchmark.measure import Table, process, require_equal, seconds, succeeded
from scripts.benchmark.mllib_job import session
from scripts.benchmark.scale import SUBMIT
from scripts.benchmark.sequences.cases import Case, Customers

JOB = Path(__file__).parents[3] / "jobs" / "sequences.py"
NO_LIMIT = 1000  # on a pattern's length


def _mine(spark: SparkSession, miner: Any, case: Case, output: Path, partitions: int = 0) -> None:
    sequences = spark.read.parquet(str(case.parquet()))
    rows = pq.read_table(case.parquet(), columns=[]).num_rows
    found = miner(minSupport=(case.min_count - 0.5) / rows, maxPatternLength=NO_LIMIT)
    sequences = sequences.repartition(partitions) if partitions else sequences
    found.findFrequentSequentialPatterns(sequences).write.mode("overwrite").parquet(str(output))


def _floor(spark: SparkSession, case: Case, result: Path) -> None:
    """What any miner leaves to Spark: to read the input, and to write a result of that size."""
    spark.read.parquet(str(case.parquet())).write.format("noop").mode("overwrite").save()
    spark.read.parquet(str(result)).write.mode("overwrite").parquet(str(WORK / "floor"))


def _totals(folder: Path) -> tuple[int, int]:
    freq = pq.read_table(folder, columns=["freq"])["freq"]
    return len(freq), pc.sum(freq).as_py()


def beside_mllib(cases: list[Case], partitions: Sequence[int]) -> None:
    """From Parquet to Parquet, in one warm session. MLlib's best of the `partitions` counts."""
    spark, ours_at, theirs_at = session(), WORK / "patterns", WORK / "mllib-patterns"
    table = Table(
        "Sequences on Spark (seconds)",
        *("case", "patterns", "MLlib", "fpdist", "ratio", "Spark's floor", "fpdist / floor"),
    )
    small = Case("warm-up", Customers(5000), 50)
    for miner in (fpm.PrefixSpan, fpdist.PrefixSpan, fpdist.PrefixSpan):
        _mine(spark, miner, small, ours_at)
    ratios = []
    for case in cases:
        case.parquet()
        ours = seconds(partial(_mine, spark, fpdist.PrefixSpan, case, ours_at), repeats=3)
        floor = seconds(partial(_floor, spark, case, ours_at), repeats=3)
        runs = (partial(_mine, spark, fpm.PrefixSpan, case, theirs_at, n) for n in partitions)
        theirs = min(map(seconds, runs))
        require_equal(f"The patterns of {case.name}", _totals(ours_at), _totals(theirs_at))
        ratios.append(theirs / ours)
        table.row(case.name, _totals(ours_at)[0], theirs, ours, ratios[-1], floor, ours / floor)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}")


def at_scale(millions: Sequence[int]) -> None:
    """From a row per event to patterns and rules, as a whole process."""
    table = Table(
        "Sequences through spark-submit, with a 2 GB heap",
        *("million events", "customers", "patterns", "rules", "groups", "seconds"),
        *("largest Python, MiB", "all processes, MiB"),
    )
    output = WORK / "sequences-at-scale"
    for size in millions:
        events = Customers(size * 100_000).folder()
        columns = ["--customer-col=customer", "--time-col=time", "--item-col=item"]
        command = [*SUBMIT, JOB, events, *columns, "--min-support=0.005", "-o", output]
        env = {"PYSPARK_PYTHON": sys.executable}
        run = succeeded(process([*command, "--overwrite"], env, gauge=True))
        record = json.loads((output / "sequences.json").read_text())
        figures = (record[name] for name in ("sequences", "patterns", "rules", "groups"))
        table.row(size, *figures, run.seconds, run.python_mb, run.total_mb)
