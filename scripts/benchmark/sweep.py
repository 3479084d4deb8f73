"""A hunt for cliffs: `fpdist.mine` beside pyfim, on seeded baskets of many shapes."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

import fpdist
from scripts.benchmark.in_process import PYFIM_TARGETS, Baskets, Patience, beside_pyfim
from scripts.benchmark.measure import Table

PATIENCE = Patience(seconds=5, repeats=3, enough=0.15)
RESULT_SIZES = (2_000, 100_000)
TIMES, SLACK = 2, 0.05  # a cliff takes over this many times pyfim's time, plus these seconds


@dataclass(frozen=True)
class Shape:
    """Baskets of about `length` of the `items`, whose popularity falls as rank ** -skew."""

    baskets: int
    items: int
    length: float
    skew: float = 0
    spread: float = 0
    """The standard deviation of the logarithm of the lengths."""
    originals: int = 0
    """If set, every basket is a copy of one of so many, and keeps the share `kept` of its items."""
    kept: float = 1

    def lists(self) -> Baskets:
        rng = np.random.default_rng(1)
        popularity = np.arange(1.0, self.items + 1) ** -self.skew
        rows = self.originals or self.baskets
        lengths = self.length * rng.lognormal(-(self.spread**2) / 2, self.spread, rows)
        sizes = rng.binomial(self.items, (lengths / self.items).clip(max=1))
        if self.skew:  # an item that is drawn twice counts once
            drawn = rng.choice(self.items, sizes.sum(), p=popularity / popularity.sum())
            baskets = [np.unique(some) for some in np.split(drawn, np.cumsum(sizes)[:-1])]
        else:
            baskets = [rng.choice(self.items, size, replace=False) for size in sizes]
        if self.originals:
            copies = (baskets[row] for row in rng.integers(rows, size=self.baskets))
            baskets = [copy[rng.random(len(copy)) < self.kept] for copy in copies]
        names = np.array([f"i{item}" for item in range(self.items)], object)
        return [names[basket].tolist() for basket in baskets]


SHOP = Shape(10_000, 5_000, 10, skew=1, spread=0.7)
SHAPES = {
    "short": [Shape(50_000, 200, 3, skew=0.5)],
    "sparse, even": [Shape(20_000, 2_000, 12)],
    "sparse, skewed": [Shape(20_000, 20_000, 12, skew=1.1)],
    "uneven lengths": [Shape(10_000, 3_000, 10, skew=0.7, spread=1.2)],
    "documents": [Shape(3_000, 20_000, 150, skew=1, spread=0.5)],
    "dense head, long tail": [Shape(10_000, 300, 80, skew=1.2)],
    "10% of 300": [Shape(5_000, 300, 30)],
    "30% of 100": [Shape(3_000, 100, 30)],
    "50% of 40": [Shape(10_000, 40, 20)],
    "80% of 24": [Shape(10_000, 24, 19)],
    "90% of 150": [Shape(500, 150, 135)],
    "few and long": [Shape(40, 2_000, 500)],
    "exact copies": [Shape(30_000, 500, 15, skew=0.7, originals=300)],
    "noisy copies": [Shape(10_000, 1_000, 20, skew=0.5, originals=50, kept=0.8)],
    "long noisy copies": [Shape(1_000, 600, 120, originals=8, kept=0.95)],
}
# Maximal itemsets at a count where the closed ones are past counting.
DEEP = {
    "97% of 55": ([Shape(200, 55, 53.35)], 3),
    "99% of 200": ([Shape(200, 200, 198)], 10),
    "a shop, and 97% of 80": ([SHOP, Shape(200, 80, 77.6)], 10),
    "long close copies": ([Shape(2_000, 3_000, 150, originals=10, kept=0.99)], 20),
}


def _baskets(shapes: list[Shape]) -> Baskets:
    """With an empty one, since pyfim leaves out an itemset that is in every basket."""
    return [[], *(basket for shape in shapes for basket in shape.lists())]


def _points(names: tuple[str, ...]) -> Iterator[tuple[str, Baskets, str, int]]:
    for name, shapes in SHAPES.items():
        if names and name not in names:
            continue
        baskets = _baskets(shapes)
        count_for = partial(_count_for, baskets)
        frequent, closed = (count_for(target) for target in ("frequent", "closed"))
        for target in PYFIM_TARGETS:
            for count in frequent if target == "frequent" else closed:
                yield name, baskets, target, count
    for name, (shapes, count) in DEEP.items():
        if not names or name in names:
            yield name, _baskets(shapes), "maximal", count


def _count_for(baskets: Baskets, target: str) -> list[int]:
    """The lowest minimum counts that leave fewer itemsets than each of RESULT_SIZES."""
    mine = partial(fpdist.mine, baskets, target=target, max_itemsets=2**60)
    return sorted({(mine(top_k=k).min_count or 0) + 1 for k in RESULT_SIZES}, reverse=True)


def sweep(names: tuple[str, ...]) -> None:
    table = Table(
        f"The sweep (seconds; inf is over {PATIENCE.seconds})",
        *("shape", "target", "count", "itemsets", "fpdist", "pyfim", "ratio", "cliff"),
    )
    ratios, cliffs = [], 0
    for name, baskets, target, count in _points(names):
        itemsets, ours, pyfim = beside_pyfim(baskets, count, target, PATIENCE)
        cliff = math.isinf(ours) or ours > TIMES * pyfim + SLACK
        table.row(name, target, count, itemsets, ours, pyfim, pyfim / ours, "yes" * cliff)
        ratios.append(min(pyfim, PATIENCE.seconds) / min(ours, PATIENCE.seconds))
        cliffs += cliff
    print(
        f"\n{cliffs} of {len(ratios)} points take over {TIMES} times pyfim's time plus {SLACK} s. "
        f"The ratio's geometric mean is {statistics.geometric_mean(ratios):.2f}."
    )
