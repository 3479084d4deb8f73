"""How lines split into cells. Arrow takes the usual lines, and Python's csv module the others."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.cleaning import SPACES
from fpdist.inputs.recipe import Recipe, character
from fpdist.inputs.sources.text.lines import join_lines, split_lines
from fpdist.inputs.sources.text.separators import REMARKS, SPACE

LISTS = pa.list_(pa.string())
_RECORDS = 1 << 16
# Options of Spark's CSV reader that would change what is read, and so may not pass unheeded.
_UNSUPPORTED = ["comment", "emptyValue", "lineSep", "nullValue", "unescapedQuoteHandling"]

csv.field_size_limit(2**31 - 1)  # by default it takes no field over 128 kB


class UnclosedQuote(DataError):
    """A line has a quote that does not close. Its field may go on in the next line."""


class Row(NamedTuple):
    """A row that is not blank, and the range of lines that it spans."""

    start: int
    end: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    sep: str
    quote: str = '"'
    """Empty if no field is quoted."""
    escape: str = '"'

    @classmethod
    def of(cls, recipe: Recipe, sep: str) -> "Dialect":
        for name in _UNSUPPORTED:
            if recipe.option(name) is not None:
                raise UsageError(
                    f"The `option` {name} does not apply to text. Try `where` or `missing`."
                )
        quote = recipe.option("quote")
        quote = '"' if quote is None else quote
        escape = recipe.option("escape") or quote
        if len(quote) > 1 or len(escape) > 1 or not (quote + escape).isascii():
            raise UsageError("The `option` quote, like escape, must be one character of ASCII.")
        return cls(sep, quote, escape)

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """A look at some first lines. What is wrong with them is left for the scan to show."""
        reader, start = self._reader(lines, strict=False), 0
        with suppress(csv.Error):
            for row in reader:
                if any(row := [cell.strip(SPACES) for cell in row]):
                    yield Row(start, reader.line_num, row)
                start = reader.line_num

    def lists(self, chunk: bytes, file: str) -> pa.ListArray:
        """The cells of each line, however many it has."""
        lines = split_lines(chunk)
        lists = pc.split_pattern(lines, self.sep)
        if not (self.quote and self.quote.encode() in chunk):
            return lists
        quoted = pc.match_substring(lines, self.quote)
        return cells.replaced(lists, quoted, self._parse(lines.filter(quoted).to_pylist(), file))

    def has_open_quote(self, chunk: bytes) -> bool:
        """Whether a line ends within a quoted field."""
        if not (self.quote and self.quote.encode() in chunk):
            return False
        data = np.frombuffer(chunk, np.uint8)
        quotes, ends = np.flatnonzero(data == ord(self.quote)), np.flatnonzero(data == ord("\n"))
        is_odd = np.diff(np.searchsorted(quotes, ends), prepend=0) % 2 == 1
        starts = np.append(0, ends[:-1] + 1)
        odd = (chunk[start:end] for start, end in zip(starts[is_odd], ends[is_odd], strict=True))
        return any(self._is_malformed(line.decode().rstrip("\r")) for line in odd)

    def records(self, chunks: Iterable[bytes], file: str) -> Iterator[pa.ListArray]:
        """The cells of rows whose quoted fields may hold line breaks."""
        unfinished: list[str] = []

        def lines() -> Iterator[str]:
            for chunk in chunks:
                for line in chunk.splitlines():
                    unfinished.append(line.decode())
                    yield unfinished[-1]

        def rows() -> Iterator[list[str]]:
            try:
                for row in self._reader(lines(), strict=True):
                    unfinished.clear()
                    yield row
            except csv.Error:
                raise _malformed(file, unfinished[0]) from None

        records = rows()
        while some := list(islice(records, _RECORDS)):
            yield pa.array(some, LISTS)

    def columns(
        self, chunk: bytes, width: int, positions: Sequence[int], coded: Collection[int]
    ) -> tuple[pa.Table | None, bytes]:
        """Some columns of the lines that Arrow reads rightly, and the lines that are left."""
        rest, lines = b"", None
        # A row to add at the end: if the last line leaves a quote open, it swallows this one.
        sentinel = self.sep.encode() * (width - 1) + b" \n"
        if not self.sep.isascii():
            return None, chunk
        if self.quote and self.quote.encode() in chunk:
            chunk, rest, lines = self._set_apart_odd_quotes(chunk)
            chunk += sentinel
        text = pa.dictionary(pa.int32(), pa.string())
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(chunk),
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=len(chunk),
                    column_names=list(map(str, range(width))),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.sep,
                    quote_char=lines is not None and self.quote,
                    escape_char=self.escape != self.quote and self.escape,
                ),
                pyarrow.csv.ConvertOptions(
                    include_columns=list(map(str, positions)),
                    column_types={str(n): text if n in coded else pa.string() for n in positions},
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:  # a row of another width
            table = None
        if lines is None:
            return table, chunk if table is None else b""
        if table is None or table.num_rows != lines + 1:
            return None, chunk.removesuffix(sentinel) + rest
        return table[:-1], rest

    def _set_apart_odd_quotes(self, chunk: bytes) -> tuple[bytes, bytes, int]:
        """The usual lines, those with a quote in the midst of a field, and the first's number."""
        data = np.frombuffer(chunk, np.uint8)
        is_end = (data == ord("\n")) | (data == ord("\r"))
        ends = np.flatnonzero(is_end[1:] & ~is_end[:-1])
        is_edge = np.zeros(256, bool)
        is_edge[list(f"\r\n{self.sep}{self.quote}".encode())] = True
        quotes = np.flatnonzero(data == ord(self.quote))
        odd = quotes[~(is_edge[data[quotes - 1]] | is_edge[data[quotes + 1]])]
        if not len(odd):
            return chunk, b"", len(ends)
        is_odd = np.zeros(len(ends), bool)
        is_odd[np.searchsorted(ends, odd)] = True
        lines = split_lines(chunk)
        usual = lines.filter(~is_odd)
        return join_lines(usual), join_lines(lines.filter(is_odd)), len(usual)

    def _parse(self, lines: list[str], file: str) -> pa.ListArray:
        with suppress(csv.Error):
            if len(rows := list(self._reader(lines, strict=True))) == len(lines):
                return pa.array(rows, LISTS)
        raise _malformed(file, next(filter(self._is_malformed, lines)))

    def _is_malformed(self, line: str) -> bool:
        try:
            next(self._reader([line], strict=True))
        except csv.Error:
            return True
        return False

    def _reader(self, lines: Iterable[str], strict: bool) -> Any:
        if self.quote:  # the csv module allows no space after a closing quote
            quote, spaces = re.escape(self.quote), SPACES.replace(self.sep, "")
            padded = re.compile(f"{quote}(?<!{quote}.)[{spaces}]+(?={re.escape(self.sep)}|$)")
            lines = (padded.sub(lambda _: self.quote, line) for line in lines)
        return csv.reader(
            (line + "\n" for line in lines),
            delimiter=self.sep,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=None if self.escape == self.quote else self.escape,
            skipinitialspace=self.sep != " ",
            strict=strict,
        )


@dataclass(frozen=True)
class Spaces:
    """The dialect of FIMI and SPMF: items between spaces, and lines that are not baskets."""

    sep = SPACE

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        rows = (Row(n, n + 1, line.split()) for n, line in enumerate(lines))
        return (row for row in rows if row.cells and not row.cells[0].startswith(REMARKS))

    def lists(self, chunk: bytes, file: str) -> pa.ListArray:
        lines = pc.ascii_trim_whitespace(split_lines(chunk.replace("\xa0".encode(), b" ")))
        is_remark = pc.is_in(pc.utf8_slice_codeunits(lines, 0, 1), pa.array(REMARKS))
        return pc.ascii_split_whitespace(lines.filter(pc.invert(is_remark)))


def given_separator(recipe: Recipe) -> str | None:
    option = recipe.option("sep", "delimiter")
    return recipe.sep or (None if option is None else character(option, "sep"))


def _malformed(file: str, line: str) -> UnclosedQuote:
    return UnclosedQuote(
        f"A row of {file} has a quote that does not close at the end of its field: {line[:300]}\n"
        "If fields hold line breaks, set the `option` multiLine=true. If quotes are written as "
        '\\", set the `option` escape=\\. If they are plain characters, set the `option` quote= to '
        "nothing."
    )
