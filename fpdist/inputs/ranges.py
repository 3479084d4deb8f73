"""Numbers as the ranges between some cuts, such as [18,30)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.errors import UsageError

Cuts = tuple[float, ...]

MOST_RANGES = 1000


def parse_bins(column: str, given: Any) -> int | Cuts:
    """A number of ranges, or their cuts."""
    words = given.split(",") if isinstance(given, str) else given
    is_one = np.ndim(words) == 0 or (isinstance(given, str) and len(words) == 1)
    try:
        numbers = [float(word) for word in ([given] if is_one else words) if str(word).strip()]
    except (TypeError, ValueError):
        numbers = []
    if is_one and numbers and numbers[0].is_integer():
        if numbers[0] == 0 or 2 <= numbers[0] <= MOST_RANGES:
            return int(numbers[0])
    elif numbers and np.isfinite(numbers).all() and all(a < b for a, b in pairwise(numbers)):
        return tuple(numbers)
    raise UsageError(
        f"`bins` for {column!r} is {given!r}, but must be a number of ranges from 2 to "
        f"{MOST_RANGES}, cuts in rising order such as 18,65, or 0 for none. Write a single cut "
        "with a comma after it."
    )


def labels(cuts: Sequence[float]) -> list[str]:
    spelled = [repr(float(cut)).removesuffix(".0") for cut in cuts]
    starts, ends = ["(-inf", *(f"[{cut}" for cut in spelled)], [*spelled, "inf"]
    return [f"{start},{end})" for start, end in zip(starts, ends, strict=True)]


def in_ranges(numbers: pa.Array, cuts: Sequence[float]) -> pa.DictionaryArray:
    """The range of each floating-point number. NaN, like null, has none."""
    values = np.asarray(numbers.fill_null(np.nan))
    places = np.searchsorted(cuts, values, side="right").astype(np.int32)
    return pa.DictionaryArray.from_arrays(pa.array(places, mask=np.isnan(values)), labels(cuts))
