"""The cells of a one-hot table, which say whether a basket has an item."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.cells import NUMBER, Numbers, Values
from fpdist.inputs.cleaning import SPACES
from fpdist.inputs.hints import mended_by

# A cell, trimmed and in lower case, is one of these words or a number of 0 or more.
PRESENT = ("1", "true", "yes")
ABSENT = ("0", "false", "no", "")


def check_type(name: str, kind: pa.DataType) -> None:
    kind = cells.plain_type(kind)
    if not (kind in (pa.string(), pa.bool_()) or cells.is_number(kind)):
        error = UsageError(
            f"The one-hot column {name!r} has the type {cells.spelled(kind)}, but must hold "
            "booleans, numbers or words. If it is an id, name it in `index_col`, or else in "
            "`ignore_col`."
        )
        raise mended_by(error, ignore_cols=(name,))


def amounts(table: pa.Table) -> Numbers:
    """How much of each item each basket has, as a matrix with a row for each column."""
    found = np.zeros((table.num_columns, len(table)), np.float32)
    by_type, names = defaultdict(list), table.column_names
    for position, kind in enumerate(table.schema.types):
        by_type[kind].append(position)
    for kind, positions in by_type.items():  # all at once, since there may be thousands
        values = pa.chunked_array([c for n in positions for c in table.column(n).chunks], kind)
        found[positions] = as_amounts(
            values, lambda at, group=positions: names[group[at // len(table)]]
        ).reshape(len(positions), len(table))
    return found


def as_amounts(values: Values, column_at: Callable[..., object]) -> Numbers:
    """Cells as numbers, 0 for absent. `column_at` names the column of a cell that is wrong."""
    values = cells.plain(values)
    if cells.is_texts(values.type):
        numbers = cells.each_distinct(values, _as_numbers)
    else:
        numbers = values.cast(pa.float64(), safe=False)
    found = np.nan_to_num(np.asarray(numbers.fill_null(0)))  # NaN is pandas's empty cell
    if found.min(initial=0) < 0:
        at = int((found < 0).argmax())
        raise DataError(
            f"The one-hot column '{column_at(at)}' holds '{str(values[at])[:200]}'. A cell must "
            "be true, yes or a number above 0 for present, or false, no, 0 or empty for absent. "
            "If the column is an id, name it in `index_col`, and if it holds no item, in "
            "`ignore_col`. Give another word for absent in `missing`. If a file has lines above "
            "its header, give `skip_rows`."
        )
    return np.where(found > 0, found.clip(1e-30, 1e30), 0)  # so that 32 bits can hold them


def _as_numbers(words: pa.Array) -> pa.Array:
    """1 if a word means present, 0 if absent, and -1 if it means nothing."""
    words = pc.ascii_lower(pc.utf8_trim(words, SPACES))
    spelled = pc.replace_substring(words, ",", ".")  # either way, 1,5 is above 0
    numbers = pc.if_else(pc.match_substring_regex(spelled, NUMBER), spelled, "-1")
    for meaning, number in ((PRESENT, "1"), (ABSENT, "0")):
        numbers = pc.if_else(pc.is_in(words, pa.array(meaning)), number, numbers)
    return numbers.cast(pa.float64())
