"""Delimited text with a basket on each line."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import ITEMS
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.checks import basket_lines
from fpdist.inputs.cleaning import TRIM, Cleaning
from fpdist.inputs.column_names import ColumnIndex, index_columns, position_in, unnamed
from fpdist.inputs.printed_lists import are_lists
from fpdist.inputs.sources.merging import MergedColumns
from fpdist.inputs.sources.text.delimited import ITEM_NAME, Body, Delimited
from fpdist.inputs.sources.text.dialect import Spaces
from fpdist.inputs.sources.text.text_table import Parse, TextTable, merged_headers

_trimmed = Cleaning(frozenset([TRIM]))


class LinesTable(TextTable):
    """The cells that options name are set aside as columns, and all the others are the items."""

    list_column = ITEMS

    def __init__(self, text: Delimited, named: Sequence[str]) -> None:
        """`named` are names in the header, or positions."""
        recipe, self._merged = text.recipe, merged_headers(text)
        header = self._merged.names
        self._aside = _positions(header, [*index_columns(header), *named])
        if ITEMS in self._aside:
            raise UsageError(f"The name {ITEMS!r} is for the baskets' items. Rename that column.")
        super().__init__(text, [*self._aside, ITEMS], self._merged)
        self.aliases = {str(position): name for name, position in self._aside.items()}

        aside = set(self._aside.values())
        rows = [row.cells for row in text.rows[text.has_header :]]
        items = [[cell for n, cell in enumerate(row) if n not in aside] for row in rows]
        is_printed = are_lists([",".join(filter(None, row)) for row in items])
        self._joiner = "," if is_printed else recipe.item_sep
        self.arrays = () if self._joiner else (ITEMS,)
        if recipe.is_checked and not isinstance(text.form.dialect, Spaces):
            starts = [row.start + text.decoder.skip_rows for row in text.rows[text.has_header :]]
            first = basket_lines.FirstLines(rows, items, starts, header, sorted(aside))
            basket_lines.check(first, is_joined=self._joiner is not None)

    def require(self, columns: Collection[str]) -> None:
        super().require(set(columns) - {ITEMS})

    def item_names(self) -> pa.Table | None:
        """SPMF's @ITEM lines, which stand above the baskets."""
        if self._text.format != "spmf":
            return None
        decoder, storage = self._text.decoder, self._listing.storage
        heads = (decoder.head(storage, file) for file in self._listing.paths)
        pairs = [found for head in heads for found in map(ITEM_NAME.match, head.lines) if found]
        columns = ([pair[n].strip() for pair in pairs] for n in (1, 2))
        return cells.table_of(list(map(pa.array, columns)), ["item", "name"]) if pairs else None

    def _parser(self, columns: Collection[str], coded: Collection[str]) -> Parse:
        return _Lines(self._merged, self._aside, set(columns), self._joiner, self._text.titles())


def _positions(header: Sequence[str], named: Iterable[str]) -> dict[str, int]:
    """By the name that each column gets, its place in a line."""
    index, found = ColumnIndex(header), {}
    for name in named:
        if own := index.matches(name):
            found[own[0]] = header.index(own[0])
        elif (position := position_in(name)) is not None:
            found[header[position] if position < len(header) else unnamed(position)] = position
    return found


@dataclass(frozen=True)
class _Lines:
    merged: MergedColumns
    aside: dict[str, int]
    wanted: Collection[str]
    joiner: str | None
    """What joins a line's items again, if they are to be split like a column of such texts."""
    titles: list[list[str]]

    def __call__(self, body: Body, chunks: Iterable[bytes], file: str) -> Iterator[pa.Table]:
        form = body.form(file)
        places = dict(enumerate(self.merged.places(form.names)))
        aside = {name: places.get(n, n) for name, n in self.aside.items()}
        above = [*self.titles, list(form.header)] if form.header else []
        repeated = pa.array(["\n".join(filter(None, row)) for row in above], pa.string())

        def of_lines(chunk: bytes) -> list[pa.ListArray]:
            return [form.dialect.lists(chunk, file)]

        for lists in body.parsed(chunks, file, of_lines, lambda lists: lists):
            yield cells.select(self._baskets(lists, aside, repeated), self.wanted or [ITEMS])

    def _baskets(
        self, lists: pa.ListArray, aside: dict[str, int | None], repeated: pa.Array
    ) -> pa.Table:
        lists = cells.with_items(lists, cells.recoded(lists.flatten(), _trimmed))
        filled = cells.without_nulls(lists)
        kept = cells.lengths_of(filled) > 0
        if len(repeated):
            kept &= ~np.asarray(pc.is_in(pc.binary_join(cells.plain(filled), "\n"), repeated))
        lists, items = (each if kept.all() else each.filter(kept) for each in (lists, filled))

        columns = {name: pa.nulls(len(lists), pa.string()) for name in aside}
        if aside:
            flat, lengths = lists.flatten(), cells.lengths_of(lists)
            starts, is_item = lengths.cumsum() - lengths, np.array(flat.is_valid())
            for name, n in aside.items():
                if n is not None:
                    columns[name] = cells.plain(flat.take(pa.array(starts + n, mask=lengths <= n)))
                    is_item[starts[lengths > n] + n] = False
            items = cells.only(lists, is_item)
        if self.joiner is not None:
            items = pc.binary_join(cells.plain(items), self.joiner)
        return pa.table({**columns, ITEMS: items})
