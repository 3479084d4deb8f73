"""A few facts that show a user how the baskets were understood."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.values import as_indices, ascending, index_in, whole
from fpdist.columns import FREQ, ITEM
from fpdist.fpgrowth.totals import Totals
from fpdist.kernels.itemsets import Array

COMMONEST_ITEMS = 5
EXAMPLE_ITEMS = 12


@dataclass(frozen=True)
class Overview:
    example: list[Any]
    """The first items of one basket as it was read, ascending. It has two or more, if any has."""
    example_size: int
    """All its distinct items, shown or not."""
    median_size: int
    """The lower of the two, if the baskets are even in number."""
    largest_size: int
    commonest: list[tuple[Any, int]]
    """Mined items and their counts over all segments, frequent or not. Ties go by item."""

    @classmethod
    def of(cls, totals: Totals, commonest: list[pa.Table]) -> "Overview":
        """`commonest` has what `commonest_items` gave for each share of the items."""
        example = ascending(totals.example.items) if totals.example else pa.nulls(0)
        sizes = sorted(totals.by_size) or [0]
        baskets_up_to = np.cumsum([totals.by_size[size] for size in sizes])
        candidates = pa.concat_tables(commonest)
        best = commonest_items(whole(candidates[ITEM]), as_indices(candidates[FREQ]))
        return cls(
            example=example[:EXAMPLE_ITEMS].to_pylist(),
            example_size=len(example),
            median_size=sizes[np.searchsorted(baskets_up_to, totals.baskets / 2)],
            largest_size=sizes[-1],
            commonest=[(row[ITEM], row[FREQ]) for row in best.to_pylist()],
        )


def commonest_items(items: pa.Array, freq: Array) -> pa.Table:
    """The first few of some distinct items, as the columns item and freq. None has a freq of 0."""
    least = 1
    if len(freq) > COMMONEST_ITEMS:  # only those near the top need sorting
        least = max(np.partition(freq, -COMMONEST_ITEMS)[-COMMONEST_ITEMS], 1)
    items, freq = items.filter(freq >= least), freq[freq >= least]
    order = np.lexsort((index_in(items, ascending(items)), -freq))[:COMMONEST_ITEMS]
    return pa.table({ITEM: items.take(order), FREQ: freq[order]})
