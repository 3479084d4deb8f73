"""The count that an itemset must reach in each segment."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import segments_of
from fpdist.arrays.itemsets import places_in_runs
from fpdist.arrays.values import NO_COLUMNS, as_indices
from fpdist.columns import FREQ
from fpdist.fpgrowth.totals import Totals
from fpdist.kernels.itemsets import Array
from fpdist.settings import SearchSettings


class Thresholds(NamedTuple):
    segments: pa.Table
    baskets: Array  # per segment
    min_count: Array  # per segment


def segment_thresholds(totals: Totals, items: pa.Table, settings: SearchSettings) -> Thresholds:
    """`items` is any table with the segment columns. Without those, there is one segment."""
    if not segments_of(items).num_columns:
        segments, baskets = NO_COLUMNS, np.array([totals.baskets])
    elif not totals.rows:
        segments, baskets = segments_of(items)[:0], np.zeros(0, np.int64)
    else:
        table = totals.segments.table()
        segments, baskets = segments_of(table), as_indices(table[FREQ])
    return Thresholds(segments, baskets, min_counts(baskets, settings))


def min_counts(baskets: Array, settings: SearchSettings) -> Array:
    """For each number of baskets, the least count whose share, as a double, is enough."""
    support, total = settings.support_floor, np.maximum(baskets, 1)
    least = np.ceil(support * total).astype(np.int64)
    # Rounding may have put the product on the wrong side of a whole number: 0.28 * 25 is above 7.
    least -= (least - 1) / total >= support
    least += least / total < support
    return np.maximum(least, settings.min_count or 1)


def places_by_freq(segment: Array, freq: Array) -> Array:
    """Of each item within its segment, from 0 for the commonest."""
    order = np.lexsort((-freq, segment))
    places = np.empty(len(order), np.int64)
    places[order] = places_in_runs(segment[order])
    return places
