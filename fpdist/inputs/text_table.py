"""The cells of text files as the columns of a layout."""

from collections.abc import Mapping
from dataclasses import replace

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from fpdist.errors import UsageError
from fpdist.inputs import looks
from fpdist.inputs.dialect import Spaces
from fpdist.inputs.header import misplaced, unnamed
from fpdist.inputs.layout import BASKETS, ITEMS, ONE_HOT, Roles, find_column, fold
from fpdist.inputs.listing import Listing
from fpdist.inputs.spark_cells import column, trimmed_items
from fpdist.inputs.spark_layouts import present_items, text_rule
from fpdist.inputs.table import Request, Table
from fpdist.inputs.text import CELLS, Text, cell
from fpdist.inputs.where import filter_text_rows, mentioned


def read_text(listing: Listing, format: str, request: Request) -> Table:
    layout = request.layout
    is_table = layout.kind != BASKETS or layout.items_col is not None
    named = [*layout.basket_cols, layout.item_col, layout.items_col, layout.index_col]
    named += [*request.segment_cols, request.weight_col]
    from_folders = set(map(fold, listing.lines.columns[1:]))
    wanted = [
        name
        for name in named
        if isinstance(name, str) and not name.isdecimal() and fold(name) not in from_folders
    ]
    text = Text(listing, format, is_table or bool(wanted) or listing.source.is_set("header"))
    try:
        frame, roles = _table(text, request) if is_table else _basket_lines(text, request)
    except UsageError as error:
        if text.has_header and not set(map(fold, wanted)) <= set(map(fold, text.header.names)):
            raise misplaced(error, text.head, text.lines.skip, wanted) from None
        raise
    details = {"format": text.format, "sep": text.dialect.sep, "encoding": text.lines.encoding}
    return Table(frame, roles, details, text.item_names())


def _table(text: Text, request: Request) -> tuple[DataFrame, Roles]:
    names = text.header.names
    columns = names + [name for name in text.lines.partition_cols if name not in names]
    roles = request.layout.roles(columns, (), request.segment_cols, request.weight_col)
    items = set(roles.items)
    body = [row.cells for row in text.rows[1:] if len(row.cells) == len(names)]
    if roles.layout != BASKETS:
        keys = [n for n, name in enumerate(names) if name in roles.key]
        looks.refuse_units(body, keys, [n for n, name in enumerate(names) if name in items])
    if roles.layout == ONE_HOT:
        return _one_hot(text, roles, body)
    return _columns(text, text.cells(ragged=False), names, roles), roles


def _one_hot(text: Text, roles: Roles, body: looks.Rows) -> tuple[DataFrame, Roles]:
    """The cells stay one array, so that thousands of columns make no larger a plan."""
    names, items = text.header.names, set(roles.items)
    if names[0] in items:
        looks.refuse_id_column(names[0], [cells[0] for cells in body])
    for n, name in enumerate(names):
        if name == unnamed(n) and name in items and any(cells[n] for cells in body):
            raise UsageError(
                f"Column {n}, counting from 0, has values but no name. If it is an id, give its "
                "position in `index_col`. If the header is not the first line, give `skip_rows`."
            )
    # A row of bare separators is a spreadsheet's blank row, unless empty cells stand for absent.
    named = [n for n, name in enumerate(names) if name != unnamed(n)]
    keep_empty = items.issuperset(names) and any(not row[n] for row in body for n in named)
    present = present_items(F.col(CELLS), [n if n in items else None for n in names], text_rule)
    roles = replace(roles, layout=BASKETS, items=(CELLS,))
    frame = _columns(text, text.cells(ragged=False, keep_empty=keep_empty), names, roles)
    return frame.withColumn(CELLS, present), roles


def _basket_lines(text: Text, request: Request) -> tuple[DataFrame, Roles]:
    """A basket a line. Without a header, the columns that hold no item are given by position."""
    layout = request.layout
    rows = [row.cells for row in text.rows]
    names = text.header.names if text.has_header else []
    item_sep = text.source.item_sep

    def find(name: str, option: str) -> str:
        if name.isdecimal() and name not in names:
            return names[int(name)] if int(name) < len(names) else unnamed(int(name))
        return find_column(names + text.lines.partition_cols, name, option)

    key = layout.index(names) if names else ()
    if not names and layout.index_col is not None:
        key = (find(str(layout.index_col), "index_col"),)
    segments = tuple(dict.fromkeys(find(name, "segment_cols") for name in request.segment_cols))
    weight = None if request.weight_col is None else find(request.weight_col, "weight_col")
    roles = Roles(BASKETS, (ITEMS,), key, segments, weight)
    carried = roles.carried(keep_key=True)
    positions = {n: int(n[2:]) for n in carried if n not in names + text.lines.partition_cols}
    positions |= {name: names.index(name) for name in carried if name in names}
    aside = sorted(positions.values())
    if layout.layout is None and not isinstance(text.dialect, Spaces):
        _check_looks(text, rows[1:] if names else rows, aside, names)

    items = F.col(CELLS)
    if aside:
        items = F.filter(items, lambda _, position: ~position.isin(aside))
    if item_sep is not None:
        items = F.array_join(items, item_sep)  # split again like any other column of such texts
    elif not isinstance(text.dialect, Spaces):
        items = trimmed_items(items)
    return _select(text, text.cells(ragged=True), positions, {ITEMS: items}, []), roles


def _check_looks(text: Text, rows: looks.Rows, aside: list[int], names: list[str]) -> None:
    items = [[cell for n, cell in enumerate(row) if n not in aside] for row in rows]
    looks.refuse_table(items, names)
    if text.source.item_sep is None:
        looks.refuse_joined(items)
    if not names:
        looks.refuse_title(rows, [row.start + text.lines.skip for row in text.rows])
        for position in aside:
            looks.refuse_heading([row[position] for row in rows if position < len(row)])


def _columns(text: Text, cells: DataFrame, names: list[str], roles: Roles) -> DataFrame:
    """The columns that have a part or are in the condition: no other cell is ever looked at."""
    used = {*roles.items, *roles.key, *roles.segments, roles.weight}
    used.update(mentioned(text.source.where or "", names))
    positions = {name: position for position, name in enumerate(names) if name in used}
    return _select(text, cells, positions, {CELLS: F.col(CELLS)} if CELLS in used else {}, names)


def _select(
    text: Text,
    cells: DataFrame,
    positions: Mapping[str, int],
    more: Mapping[str, Column],
    names: list[str],
) -> DataFrame:
    columns = {name: column(name) for name in text.lines.partition_cols}
    columns |= {name: cell(position) for name, position in positions.items()} | dict(more)
    frame = cells.select(*(value.alias(name) for name, value in columns.items()))
    condition = text.source.where
    if not condition:
        return frame
    body = [row.cells for row in text.rows[text.has_header :]]
    first = {name: {row[n] for row in body if n < len(row)} - {""} for name, n in positions.items()}
    numeric = [name for name, cells in first.items() if all(map(looks.is_number, cells))]
    return filter_text_rows(frame, condition, names or list(columns), positions, numeric)
