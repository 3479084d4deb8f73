"""Text files as rows of cells: CSV, TSV, FIMI, SPMF and the sheets of workbooks."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import TypeVar

import pyarrow as pa

from fpdist.errors import DataError, UsageError
from fpdist.inputs.column_names import unnamed
from fpdist.inputs.formats import EXCEL, TEXT
from fpdist.inputs.hints import mended_by
from fpdist.inputs.printed_lists import are_lists
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sources.listing import Listing
from fpdist.inputs.sources.storage import Piece, codec
from fpdist.inputs.sources.table import SAMPLE_ROWS
from fpdist.inputs.sources.text import separators
from fpdist.inputs.sources.text.dialect import Dialect, Row, Spaces, UnclosedQuote, given_separator
from fpdist.inputs.sources.text.lines import LINE, Decoder, Head

T = TypeVar("T")

ITEM_NAME = re.compile(r"\s*@ITEM=([^=]*)=(.*)")
SURVEYED_BYTES = 256 << 20
"""An input of up to this size gets a quick pass beforehand, for what its first lines lack."""
_SEQUENCE_OR_UTILITY = re.compile(r" -1 -2\s*$|^[\d ]+:\d+:[\d ]+$")
_ONE_CELL = Dialect("\x1f", "", "")


@dataclass(frozen=True)
class Form:
    """How a file is written."""

    dialect: Dialect | Spaces
    header: tuple[str, ...] = ()
    """The cells of its header, if it has one."""

    @property
    def names(self) -> list[str]:
        return [name or unnamed(position) for position, name in enumerate(self.header)]


@dataclass(frozen=True)
class Body:
    """What a task needs to read the rows below the files' headers."""

    decoder: Decoder
    first: Form
    others: Mapping[str, Form]
    """Those of the files that are not written like the first."""
    is_whole: bool
    """Whether each file comes in one piece, so that its fields may hold line breaks."""
    candidates: str
    """The separators that a line of baskets must not suggest in place of the one in use."""

    def form(self, file: str) -> Form:
        return self.others.get(file, self.first)

    def chunks(self, piece: Piece) -> Iterator[bytes]:
        form, chunks = self.form(piece.file), self.decoder.chunks(piece)
        if form.header and piece.is_start:
            chunks = _below_header(chunks, form.dialect)
        for chunk in chunks:
            separators.refuse_others(chunk, piece.file, form.dialect.sep, self.candidates)
            yield chunk

    def parsed(
        self,
        chunks: Iterable[bytes],
        file: str,
        of_lines: Callable[[bytes], Sequence[T]],
        of_lists: Callable[[pa.ListArray], T],
    ) -> Iterator[T]:
        """Each chunk as lines, until a field turns out to span several. Then, as rows of cells."""
        rest, dialect = iter(chunks), self.form(file).dialect
        for chunk in rest:
            try:
                blocks = of_lines(chunk)
            except UnclosedQuote:
                if not (self.is_whole and isinstance(dialect, Dialect)):
                    raise
                yield from map(of_lists, dialect.records(chain([chunk], rest), file))
            else:
                yield from blocks


class Delimited:
    """The files of an input, with what their first lines show."""

    def __init__(
        self, listing: Listing, recipe: Recipe, format: str, has_header: bool, is_table: bool
    ) -> None:
        self.listing, self.recipe, self.has_header = listing, recipe, has_header
        self.decoder = Decoder.of(recipe, format)
        self.head = self._first_head()
        self._lines = self.head.lines[self.decoder.skip_rows :]
        self._candidates = ""
        self.format, dialect = self._dialect(format, is_table)

        rows = list(dialect.rows(self._lines))
        if not self.head.is_whole and len(rows) > 1:
            rows.pop()  # it may go on below the head
        if has_header and not rows:
            raise DataError(f"{recipe.path} is empty: it has not even a header.")
        self.rows: list[Row] = rows[: SAMPLE_ROWS + has_header]
        """The first rows below the skipped lines, with any header."""
        self.form = Form(dialect, tuple(rows[0].cells) if has_header else ())

    @cached_property
    def other_forms(self) -> dict[str, Form]:
        """Of the files that have another header than the first, or another separator in it."""
        if not self.has_header or len(self.listing.files) == 1:
            return {}
        distinct: dict[Form, Form] = {}
        forms = zip(self.listing.paths, self.listing.each_file(self._form_of), strict=True)
        return {file: distinct.setdefault(f, f) for file, f in forms if f != self.form}

    @property
    def details(self) -> dict[str, str]:
        if self.format == EXCEL:
            return {}
        return {"sep": self.form.dialect.sep, "encoding": self.decoder.encoding}

    @cached_property
    def body(self) -> Body:
        body = self.body_of_first_rows
        return replace(body, is_whole=self._must_stay_whole(body))

    @property
    def body_of_first_rows(self) -> Body:
        return Body(self.decoder, self.form, self.other_forms, True, self._candidates)

    def first_chunk(self) -> bytes:
        """The first rows below the header, as `body` would give them."""
        rows = self.rows[self.has_header :]
        lines = self._lines[rows[0].start : rows[-1].end] if rows else []
        return ("\n".join(lines) + "\n").encode()

    def height(self) -> float:
        lines = self.head.lines
        return self.listing.size() * len(lines) / (sum(map(len, lines)) + len(lines) + 1)

    def titles(self) -> list[list[str]]:
        """The skipped rows above a header. Files that were joined together repeat both."""
        skipped = self.head.lines[: self.decoder.skip_rows][-10:] if self.has_header else []
        return [row.cells for line in skipped for row in self.form.dialect.rows([line])]

    @property
    def _is_seen_whole(self) -> bool:
        return self.head.is_whole and len(self.listing.files) == 1

    def _first_head(self) -> Head:
        """That of the first file with a row below any header."""
        heads = []
        for file in self.listing.paths:
            head = self.decoder.head(self.listing.storage, file)
            filled = sum(bool(line.strip()) for line in head.lines[self.decoder.skip_rows :])
            if filled > self.has_header:
                return head
            heads += [head] if filled else []
        return heads[0] if heads else head

    def _dialect(self, format: str, is_table: bool) -> tuple[str, Dialect | Spaces]:
        """The dialect, and the format that it stands for."""
        recipe, sample = self.recipe, [line for line in self._lines if line.strip()]
        if sample and (note := re.fullmatch(r'"?sep=(.)"?', sample[0])):
            line = self.head.lines.index(sample[0]) + 1
            error = UsageError(
                f"The first line, {sample[0]!r}, is a note for Excel. Set `skip_rows` to {line} "
                f"and `sep` to {note[1]!r}."
            )
            raise mended_by(error, skip_rows=line, sep=note[1])
        if format == EXCEL:
            return EXCEL, Dialect(",")
        delimited, candidates = "tsv" if format == "tsv" else "csv", separators.in_order(format)
        if sep := given_separator(recipe):
            is_spaces = sep == separators.SPACE and format in ("fimi", "spmf")
            return (format, Spaces()) if is_spaces else (delimited, Dialect.of(recipe, sep))
        if not self.has_header and are_lists(sample):
            return "csv", _ONE_CELL
        if format in ("fimi", "spmf"):
            return self._spaces(format, sample)
        if self.has_header:
            return delimited, Dialect.of(
                recipe, separators.of_header("".join(sample[:1]), candidates)
            )
        if is_table and (format != TEXT or separators.is_delimited(sample)):
            sep = separators.of_table(sample, candidates, recipe.item_sep)
            return delimited, Dialect.of(recipe, sep)

        if not separators.is_delimited(sample):
            sample += self._later_lines_with_separators()
        self._candidates = candidates
        if format == TEXT and not separators.is_delimited(sample):
            return self._spaces(format, sample)
        return delimited, Dialect.of(recipe, separators.of_baskets(sample, candidates))

    def _spaces(self, format: str, sample: list[str]) -> tuple[str, Spaces]:
        if self.recipe.is_checked:
            for line in filter(_SEQUENCE_OR_UTILITY.search, sample):
                raise DataError(
                    f"The line {line[:200]!r} is an SPMF sequence or has utilities. Only plain "
                    "transactions, with items between spaces, are baskets. For sequences, use "
                    "the command fpdist sequences."
                )
        names_items = any(map(ITEM_NAME.match, self.head.lines))
        return "spmf" if format == "spmf" or names_items else "fimi", Spaces()

    def _later_lines_with_separators(self) -> list[str]:
        if self._is_seen_whole or self.listing.size() > SURVEYED_BYTES:
            return []
        look = partial(_lines_with_separators, self.decoder)
        return self.listing.survey(look, not self.decoder.is_splittable)

    def _form_of(self, file: str) -> Form:
        head = self.decoder.head(self.listing.storage, file)
        lines, dialect = head.lines[self.decoder.skip_rows :], self.form.dialect
        first = next(filter(str.strip, lines), "")
        has_own = self.format in ("csv", "tsv") and not given_separator(self.recipe)
        if has_own and first:
            sep = separators.of_header(first, separators.in_order(self.format))
            dialect = Dialect.of(self.recipe, sep)
        header = next(dialect.rows(lines), None)
        return self.form if header is None else Form(dialect, tuple(header.cells))

    def _must_stay_whole(self, body: Body) -> bool:
        if self.recipe.is_set("multiLine") or not self.decoder.is_splittable:
            return True
        if self.listing.size() > SURVEYED_BYTES:
            return False
        # One task reads a small or a compressed file in any case.
        if self._is_seen_whole or all(map(codec, self.listing.paths)):
            return True
        has_quotes = isinstance(self.form.dialect, Dialect) and self.form.dialect.quote
        return bool(has_quotes and self.listing.survey(partial(_open_quotes, body), False))


def _below_header(chunks: Iterator[bytes], dialect: Dialect | Spaces) -> Iterator[bytes]:
    for chunk in chunks:
        lines = (line[0].rstrip(b"\r\n").decode() for line in LINE.finditer(chunk))
        if (header := next(dialect.rows(lines), None)) is not None:
            *_, last = islice(LINE.finditer(chunk), header.end)
            if last.end() < len(chunk):
                yield chunk[last.end() :]
            break
    yield from chunks


def _lines_with_separators(decoder: Decoder, piece: Piece) -> list[str]:
    found: list[str] = []
    for chunk in decoder.chunks(piece):
        found += separators.lines_with_any(chunk)
        if separators.is_delimited(found):
            break
    return found


def _open_quotes(body: Body, piece: Piece) -> list[str]:
    """The piece's file, if a line of it ends within a quoted field."""
    dialect = body.form(piece.file).dialect
    chunks = body.decoder.chunks(piece)
    is_open = isinstance(dialect, Dialect) and any(map(dialect.has_open_quote, chunks))
    return [piece.file] if is_open else []
