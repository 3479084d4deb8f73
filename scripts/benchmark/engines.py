"""The two Python interfaces behind one face, each from a folder of Parquet to a finished table."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import pyarrow.parquet as pq

import fpdist
from fpdist.errors import camel_case
from scripts.benchmark import mllib_job


class InProcess:
    name = "in process"

    def read(self, folder: Path) -> Any:
        return pq.read_table(folder)

    def fit(self, baskets: Any, **options: Any) -> Any:
        """With its rules made."""
        result = fpdist.mine(baskets, **options)
        _ = result.rules
        return result

    def evaluate(self, model: Any, baskets: Any) -> None:
        model.evaluate(baskets)

    def hit_rate(self, model: Any, baskets: Any) -> None:
        model.hit_rate(baskets, 5)

    def recommend(self, model: Any, baskets: Any) -> None:
        model.recommend_all(baskets, 5)

    def peak_mb(self) -> float:
        return _peak_mb(psutil.Process())


class Estimator:
    name = "estimator"

    def __init__(self) -> None:
        self.spark = mllib_job.session()

    def read(self, folder: Path) -> Any:
        return self.spark.read.parquet(str(folder))

    def fit(self, baskets: Any, **options: Any) -> Any:
        model = fpdist.FPGrowth(**{camel_case(n): v for n, v in options.items()}).fit(baskets)
        _consume(model.associationRules)
        return model

    def evaluate(self, model: Any, baskets: Any) -> None:
        _consume(model.evaluate(baskets))

    def hit_rate(self, model: Any, baskets: Any) -> None:
        model.hitRate(baskets, 5)

    def recommend(self, model: Any, baskets: Any) -> None:
        _consume(model.recommend(baskets, 5))

    def peak_mb(self) -> float:
        """Of the largest Python worker so far."""
        workers = (p for p in psutil.Process().children(True) if p.name().startswith("python"))
        return max(map(_peak_mb, workers))


ENGINES: dict[str, type[InProcess | Estimator]] = {"in-process": InProcess, "estimator": Estimator}


def _consume(frame: Any) -> None:
    frame.write.format("noop").mode("overwrite").save()


def _peak_mb(process: psutil.Process) -> float:
    with suppress(OSError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return max(map(int, re.findall(r"VmHWM:\s*(\d+)", status)), default=0) / 1024
    return 0
