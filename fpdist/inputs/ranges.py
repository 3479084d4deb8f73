"""Numbers as the ranges between some cuts, such as [18,30)."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa


def labels(cuts: Sequence[float]) -> list[str]:
    spelled = [repr(float(cut)).removesuffix(".0") for cut in cuts]
    starts, ends = ["(-inf", *(f"[{cut}" for cut in spelled)], [*spelled, "inf"]
    return [f"{start},{end})" for start, end in zip(starts, ends, strict=True)]


def in_ranges(numbers: pa.Array, cuts: Sequence[float]) -> pa.DictionaryArray:
    """The range of each floating-point number. NaN, like null, has none."""
    values = np.asarray(numbers.fill_null(np.nan))
    places = np.searchsorted(cuts, values, side="right").astype(np.int32)
    return pa.DictionaryArray.from_arrays(pa.array(places, mask=np.isnan(values)), labels(cuts))
