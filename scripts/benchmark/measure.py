"""Clocks, memory gauges and the tables that they fill."""

import gc
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import psutil


def seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        gc.collect()
        began = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - began)
        del outcome
    return statistics.median(times)


class Run(NamedTuple):
    seconds: float
    python_mb: float
    """The peak resident memory of the largest Python process, worker or driver."""
    total_mb: float
    code: int
    output: str


def process(command: Sequence[Any], env: dict[str, str] | None = None, gauge: bool = False) -> Run:
    """Run a whole process. With `gauge`, sample its tree's memory ten times a second.

    `env` adds to the environment. Python may keep bytecode, as it has in an installed package.
    """
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(env or {})}
    python = total = 0
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        child = psutil.Popen(
            list(map(str, command)), env=env, stdout=output, stderr=subprocess.STDOUT
        )
        while gauge and child.poll() is None:
            with suppress(psutil.Error):
                tree = [(p.name(), p.memory_info().rss) for p in [child, *child.children(True)]]
                python = max([python, *(rss for name, rss in tree if name.startswith("python"))])
                total = max(total, sum(rss for _, rss in tree))
            time.sleep(0.1)
        code = child.wait()
        took = time.perf_counter() - began
        output.seek(0)
        return Run(took, python / 2**20, total / 2**20, code or 0, output.read())


def succeeded(run: Run) -> Run:
    if run.code:
        raise SystemExit(run.output)
    return run


class Table:
    """Prints Markdown, a row as soon as it is measured."""

    def __init__(self, title: str, *columns: str) -> None:
        print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)

    def row(self, *cells: Any) -> None:
        print(f"| {' | '.join(map(_shown, cells))} |", flush=True)


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def require_equal(what: str, ours: Any, theirs: Any) -> None:
    if ours != theirs:
        raise SystemExit(f"{what} differ: {ours} and {theirs}")
