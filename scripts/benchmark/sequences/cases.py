"""The inputs: the public files at their lower counts, and generated customers."""

import csv
import gzip
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from scripts.benchmark.cases import WORK, datasets

Sequences = list[list[list[int]]]
CUSTOMERS_PER_FILE = 250_000


@dataclass(frozen=True)
class Customers:
    """Each follows one of some routes for most of the steps, and else picks by popularity."""

    customers: int
    steps: float = 10
    step_size: float = 1
    items: int = 2000
    routes: int = 300
    route_length: int = 12

    def events(self, part: int = 0, customers: int | None = None) -> pa.Table:
        """A row per event, by customer and then by time. Each `part` has other customers."""
        shared, draw = np.random.default_rng(0), np.random.default_rng([1, part])
        routes = _popular(shared, self.items, (self.routes, self.route_length))
        steps = 1 + draw.poisson(self.steps - 1, customers or self.customers)
        sizes = 1 + draw.poisson(self.step_size - 1, steps.sum())
        customer = np.repeat(np.repeat(np.arange(len(steps)), steps), sizes)
        step = np.repeat(np.arange(steps.sum()) - np.repeat(steps.cumsum() - steps, steps), sizes)
        place = (step + draw.integers(0, 2, len(step))) % self.route_length
        on_route = routes[_popular(draw, self.routes, len(steps))[customer], place]
        elsewhere = _popular(draw, self.items, len(step))
        hours = step * 48 + np.repeat(draw.integers(0, 48, len(sizes)), sizes)
        return pa.table(
            {
                "customer": customer + part * CUSTOMERS_PER_FILE,
                "time": (np.datetime64("2026-01-01T00") + hours).astype("datetime64[us]"),
                "item": 1 + np.where(draw.random(len(step)) < 0.6, on_route, elsewhere),
            }
        )

    def folder(self) -> Path:
        """Of Parquet files of events."""
        folder = WORK / f"events-{'-'.join(map(str, vars(self).values()))}"
        folder.mkdir(parents=True, exist_ok=True)
        for part, first in enumerate(range(0, self.customers, CUSTOMERS_PER_FILE)):
            if not (file := folder / f"part-{part:03}.parquet").exists():
                customers = min(CUSTOMERS_PER_FILE, self.customers - first)
                pq.write_table(self.events(part, customers), file)
        return folder


def _popular(draw: np.random.Generator, choices: int, shape: Any) -> Any:
    weights = 1 / (np.arange(choices) + 10)
    return draw.choice(choices, shape, p=weights / weights.sum())


@dataclass(frozen=True)
class Case:
    name: str
    source: str | Customers
    min_count: int

    def sequences(self) -> Sequences:
        if isinstance(self.source, str):
            with gzip.open(datasets() / "sequences" / self.source, "rt") as lines:
                steps = (line.split("-1")[:-1] for line in lines if line[:1].isdigit())
                return [[sorted(set(map(int, step.split()))) for step in some] for some in steps]
        by_customer: dict[int, dict[int, set[int]]] = {}
        events = self.source.events()
        for customer, time, item in zip(
            *(c.cast("int64").to_pylist() for c in events), strict=True
        ):
            by_customer.setdefault(customer, {}).setdefault(time, set()).add(item)
        return [list(map(sorted, steps.values())) for steps in by_customer.values()]

    def parquet(self) -> Path:
        """A row per sequence, in two files."""
        folder = WORK / f"sequences-{self.name}"
        if not folder.exists():
            table = pa.table({"sequence": self.sequences()})
            folder.mkdir(parents=True)
            pq.write_table(table[: len(table) // 2], folder / "part-0.parquet")
            pq.write_table(table[len(table) // 2 :], folder / "part-1.parquet")
        return folder


GENERATED = [
    Case("clicks", Customers(100_000), 60),
    Case("visits", Customers(20_000, steps=8, step_size=2.5), 100),
    Case("rare-clicks", Customers(100_000), 15),
    Case("rare-visits", Customers(20_000, steps=8, step_size=2.5), 15),
]


def chosen(names: tuple[str, ...]) -> list[Case]:
    lowest: dict[str, int] = {}
    if "FPDIST_DATASETS" in os.environ:
        with (datasets() / "sequences" / "expected.csv").open() as lines:
            for row in csv.DictReader(lines):
                count = int(row["min_count"])
                lowest[row["file"]] = min(count, lowest.get(row["file"], count))
    cases = [*(Case(file.split(".")[0], file, n) for file, n in lowest.items()), *GENERATED]
    if unknown := set(names) - {case.name for case in cases}:
        raise SystemExit(f"There is no case {min(unknown)}, only {[case.name for case in cases]}.")
    return [case for case in cases if case.name in names or not names]
