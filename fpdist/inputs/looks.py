"""Signs, in a text file's first rows, that reading it as told would mine the wrong thing.

A sign only ever leads to a refusal that names the options to add. None changes what is read.
"""

import re
from itertools import zip_longest
from statistics import mode

from fpdist.errors import DataError, UsageError
from fpdist.inputs.layout import ABSENT, LAYOUT_ADVICE, NUMBER, PRESENT, fold, list_columns

Rows = list[list[str]]

_ENOUGH = 8  # fewer rows than this can show a pattern by chance
_WHEN = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}\b|\d\d?:\d\d\b")
_JOINED = re.compile(r"[,;|]|^\d+( \d+)+$")
_COLUMN_NAME = re.compile(
    r"(basket|customer|invoice|item|member|order|product|receipt|session|transaction|user)s?"
    r"[ _]?(id|no|number|name|code|description)?|t?id|date|sku|quantity|qty"
)
_IF_BASKETS = "If each line really is a basket, set `layout` to baskets."


def is_number(text: str) -> bool:
    return re.match(NUMBER, text) is not None


def refuse_table(rows: Rows, known_header: list[str] | None = None) -> None:
    """Refuse rows that were to be read as baskets, but are a table or have a heading."""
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
        raise _header_error(header[0])
    kinds = [_kind(cells, len(body)) for cells in columns]
    names = [bool(_COLUMN_NAME.fullmatch(fold(cell))) for cell in header if cell]
    if (
        (len(body) > 1 and ("date" in kinds or (is_grid and set(kinds) == {"flag"})))
        or (len(body) >= _ENOUGH and {"number", "text"} <= set(kinds))
        or (is_header and any(names) and all(names))
        or (is_header and is_grid and (any(names) or "flag" in kinds or _varied_numbers(columns)))
        or (is_header and is_grid and len(body) >= _ENOUGH and _keep_apart(columns))
    ):
        raise UsageError(
            f"The input looks like a table, not a basket a line. "
            f"{list_columns(known_header or header)} "
            f"{LAYOUT_ADVICE} For an id before each basket, give `index_col`. For a header above "
            f"baskets, give `skip_rows`. {_IF_BASKETS}"
        )


def refuse_joined(rows: Rows) -> None:
    """Refuse rows of one cell each, if that cell is a list of items and not an item."""
    cells = [cell for row in rows for cell in row if cell]
    joined = list(filter(_JOINED.search, cells))
    if all(_filled(row) <= 1 for row in rows) and 2 * len(joined) >= len(cells) > 1:
        raise UsageError(
            f"Each line has one field, such as {joined[0][:200]!r}. If that lists a basket's "
            f"items, give the character between them in `item_sep`. {_IF_BASKETS}"
        )


def refuse_title(rows: Rows, starts: list[int]) -> None:
    """Refuse remarks above the baskets, or a few short lines that a blank line sets apart."""
    top = next((n for n, row in enumerate(rows) if not row[0].startswith(("# ", "```"))), 0)
    gaps = [n for n in range(1, len(starts)) if starts[n] > starts[n - 1] + 1]
    if len(gaps) == 1 and gaps[0] <= 5 and len(rows) >= gaps[0] + _ENOUGH:
        above, below = rows[: gaps[0]], rows[gaps[0] :]
        words = {cell for row in above for cell in row if cell}
        if all(_filled(row) <= 2 for row in above) and all(map(words.isdisjoint, below)):
            top = gaps[0]
    if top:
        raise UsageError(
            f"The line that starts with {rows[0][0]!r} looks like a title. To leave it out, set "
            f"`skip_rows` to {starts[top]}. {_IF_BASKETS}"
        )


def refuse_id_column(name: str, cells: list[str]) -> None:
    """Refuse a one-hot column whose numbers, all different, would be an item of every basket."""
    if len(set(cells)) == len(cells) >= 2 * _ENOUGH and all(map(str.isdecimal, cells)):
        raise UsageError(f"The column {name!r} looks like an id. Name it in `index_col`.")


def refuse_heading(ids: list[str]) -> None:
    """Refuse an id column, given by its position, that has a word above its numbers."""
    if _word_above_numbers(ids):
        raise _header_error(ids[0])


def refuse_units(body: Rows, keys: list[int], items: list[int]) -> None:
    """Refuse a table's first row if it has no item, and a word where the others have an id."""
    odd_id = any(_word_above_numbers([row[n] for row in body]) for n in keys)
    if odd_id and not any(body[0][n] for n in items):
        raise DataError(f"The row below the header is no data. Delete it: {body[0][:20]}")


def _word_above_numbers(ids: list[str]) -> bool:
    return len(ids) > 2 and bool(ids[0]) and not is_number(ids[0]) and all(map(is_number, ids[1:]))


def _header_error(cell: str) -> UsageError:
    return UsageError(
        f"The line with {cell!r} looks like a header, not a basket. Leave it out with "
        f"`skip_rows`. {_IF_BASKETS}"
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
