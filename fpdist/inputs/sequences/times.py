"""Times of any type as the doubles that the miner compares: numbers, or microseconds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.settings.sequences import NUMBERS, REAL_TIMES

LARGEST_EXACT = 2**53


def kind_of_times(kind: pa.DataType, name: str) -> str:
    """For a type other than text."""
    kind = cells.plain_type(kind)
    if cells.is_number(kind):
        return NUMBERS
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        return REAL_TIMES
    raise UsageError(
        f"The times in {name!r} have the type {cells.spelled(kind)}, but must be dates, times or "
        "numbers."
    )


def as_doubles(times: pa.Array) -> pa.Array:
    """With a null for a time that is missing."""
    times = cells.plain(times)
    if not cells.is_number(times.type):
        return _microseconds(times).cast(pa.float64(), safe=False)
    doubles = cells.as_doubles(times)
    doubles = pc.if_else(pc.is_nan(doubles), None, doubles)
    too_large = pc.greater_equal(pc.abs(doubles), float(LARGEST_EXACT))
    if (time := cells.first_where(times, too_large)) is not None:
        raise DataError(
            f"The time {time} is too large to be told from its neighbours. If it counts "
            "nanoseconds, make it a timestamp, or divide it by 1000."
        )
    return doubles


def check_rising(times: pa.Array, steps: cells.Numbers) -> None:
    """`times` has a time for each step, and `steps` the number of steps of each sequence."""
    doubles = as_doubles(times)
    if doubles.null_count:
        raise DataError("A step's time is missing. Give each step one, or leave the step out.")
    sequence = np.repeat(np.arange(len(steps)), steps)
    falls = np.flatnonzero((np.diff(np.asarray(doubles)) <= 0) & (np.diff(sequence) == 0))
    if len(falls):
        raise DataError(
            f"The times of a sequence must rise, but {times[falls[0] + 1]} follows "
            f"{times[falls[0]]}. Sort the steps, and make those of one time one step."
        )


def _microseconds(times: pa.Array) -> pa.Array:
    kind = times.type
    if pa.types.is_duration(kind):
        exact = pa.duration("us")
    elif pa.types.is_time(kind):
        exact = pa.time64("us")
    else:
        exact = pa.timestamp("us", getattr(kind, "tz", None))
    return times.cast(exact, safe=False).cast(pa.int64())
