"""Signs that rows of cells, which were to be read as a basket each, are something else.

A sign only ever leads to a refusal that names the options to add. None changes what is read.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import mode

from fpdist.errors import UsageError
from fpdist.inputs.cells import NUMBER
from fpdist.inputs.layout import LAYOUT_ADVICE, fold, list_columns
from fpdist.inputs.one_hot import ABSENT, PRESENT

Rows = list[list[str]]

ENOUGH = 8  # fewer rows than this can show a pattern by chance
_WHEN = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}\b|\d\d?:\d\d\b")
_JOINED = re.compile(r"[,;|]|^\d+( \d+)+$")
_COLUMN_NAME = re.compile(
    r"(basket|customer|invoice|item|member|order|product|receipt|session|transaction|user)s?"
    r"[ _]?(id|no|number|name|code|description)?|t?id|date|sku|quantity|qty"
)
IF_BASKETS = "If each row really is a basket, set `layout` to baskets."


def is_number(text: str) -> bool:
    return re.match(NUMBER, text) is not None


def is_one_hot(row: list[str]) -> bool:
    return all(fold(cell) in PRESENT + ABSENT or is_number(cell) for cell in row)


def is_column_name(name: str) -> bool:
    """Whether it is what the columns of order lines are usually called."""
    return _COLUMN_NAME.fullmatch(fold(name)) is not None


def is_id_name(name: str) -> bool:
    return is_column_name(name) or bool(re.search(r"(?i:(^|[\W_])(id|key|no))$|[a-z]I[dD]$", name))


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
    names = [is_column_name(cell) for cell in header if cell]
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
            f"baskets, give `skip_rows`. {IF_BASKETS}"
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
        raise UsageError(
            f"The line that starts with {rows[0][0]!r} looks like a title. To leave it out, set "
            f"`skip_rows` to {starts[top]}. {IF_BASKETS}"
        )


def refuse_numbered_header(rows: Rows, starts: list[int], has_index: bool) -> None:
    """Refuse the 0,1,2 that pandas writes above columns without names."""
    if len(rows) < 3 or len(rows[0]) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return
    names = rows[0] if rows[0][0] else rows[0][1:]
    body = [cell for row in rows[1:] for cell in row[-len(names) :]]
    could_be_basket = names == rows[0] and all(map(str.isdecimal, body)) and "0" in body
    if names == list(map(str, range(len(names)))) and not could_be_basket:
        index = "" if names == rows[0] or has_index else " and `index_col` to 0"
        raise _header_error(",".join(rows[0][:5]), starts[0], index)


def refuse_heading(ids: list[str], starts: list[int]) -> None:
    """Refuse an id column, given by its position, that has a word above its numbers."""
    if len(ids) > 2 and ids[0] and not is_number(ids[0]) and all(map(is_number, ids[1:])):
        raise _header_error(ids[0], starts[0])


def _header_error(cell: str, line: int, more: str = "") -> UsageError:
    return UsageError(
        f"The line with {cell!r} looks like a header, not a basket. To leave it out, set "
        f"`skip_rows` to {line + 1}{more}. {IF_BASKETS}"
    )


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _most(truths: list[bool]) -> bool:
    return sum(truths) >= 0.8 * len(truths)


def _kind(cells: list[str], rows: int) -> str | None:
    """What nearly all of a column's cells are, unless they are too few to tell."""
    if cells and all(fold(cell) in PRESENT + ABSENT for cell in cells):
        return "flag"
    if 2 * len(cells) <= rows:
        return None
    kinds = ["date" if _WHEN.match(c) else "number" if is_number(c) else "text" for c in cells]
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
