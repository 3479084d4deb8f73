"""A row per sequence: a list of steps, each of which is an item or a list of items."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import segments_of
from fpdist.columns import ITEMS, VALUE
from fpdist.engine.dataset import Dataset
from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.sequences.times import as_doubles, check_rising, kind_of_times
from fpdist.inputs.sources.lists import is_basket, is_missing, list_array, plain_array
from fpdist.settings.sequences import POSITIONS, SEQUENCE

TIMES = "times"
END_OF_STEP, END_OF_SEQUENCE = -1, -2  # in SPMF's files


def read(
    rows: Dataset[pa.Table],
    schema: pa.Schema,
    segment_cols: tuple[str, ...],
    description: dict[str, Any],
) -> Baskets:
    """From rows with a SEQUENCE, segments, and perhaps TIMES. The `description` names them."""
    _check_sequences(schema.field(SEQUENCE).type, description["sequence_col"])
    times = POSITIONS
    if TIMES in schema.names:
        times = _kind_of_lists(schema.field(TIMES).type, description["time_col"])
    empty = _arranged(schema.empty_table())
    plain = pa.schema((field.name, cells.plain_type(field.type)) for field in empty.schema)
    description = description | {"times": times}
    return Baskets(rows.map(_arranged), plain, segment_cols, None, (), None, description)


def _check_sequences(kind: pa.DataType, name: str) -> None:
    item = kind = cells.plain_type(kind)
    for _ in range(2):
        item = item.value_type if cells.is_list(item) else item
    if item == kind or (pa.types.is_nested(item) and not pa.types.is_struct(item)):
        raise UsageError(
            f"The column {name!r} has the type {cells.spelled(kind)}, but a sequence must be an "
            "array of steps, each an array of items such as text or numbers."
        )


def _kind_of_lists(kind: pa.DataType, name: str) -> str:
    if not cells.is_list(kind):
        raise UsageError(
            f"The column {name!r} has the type {cells.spelled(kind)}, but beside whole sequences "
            "`time_col` must hold arrays, with a time for each step."
        )
    return kind_of_times(kind.value_type, name)


def _arranged(rows: pa.Table) -> pa.RecordBatch:
    times = cells.whole(rows[TIMES]) if TIMES in rows.column_names else None
    segments = {name: cells.plain(rows[name]) for name in segments_of(rows).column_names}
    return pa.record_batch(_flattened(cells.plain(rows[SEQUENCE]), times) | segments)


def _flattened(sequences: pa.Array, times: pa.Array | None) -> dict[str, pa.Array]:
    """The miner's columns. `times` has a list beside each sequence; else positions are used."""
    lengths, steps = cells.lengths_of(sequences), sequences.flatten()
    if times is None:
        step_times = np.arange(len(steps), dtype=np.float64)  # only their differences matter
    else:
        step_times = _step_times(times, lengths)
    items = steps
    if cells.is_list(steps.type):
        sizes, items = cells.lengths_of(steps), steps.flatten()
        step_times = np.repeat(step_times, sizes)
        lengths = np.diff(np.append(0, sizes.cumsum())[np.append(0, lengths.cumsum())])
    nulls = sequences.is_null() if sequences.null_count else None
    return {
        ITEMS: cells.lists_of(lengths, items, nulls),
        VALUE: cells.lists_of(lengths, pa.array(step_times), nulls),
    }


def _step_times(times: pa.Array, steps: cells.Numbers) -> cells.Numbers:
    given = cells.lengths_of(times)
    if (rows := np.flatnonzero(given != steps)).size:
        raise DataError(
            f"A sequence has {steps[rows[0]]:,} steps and {given[rows[0]]:,} times, but each step "
            "must have one time."
        )
    check_rising(times.flatten(), steps)
    return np.asarray(as_doubles(times.flatten()))


def of_python(sequences: Iterable[Any]) -> pa.Array:
    """None is no sequence, and an empty step. A step of several items is any collection."""
    rows = list(sequences)
    if not set(map(type, rows)) <= {list, tuple}:
        rows = list(map(_steps_of, rows))
    lengths = np.fromiter((len(row or ()) for row in rows), np.int64, len(rows))
    steps = list(chain.from_iterable(filter(None, rows)))
    examples = dict(zip(map(type, steps), steps, strict=True)).values()
    are_lists = [is_basket(step) for step in examples if step is not None]
    if any(are_lists) and not all(are_lists):
        steps = [step if is_basket(step) else [step] for step in steps]
    values = list_array(steps) if any(are_lists) else plain_array(steps)
    return cells.lists_of(lengths, values, pa.array([row is None for row in rows], pa.bool_()))


def _steps_of(sequence: Any) -> list[Any] | None:
    if is_missing(sequence):
        return None
    if not is_basket(sequence) or isinstance(sequence, set | frozenset):
        raise DataError(
            f"A sequence must be a list of steps in order, but one is the "
            f"{type(sequence).__name__} {sequence!r:.100}. Give a list of lists, such as "
            "[['tea', ['milk', 'jam']], ['tea', 'milk']]."
        )
    return sequence.tolist() if isinstance(sequence, np.ndarray) else list(sequence)


def of_spmf(lines: pa.Array) -> pa.Array:
    """From the numbers of each line of an SPMF file, in which -1 ends a step, and -2 the line."""
    numbers, lengths = np.asarray(lines.flatten()), cells.lengths_of(lines)
    last = lengths.cumsum()[lengths > 0] - 1
    is_last = np.zeros(len(numbers), bool)
    is_last[last] = True
    wrong = (is_last != (numbers == END_OF_SEQUENCE)) | (numbers < END_OF_SEQUENCE)
    if wrong.any():
        line = lines[int(np.searchsorted(lengths.cumsum(), wrong.argmax(), side="right"))]
        raise DataError(
            f"The line '{' '.join(map(str, line.as_py())):.100}' is no sequence in SPMF's format, "
            "such as '1 2 -1 3 -1 -2', where -1 ends a step and -2 the line."
        )
    # The -2 ends a step too, which is empty unless the last -1 was left out.
    ends = np.flatnonzero(numbers < 0)
    steps = cells.lists_of(np.diff(ends, prepend=-1) - 1, pa.array(numbers[numbers >= 0]))
    return cells.lists_of(np.diff(np.searchsorted(ends, last), prepend=-1), steps)
