"""Size and shape: large runs under tight memory, the balance of the groups, the shuffle."""

import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import fpdist
from scripts.benchmark import cold
from scripts.benchmark.cases import PUBLIC, WORK, Case, datasets, generated
from scripts.benchmark.generate import Sparse
from scripts.benchmark.measure import Run, Table, process, succeeded

SUBMIT = [
    Path(sys.executable).with_name("spark-submit"),
    "--master",
    "local[2]",
    "--driver-memory",
    "2g",
]
EVENT_LOG = [
    f"--conf=spark.eventLog.{setting}"
    for setting in ("enabled=true", "compress=false", "rolling.enabled=false")
]
SHUFFLED = r'"Shuffle Bytes Written":(\d+)'  # once for each task
JOB = Path(__file__).parents[2] / "jobs" / "mine.py"
TARGET_GROUPS = 64


def rule_shuffles() -> None:
    """What the rule stage shuffles: a run's bytes, less those of the same run without rules."""
    table = Table(
        "The rule stage, with a 2 GB heap",
        *("input", "worker MiB", "itemsets", "as numbers, MB", "rules", "shuffled MB", "seconds"),
        "largest Python, MiB",
    )
    cases = [("chess.dat", 0.5, 0.99, 1024), ("chess.dat", 0.5, 0.99, 512)]
    for name, support, confidence, memory in [*cases, ("connect.dat.gz", 0.57, 0.9, 1024)]:
        options = [datasets() / name, "--min-support", support, "--min-confidence", confidence]
        options += ["--worker-memory-mb", memory]
        _, mining = _submitted(*options, "--no-rules")
        lengths = pq.read_table(
            f"{cold.OUTPUT}/itemsets", columns=["items"], read_dictionary=["items.list.element"]
        )["items"]
        size = (4 * len(pc.list_flatten(lengths)) + 8 * len(lengths)) / 1e6
        del lengths
        # On connect, only the rules of high lift are kept: all of them would be 200 million.
        took, shuffled = _submitted(*options, *["--min-lift", 1.15] * ("connect" in name))
        found = cold.last_run()
        figures = found["itemsets"], size, found["rules"], shuffled - mining
        table.row(f"{name} at {support}", memory, *figures, took.seconds, took.python_mb)


def _submitted(*arguments: Any) -> tuple[Run, float]:
    """The run, and the megabytes that it shuffled."""
    env = os.environ | {"PYSPARK_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory() as events:
        submit = [*SUBMIT, *EVENT_LOG, f"--conf=spark.eventLog.dir={events}", JOB, *arguments]
        took = succeeded(
            process([*submit, "--output", cold.OUTPUT, "--overwrite"], env, gauge=True)
        )
        written = re.findall(SHUFFLED, next(Path(events).iterdir()).read_text())
    return took, sum(map(int, written)) / 1e6


def under_limits(millions: tuple[int, ...], shapes: bool) -> None:
    table = Table(
        "spark-submit with a 2 GB heap",
        *("input", "itemsets", "seconds", "count", "mine", "groups", "shuffled items"),
        *("shuffled MB", "largest Python, MiB", "all processes, MiB"),
    )

    def run(name: str, source: Path, *options: Any) -> None:
        took, shuffled = _submitted(source, *options)
        found = cold.last_run()
        stages = (
            found["seconds"]["count"],
            found["seconds"]["mine"],
            found["groups"],
            found["shuffled_items"],
            shuffled,
        )
        table.row(name, found["itemsets"], took.seconds, *stages, took.python_mb, took.total_mb)

    for size in millions:
        run(f"{size} million baskets", generated(Sparse(size * 10**6)), "--min-support", 0.0002)
    if not shapes:
        return
    catalogue = generated(Sparse(2_000_000, items=10_000_000, skew=0.5))
    run("a large catalogue", catalogue, "--min-support", 0.0002)
    print(f"| (it has {cold.last_run()['distinct_items']:,} distinct items) |")
    run("one basket of 50,000 items", _with_long_basket(), "--min-support", 0.0002)
    if "FPDIST_DATASETS" in os.environ:
        run("connect at 0.57", datasets() / "connect.dat.gz", "--min-support", 0.57, "--no-rules")


def _with_long_basket() -> Path:
    folder = WORK / "long-basket"
    folder.mkdir(exist_ok=True)
    pq.write_table(pq.read_table(generated(Sparse(1_000_000))), folder / "ordinary.parquet")
    pq.write_table(
        pa.table({"items": [[f"sku{i}" for i in range(50_000)]]}), folder / "long.parquet"
    )
    return folder


def balance(cases: list[Case]) -> None:
    """Each group's own processor time, which is the same on threads as in a Spark worker."""
    table = Table(
        f"Balance of {TARGET_GROUPS} groups",
        *("case", "time counted", "mean, ms", "busiest / mean", "speed-up on 8 cores", "on 64"),
    )
    for case in cases:
        support = 0.6 if case == PUBLIC[3] else case.support
        baskets = pq.read_table(case.parquet)
        runs = [
            sorted(fpdist.mine(baskets, min_support=support, num_partitions=TARGET_GROUPS).groups)
            for _ in range(3)
        ]
        tree, search = np.median([[report[-2:] for report in run] for run in runs], axis=0).T
        for name, times in [("search", search), ("tree and search", tree + search)]:
            speed_ups = (float(times.sum() / _makespan(times, cores)) for cores in (8, 64))
            table.row(
                f"{case.name} at {support}",
                name,
                1e3 * times.mean(),
                times.max() / times.mean(),
                *speed_ups,
            )


def _makespan(times: Any, cores: int) -> float:
    """Spark gives the next task to the first free core."""
    busy = np.zeros(cores)
    for took in times:
        busy[busy.argmin()] += took
    return float(busy.max())


def shuffle(case: Case) -> None:
    table = Table(
        f"Shuffle volume, {case.name}", "groups", "transactions", "items", "largest group's items"
    )
    baskets = pq.read_table(case.parquet)
    for groups in (1, 2, 8, 64, 512):
        reports = fpdist.mine(baskets, min_support=case.support, num_partitions=groups).groups
        items = [report.items for report in reports]
        table.row(groups, sum(report.transactions for report in reports), sum(items), max(items))
