"""What a question about a model finds: itemsets or rules, with more columns beside them."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np
import pyarrow as pa

from fpdist.columns import FREQ, SUPPORT
from fpdist.engine.dataset import Dataset, T
from fpdist.kernels.itemsets import Array
from fpdist.measures import Counts

Columns = dict[str, Any]
"""By name, arrays of NumPy or Arrow with a value for each itemset or rule."""


@dataclass(frozen=True)
class Findings(Generic[T]):
    blocks: Dataset[tuple[T, Columns]]
    empty: tuple[T, Columns]
    """A block of no rows, which tells the columns and their types."""


def ratio(above: Array, below: Array) -> pa.Array:
    """Null where it has no value."""
    return pa.array(above / np.where(below == 0, 1, below), mask=below == 0)


def rule_columns(counts: Counts) -> Columns:
    """The counts and measures of rules that may never occur."""
    both, a, c, n = (count.astype(np.float64) for count in counts)
    return {
        FREQ: counts.both,
        "antecedent_freq": counts.a,
        SUPPORT: ratio(both, n),
        "confidence": ratio(both, a),
        "lift": ratio(both * n, a * c),
    }
