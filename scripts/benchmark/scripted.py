"""From a CSV of order lines to rules: the command beside a script of Polars and pyfim."""

import statistics
import sys
from functools import partial
from pathlib import Path

from scripts.benchmark import order_lines
from scripts.benchmark.cases import WORK
from scripts.benchmark.cold import command, last_run
from scripts.benchmark.measure import Table, process, require_equal, succeeded

SCRIPT = Path(__file__).with_name("pyfim_job.py")


def whole_processes(sizes: tuple[int, ...], repeats: int) -> None:
    table = Table(
        "From order lines to rules (seconds)",
        *("lines", "MB", "rules", "Polars and pyfim", "fpdist", "ratio", "fpdist's MiB"),
    )
    ratios, rules = [], WORK / "pyfim-rules.csv"
    for lines in sizes:
        source = order_lines.generated(lines)
        ours = partial(command, source, *order_lines.LONG, *order_lines.THRESHOLDS, engine="auto")
        memory = succeeded(ours(gauge=True)).total_mb
        run = last_run()
        thresholds = run["min_count"], run["parameters"]["min_confidence"]
        script = [sys.executable, SCRIPT, source, rules, *thresholds]
        rounds = [(succeeded(process(script)), succeeded(ours())) for _ in range(repeats)]
        their_time, our_time = (
            statistics.median(each.seconds for each in runs) for runs in zip(*rounds, strict=True)
        )
        require_equal("The rules", run["rules"], len(rules.read_bytes().splitlines()))
        ratios.append(their_time / our_time)
        megabytes = source.stat().st_size // 10**6
        table.row(lines, megabytes, run["rules"], their_time, our_time, ratios[-1], memory)
    table.row("geometric mean", *[""] * 4, statistics.geometric_mean(ratios), "")


def conditions(lines: int, repeats: int) -> None:
    """What `--where` adds to the same run. The conditions keep all rows, so mining is the same."""
    table = Table(
        f"A condition on {lines:,} order lines (seconds)",
        *("input", "condition", "without", "with", "ratio"),
    )
    for form in (order_lines.CSV, order_lines.PARQUET):
        source = order_lines.generated(lines, form)
        mine = partial(command, source, *order_lines.LONG, *order_lines.THRESHOLDS, engine="auto")
        for where in ("quantity > 0", "day >= '2026-01-01' AND quantity * store >= 0"):
            rounds = [
                (succeeded(mine()), succeeded(mine("--where", where))) for _ in range(repeats)
            ]
            plain, filtered = (
                statistics.median(run.seconds for run in runs) for runs in zip(*rounds, strict=True)
            )
            table.row(form, where, plain, filtered, filtered / plain)
