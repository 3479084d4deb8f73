"""What can be said of a rule A -> C: each measure is one formula over the rule's counts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]


class Counts(NamedTuple):
    both: Values
    a: Values
    c: Values
    n: Values

    @property
    def excess(self) -> Values:
        """n times the baskets with both, beyond what independence would give."""
        excess: Values = self.both * self.n - self.a * self.c
        return excess


@dataclass(frozen=True)
class Measure:
    compute: Callable[[Counts], Values]
    formula: str
    range: str
    edges: str = ""
    whole: bool = False

    def of(self, counts: Counts) -> Values:
        if self.whole:
            return np.ascontiguousarray(self.compute(counts))
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.compute(Counts(*(count.astype(np.float64) for count in counts)))


def _ratio(above: Values, below: Values, if_both_zero: float) -> Values:
    return np.where((above == 0) & (below == 0), if_both_zero, above / below)


def _p_value(counts: Counts) -> Values:
    from fpdist.kernels.tails import upper_tail  # here, so that naming a measure loads no Numba

    tails = np.empty(len(counts.both))
    upper_tail(*counts, tails)
    return tails


MEASURES = {
    "confidence": Measure(lambda r: r.both / r.a, "both / a", "0 to 1"),
    "lift": Measure(
        lambda r: r.both * r.n / (r.a * r.c), "both·n / (a·c)", "0 to n", "1 if independent"
    ),
    "support": Measure(lambda r: r.both / r.n, "both / n", "0 to 1"),
    "leverage": Measure(
        lambda r: r.excess / r.n**2, "both/n - (a/n)(c/n)", "-0.25 to 0.25", "0 if independent"
    ),
    "conviction": Measure(
        lambda r: _ratio(r.a * (r.n - r.c), r.n * (r.a - r.both), np.inf),
        "(1 - c/n) / (1 - confidence)",
        "0 to infinity",
        "1 if independent; infinity at confidence 1",
    ),
    "zhang": Measure(
        lambda r: _ratio(r.excess, np.maximum(r.both * (r.n - r.a), r.a * (r.c - r.both)), 0),
        "(both·n - a·c) / max(both·(n - a), a·(c - both))",
        "-1 to 1",
        "0 if independent, or if A is in every basket",
    ),
    "jaccard": Measure(
        lambda r: r.both / (r.a + r.c - r.both),
        "both / (a + c - both)",
        "0 to 1",
        "1 if A and C are always together",
    ),
    "certainty": Measure(
        lambda r: _ratio(r.excess, r.a * (r.n - r.c), 0),
        "(confidence - c/n) / (1 - c/n)",
        "at most 1",
        "0 if independent, or if C is in every basket",
    ),
    "kulczynski": Measure(
        lambda r: (r.both / r.a + r.both / r.c) / 2,
        "(both/a + both/c) / 2",
        "0 to 1",
        "1 if A and C are always together",
    ),
    "cosine": Measure(
        lambda r: r.both / np.sqrt(r.a * r.c),
        "both / sqrt(a·c)",
        "0 to 1",
        "1 if A and C are always together",
    ),
    "imbalance": Measure(
        lambda r: np.abs(r.a - r.c) / (r.a + r.c - r.both),
        "abs(a - c) / (a + c - both)",
        "0 to 1",
        "0 if A and C are equally frequent",
    ),
    "chi_squared": Measure(
        lambda r: _ratio(r.n * r.excess**2, r.a * r.c * (r.n - r.a) * (r.n - r.c), 0),
        "n·(both·n - a·c)² / (a·c·(n - a)(n - c))",
        "0 to n",
        "0 if independent, or if a side is in every basket; no continuity correction",
    ),
    "odds_ratio": Measure(
        lambda r: r.both * (r.n - r.a - r.c + r.both) / ((r.a - r.both) * (r.c - r.both)),
        "both·(n - a - c + both) / ((a - both)(c - both))",
        "0 to infinity",
        "infinity if one side never occurs without the other; NaN if a side is in every basket",
    ),
    "p_value": Measure(
        _p_value,
        "the chance of `both` or more if A and C were independent (one-sided Fisher)",
        "0 to 1",
        "1 if a side is in every basket; 0 below about 1e-308",
    ),
    "freq": Measure(lambda r: r.both, "both", "1 to n", whole=True),
    "antecedent_freq": Measure(lambda r: r.a, "a", "1 to n", whole=True),
    "consequent_freq": Measure(lambda r: r.c, "c", "1 to n", whole=True),
    "baskets": Measure(lambda r: r.n, "n", "1 or more", whole=True),
}
FROM_BASKETS = {
    "adjusted_lift": "both / Σ a·c/n, summed over the size classes of baskets",
    "value": "the value of the rule's own lines, in the baskets with both",
    "consequent_value": "the same for the lines of C alone",
    "extra_value": "consequent_value · (1 - 1/min(lift, adjusted_lift))",
    "customers": "the distinct customers among the baskets with both",
}
"""The measures that four counts do not give, and their formulas."""
VALUES = ("value", "consequent_value", "extra_value")
"""Those of them that need `value_col`."""
ALWAYS = ("confidence", "lift", "support")
STORED_COUNTS = ("freq", "antecedent_freq", "consequent_freq")
SHORTHANDS = {
    "counts": tuple(name for name, measure in MEASURES.items() if measure.whole),
    "all": tuple(MEASURES),
}
