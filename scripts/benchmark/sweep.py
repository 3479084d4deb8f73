"""A hunt for cliffs: `fpdist.mine` beside pyfim, on seeded baskets of many shapes."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scripts.benchmark.in_process import Baskets, Patience, beside_pyfim
from scripts.benchmark.measure import Table

PATIENCE = Patience(seconds=5, repeats=3, enough=0.15)
EXTRA_ITEMS = 1_000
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
    extras: int = 0
    """Each basket also gets this many of EXTRA_ITEMS other items."""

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
        if self.extras:
            extras = self.items + rng.integers(EXTRA_ITEMS, size=(self.baskets, self.extras))
            baskets = list(map(np.union1d, baskets, extras))
        names = np.array([f"i{item}" for item in range(self.items + EXTRA_ITEMS)], object)
        return [names[basket].tolist() for basket in baskets]


class Series(NamedTuple):
    shapes: list[Shape]
    counts: dict[str, list[int]]
    """The minimum counts for each target."""


def _at(frequent: list[int], closed: list[int] | None = None) -> dict[str, list[int]]:
    return {"frequent": frequent, "closed": closed or frequent, "maximal": closed or frequent}


# Most counts leave about 2,000 and 100,000 frequent or closed itemsets.
SERIES = {
    "short": Series([Shape(50_000, 200, 3, skew=0.5)], _at([24, 2])),
    "sparse, even": Series([Shape(20_000, 2_000, 12)], _at([83, 3])),
    "sparse, skewed": Series([Shape(20_000, 20_000, 12, skew=1.1)], _at([102, 6])),
    "uneven lengths": Series([Shape(10_000, 3_000, 10, skew=0.7, spread=1.2)], _at([40, 12])),
    "documents": Series([Shape(3_000, 20_000, 150, skew=1, spread=0.5)], _at([1300, 600])),
    "dense head, long tail": Series(
        [Shape(10_000, 300, 80, skew=1.2)], _at([4300, 1300], [3300, 800])
    ),
    "10% of 300": Series([Shape(5_000, 300, 30)], _at([64, 12])),
    "30% of 100": Series([Shape(3_000, 100, 30)], _at([277, 80])),
    "50% of 40": Series([Shape(10_000, 40, 20)], _at([1281, 600])),
    "80% of 24": Series([Shape(10_000, 24, 19)], _at([4943, 2499])),
    "90% of 150": Series([Shape(500, 150, 135)], _at([413, 380])),
    "few and long": Series([Shape(40, 2_000, 500)], _at([10, 7], [10, 5])),
    "exact copies": Series([Shape(30_000, 500, 15, skew=0.7, originals=300)], _at([400], [400, 2])),
    "noisy copies": Series(
        [Shape(10_000, 1_000, 20, skew=0.5, originals=50, kept=0.8)], _at([120, 80])
    ),
    # At these counts the frequent itemsets are past counting, and then the closed ones too.
    "long copies": Series([Shape(10_000, 400, 100, originals=25)], _at([], [1_000, 200])),
    "long copies, with extras": Series(
        [Shape(10_000, 300, 100, originals=12, extras=4)], _at([], [200, 30])
    ),
    "97% of 55": Series([Shape(200, 55, 53.35)], {"maximal": [3]}),
    "95% of 40": Series([Shape(200, 40, 38)], {"maximal": [36]}),
    "99% of 200": Series([Shape(200, 200, 198)], {"maximal": [10]}),
    "a shop, and 97% of 80": Series(
        [Shape(10_000, 5_000, 10, skew=1, spread=0.7), Shape(200, 80, 77.6)], {"maximal": [10]}
    ),
    "long close copies": Series(
        [Shape(2_000, 3_000, 150, originals=10, kept=0.99)], {"maximal": [20]}
    ),
}


def _points(names: tuple[str, ...]) -> Iterator[tuple[str, Baskets, str, int]]:
    for name in names or SERIES:
        # With an empty basket, since pyfim leaves out an itemset that is in every one.
        baskets = [[], *(basket for shape in SERIES[name].shapes for basket in shape.lists())]
        for target, counts in SERIES[name].counts.items():
            for count in counts:
                yield name, baskets, target, count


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
