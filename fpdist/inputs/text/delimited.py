"""Text files as rows of cells: CSV, TSV, FIMI, SPMF and the sheets of workbooks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from fpdist.errors import DataError, UsageError
from fpdist.inputs.files import Listing, Piece
from fpdist.inputs.formats import EXCEL, TEXT
from fpdist.inputs.joined import are_lists
from fpdist.inputs.layout import fold, list_columns
from fpdist.inputs.table import SAMPLE_ROWS
from fpdist.inputs.text.dialect import (
    SEPARATORS,
    Dialect,
    Row,
    Spaces,
    given_separator,
    is_delimited,
)
from fpdist.inputs.text.lines import LINE, Decoder, Head

ITEM_NAME = re.compile(r"\s*@ITEM=([^=]*)=(.*)")
_SEQUENCE_OR_UTILITY = re.compile(r" -1 -2\s*$|^[\d ]+:\d+:[\d ]+$")
_ONE_CELL = Dialect("\x1f", "", "")


@dataclass(frozen=True)
class Delimited:
    """How the files are written, as the first lines of the first one show."""

    decoder: Decoder
    dialect: Dialect | Spaces
    format: str
    head: Head
    rows: list[Row]
    """The first rows below the skipped lines, with any header."""
    has_header: bool
    spans_lines: bool

    @classmethod
    def open(cls, listing: Listing, format: str, has_header: bool) -> "Delimited":
        source, decoder = listing.source, Decoder.of(listing.source, format)
        for file in listing.paths:
            head = decoder.head(listing, file)
            lines = head.lines[source.skip_rows :]
            if sample := [line for line in lines if line.strip()]:
                break
        if sample and (hint := re.fullmatch(r'"?sep=(.)"?', sample[0])):
            raise UsageError(
                f"The first line, {sample[0]!r}, is a note for Excel. Set `skip_rows` to "
                f"{head.lines.index(sample[0]) + 1} and `sep` to {hint[1]!r}."
            )
        if format == TEXT and (has_header or is_delimited(sample)):
            format = "csv"
        dialect: Dialect | Spaces
        if format == EXCEL:
            dialect = Dialect(",")
        elif not (has_header or given_separator(source)) and are_lists(sample):
            format, dialect = "csv", _ONE_CELL
        elif format in ("csv", "tsv") or given_separator(source):
            format, usual = ("tsv", "\t") if format == "tsv" else ("csv", ",")
            dialect = Dialect.of(source, sample[:1] if has_header else sample, usual)
        else:
            names_items = any(map(ITEM_NAME.match, head.lines))
            format, dialect = "spmf" if format == "spmf" or names_items else "fimi", Spaces()
            if line := next(filter(_SEQUENCE_OR_UTILITY.search, sample), None):
                raise DataError(
                    f"The line {line[:200]!r} is an SPMF sequence or has utilities. Only plain "
                    "transactions, with items between spaces, can be mined."
                )
        rows = list(dialect.rows(lines))
        if not head.is_whole and len(rows) > 1:
            rows.pop()  # it may go on below the head
        if has_header and not rows:
            raise DataError(f"{source.path} is empty: it has not even a header.")
        spans_lines = source.is_set("multiLine") or any(row.end > row.start + 1 for row in rows)
        rows = rows[: SAMPLE_ROWS + has_header]
        return cls(decoder, dialect, format, head, rows, has_header, spans_lines)

    @property
    def header(self) -> list[str]:
        return _names(self.rows[0]) if self.has_header else []

    @property
    def is_whole(self) -> bool:
        """Whether one task must read a file from its start."""
        return self.spans_lines or not self.decoder.is_splittable

    @property
    def details(self) -> dict[str, str]:
        if self.format == EXCEL:
            return {"format": EXCEL}
        return {"format": self.format, "sep": self.dialect.sep, "encoding": self.decoder.encoding}

    def height(self, listing: Listing) -> float:
        lines = self.head.lines
        return listing.size() * len(lines) / (sum(map(len, lines)) + len(lines) + 1)

    def first_chunk(self) -> list[bytes]:
        """The first rows below the header, as `body` would give them."""
        rows, lines = self.rows[self.has_header :], self.head.lines[self.decoder.source.skip_rows :]
        return [("\n".join(lines[rows[0].start : rows[-1].end]) + "\n").encode()] if rows else []

    def body(self, piece: Piece) -> Iterator[bytes]:
        """The piece's chunks without the file's header, which must be that of the first file."""
        chunks = self.decoder.chunks(piece)
        for chunk in chunks if self.has_header and piece.is_start else ():
            lines = (line[0].rstrip(b"\r\n").decode() for line in LINE.finditer(chunk))
            if (header := next(self.dialect.rows(lines), None)) is None:
                continue
            if list(map(fold, _names(header))) != list(map(fold, self.header)):
                raise DataError(
                    f"All files must have the same header, but two differ. In {self.head.file}: "
                    f"{list_columns(self.header)} In {piece.file}: {list_columns(_names(header))}"
                )
            *_, last = islice(LINE.finditer(chunk), header.end)
            if last.end() < len(chunk):
                yield chunk[last.end() :]
            break
        yield from chunks

    def lists(self, chunks: Iterable[bytes], file: str) -> Iterator[pa.ListArray]:
        """The cells of each row."""
        if self.spans_lines and isinstance(self.dialect, Dialect):
            return self.dialect.records(chunks, file)
        return (self.dialect.lists(chunk, file) for chunk in chunks)

    def above(self) -> list[list[str]]:
        """The skipped rows and the header. Files that were joined together repeat them."""
        skipped = self.head.lines[: self.decoder.source.skip_rows][-10:]
        titles = [row.cells for line in skipped for row in self.dialect.rows([line])]
        return [*titles, self.rows[0].cells] if self.has_header else []

    def misplaced(self, error: UsageError, wanted: Sequence[str]) -> UsageError:
        """Add to an error about a column what in the file's first lines may have caused it."""
        names, skip, lines = set(map(fold, wanted)), self.decoder.source.skip_rows, self.head.lines
        if not self.has_header or names <= set(map(fold, self.header)):
            return error
        for number, line in enumerate(lines):
            if names <= {fold(cell.strip('" ')) for cell in re.split(f"[{SEPARATORS}]", line)}:
                if number > skip and any(lines[skip:number]):
                    hint = f"Line {number + 1} looks like the header: set `skip_rows` to {number}."
                elif number < skip:
                    hint = (
                        f"Line {number + 1} looks like the header, but `skip_rows` leaves it out."
                    )
                else:
                    hint = "If the fields are not split rightly, give `sep`."
                return UsageError(f"{error.message} {hint}")
        return error


def unnamed(position: int) -> str:
    return f"_c{position}"


def _names(header: Row) -> list[str]:
    return [name or unnamed(position) for position, name in enumerate(header.cells)]
