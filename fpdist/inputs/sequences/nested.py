"""A row per sequence: a list of steps, each an item or a list of items; or a line of SPMF's."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import ITEMS, VALUE
from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.column_names import list_columns
from fpdist.inputs.rows import Needs, Rows
from fpdist.inputs.sequences.arranged import (
    Arranged,
    ItemCleaner,
    is_item,
    segment_columns,
    segments_in,
)
from fpdist.inputs.sequences.recipe import SequenceRecipe
from fpdist.inputs.sequences.times import TimeReader
from fpdist.settings.sequences import POSITIONS, SEQUENCE

END_OF_STEP, END_OF_SEQUENCE = -1, -2  # in SPMF's files


def arrange(rows: Rows, recipe: SequenceRecipe) -> Arranged:
    column, times = _sequence_column(rows, recipe), None
    if recipe.time_col is not None:
        name = rows.column(recipe.time_col, "time_col")
        if not cells.is_list(kind := rows.type_of(name)):
            raise UsageError(
                f"The column {name!r} has the type {cells.spelled(kind)}, but beside whole "
                "sequences `time_col` must hold arrays, with a time for each step. For a row per "
                "event, give `customer_col` and `item_col` too."
            )
        times = TimeReader.of(rows, name)
    return _arranged(rows, _Flattener(column, times, segment_columns(rows), ItemCleaner.of(rows)))


def of_spmf(rows: Rows) -> Arranged:
    flatten = _Flattener(ITEMS, None, segment_columns(rows), ItemCleaner.of(rows), is_spmf=True)
    return _arranged(rows, flatten)


def _arranged(rows: Rows, flatten: "_Flattener") -> Arranged:
    times = flatten.times
    columns = {flatten.column, *flatten.segments, *([times.column] if times else [])}
    rows.table.require(rows.sources_of(columns) | rows.compared)
    sequences = rows.scan(columns, Needs(items=[flatten.column])).map(flatten)
    schema = flatten(rows.schema(columns).empty_table()).schema
    return Arranged(
        sequences, schema, flatten.segments, {"times": times.kind if times else POSITIONS}
    )


def _sequence_column(rows: Rows, recipe: SequenceRecipe) -> str:
    arrays = [name for name in rows.table.arrays if name != recipe.time_col]
    given = recipe.sequence_col
    if given is None and not rows.index.matches(SEQUENCE) and len(arrays) != 1:
        raise UsageError(
            f"It is not clear where the sequences are. {list_columns(rows.table.names)} For a row "
            "per event, give `customer_col`, `time_col` and `item_col`. For a column that holds "
            "whole sequences, give `sequence_col`."
        )
    usual = SEQUENCE if rows.index.matches(SEQUENCE) or not arrays else arrays[0]
    name = rows.column(given or usual, "sequence_col")
    kind = rows.type_of(name)
    step = kind.value_type if cells.is_list(kind) else None
    if step is None or not is_item(step.value_type if cells.is_list(step) else step):
        raise UsageError(
            f"The column {name!r} has the type {cells.spelled(kind)}, but a sequence must be an "
            "array of steps, each an array of items such as text or numbers."
        )
    return name


@dataclass(frozen=True)
class _Flattener:
    """From a block of rows to the miner's columns."""

    column: str
    times: TimeReader | None
    segments: tuple[str, ...]
    clean: ItemCleaner
    is_spmf: bool = False

    def __call__(self, block: pa.Table) -> pa.Table:
        sequences = cells.whole(block[self.column])
        sequences = _spmf_steps(sequences) if self.is_spmf else sequences
        lengths, items = cells.lengths_of(sequences), sequences.flatten()
        if self.times:
            times = _step_times(self.times, cells.whole(block[self.times.column]), lengths)
        else:
            times = np.arange(len(items), dtype=np.float64)  # only their differences matter
        if cells.is_list(items.type):
            sizes, items = cells.lengths_of(items), items.flatten()
            times = np.repeat(times, sizes)
            lengths = np.diff(np.append(0, sizes.cumsum())[np.append(0, lengths.cumsum())])
        nulls = sequences.is_null() if sequences.null_count else None
        columns = {
            ITEMS: cells.lists_of(lengths, self.clean(items), nulls),
            VALUE: cells.lists_of(lengths, pa.array(times), nulls),
        }
        return pa.table(columns | segments_in(block, self.segments))


def _step_times(read: TimeReader, lists: pa.Array, steps: cells.Numbers) -> cells.Numbers:
    """`steps` has the number of steps of each sequence."""
    given, written = cells.lengths_of(lists), lists.flatten()
    for row in np.flatnonzero(given != steps)[:1]:
        raise DataError(
            f"A sequence has {steps[row]:,} steps and {given[row]:,} times, but each step must "
            "have one time."
        )
    if (doubles := read(written)).null_count:
        raise DataError("A step's time is missing. Give each step one, or leave the step out.")
    times, sequence = np.asarray(doubles), np.repeat(np.arange(len(steps)), steps)
    for at in np.flatnonzero((np.diff(times) <= 0) & (np.diff(sequence) == 0))[:1]:
        raise DataError(
            f"The times of a sequence must rise, but {written[at + 1]} follows {written[at]}. Sort "
            "the steps, and make those of one time one step."
        )
    return times


def _spmf_steps(lines: pa.Array) -> pa.Array:
    """From the words of each line to its steps."""
    words, lengths = cells.encoded(lines.flatten()), cells.lengths_of(lines)
    is_number = pc.match_substring_regex(words.dictionary, r"^(-1|-2|[0-9]{1,18})$")
    not_a_number = END_OF_SEQUENCE - 1
    known = pc.if_else(is_number, words.dictionary, str(not_a_number)).cast(pa.int64())
    numbers, last = np.asarray(known.take(words.indices)), lengths.cumsum() - 1
    is_wrong = numbers <= END_OF_SEQUENCE
    is_wrong[last] = numbers[last] != END_OF_SEQUENCE
    if is_wrong.any():
        _refuse_line(lines[int(np.searchsorted(last, is_wrong.argmax()))].as_py())
    # The -2 ends a step too, which is empty unless the last -1 was left out.
    ends = np.flatnonzero(numbers <= END_OF_STEP)
    steps = cells.lists_of(np.diff(ends, prepend=-1) - 1, pa.array(numbers[numbers >= 0]))
    return cells.lists_of(np.diff(np.searchsorted(ends, last), prepend=-1), steps)


def _refuse_line(words: list[str]) -> NoReturn:
    raise DataError(
        f"The line {' '.join(words)[:200]!r} is no sequence in SPMF's format, such as "
        "'1 2 -1 3 -1 -2', where -1 ends a step and -2 the line. For a table with a row per event, "
        "give `customer_col`, `time_col` and `item_col`."
    )
