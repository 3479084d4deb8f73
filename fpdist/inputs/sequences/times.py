"""Times of any type as the doubles that the miner compares: numbers, or microseconds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.conversion import MARKED_NUMBER, Converter
from fpdist.inputs.rows import Rows
from fpdist.settings.sequences import NUMBERS, REAL_TIMES

LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class TimeReader:
    column: str
    kind: str
    converter: Converter

    @classmethod
    def of(cls, rows: Rows, column: str) -> "TimeReader":
        """One text tells whether a column of text holds numbers. Every other must then agree."""
        given = rows.type_of(column)
        kind = given.value_type if cells.is_list(given) else given
        converter = rows.converter.for_column(column, "Times must be all numbers, or all dates.")
        if cells.is_texts(kind):
            text = None if converter.date_format else _any_text(rows, column)
            is_number = text and re.match(f"{cells.NUMBER}|{MARKED_NUMBER}", text.strip())
            return cls(column, NUMBERS if is_number else REAL_TIMES, converter)
        if cells.is_number(kind):
            return cls(column, NUMBERS, converter)
        if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
            return cls(column, REAL_TIMES, converter)
        raise UsageError(
            f"`time_col` names {column!r}, of the type {cells.spelled(given)}, but times must be "
            "dates, times of day or numbers."
        )

    def __call__(self, times: pa.Array) -> pa.Array:
        """With a null for a time that is missing."""
        if cells.is_texts(times.type):
            times = (self.converter.doubles if self.kind == NUMBERS else self.converter.instants)(
                times
            )
        times = cells.plain(times)
        if self.kind == REAL_TIMES:
            return _microseconds(times).cast(pa.float64(), safe=False)
        doubles = cells.nan_as_null(cells.as_doubles(times))
        too_large = pc.greater_equal(pc.abs(doubles), float(LARGEST_EXACT))
        if (time := cells.first_where(times, too_large)) is not None:
            raise DataError(
                f"The column {self.column!r} holds {time}, which is too large to be told from the "
                "times next to it. If it counts nanoseconds, make it a timestamp."
            )
        return doubles


def _any_text(rows: Rows, column: str) -> str | None:
    """From the first rows or, if those have none, from any."""
    first = partial(_first_text, column)
    found = (
        list(first([rows.sample([column])])) or rows.scan([column]).map_partitions(first).collect()
    )
    return found[0] if found else None


def _first_text(column: str, blocks: Iterable[pa.Table]) -> Iterator[str]:
    for block in blocks:
        texts = cells.plain(block[column])
        if len(texts := (texts.flatten() if cells.is_list(texts.type) else texts).drop_null()):
            yield texts[0].as_py()
            return


def _microseconds(times: pa.Array) -> pa.Array:
    kind = times.type
    if pa.types.is_duration(kind):
        exact = pa.duration("us")
    elif pa.types.is_time(kind):
        exact = pa.time64("us")
    else:
        exact = pa.timestamp("us", getattr(kind, "tz", None))
    return times.cast(exact, safe=False).cast(pa.int64())
