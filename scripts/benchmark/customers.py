"""What testing by customer costs, and how it grows with the baskets."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from scripts.benchmark.cases import generated
from scripts.benchmark.engines import ENGINES
from scripts.benchmark.generate import Sparse
from scripts.benchmark.measure import Table, seconds
from scripts.benchmark.trust import OPTIONS

VISITS = 20  # of an ordinary customer, on average
SHAPES = {"ordinary": (0, 0), "a tenth one customer's, a third nobody's": (1 / 10, 1 / 3)}


def with_customers(baskets: int, of_one: float, of_nobody: float) -> Path:
    """Generated baskets with the column shopper, which gives those shares to one and to none."""
    source = generated(Sparse(baskets))
    folder = source.with_name(f"{source.name}-customers-{of_one:.2f}-{of_nobody:.2f}")
    if not folder.exists():
        folder.mkdir()
        rng = np.random.default_rng(1)
        for file in sorted(source.iterdir()):
            table = pq.read_table(file)
            ids, lot = rng.integers(1, baskets // VISITS, len(table)), rng.random(len(table))
            shoppers = pa.array(np.where(lot < of_one, 0, ids), mask=lot > 1 - of_nobody)
            pq.write_table(table.append_column("shopper", shoppers), folder / file.name)
    return folder


def costs(engine_name: str, baskets: int, worker_memory_mb: int, repeats: int) -> None:
    engine = ENGINES[engine_name]()
    options = {**OPTIONS, "significance": 0.05, "worker_memory_mb": worker_memory_mb}
    table = Table(
        f"Significance by customer, {engine.name} (seconds)",
        *("customers", "baskets", "by basket", "by customer", "times", "times the smaller"),
        "largest Python, MiB",
    )

    def times(folder: Path, repeats: int) -> tuple[float, float]:
        fit = partial(engine.fit, engine.read(folder), **options)
        return seconds(fit, repeats), seconds(partial(fit, customer_col="shopper"), repeats)

    times(with_customers(baskets, 0, 0), 1)  # to warm up every worker
    for name, shares in SHAPES.items():
        smaller = None
        for size in (baskets, 10 * baskets):
            plain, tested = times(with_customers(size, *shares), repeats)
            growth = tested / smaller if smaller else ""
            table.row(name, size, plain, tested, tested / plain, growth, engine.peak_mb())
            smaller = tested
