"""The option `bins`: how to cut an attribute into ranges."""

from collections.abc import Iterable
from itertools import pairwise
from math import isfinite
from typing import Any

from fpdist.errors import UsageError

Cuts = tuple[float, ...]

MOST_RANGES = 1000


def parse_bins(column: str, given: Any) -> int | Cuts:
    """A number of ranges, or their cuts."""
    is_list = "," in given if isinstance(given, str) else isinstance(given, Iterable)
    words = [given] if not is_list else given.split(",") if isinstance(given, str) else given
    try:
        numbers = [float(word) for word in words if str(word).strip()]
    except (TypeError, ValueError):
        numbers = []
    if not is_list and numbers and numbers[0].is_integer():
        if numbers[0] == 0 or 2 <= numbers[0] <= MOST_RANGES:
            return int(numbers[0])
    elif numbers and all(map(isfinite, numbers)) and all(a < b for a, b in pairwise(numbers)):
        return tuple(numbers)
    raise UsageError(
        f"`bins` for {column!r} is {given!r}, but must be a number of ranges from 2 to "
        f"{MOST_RANGES}, cuts in rising order such as 18,65, or 0 for none. Write a single cut "
        "with a comma after it."
    )
