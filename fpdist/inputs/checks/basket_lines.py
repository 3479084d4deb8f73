"""Signs that rows of cells, which were to be read as a basket each, are something else."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import mode

from fpdist.errors import UsageError
from fpdist.inputs.cells import NUMBER
from fpdist.inputs.column_names import fold, is_usual_name, list_columns
from fpdist.inputs.flags import ABSENT, PRESENT
from fpdist.inputs.hints import mended_by
from fpdist.inputs.recipe import LAYOUT_ADVICE

Rows = list[list[str]]

ENOUGH = 8  # fewer rows than this can show a pattern by chance
_WHEN = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}\b|\d\d?:\d\d\b")
_JOINED = re.compile(r"[,;|]|^\d+( \d+)+$")
IF_BASKETS = "If each row really is a basket, set `layout` to baskets."


@dataclass(frozen=True)
class FirstLines:
    """The first lines of a file of baskets, below its header if it has one."""

    rows: Rows
    items: Rows
    """The same rows without the cells that are set aside."""
    starts: list[int]
    """The line, from 0, on which each row starts."""
    header: Sequence[str]
    aside: Sequence[int]
    """The positions of the cells that are no items."""


def check(first: FirstLines, is_joined: bool) -> None:
    rows, starts = first.rows, first.starts
    if not first.header:
        refuse_numbered_header(rows, starts, bool(first.aside))
    if not first.aside:
        refuse_leading_numbers(rows, starts)
    refuse_table(first.items, first.header, starts)
    if not is_joined:
        refuse_joined(first.items)
    if not first.header:
        refuse_title(rows, starts)
        for position in first.aside:
            refuse_heading([row[position] for row in rows if position < len(row)], starts)


def is_number(text: str) -> bool:
    return re.match(NUMBER, text) is not None


def is_flag(text: str) -> bool:
    return fold(text) in PRESENT + ABSENT


def kind_of_cell(text: str) -> str:
    return "date" if _WHEN.match(text) else "number" if is_number(text) else "text"


def refuse_leading_numbers(rows: Rows, starts: list[int]) -> None:
    """Refuse baskets of words and of varied sizes, each of which has a number before it."""
    has_header = bool(rows) and not rows[0][0].isdecimal()
    body = rows[has_header:]
    if len(body) < 3 or not all(row[0].isdecimal() for row in body):
        return
    items = [cell for row in body for cell in row[1:] if cell]
    if len(set(map(_filled, body))) == 1 or {kind_of_cell(item) for item in items} != {"text"}:
        return
    is_ids = len({row[0] for row in body}) == len(body)
    is_counts = all(int(row[0]) == _filled(row[1:]) for row in body)
    has_columns = (
        has_header and len(rows[0]) == max(map(len, body)) and not _numbered(rows[0], set(items))
    )
    if has_columns or not (is_ids or is_counts):
        return
    options = {"index_col": 0, **({"skip_rows": starts[1]} if has_header else {})}
    above = (
        f", and a header is above them. Set `skip_rows` to {starts[1]} and"
        if has_header
        else ". Set"
    )
    error = UsageError(
        f"Each basket has a number before it, such as {body[0][0]}, which looks like an id or a "
        f"count{above} `index_col` to 0. {IF_BASKETS}"
    )
    raise mended_by(error, **options)


def refuse_table(rows: Rows, known_header: Sequence[str] = (), starts: Sequence[int] = ()) -> None:
    """Refuse rows that are a table or have a heading. `starts` are their lines, from 0."""
    if len(rows) < 2:
        return
    width = mode(_filled(row) for row in rows)
    top = next(n for n, row in enumerate(rows) if _filled(row) >= width)  # below any title
    header, body = rows[top], rows[top + 1 :]
    columns = [[cell for cell in cells if cell] for cells in zip_longest(*body, fillvalue="")]
    values = {cell for cells in columns for cell in cells}
    is_header = bool(body) and values.isdisjoint(header) and not any(map(is_number, header))
    is_grid = width > 1 and _most([len(row) == len(header) for row in body])

    if is_header and _numbered(header, values):
        raise _header_error(header[0], starts[top] if starts else top)
    kinds = [_kind(cells, len(body)) for cells in columns]
    names = [is_usual_name(cell) for cell in header if cell]
    if (
        (len(body) > 1 and ("date" in kinds or (is_grid and set(kinds) == {"flag"})))
        or (len(body) >= ENOUGH and {"number", "text"} <= set(kinds))
        or (is_header and any(names) and all(names))
        or (is_header and is_grid and (any(names) or "flag" in kinds or _varied_numbers(columns)))
        or (is_header and is_grid and len(body) >= ENOUGH and _keep_apart(columns))
    ):
        raise UsageError(
            f"The input looks like a table, not a basket a line. "
            f"{list_columns(known_header or header)} "
            f"{LAYOUT_ADVICE} For an id before each basket, give `index_col`. For a header above "
            "baskets, give `skip_rows`. If a table has no header, set `header` to false, and give "
            f"its columns by position, from 0. {IF_BASKETS}"
        )


def refuse_joined(rows: Rows) -> None:
    """Refuse rows of one cell each, if that cell is a list of items and not an item."""
    cells = [cell for row in rows for cell in row if cell]
    joined = list(filter(_JOINED.search, cells))
    if all(_filled(row) <= 1 for row in rows) and 2 * len(joined) >= len(cells) > 1:
        raise UsageError(
            f"Each line has one field, such as {joined[0][:200]!r}. If that lists a basket's "
            f"items, give the character between them in `item_sep`. {IF_BASKETS}"
        )


def refuse_title(rows: Rows, starts: list[int]) -> None:
    """Refuse remarks above the baskets, or a few short lines that a blank line sets apart."""
    top = next((n for n, row in enumerate(rows) if not row[0].startswith("# ")), 0)
    gaps = [n for n in range(1, len(starts)) if starts[n] > starts[n - 1] + 1]
    if len(gaps) == 1 and gaps[0] <= 5 and len(rows) >= gaps[0] + ENOUGH:
        above, below = rows[: gaps[0]], rows[gaps[0] :]
        words = {cell for row in above for cell in row if cell}
        if all(_filled(row) <= 2 for row in above) and all(map(words.isdisjoint, below)):
            top = gaps[0]
    if not top and (remark := next((row[0] for row in rows if row[0].startswith("# ")), None)):
        raise UsageError(f"The line {remark!r} looks like a remark. Delete it. {IF_BASKETS}")
    if top:
        error = UsageError(
            f"The line that starts with {rows[0][0]!r} looks like a title. To leave it out, set "
            f"`skip_rows` to {starts[top]}. {IF_BASKETS}"
        )
        raise mended_by(error, skip_rows=starts[top])


def refuse_numbered_header(rows: Rows, starts: list[int], has_index: bool) -> None:
    """Refuse the 0,1,2 that pandas writes above columns without names."""
    if len(rows) < 3 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return
    names = rows[0] if rows[0][0] else rows[0][1:]
    body = [cell for row in rows[1:] for cell in row[-len(names) :]]
    could_be_basket = names == rows[0] and all(map(str.isdecimal, body)) and "0" in body
    if names == list(map(str, range(len(names)))) and not could_be_basket:
        needs_index = names != rows[0] and not has_index
        raise _header_error(",".join(rows[0][:5]), starts[0], needs_index)


def refuse_heading(ids: list[str], starts: list[int]) -> None:
    """Refuse an id column, given by its position, that has a word or nothing above its numbers."""
    if len(ids) > 2 and not is_number(ids[0]) and all(map(is_number, ids[1:])):
        raise _header_error(ids[0], starts[0])


def _header_error(cell: str, line: int, needs_index: bool = False) -> UsageError:
    error = UsageError(
        f"The line with {cell!r} looks like a header, not a basket. To leave it out, set "
        f"`skip_rows` to {line + 1}{' and `index_col` to 0' if needs_index else ''}. {IF_BASKETS}"
    )
    return mended_by(error, skip_rows=line + 1, **({"index_col": 0} if needs_index else {}))


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _most(truths: list[bool]) -> bool:
    return sum(truths) >= 0.8 * len(truths)


def _kind(cells: list[str], rows: int) -> str | None:
    """What nearly all of a column's cells are, unless they are too few to tell."""
    if cells and all(map(is_flag, cells)):
        return "flag"
    if 2 * len(cells) <= rows:
        return None
    kinds = list(map(kind_of_cell, cells))
    usual = mode(kinds)
    return usual if _most([kind == usual for kind in kinds]) else None


def _varied_numbers(columns: Rows) -> bool:
    return any(len(cells) > 1 and all(map(is_number, cells)) for cells in columns)


def _keep_apart(columns: Rows) -> bool:
    """Whether values repeat, but never in another column."""
    distinct = [set(cells) for cells in columns]
    return sum(map(len, distinct)) == len(set().union(*distinct)) < sum(map(len, columns))


def _numbered(header: list[str], values: set[str]) -> bool:
    """Whether the cells are such as Item 1, Item 2, and the items below them are not."""
    stems = {cell.rstrip("0123456789") for cell in header[1:] if cell}
    numbers = [cell for cell in header if cell[-1:].isdigit()]
    if len(stems) != 1 or len(numbers) < 2:
        return False
    return stems.isdisjoint(value.rstrip("0123456789") for value in values)
