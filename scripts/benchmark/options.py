"""What the remedies for too many itemsets cost, as whole processes on the public data sets."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from scripts.benchmark import cold, features
from scripts.benchmark.cases import WORK, datasets
from scripts.benchmark.measure import Table, process, require_equal, succeeded

READ_AND_GROUP = """
import sys
from pyspark.sql import functions as F
from scripts.benchmark.mllib_job import session
rows = session().read.csv(sys.argv[1], header=True)
rows.groupBy("basket").agg(F.collect_set("item")).write.format("noop").mode("overwrite").save()
"""


def compare() -> None:
    table = Table(
        "Whole processes (seconds)", "run", "itemsets", "seconds", "beside", "seconds", "ratio"
    )
    data = datasets()

    def mine(source: Path, *options: Any) -> tuple[int, float]:
        took = succeeded(cold.command(source, *options)).seconds
        return cold.last_run()["itemsets"], took

    def row(name: str, itemsets: Any, took: float, beside: str, base: float) -> None:
        table.row(name, itemsets, took, beside, base, took / base)

    _, groceries = mine(data / "groceries.csv", "--min-support", 0.001, "--min-confidence", 0.5)
    closed = ["--target", "closed", "--no-rules"]
    row(
        "connect, closed, 0.2",
        *mine(data / "connect.dat.gz", "--min-support", 0.2, *closed),
        "groceries",
        groceries,
    )
    row(
        "mushroom, closed, count 1",
        *mine(data / "mushroom.dat", "--min-count", 1, *closed),
        "groceries",
        groceries,
    )

    (WORK / "one-basket.dat").write_text(" ".join(map(str, range(200))))
    for source, *threshold in [
        (data / "connect.dat.gz", "--min-support", 0.2),
        (WORK / "one-basket.dat", "--min-count", 1),
    ]:
        run = cold.command(
            Path(str(source)), *threshold, "--spark-conf", "spark.driver.memory=2g", gauge=True
        )
        require_equal("The refusal", "more than 100,000,000 itemsets" in run.output, True)
        row(
            f"{Path(str(source)).name}, refused in {run.total_mb:,.0f} MiB",
            "",
            run.seconds,
            "groceries",
            groceries,
        )

    for name in ("retail.dat", "chess.dat"):
        top = mine(data / name, "--top-k", 10_000, "--min-length", 2)
        count = cold.last_run()["min_count"]
        given = mine(data / name, "--min-count", count, "--min-length", 2)
        require_equal("The itemsets", top[0], given[0])
        row(f"{name}, top 10,000", *top, f"count {count:,}", given[1])

    million, stores, long = (
        pq.read_table(data / "synthetic-1m"),
        WORK / "stores.parquet",
        WORK / "long.csv",
    )
    pq.write_table(
        million.append_column("store", [np.arange(len(million)) % 1000]),
        stores,
        row_group_size=250_000,
    )
    itemsets, whole = mine(stores, "--min-support", 0.00007)
    split = mine(stores, "--min-support", 0.008, "--segment-col", "store")
    row("synthetic-1m in 1,000 segments", *split, f"one segment, {itemsets:,} itemsets", whole)

    features.write_long(million, long)
    alone = succeeded(process([sys.executable, "-c", READ_AND_GROUP, long])).seconds
    _, parquet = mine(data / "synthetic-1m", "--min-support", 0.0002)
    beside = f"twice Spark's reading and grouping ({alone:.1f}), plus from Parquet ({parquet:.1f})"
    row(
        "synthetic-1m as long CSV",
        *mine(long, *features.LONG, "--min-support", 0.0002),
        beside,
        2 * alone + parquet,
    )
