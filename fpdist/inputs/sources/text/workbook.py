"""A sheet of a workbook as CSV, so that it is read like one."""

import csv
import io
from functools import lru_cache
from typing import Any

from fpdist.errors import DataError, UsageError
from fpdist.inputs.column_names import fold
from fpdist.inputs.sources.text.error_cells import error_cells


@lru_cache(maxsize=1)  # the scan follows the look at the first rows
def sheet_as_csv(file: str, content: bytes, sheet: str | None, decimal: str) -> bytes:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = _choose(file, workbook, sheet)
        rows = chosen.to_python(skip_empty_area=False) if chosen.height else []
    except CalamineError as error:
        raise DataError(
            f"{file} cannot be read as a workbook: {error}. If it is text, set `format` to csv."
        ) from None
    _write_in(rows, error_cells(content, chosen.name))
    text = io.StringIO()
    csv.writer(text).writerows([_spelled(cell, decimal) for cell in row] for row in rows)
    return text.getvalue().encode()


def _choose(file: str, workbook: Any, sheet: str | None) -> Any:
    names = workbook.sheet_names
    named = [name for name in names if sheet is None or fold(name) == fold(str(sheet))]
    sheets = list(map(workbook.get_sheet_by_name, named))
    filled = [one for one in sheets if one.height] or sheets[:1]
    if len(filled) == 1:
        return filled[0]
    cause = "several sheets" if sheet is None else f"no sheet {sheet!r}"
    raise UsageError(f"{file} has {cause}. Set `sheet` to one of {', '.join(map(repr, names))}.")


def _write_in(rows: list[list[Any]], cells: dict[tuple[int, int], str]) -> None:
    """Put texts at their rows and columns, which may lie beyond the other cells."""
    if not cells:
        return
    width = max(*map(len, rows[:1]), *(column + 1 for _, column in cells), 1)
    rows += [[] for _ in range(max(row for row, _ in cells) + 1 - len(rows))]
    for row in rows:
        row += [""] * (width - len(row))
    for (number, column), text in cells.items():
        rows[number][column] = text


def _spelled(cell: Any, decimal: str) -> str:
    """A cell's value as text: the number 12 is 12, and a date is 2026-03-15."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}".replace(".", decimal)
    if isinstance(cell, bool):
        return str(cell).upper()
    return " ".join(cell.splitlines()) if isinstance(cell, str) else str(cell)
