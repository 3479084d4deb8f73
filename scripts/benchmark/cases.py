"""The inputs: public data sets if FPDIST_DATASETS names their folder, else generated ones."""

import gzip
import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from scripts.benchmark import generate
from scripts.benchmark.generate import Dense, Sparse

WORK = Path(tempfile.gettempdir(), "fpdist-benchmark")


@dataclass(frozen=True)
class Case:
    name: str
    source: str | Sparse | Dense
    support: float
    confidence: float
    partitions: tuple[int, ...] = (1,)
    """The numPartitions that MLlib is given in turn; its best time counts."""

    @property
    def parquet(self) -> Path:
        if not isinstance(self.source, str):
            return generated(self.source)
        source = datasets() / self.source
        folder = source if source.is_dir() else WORK / f"{self.source}.parquet"
        if not folder.exists():
            text = (
                gzip.decompress(source.read_bytes())
                if source.suffix == ".gz"
                else source.read_bytes()
            )
            table = pa.table({"items": [line.split() for line in text.decode().splitlines()]})
            folder.mkdir(parents=True)
            half = len(table) // 2
            pq.write_table(table[:half], folder / "part-0.parquet")
            pq.write_table(table[half:], folder / "part-1.parquet")
        return folder

    def lists(self) -> list[list[str]]:
        baskets: list[list[str]] = pq.read_table(self.parquet)["items"].to_pylist()
        return baskets


def datasets() -> Path:
    return Path(os.environ["FPDIST_DATASETS"]).resolve()


def generated(shape: Sparse | Dense) -> Path:
    folder = WORK / hashlib.sha256(repr(shape).encode()).hexdigest()[:12]
    if not folder.exists():
        generate.write(shape, folder)
    return folder


PUBLIC = [
    Case("retail", "retail.dat", 0.0001, 0.5),
    Case("T10I4D100K", "T10I4D100K.dat", 0.0001, 0.5, (1, 2)),
    Case("chess", "chess.dat", 0.5, 0.99, (32,)),
    Case("connect", "connect.dat.gz", 0.8, 0.99, (32,)),
    Case("synthetic-1m", "synthetic-1m", 0.0002, 0.8),
]
GENERATED = [
    Case("shop", Sparse(100_000, items=15_000), 0.0001, 0.5),
    Case("survey", Dense(20_000), 0.45, 0.97, (32,)),
    Case("shop-1m", Sparse(1_000_000), 0.0002, 0.8),
]
# Other shapes and seeds, as a check on the five.
NEW = [
    Case(
        "pharmacy", Sparse(300_000, 8_000, noise=3, patterns=900, skew=0.7, seed=41), 0.00005, 0.4
    ),
    Case(
        "playlists", Sparse(40_000, 30_000, noise=30, prefix="track-", seed=42), 0.0005, 0.6, (1, 2)
    ),
    Case("census", Dense(50_000, questions=28, seed=43), 0.3, 0.97, (8,)),
]


def chosen(names: tuple[str, ...]) -> list[Case]:
    if names:
        return [case for case in PUBLIC + GENERATED + NEW if case.name in names]
    return PUBLIC if "FPDIST_DATASETS" in os.environ else GENERATED
