"""Distinct items that look like one item spelled in two ways: Milk and milk, or 12 and 12.0."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import dictionary_encode, is_text

WITH_POINT_ZERO = r"^(-?[0-9]+)\.0+$"


def plainest(items: pa.Array) -> pa.Array:
    """Each item in a form that all its spellings share."""
    if not is_text(items.type):
        return items
    if _with_point_zero(items):
        items = pc.replace_substring_regex(items, WITH_POINT_ZERO, r"\1")
    return pc.utf8_lower(items)


def differing_in_case(items: pa.Array) -> int:
    """How many of these distinct items equal another but for letter case."""
    if not is_text(items.type):
        return 0
    numbers, _ = dictionary_encode(pc.utf8_lower(items))
    spellings = np.bincount(numbers)
    return int(spellings[spellings > 1].sum())


def number_spelled_twice(items: pa.Array) -> tuple[str, str] | None:
    """The least pair such as ("12", "12.0") among these distinct items."""
    if not is_text(items.type) or not (long := _with_point_zero(items)):
        return None
    short = pc.replace_substring_regex(long, WITH_POINT_ZERO, r"\1")
    pairs = pa.table({"short": short, "long": long}).filter(pc.is_in(short, items))
    first = pairs.sort_by([("short", "ascending"), ("long", "ascending")])[:1].to_pylist()
    return (first[0]["short"], first[0]["long"]) if first else None


def _with_point_zero(texts: pa.Array) -> pa.Array:
    suspects = texts.filter(pc.match_substring(texts, ".0"))  # far quicker than the pattern
    if not len(suspects):
        return suspects
    return suspects.filter(pc.match_substring_regex(suspects, WITH_POINT_ZERO))
