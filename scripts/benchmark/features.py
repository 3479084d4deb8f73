"""Every feature through every interface, on generated input of one size and of ten times that."""

import multiprocessing
import resource
import shutil
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet as pq

import fpdist
from fpdist.api import warm
from fpdist.errors import camel_case
from fpdist.settings import Settings
from scripts.benchmark import cold, mllib_job
from scripts.benchmark.cases import WORK, generated
from scripts.benchmark.generate import Sparse
from scripts.benchmark.measure import Table, process, seconds, succeeded

SMALL = Sparse(50_000, items=5_000, patterns=500, seed=77)
BASE: dict[str, Any] = {"min_count": 10, "min_confidence": 0.5}
OPTIONS: dict[str, dict[str, Any]] = {
    "frequent": {},
    "closed": {"target": "closed"},
    "maximal": {"target": "maximal"},
    "top-k": {"top_k": 20_000, "min_length": 2, "min_count": None},
    "one consequent": {"consequent_items": ["sku30"]},
    "longer consequents": {"max_consequent_length": 3},
    "all measures": {"measures": ["all"]},
    "pruning": {"prune_redundant": True},
    "segments": {"segment_cols": ["store"], "min_count": 4},
    "weights": {"weight_col": "times", "min_count": 20},
}


def baskets(times: int) -> pa.Table:
    """That many shops with no item in common, so that the result grows as the input does."""
    shops = [
        replace(SMALL, seed=SMALL.seed + shop, prefix=f"sku{shop or ''}" + "-" * bool(shop))
        for shop in range(times)
    ]
    table = pa.concat_tables(pq.read_table(generated(shop)) for shop in shops)
    row = np.arange(len(table))
    return table.append_column("store", [row // 1000]).append_column("times", [1 + row % 3])


def in_process() -> None:
    table = Table(
        "In process", "feature", "seconds", "at 10 times", "growth", "MiB", "at 10 times", "growth"
    )
    for name in [*OPTIONS, "scoring index", "save and load", "report"]:
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            (small, small_mb), (large, large_mb) = (
                pool.apply(_alone, (name, times)) for times in (1, 10)
            )
        table.row(name, small, large, large / small, small_mb, large_mb, large_mb / small_mb)


def _alone(name: str, times: int) -> tuple[float, float]:
    """Seconds, and the process's peak memory."""
    from fpdist.report.page import render

    data, options, saved = baskets(times), _options(name, times), WORK / "saved"
    warm(Settings(**options))

    def mine() -> fpdist.Result:
        return fpdist.mine(data, **options)

    def both_tables() -> Any:
        result = mine()
        return result.itemsets, result.rules

    def save_and_load() -> Any:
        result.save(saved, overwrite=True)
        return fpdist.load(saved).rules

    work: Callable[[], Any] = both_tables
    if name not in OPTIONS:
        result = mine()
        result.save(saved, overwrite=True)
        work = {
            "scoring index": lambda: result.with_rules(max_rules=10**7).recommend(["sku1"]),
            "save and load": save_and_load,
            "report": lambda: render(str(saved)),
        }[name]
    return seconds(work, 3), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _options(name: str, times: int) -> dict[str, Any]:
    options = BASE | OPTIONS.get(name, {})
    return options | ({"top_k": options["top_k"] * times} if "top_k" in options else {})


def estimator() -> None:
    spark = mllib_job.session()
    frames = [spark.read.parquet(str(_file("parquet", times))) for times in (1, 10)]

    def write(*results: Any) -> None:
        for result in results:
            result.write.mode("overwrite").parquet(str(WORK / "fpdist"))

    def fit(name: str, size: int) -> fpdist.FPGrowthModel:
        params = {camel_case(key): value for key, value in _options(name, 10**size).items()}
        return fpdist.FPGrowth(**params).fit(frames[size])

    def run(name: str, size: int) -> float:
        if name in OPTIONS:
            return seconds(
                lambda: write((model := fit(name, size)).freqItemsets, model.associationRules)
            )
        model, path = fit(name, size), str(WORK / "saved")
        if name == "recommend":
            return seconds(lambda: write(model.recommend(frames[size], 5)))
        saving = seconds(lambda: model.write().overwrite().save(path))
        return saving + seconds(lambda: write(type(model).load(path).associationRules))

    for _ in range(3):
        run("frequent", 0)
    table = Table("The estimator, warm", "feature", "seconds", "at 10 times", "growth")
    for name in [*OPTIONS, "recommend", "save and load"]:
        small, large = run(name, 0), run(name, 1)
        table.row(name, small, large, large / small)


LONG = ["--basket-col", "basket", "--item-col", "item"]
FILES = {
    "parquet": [],
    "many-files": [],
    "orc": [],
    "jsonl": [],
    "dat": [],
    "csv.gz": [],
    "long.csv": LONG,
}


def _file(kind: str, times: int) -> Path:
    path = WORK / f"shops-{times}.{kind}"
    if path.exists():
        return path
    table = baskets(times)
    if kind in ("parquet", "many-files"):
        path.mkdir()
        files = 2 if kind == "parquet" else 100 * times
        for index, first in enumerate(range(0, len(table), len(table) // files)):
            pq.write_table(table.slice(first, len(table) // files), path / f"{index}.parquet")
    elif kind == "orc":
        pyarrow.orc.write_table(table, path)
    elif kind == "jsonl":
        table.to_pandas().to_json(path, orient="records", lines=True)
    elif kind == "long.csv":
        write_long(table, path)
    else:
        lines = pc.binary_join(table["items"], " " if kind == "dat" else ",")
        with pa.output_stream(str(path)) as file:
            file.write("\n".join(lines.to_pylist()).encode())
    return path


def write_long(table: pa.Table, path: Path) -> None:
    items = table["items"].combine_chunks()
    rows = pa.table({"basket": pc.list_parent_indices(items), "item": items.flatten()})
    pyarrow.csv.write_csv(rows, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def command() -> None:
    table = Table("The command", "input", "seconds", "at 10 times", "growth", "MiB", "at 10 times")

    def mine(kind: str, times: int) -> Any:
        return cold.command(
            _file(kind, times), *FILES[kind], "--min-count", 10, "--min-confidence", 0.5, gauge=True
        )

    def recommend(times: int) -> Any:
        succeeded(mine("parquet", times))
        shutil.rmtree(WORK / "scored", ignore_errors=True)
        arguments = [cold.OUTPUT, _file("parquet", times), "--output", WORK / "scored", "--top", 5]
        return process([sys.executable, "-m", "fpdist", "recommend", *arguments], gauge=True)

    runs: dict[str, Callable[[int], Any]] = {kind: partial(mine, kind) for kind in FILES}
    for name, run in (runs | {"recommend": recommend}).items():
        small, large = succeeded(run(1)), succeeded(run(10))
        table.row(
            name,
            small.seconds,
            large.seconds,
            large.seconds / small.seconds,
            small.total_mb,
            large.total_mb,
        )
