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
from fpdist.inputs.items import SPACES
from fpdist.inputs.options import Source, character
from fpdist.inputs.text.lines import join_lines, split_lines

SEPARATORS = ",;\t|"
LISTS = pa.list_(pa.string())
_QUOTED = re.compile(r'"[^"]*"')
_RECORDS = 1 << 16
# Options of Spark's CSV reader that would change what is read, and so may not pass unheeded.
_UNSUPPORTED = ["comment", "emptyValue", "lineSep", "nullValue", "unescapedQuoteHandling"]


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
    def of(cls, source: Source, sample: list[str], usual: str) -> "Dialect":
        """The source's dialect. The sample of lines decides the separator, if none was given."""
        for name in _UNSUPPORTED:
            if source.option(name) is not None:
                raise UsageError(
                    f"The `option` {name} does not apply to text. Try `where` or `missing`."
                )
        quote = source.option("quote")
        quote = '"' if quote is None else quote
        escape = source.option("escape") or quote
        if len(quote) > 1 or len(escape) > 1 or not (quote + escape).isascii():
            raise UsageError("The `option` quote, like escape, must be one character of ASCII.")
        return cls(given_separator(source) or _separator(sample, usual), quote, escape)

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
        if not self.sep.isascii():
            return None, chunk
        if self.quote and self.quote.encode() in chunk:
            chunk, rest, lines = self._set_apart_odd_quotes(chunk)
            chunk += self.sep.encode() * (width - 1) + b" \n"  # a last open quote would swallow it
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
            return None, chunk[: -width - 1] + rest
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


class Spaces:
    """The dialect of FIMI and SPMF: items between spaces, and lines that are not baskets."""

    sep = " "
    REMARKS = ("#", "%", "@")

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        rows = (Row(n, n + 1, line.split()) for n, line in enumerate(lines))
        return (row for row in rows if row.cells and not row.cells[0].startswith(self.REMARKS))

    def lists(self, chunk: bytes, file: str) -> pa.ListArray:
        lines = pc.ascii_trim_whitespace(split_lines(chunk.replace("\xa0".encode(), b" ")))
        is_remark = pc.is_in(pc.utf8_slice_codeunits(lines, 0, 1), pa.array(self.REMARKS))
        return pc.ascii_split_whitespace(lines.filter(pc.invert(is_remark)))


def given_separator(source: Source) -> str | None:
    option = source.option("sep", "delimiter")
    return source.sep or (None if option is None else character(option, "sep"))


def is_delimited(sample: list[str]) -> bool:
    """Whether a file named neither .csv nor .tsv has more than spaces between its cells."""
    lines = [line.strip() for line in sample if not line.lstrip().startswith(Spaces.REMARKS)]
    words = [line for line in lines if not re.fullmatch(r"[\d\s]*", line)]
    return any(sep in line for line in words for sep in SEPARATORS)


def _separator(sample: list[str], usual: str) -> str:
    """The usual separator or, if the sample lacks it, the one that the csv module finds."""
    lines = [_QUOTED.sub("x", line) for line in sample]
    lines_with = {sep: [line for line in lines if sep in line] for sep in SEPARATORS}
    found = [sep for sep in SEPARATORS if lines_with[sep]]
    if not found:
        return usual
    sep = usual
    if usual not in found:
        sep = csv.Sniffer().sniff(lines_with[found[0]][0].replace("'", ""), SEPARATORS).delimiter
    for rival in found:
        if rival != sep and len(lines_with[rival]) >= max(2, len(lines_with[sep])):
            raise UsageError(
                f"The separator could be {sep!r} or {rival!r}, as in the line "
                f"{lines_with[rival][0][:200]!r}. Give it in `sep`."
            )
    return sep


def _malformed(file: str, line: str) -> DataError:
    return DataError(
        f"A row of {file} has a quote that does not close at the end of its field: {line[:300]}\n"
        "If fields hold line breaks, set the `option` multiLine=true. If quotes are written as "
        '\\", set the `option` escape=\\. If they are plain characters, set the `option` quote= to '
        "nothing."
    )
