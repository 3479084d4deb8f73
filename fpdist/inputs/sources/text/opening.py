"""Opening delimited text as columns or as a basket a line, whichever the recipe says."""

import re
from collections.abc import Sequence

from fpdist.inputs.checks import headers
from fpdist.inputs.column_names import ColumnIndex, position_in
from fpdist.inputs.recipe import BASKETS, ONE_HOT, Recipe
from fpdist.inputs.sources.listing import Listing
from fpdist.inputs.sources.table import Table
from fpdist.inputs.sources.text.columns_table import ColumnsTable
from fpdist.inputs.sources.text.delimited import Delimited
from fpdist.inputs.sources.text.lines_table import LinesTable


def open_text(listing: Listing, recipe: Recipe, format: str, as_table: bool) -> Table:
    is_table = as_table or recipe.kind != BASKETS or recipe.items_col is not None
    from_folders = ColumnIndex(list(listing.partitions.values))
    named = [name for name in recipe.named_columns if not from_folders.matches(name)]
    has_header = recipe.header
    if has_header is None:
        mentioned = [name for name in _mentioned(named, from_folders) if position_in(name) is None]
        has_header = is_table or any(not from_folders.matches(name) for name in mentioned)

    text = Delimited(listing, recipe, format, has_header, is_table)
    header = ColumnIndex(text.form.names)
    if has_header:
        absent = [name for name in _mentioned(named, header) if not header.matches(name)]
        if any(position_in(name) is None and not from_folders.matches(name) for name in absent):
            wanted = [name for name in _mentioned(named, header) if position_in(name) is None]
            headers.refuse_misplaced(
                text.head.lines, text.decoder.skip_rows, wanted, header.columns
            )
    if recipe.header is None and is_table and not as_table:
        rows = [row.cells for row in text.rows]
        headers.refuse_data_as_header(rows, named, recipe.kind == ONE_HOT, recipe.trust_layout)
    if is_table:
        return ColumnsTable(text)
    mentioned = _mentioned(named, header)
    for name in mentioned:
        if not (header.matches(name) or from_folders.matches(name)) and position_in(name) is None:
            header.find(name, recipe.option_that_names(name))
    return LinesTable(text, mentioned)


def _mentioned(named: Sequence[str], columns: ColumnIndex) -> list[str]:
    """The names and positions that options give, and those that their formulas mention."""
    found = []
    for text in named:
        if columns.matches(text) or not re.search(r"[-(*/+.|\[]", text):
            found.append(text)
        else:
            from fpdist.inputs.sql import parse

            try:
                found += parse.names_in(parse.parse(text, columns)) or [text]
            except parse.NotSql:
                found.append(text)
    return found
