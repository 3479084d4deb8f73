"""What levels, values and large item tables cost."""

import shutil
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from pyspark.ml import fpm

import fpdist
from scripts.benchmark import cold, order_lines
from scripts.benchmark.cases import WORK, datasets, generated
from scripts.benchmark.engines import ENGINES, Estimator
from scripts.benchmark.generate import Sparse
from scripts.benchmark.measure import Table, seconds, succeeded

LEVELS = ["item", "category", "department"]


def levels(mllib_count: int) -> None:
    """The peers mine baskets with the ancestors added. Their filtering is not timed."""
    fim = import_module("fim")

    info = pyarrow.csv.read_csv(datasets() / "fruithut_items.csv")
    lines = (datasets() / "fruithut.txt").read_text().splitlines()
    baskets = [line.split() for line in lines if line and not line.startswith("@")]
    values = {str(row["item"]): [f"{n}={row[n]}" for n in LEVELS] for row in info.to_pylist()}
    extended = [list({value for item in basket for value in values[item]}) for basket in baskets]
    table = Table(
        "Fruithut at three levels (seconds)",
        *("peer", "count", "its itemsets", "its time", "itemsets", "fpdist", "ratio"),
    )

    def ours() -> pa.Table:
        return fpdist.mine(baskets, item_info=info, levels=LEVELS, min_count=50).itemsets

    found: list[int] = []
    took = seconds(lambda: found.append(len(fim.fpgrowth(extended, "s", -50))))
    rows, time = len(ours()), seconds(ours, 3)
    table.row("pyfim", 50, found[0], took, rows, time, took / time)

    spark, output = Estimator().spark, str(WORK / "levels")
    frames = [
        spark.read.parquet(str(_folder(n, pa.table({"items": b}))))
        for n, b in [("fruithut", baskets), ("extended", extended)]
    ]
    path = str(datasets() / "fruithut_items.csv")

    def write(estimator: Any, frame: Any) -> None:
        estimator.fit(frame).freqItemsets.write.mode("overwrite").parquet(output)

    def theirs(count: int) -> None:
        write(fpm.FPGrowth(minSupport=(count - 0.5) / len(baskets), numPartitions=8), frames[1])

    on_spark = partial(
        write, fpdist.FPGrowth(itemInfo=path, levels=LEVELS, minCount=mllib_count), frames[0]
    )
    for _ in range(3):
        theirs(20_000)
        on_spark()
    time, rows = seconds(on_spark, 3), spark.read.parquet(output).count()
    took = seconds(partial(theirs, mllib_count))
    table.row(
        "MLlib", mllib_count, spark.read.parquet(output).count(), took, rows, time, took / time
    )


def values() -> None:
    """The command, as whole processes."""
    retail = ("--basket-col", "InvoiceNo", "--item-col", "StockCode", "--where", "Quantity > 0")
    cases: dict[str, Any] = {
        "online_retail": (
            (
                datasets() / "online_retail.csv.gz",
                *retail,
                "--min-support",
                0.005,
                "--min-confidence",
                0.5,
            ),
            "Quantity * UnitPrice",
        ),
        "20 million lines": (
            (order_lines.generated(20_000_000), *order_lines.LONG, *order_lines.THRESHOLDS),
            "quantity",
        ),
    }
    table = Table("Values (seconds)", "input", "engine", "without", "with value_col", "times")
    for name, (arguments, value) in cases.items():
        for engine, repeats in [("local", 3), ("spark", 1)]:
            plain, valued = (
                float(
                    np.median(
                        [
                            succeeded(cold.command(*arguments, *more, engine=engine)).seconds
                            for _ in range(repeats)
                        ]
                    )
                )
                for more in [(), ("--value-col", value)]
            )
            table.row(name, engine, plain, valued, valued / plain)


def growth(engine_name: str) -> None:
    engine = ENGINES[engine_name]()
    table = Table(
        f"The business's terms, {engine.name} (seconds)",
        *("feature", "200,000 baskets", "2 million", "growth", "largest Python, MiB"),
    )
    sizes = [engine.read(_priced(size)) for size in (200_000, 2_000_000)]
    small, large = (str(_item_table(rows)) for rows in (50_000, 5_000_000))
    features: dict[str, dict[str, Any]] = {
        "none": {},
        "one level": {"item_info": small, "levels": ["category"]},
        "three levels": {"item_info": small, "levels": LEVELS, "max_length": 3},
        "across": {"item_info": small, "across": "category"},
        "value": {"value_col": "price"},
        "three levels, 5 million items": {"item_info": large, "levels": LEVELS, "max_length": 3},
    }
    for name, options in features.items():
        fit = partial(engine.fit, min_support=0.002, min_confidence=0.5, **options)
        few, many = seconds(partial(fit, sizes[0]), 3), seconds(partial(fit, sizes[1]))
        table.row(name, few, many, many / few, engine.peak_mb())


def _priced(baskets: int) -> Path:
    items = pq.read_table(generated(Sparse(baskets)))["items"].combine_chunks()
    prices = np.random.default_rng(1).integers(1, 999, len(items.flatten())) / 100
    table = pa.table({"items": items, "price": pa.ListArray.from_arrays(items.offsets, prices)})
    return _folder(f"priced-{baskets}", table)


def _item_table(rows: int) -> Path:
    number = np.arange(rows)
    columns = {
        "item": ("sku", number),
        "category": ("c", number % 2000),
        "department": ("d", number % 100),
    }
    texts = {
        name: pc.binary_join_element_wise(prefix, pa.array(codes).cast(pa.string()), "")
        for name, (prefix, codes) in columns.items()
    }
    return _folder(f"items-{rows}", pa.table(texts))


def _folder(name: str, table: pa.Table) -> Path:
    folder = WORK / f"{name}.parquet"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for part, half in enumerate([table[: len(table) // 2], table[len(table) // 2 :]]):
        pq.write_table(half, folder / f"part-{part}.parquet", row_group_size=250_000)
    return folder
