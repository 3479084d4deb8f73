"""Signs that the row which was taken for a table's header is not its header."""

import re
from collections.abc import Sequence

from fpdist.errors import UsageError
from fpdist.inputs.checks.basket_lines import Rows, is_flag, is_number, kind_of_cell
from fpdist.inputs.column_names import fold, list_columns
from fpdist.inputs.hints import mended_by

_ANY_SEPARATOR = r"[,;\t|]"
_BY_POSITION = "set `header` to false, and give its columns by position, from 0"


def could_be_flags(row: Sequence[str]) -> bool:
    return all(is_flag(cell) or is_number(cell) for cell in row)


def refuse_misplaced(
    lines: Sequence[str], skipped: int, wanted: Sequence[str], header: Sequence[str]
) -> None:
    """Refuse a header that lacks some `wanted` names, if another line has them all."""
    names = set(map(fold, wanted))
    for number, line in enumerate(lines):
        if names <= {fold(cell.strip('" ')) for cell in re.split(_ANY_SEPARATOR, line)}:
            absent = next(name for name in wanted if fold(name) not in map(fold, header))
            cause = f"There is no column {absent!r}. {list_columns(header)}"
            if number > skipped and any(lines[skipped:number]):
                hint = f"Line {number + 1} looks like the header: set `skip_rows` to {number}."
                raise mended_by(UsageError(f"{cause} {hint}"), skip_rows=number)
            if number < skipped:
                hint = f"Line {number + 1} looks like the header, but `skip_rows` leaves it out."
                raise mended_by(UsageError(f"{cause} {hint}"), skip_rows=number)
            raise UsageError(f"{cause} If the fields are not split rightly, give `sep`.")


def refuse_data_as_header(rows: Rows, named: Sequence[str], is_one_hot: bool, trusts: bool) -> None:
    """Refuse a first row whose cells are of the kinds of those below, if some are no words."""
    header, *body = rows
    body = [row for row in body if len(row) == len(header)]
    is_numbered = any(header == [str(n + start) for n in range(len(header))] for start in (0, 1))
    if trusts or len(body) < 2 or is_numbered:
        return
    kinds = list(map(kind_of_cell, header))
    if is_one_hot:  # its items may well be numbers, but no two are the same
        looks_like_data = sum(map(is_flag, header)) > 1 and all(map(is_flag, header[1:]))
    else:
        below = ({kind_of_cell(row[n]) for row in body} for n in range(len(header)))
        is_alike = all(kind in column for kind, column in zip(kinds, below, strict=True))
        looks_like_data = is_alike and not {"number", "date"}.isdisjoint(kinds)
    if looks_like_data:
        error = UsageError(
            f"The first row looks like data, not a header. {list_columns(header)} If the file has "
            f"no header, {_BY_POSITION}. If that row is its header, set `header` to true."
        )
        is_by_position = all(name.isdecimal() and int(name) < len(header) for name in named)
        raise mended_by(error, header=False) if is_by_position else error


def refuse_unnamed_items(rows: Rows, is_unnamed_item: Sequence[bool]) -> None:
    """Refuse a one-hot column that has values, but no name to be its item."""
    header, *body = rows
    for n, is_unnamed in enumerate(is_unnamed_item):
        if is_unnamed and any(row[n] for row in body if len(row) == len(header)):
            raise UsageError(
                f"Column {n}, counting from 0, has values but no name. If it is an id, give its "
                "position in `index_col`. If the header is not the first line, give `skip_rows`. "
                f"If the file has no header, {_BY_POSITION}."
            )
