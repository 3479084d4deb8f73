"""Whole processes, from the shell's prompt back to it: `fpdist mine` beside an MLlib script."""

import csv
import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from scripts.benchmark import mllib_job
from scripts.benchmark.cases import PUBLIC, WORK, Case, datasets
from scripts.benchmark.measure import Run, Table, process, require_equal, succeeded

OUTPUT = WORK / "cold"
TABLES = ("itemsets", "rules")
CLOSE_SECONDS = 20  # below this both mostly start Spark, and noise can decide a single run


def command(
    source: Path,
    *options: Any,
    engine: str = "spark",
    env: dict[str, str] | None = None,
    gauge: bool = False,
) -> Run:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    arguments = [sys.executable, "-m", "fpdist", "mine", source, "--output", OUTPUT]
    arguments += ["--engine", engine, *options]
    return process(arguments, env, gauge)


def last_run() -> dict[str, Any]:
    run: dict[str, Any] = json.loads((OUTPUT / "run.json").read_text())
    return run


def known_answers() -> list[Case]:
    """The rows of the data sets' expected.csv that need no options."""
    partitions = {case.source: case.partitions[:1] for case in PUBLIC} | {"mushroom.dat": (32,)}
    with (datasets() / "expected.csv").open() as lines:
        rows = [row for row in csv.DictReader(lines) if not row["options"]]
    return [
        Case(
            row["file"],
            row["file"],
            float(row["min_support"]),
            float(row["min_confidence"]),
            partitions.get(row["file"], (2,)) if int(row["itemsets"]) > 100_000 else (2,),
        )
        for row in rows
    ]


def whole_processes(cases: list[Case], first_runs: bool = True) -> None:
    def source(case: Case) -> Path:
        return datasets() / case.source if isinstance(case.source, str) else case.parquet

    def ours(case: Case, engine: str = "spark", **env: str) -> float:
        thresholds = ["--min-support", case.support, "--min-confidence", case.confidence]
        return succeeded(command(source(case), *thresholds, engine=engine, env=env)).seconds

    def without_java(case: Case, **env: str) -> float:
        return ours(case, "auto", PATH="", JAVA_HOME="", **env)

    def theirs(case: Case) -> float:
        script = [sys.executable, mllib_job.__file__, source(case), WORK / "mllib"]
        settings = case.support, case.confidence, case.partitions[0]
        return succeeded(process([*script, *settings])).seconds

    if first_runs:
        columns = "case", "engine", "nothing compiled", "cached", "ratio"
        table = Table("The first run (seconds)", *columns)
        for engine, run in [("spark", ours), ("local", without_java)]:
            run(cases[0])
            with tempfile.TemporaryDirectory() as empty:
                nothing_compiled = run(cases[0], NUMBA_CACHE_DIR=empty)
            cached = run(cases[0])
            table.row(cases[0].name, engine, nothing_compiled, cached, nothing_compiled / cached)

    table = Table(
        "Whole processes (seconds)",
        *("file", "support", "confidence", "MLlib", "on Spark", "ratio", "in process", "ratio"),
    )
    for case in cases:
        without_java(case)  # compiles what it needs
        rounds: list[tuple[float, ...]] = []
        while not rounds or (len(rounds) < 3 and rounds[0][0] < CLOSE_SECONDS):
            times = [theirs(case)]
            for run in (ours, without_java):
                times.append(run(case))
                found = [last_run()[name] for name in TABLES]
                rows = [pq.read_table(WORK / "mllib" / n, columns=[]).num_rows for n in TABLES]
                require_equal(f"The counts on {case.name}", found, rows)
            rounds.append(tuple(times))
        mllib, spark, local = map(statistics.median, zip(*rounds, strict=True))
        thresholds = str(case.support), str(case.confidence)
        table.row(case.name, *thresholds, mllib, spark, mllib / spark, local, mllib / local)
