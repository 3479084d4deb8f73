"""Seeded baskets, for those who lack the public data sets and for sizes that nobody publishes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

BASKETS_PER_FILE = 250_000


@dataclass(frozen=True)
class Sparse:
    """A shop: planted patterns of a few items, among items drawn with Zipf's law."""

    baskets: int
    items: int = 50_000
    noise: float = 7.0
    patterns: int = 2_000
    skew: float = 0.9
    prefix: str = "sku"
    seed: int = 1

    def some(self, baskets: int, rng: np.random.Generator) -> pa.Array:
        shop = np.random.default_rng(self.seed)
        patterns = _zipf(shop, self.items, 0.5, (self.patterns, 5))
        sizes = shop.integers(2, 6, self.patterns)
        chosen = _zipf(rng, self.patterns, 0.7, (baskets,))
        planted = (np.arange(5) < sizes[chosen, None]) & (rng.random((baskets, 5)) < 0.85)
        extra = rng.poisson(self.noise, baskets)
        basket = np.concatenate([np.nonzero(planted)[0], np.repeat(np.arange(baskets), extra)])
        item = np.concatenate(
            [patterns[chosen][planted], _zipf(rng, self.items, self.skew, (extra.sum(),))]
        )
        pairs = np.sort(basket * self.items + item)
        basket, item = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], self.items)
        return _lists(np.bincount(basket, minlength=baskets), item, self.prefix)


@dataclass(frozen=True)
class Dense:
    """A survey: every basket has one answer to each question, most often the usual one."""

    baskets: int
    questions: int = 36
    seed: int = 1

    def some(self, baskets: int, rng: np.random.Generator) -> pa.Array:
        unusual = np.linspace(0.005, 0.45, self.questions) * rng.gamma(2, 0.5, (baskets, 1))
        answers = (rng.random(unusual.shape) < unusual) * rng.integers(1, 3, unusual.shape)
        items = answers + 3 * np.arange(self.questions)
        return _lists(np.full(baskets, self.questions), items.ravel(), "q")


def write(shape: Sparse | Dense, folder: Path) -> None:
    folder.mkdir(parents=True)
    files = max(2, -(-shape.baskets // BASKETS_PER_FILE))
    for index, baskets in enumerate(np.diff(np.linspace(0, shape.baskets, files + 1).astype(int))):
        items = shape.some(baskets, np.random.default_rng([shape.seed, index]))
        pq.write_table(pa.table({"items": items}), folder / f"part-{index:05}.parquet")


def _zipf(rng: np.random.Generator, items: int, skew: float, shape: tuple[int, ...]) -> np.ndarray:
    """By inverting the continuous law, so that millions of items cost no more than a few."""
    top = (items + 1) ** (1 - skew) - 1
    drawn: np.ndarray = (1 + top * rng.random(shape)) ** (1 / (1 - skew)) - 1
    return drawn.astype(np.int64).clip(max=items - 1)


def _lists(lengths: np.ndarray, items: np.ndarray, prefix: str) -> pa.Array:
    names = pc.binary_join_element_wise(prefix, pa.array(items).cast(pa.string()), "")
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(lengths)).astype(np.int32), names)
