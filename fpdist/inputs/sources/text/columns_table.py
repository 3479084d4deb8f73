"""Delimited text whose rows all have the same columns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.checks import headers
from fpdist.inputs.cleaning import TRIM, Cleaning
from fpdist.inputs.column_names import unnamed
from fpdist.inputs.sources.merging import MergedColumns
from fpdist.inputs.sources.storage import Piece
from fpdist.inputs.sources.table import Table
from fpdist.inputs.sources.text.delimited import Body, Delimited, Form
from fpdist.inputs.sources.text.dialect import Dialect
from fpdist.inputs.sources.text.text_table import Parse, TextTable, merged_headers

_trimmed = Cleaning(frozenset([TRIM]))


class ColumnsTable(TextTable):
    """Without a header, the columns are named 0, 1, 2 and so on."""

    def __init__(self, text: Delimited) -> None:
        if text.has_header:
            self._merged = merged_headers(text)
        else:
            width = len(text.rows[0].cells) if text.rows else 1
            self._merged = MergedColumns({text.head.file: list(map(str, range(width)))})
        super().__init__(text, self._merged.names, self._merged)
        self._is_one_hot = self._may_keep_blank_rows = False

    def as_one_hot(self, items: Sequence[str]) -> Table:
        text, wanted = self._text, set(items)
        if text.has_header:
            rows = [row.cells for row in text.rows]
            headers.refuse_unnamed_items(rows, [unnamed(n) in wanted for n in range(len(rows[0]))])
        self._is_one_hot = True
        self._may_keep_blank_rows = wanted.issuperset(self._merged.names)
        self._samples.clear()
        return self

    @cached_property
    def _uses_empty_cells(self) -> bool:
        """Whether any row says absent with an empty cell. A blank row is then an empty basket."""
        text = self._text
        every = self._columns(self._merged.names, (), keeps_blank_rows=False)
        first = every(text.body_of_first_rows, [text.first_chunk()], text.head.file)
        if any(map(_has_empty_cells, first)):
            return True
        return bool(
            self._listing.survey(partial(_empty_cells, text.body, every), text.body.is_whole)
        )

    def _parser(self, columns: Collection[str], coded: Collection[str]) -> Parse:
        return self._columns(columns, coded, self._may_keep_blank_rows and self._uses_empty_cells)

    def _columns(
        self, columns: Collection[str], coded: Collection[str], keeps_blank_rows: bool
    ) -> "_Columns":
        wanted = set(columns)
        positions = [n for n, name in enumerate(self._merged.names) if name in wanted] or [0]
        titles = self._text.titles()
        return _Columns(
            self._merged, positions, set(coded), titles, self._is_one_hot, keeps_blank_rows
        )


@dataclass(frozen=True)
class _Columns:
    merged: MergedColumns
    positions: list[int]
    """Of the wanted columns, among the merged ones."""
    coded: Collection[str]
    titles: list[list[str]]
    is_one_hot: bool
    keeps_blank_rows: bool

    def __call__(self, body: Body, chunks: Iterable[bytes], file: str) -> Iterator[pa.Table]:
        form, names = body.form(file), [self.merged.names[n] for n in self.positions]
        own_names = form.names or self.merged.names
        all_places = self.merged.places(own_names)
        places = [all_places[n] for n in self.positions]
        read = [place for place in places if place is not None] or [0]
        pairs = zip(places, names, strict=True)
        coded = {place for place, name in pairs if name in self.coded and place is not None}
        parser = _FileParser(form, file, len(own_names), read, coded, self._no_data(form))

        for found in body.parsed(chunks, file, parser.of_lines, parser.of_lists):
            absent = pa.nulls(len(found[read[0]]), pa.string())
            yield cells.table_of([absent if n is None else found[n] for n in places], names)

    def _no_data(self, form: Form) -> list[list[str]]:
        """The rows to leave out: blank ones, and those that repeat a title or the header."""
        repeated = [*self.titles, list(form.header)] if form.header else []
        if self.is_one_hot:  # a header such as 0,1 may as well be a basket
            repeated = [row for row in repeated if not headers.could_be_flags(row)]
        return repeated if self.keeps_blank_rows else [*repeated, []]


@dataclass(frozen=True)
class _FileParser:
    """Gives the trimmed cells of some columns, by their position in the file."""

    form: Form
    file: str
    width: int
    read: list[int]
    coded: Collection[int]
    no_data: list[list[str]]

    def of_lines(self, chunk: bytes) -> list[dict[int, pa.Array]]:
        dialect = self.form.dialect
        if not isinstance(dialect, Dialect):
            return [self.of_lists(dialect.lists(chunk, self.file))]
        found, rest = self._by_arrow(dialect, chunk, self.read)
        if found and len(found) < self.width and self._is_no_data(found).any():
            # Only all of its cells tell whether such a row is data.
            found, rest = self._by_arrow(dialect, chunk, range(self.width))
        blocks = [self._data(found)] if found else []
        return [*blocks, self.of_lists(dialect.lists(rest, self.file))] if rest else blocks

    def of_lists(self, lists: pa.ListArray) -> dict[int, pa.Array]:
        fits = cells.lengths_of(lists) == self.width
        self._refuse_misfits(lists.filter(~fits))
        flat = lists.filter(fits).flatten()
        found = {}
        for n in range(self.width):
            values = flat.take(np.arange(n, len(flat), self.width))
            found[n] = _trimmed(cells.encoded(values) if n in self.coded else values)
        return self._data(found)

    def _by_arrow(
        self, dialect: Dialect, chunk: bytes, positions: Sequence[int]
    ) -> tuple[dict[int, pa.Array], bytes]:
        table, rest = dialect.columns(chunk, self.width, positions, self.coded)
        columns = [] if table is None else map(_trimmed, table.columns)
        return dict(zip(positions, columns, strict=False)), rest

    def _data(self, columns: dict[int, pa.Array]) -> dict[int, pa.Array]:
        is_data = ~self._is_no_data(columns)
        return {n: columns[n] if is_data.all() else columns[n].filter(is_data) for n in self.read}

    def _is_no_data(self, columns: dict[int, pa.Array]) -> cells.Numbers:
        found = np.zeros(len(columns[self.read[0]]), bool)
        for row in self.no_data:
            texts = {n: row[n] if n < len(row) else "" for n in columns}
            if all(_may_hold(columns[n], text) for n, text in texts.items()):
                same = np.ones(len(found), bool)
                for n, text in texts.items():
                    same &= np.asarray(_equal(columns[n], text))
                    if not same.any():
                        break
                found |= same
        return found

    def _refuse_misfits(self, misfits: pa.ListArray) -> None:
        is_filled = cells.lengths_of(cells.without_nulls(_trimmed.baskets(misfits))) > 0
        for misfit in misfits.filter(is_filled):
            if (row := misfit.as_py()) not in self.no_data:
                raise DataError(
                    f"A row of {self.file} has {len(row)} fields, but the "
                    f"{'header' if self.form.header else 'first row'} has {self.width}: "
                    f"{self.form.dialect.sep.join(row)[:300]}\nQuote a field that holds the "
                    "separator. If the header is not the first line, give `skip_rows`."
                )


def _may_hold(column: pa.Array, text: str) -> bool:
    """False where that can be told without looking at each row, as it nearly always can."""
    if not text:
        return bool(column.null_count)
    return not pa.types.is_dictionary(column.type) or column.dictionary.index(text).as_py() >= 0


def _equal(column: pa.Array, text: str) -> pa.Array:
    return pc.equal(column, text).fill_null(False) if text else column.is_null()


def _has_empty_cells(block: pa.Table) -> bool:
    return any(column.null_count for column in block.columns)


def _empty_cells(body: Body, parse: Parse, piece: Piece) -> list[str]:
    """The piece's file, if a row of it that is not blank has an empty cell."""
    sep = body.form(piece.file).dialect.sep.encode()
    signs = (sep + sep, b"\n" + sep, sep + b"\n", sep + b"\r", b" ", b'"')
    chunks: Iterable[bytes] = body.chunks(piece)
    if not body.is_whole:  # it saves parsing the usual file of 0 and 1
        chunks = (c for c in chunks if c.startswith(sep) or any(sign in c for sign in signs))
    return [piece.file] if any(map(_has_empty_cells, parse(body, chunks, piece.file))) else []
