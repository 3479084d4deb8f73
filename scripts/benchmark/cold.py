"""Whole processes, from the shell's prompt back to it: `fpdist mine` beside an MLlib script."""

import csv
import json
import os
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
CLOSE_SECONDS = 20  # below this both mostly start Spark, and noise can decide a single run


def command(
    source: Path, *options: Any, env: dict[str, str] | None = None, gauge: bool = False
) -> Run:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    arguments = [sys.executable, "-m", "fpdist", "mine", source, "--output", OUTPUT, *options]
    return process(arguments, os.environ | (env or {}), gauge)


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


def whole_processes(cases: list[Case]) -> None:
    def source(case: Case) -> Path:
        return datasets() / case.source if isinstance(case.source, str) else case.parquet

    def ours(case: Case, **env: str) -> float:
        thresholds = ["--min-support", case.support, "--min-confidence", case.confidence]
        return succeeded(command(source(case), *thresholds, env=env)).seconds

    def theirs(case: Case) -> float:
        script = [sys.executable, mllib_job.__file__, source(case), WORK / "mllib"]
        settings = case.support, case.confidence, case.partitions[0]
        return succeeded(process([*script, *settings])).seconds

    ours(cases[0])
    with tempfile.TemporaryDirectory() as empty:
        nothing_compiled = ours(cases[0], NUMBA_CACHE_DIR=empty)
    cached = ours(cases[0])
    table = Table("The first run (seconds)", "case", "nothing compiled", "cached", "ratio")
    table.row(cases[0].name, nothing_compiled, cached, nothing_compiled / cached)

    table = Table(
        "Whole processes (seconds)", "file", "support", "confidence", "MLlib", "fpdist", "ratio"
    )
    for case in cases:
        pairs = [(ours(case), theirs(case))]
        if pairs[0][1] < CLOSE_SECONDS:
            pairs += [(ours(case), theirs(case)) for _ in range(2)]
        our_time, their_time = map(statistics.median, zip(*pairs, strict=True))
        run = last_run()
        rows = [
            pq.read_table(WORK / "mllib" / name, columns=[]).num_rows
            for name in ("itemsets", "rules")
        ]
        require_equal(f"The counts on {case.name}", [run["itemsets"], run["rules"]], rows)
        table.row(
            case.name,
            str(case.support),
            str(case.confidence),
            their_time,
            our_time,
            their_time / our_time,
        )
