"""Spans of time as options give them: a duration, or a number where times are numbers."""

import math
import numbers
import re
from datetime import timedelta
from typing import Any

from fpdist.errors import UsageError

Span = str | float
"""A duration such as "7d", or a number."""

MICROSECONDS = {
    "w": 7 * 86_400_000_000,
    "d": 86_400_000_000,
    "h": 3_600_000_000,
    "m": 60_000_000,
    "s": 1_000_000,
    "ms": 1000,
    "us": 1,
}
_TEXT = re.compile(rf"\s*(\d+\.?\d*|\.\d+)\s*({'|'.join(MICROSECONDS)})?\s*")


def as_span(value: Any) -> Span | None:
    """In the form that is stored, or None if it is no span. A command gives a number as text."""
    if isinstance(value, timedelta):
        whole = value // timedelta(microseconds=1)
        unit = next(unit for unit, size in MICROSECONDS.items() if whole % size == 0)
        return f"{whole // MICROSECONDS[unit]}{unit}" if whole >= 0 else None
    if isinstance(value, str):
        if not (match := _TEXT.fullmatch(value)):
            return None
        return match[1] + match[2] if match[2] else float(match[1])
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return float(value) if is_number and 0 <= float(value) < math.inf else None


def length_of(span: Span) -> float:
    """A duration in microseconds, or the number itself."""
    if not isinstance(span, str):
        return span
    match = _TEXT.fullmatch(span)
    assert match
    return float(round(float(match[1]) * MICROSECONDS[match[2]]))


def check_fits(option: str, span: Span, real_times: bool) -> None:
    if real_times and not isinstance(span, str):
        raise UsageError(
            f"`{option}` is the bare number {span:g}, but the times are dates or times of day. "
            f"Give it a unit, such as {span:g}m, {span:g}h or {span:g}d."
        )
    if isinstance(span, str) and not real_times:
        raise UsageError(
            f"`{option}` is the duration {span}, but the times are numbers or positions, which "
            "have no unit. Give a bare number."
        )
