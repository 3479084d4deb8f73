"""Order lines, a row per item, beside the same baskets as arrays."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from scripts.benchmark.cases import WORK
from scripts.benchmark.cold import command, last_run
from scripts.benchmark.generate import BASKETS_PER_FILE, Sparse
from scripts.benchmark.measure import Table, require_equal, succeeded

BASKET_COL, ITEM_COL = "order_id", "product"
LONG = ("--basket-col", BASKET_COL, "--item-col", ITEM_COL)
THRESHOLDS = ("--min-support", 0.001, "--min-confidence", 0.5)
ARRAYS, CSV, PARQUET = "arrays", "csv", "parquet"
_FIRST_ID, _FIRST_DAY = 10_000_000, 20_454  # 1 January 2026


def generated(lines: int, form: str = CSV, shuffled: bool = False) -> Path:
    """About that many seeded lines, written on first use: one CSV file, or a folder of Parquet.

    Every form holds the same baskets. Shuffled lines are in no order at all.
    """
    path = WORK / f"lines-{lines}{'-shuffled' * shuffled}.{form}"
    if path.exists():
        return path
    draft = path.with_name(f"{path.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    WORK.mkdir(exist_ok=True)
    tables: Iterator[pa.Table] = _baskets(lines)
    if form != ARRAYS:
        tables = _shuffled(_lines(tables)) if shuffled else _lines(tables)
    if form == CSV:
        with open(draft, "wb") as file:
            file.write(f"{BASKET_COL},day,store,{ITEM_COL},quantity\n".encode())
            options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            for table in tables:
                pyarrow.csv.write_csv(table, file, options)
    else:
        draft.mkdir()
        for index, table in enumerate(tables):
            pq.write_table(table, draft / f"part-{index:05}.parquet")
    return draft.rename(path)


def _baskets(lines: int) -> Iterator[pa.Table]:
    shape, index = Sparse(0), 0
    while lines > 0:
        items = shape.some(BASKETS_PER_FILE, np.random.default_rng([shape.seed, index]))
        items = items.filter(pc.greater(pc.list_value_length(items), 0))
        items = items[: np.searchsorted(items.offsets, lines)]
        lines, index = lines - len(items.flatten()), index + 1
        yield pa.table({"items": items})


def _lines(baskets: Iterator[pa.Table]) -> Iterator[pa.Table]:
    first = _FIRST_ID
    for table in baskets:
        order = first + np.asarray(pc.list_parent_indices(table["items"]))
        first += len(table)
        yield pa.table(
            {
                BASKET_COL: order,
                "day": pa.array((_FIRST_DAY + order // 6000 % 365).astype(np.int32), pa.date32()),
                "store": order * 7919 % 40,
                ITEM_COL: pc.list_flatten(table["items"]),
                "quantity": np.random.default_rng(first).geometric(0.7, len(order)),
            }
        )


def _shuffled(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    parts = list(tables)
    whole = pa.concat_tables(parts).combine_chunks()
    order = np.random.default_rng(1).permutation(len(whole))
    return (whole.take(rows) for rows in np.array_split(order, len(parts)))


def on_spark(millions: int) -> None:
    """The command on Spark, as whole processes, for each form of the same baskets."""
    table = Table(
        f"{millions} million order lines on Spark",
        *("input", "seconds", "times the arrays'", "largest Python process (MB)"),
    )
    forms = [(ARRAYS, False), (PARQUET, False)]
    if millions <= 50:  # the others are large on disk, or made in memory
        forms += [(CSV, False), (PARQUET, True), (CSV, True)]
    first = None
    for form, shuffled in forms:
        options = (*(() if form == ARRAYS else LONG), *THRESHOLDS)
        run = succeeded(command(generated(millions * 10**6, form, shuffled), *options, gauge=True))
        counts = [last_run()[name] for name in ("baskets", "itemsets", "rules")]
        first = first or (run.seconds, counts)
        require_equal(f"The counts of {form} and of arrays", counts, first[1])
        table.row(
            form + ", shuffled" * shuffled, run.seconds, run.seconds / first[0], run.python_mb
        )
