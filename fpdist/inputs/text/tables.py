"""Delimited text as a table: under a header, or with a basket on each line."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells, looks
from fpdist.inputs.files import Listing, Piece, chosen_folders, with_folders
from fpdist.inputs.items import TRIM, Cleaning
from fpdist.inputs.joined import are_lists
from fpdist.inputs.layout import BASKETS, ONE_HOT, Parts, Roles, find_column, fold
from fpdist.inputs.table import Table
from fpdist.inputs.text.delimited import ITEM_NAME, Delimited, unnamed
from fpdist.inputs.text.dialect import Dialect, Spaces

_trimmed = Cleaning(frozenset([TRIM]))

Parse: TypeAlias = Callable[[Iterable[bytes], str], Iterator[pa.Table]]
"""From chunks of a file's body, and its name, to the cells that were asked for."""


def open_text(listing: Listing, format: str, parts: Parts | None) -> Table:
    """Without `parts`, it is a table under a header."""
    if parts is None:
        return ColumnsTable(listing, Delimited.open(listing, format, has_header=True))
    layout = parts.layout
    is_table = layout.kind != BASKETS or layout.items_col is not None
    named = [*layout.basket_cols, layout.item_col, layout.items_col, layout.index_col]
    named += [*parts.segment_cols, parts.weight_col, *layout.ignore_cols, *layout.columns]
    from_folders = set(map(fold, listing.folders))
    wanted = [
        name
        for name in named
        if isinstance(name, str) and not name.isdecimal() and fold(name) not in from_folders
    ]
    text = Delimited.open(
        listing, format, is_table or bool(wanted) or listing.source.is_set("header")
    )
    try:
        table = ColumnsTable(listing, text) if is_table else LinesTable(listing, text, parts)
        table.roles(parts)
    except UsageError as error:
        raise text.misplaced(error, wanted) from None
    return table


class TextTable(Table):
    is_text = True

    def __init__(self, listing: Listing, text: Delimited, own: list[str]) -> None:
        self._listing, self._text, self._own = listing, text, own
        self._samples: dict[frozenset[str], pa.Table] = {}
        self.files, self.details = listing.paths, text.details
        self.names = own + [name for name in listing.folders if name not in own]

    @abstractmethod
    def _parser(self, columns: Collection[str], coded: Collection[str]) -> Parse: ...

    def sample(self, columns: Collection[str]) -> pa.Table:
        file, key = self._text.head.file, frozenset(columns)
        if key not in self._samples:
            parse = self._parser(key, ())
            table = pa.concat_tables(parse(self._text.first_chunk() or [b"\n"], file))
            self._samples[key] = with_folders(table, len(table), file, self._folders(key))
        return self._samples[key]

    def scan(self, columns: Collection[str], coded: Collection[str] = ()) -> Dataset[pa.Table]:
        read = partial(_read, self._text, self._parser(columns, coded), self._folders(columns))
        return self._listing.scan(read, self._text.is_whole)

    def height(self) -> float:
        return self._text.height(self._listing)

    def _folders(self, columns: Collection[str]) -> dict[str, pa.DataType]:
        return chosen_folders(self._listing, columns, self._own)


def _read(
    text: Delimited, parse: Parse, folders: Mapping[str, pa.DataType], piece: Piece
) -> Iterator[pa.Table]:
    for table in parse(text.body(piece), piece.file):
        yield with_folders(table, len(table), piece.file, folders)


class ColumnsTable(TextTable):
    """A header, and rows of its width."""

    def __init__(self, listing: Listing, text: Delimited) -> None:
        super().__init__(listing, text, text.header)
        self._keeps_empty, self._repeated = False, text.above()

    def roles(self, parts: Parts) -> Roles:
        roles = super().roles(parts)
        header, items = self._own, set(roles.items)
        body = [row.cells for row in self._text.rows[1:] if len(row.cells) == len(header)]
        if roles.layout != ONE_HOT:
            return roles
        for n, name in enumerate(header):
            if name == unnamed(n) and name in items and any(row[n] for row in body):
                raise UsageError(
                    f"Column {n}, counting from 0, has values but no name. If it is an id, give "
                    "its position in `index_col`. If the header is not the first line, give "
                    "`skip_rows`."
                )
        # A row of bare separators is a spreadsheet's blank row, unless empty cells mean absent.
        named = [n for n, name in enumerate(header) if name != unnamed(n)]
        has_empty = any(not row[n] for row in body for n in named)
        self._keeps_empty = has_empty and items.issuperset(header)
        self._repeated = [row for row in self._repeated if not looks.is_one_hot(row)]
        return roles

    def _parser(self, columns: Collection[str], coded: Collection[str]) -> Parse:
        wanted = set(columns)
        positions = [n for n, name in enumerate(self._own) if name in wanted] or [0]
        as_codes = [n for n in positions if self._own[n] in coded]
        return _Columns(self._text, positions, as_codes, self._keeps_empty, self._repeated)


@dataclass(frozen=True)
class _Columns:
    text: Delimited
    positions: list[int]
    coded: list[int]
    keeps_empty: bool
    repeated: list[list[str]]

    def __call__(self, chunks: Iterable[bytes], file: str) -> Iterator[pa.Table]:
        dialect, width = self.text.dialect, len(self.text.header)
        if self.text.spans_lines or not isinstance(dialect, Dialect):
            yield from (self._of_lists(lists, file) for lists in self.text.lists(chunks, file))
            return
        for chunk in chunks:
            table, rest = dialect.columns(chunk, width, self.positions, self.coded)
            if table is not None:
                yield self._data(table.columns)
            if rest:
                yield self._of_lists(dialect.lists(rest, file), file)

    def _of_lists(self, lists: pa.ListArray, file: str) -> pa.Table:
        width = len(self.text.header)
        fits = cells.lengths_of(lists) == width
        misfits = lists.filter(~fits)
        filled = cells.lengths_of(cells.without_nulls(_trimmed.baskets(misfits))) > 0
        for misfit in misfits.filter(filled):
            if (row := misfit.as_py()) not in self.repeated:
                raise DataError(
                    f"A row of {file} has {len(row)} fields, but the header has {width}: "
                    f"{self.text.dialect.sep.join(row)[:300]}\nQuote a field that holds the "
                    "separator. If the header is not the first line, give `skip_rows`."
                )
        flat = lists.filter(fits).flatten()
        columns = (flat.take(np.arange(n, len(flat), width)) for n in self.positions)
        pairs = zip(self.positions, columns, strict=True)
        return self._data([cells.encoded(v) if n in self.coded else v for n, v in pairs])

    def _data(self, columns: list[cells.Values]) -> pa.Table:
        """Trimmed cells, without the rows that are blank or repeat the header."""
        columns, header = list(map(_trimmed, columns)), self.text.header
        table = cells.table_of(columns, [header[n] for n in self.positions])
        for row in self.repeated + ([] if self.keeps_empty else [[]]):
            row = row + [""] * len(header)
            same = None
            for n, column in zip(self.positions, columns, strict=True):
                equal = pc.equal(column, row[n]).fill_null(False) if row[n] else column.is_null()
                if not (same := equal if same is None else pc.and_(same, equal)).true_count:
                    break
            else:
                table = table.filter(pc.invert(same))
                columns = list(map(cells.one_array, table.columns))
        return table


class LinesTable(TextTable):
    """A basket a line. Without a header, the columns that hold no item are given by position."""

    def __init__(self, listing: Listing, text: Delimited, parts: Parts) -> None:
        layout, header = parts.layout, text.header
        columns = [*header, *listing.folders]

        def find(names: Iterable[str], option: str) -> tuple[str, ...]:
            def one(name: str) -> str:
                if name.isdecimal() and name not in columns:
                    return header[int(name)] if int(name) < len(header) else unnamed(int(name))
                return find_column(columns, name, option)

            return tuple(dict.fromkeys(map(one, names)))

        index = () if layout.index_col is None else [str(layout.index_col)]
        key = layout.index(header) if header else find(index, "index_col")
        segments = find(parts.segment_cols, "segment_cols")
        weight = find([] if parts.weight_col is None else [parts.weight_col], "weight_col")
        aside = [*key, *segments, *weight, *find(layout.ignore_cols, "ignore_col")]
        if ITEMS in aside:
            raise UsageError(f"The name {ITEMS!r} is for the baskets' items. Rename that column.")
        self._roles = Roles(BASKETS, (ITEMS,), key, segments, next(iter(weight), None), ids=key)
        self._aside = {
            name: header.index(name) if name in header else int(name[2:])
            for name in aside
            if name in header or name not in columns
        }
        super().__init__(listing, text, [*self._aside, ITEMS])

        rows = [row.cells for row in text.rows[text.has_header :]]
        items = [[c for n, c in enumerate(row) if n not in self._aside.values()] for row in rows]
        listed = are_lists([",".join(filter(None, row)) for row in items])
        self._joiner = "," if listed else listing.source.item_sep
        self.arrays = () if self._joiner else (ITEMS,)
        if layout.is_checked and not isinstance(text.dialect, Spaces):
            self._check(rows, items)

    def _check(self, rows: looks.Rows, items: looks.Rows) -> None:
        starts = [row.start + self._listing.source.skip_rows for row in self._text.rows]
        if not self._text.has_header:
            looks.refuse_numbered_header(rows, starts, bool(self._aside))
        looks.refuse_table(items, self._text.header, starts[self._text.has_header :])
        if self._joiner is None:
            looks.refuse_joined(items)
        if not self._text.has_header:
            looks.refuse_title(rows, starts)
            for position in self._aside.values():
                looks.refuse_heading([row[position] for row in rows if position < len(row)], starts)

    def roles(self, parts: Parts) -> Roles:
        return self._roles

    def item_names(self) -> pa.Table | None:
        """SPMF's @ITEM lines, which stand above the baskets."""
        if self._text.format != "spmf":
            return None
        heads = (self._text.decoder.head(self._listing, file) for file in self.files)
        pairs = [found for head in heads for found in map(ITEM_NAME.match, head.lines) if found]
        columns = ([pair[n].strip() for pair in pairs] for n in (1, 2))
        return cells.table_of(list(map(pa.array, columns)), ["item", "name"]) if pairs else None

    def _parser(self, columns: Collection[str], coded: Collection[str]) -> Parse:
        return partial(_basket_lines, self._text, self._aside, self._joiner)


def _basket_lines(
    text: Delimited, aside: dict[str, int], joiner: str | None, chunks: Iterable[bytes], file: str
) -> Iterator[pa.Table]:
    above = pa.array(["\n".join(filter(None, row)) for row in text.above()], pa.string())
    for lists in text.lists(chunks, file):
        lists = cells.with_items(lists, cells.recoded(lists.flatten(), _trimmed))
        filled = cells.without_nulls(lists)
        kept = cells.lengths_of(filled) > 0
        if len(above):
            kept &= ~np.asarray(pc.is_in(pc.binary_join(cells.plain(filled), "\n"), above))
        lists, items = (each if kept.all() else each.filter(kept) for each in (lists, filled))
        beside = {}
        if aside:
            flat, lengths = lists.flatten(), cells.lengths_of(lists)
            starts, is_item = lengths.cumsum() - lengths, np.array(flat.is_valid())
            for name, n in aside.items():
                beside[name] = cells.plain(flat.take(pa.array(starts + n, mask=lengths <= n)))
                is_item[starts[lengths > n] + n] = False
            items = cells.only(lists, is_item)
        if joiner is not None:  # to be split like any other column of such texts
            items = pc.binary_join(cells.plain(items), joiner)
        yield pa.table({**beside, ITEMS: items})
