"""Text files as rows of cells: CSV, TSV, FIMI and SPMF."""

import re
from functools import cached_property

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from fpdist.errors import DataError, UsageError
from fpdist.inputs.dialect import Dialect, Spaces, given_separator, is_delimited
from fpdist.inputs.header import Header
from fpdist.inputs.lines import FILE, LINE, Lines
from fpdist.inputs.listing import TEXT, Listing
from fpdist.inputs.spark_cells import fail, trimmed

FORMATS = ("csv", "tsv", "fimi", "spmf", TEXT)
CELLS = "_cells"

_SAMPLE = 100
_TOTALS = ("Total", "TOTAL", "Totals", "Total:", "Grand Total", "Grand total")
_ITEM_NAME = r"^\s*@ITEM=([^=]*)=(.*)"
_SEQUENCE_OR_UTILITY = re.compile(r" -1 -2\s*$|^[\d ]+:\d+:[\d ]+$")


class Text:
    """Text files, known by the first lines of the first one."""

    def __init__(self, listing: Listing, format: str, has_header: bool) -> None:
        self.source = source = listing.source
        self.lines = lines = Lines(listing)
        self.has_header = has_header
        for self._file in listing.files:
            self.head = lines.head(self._file, _SAMPLE)
            if sample := [line for line in self.head[lines.skip :] if line.strip()]:
                break
        if sample and (hint := re.fullmatch(r'"?sep=(.)"?', sample[0])):
            raise UsageError(
                f"The first line, {sample[0]!r}, is a note for Excel. Set `skip_rows` to "
                f"{self.head.index(sample[0]) + 1} and `sep` to {hint[1]!r}."
            )
        if given_separator(source) or (format == TEXT and (has_header or is_delimited(sample))):
            format = "tsv" if format == "tsv" else "csv"
        self.dialect: Dialect | Spaces
        if format in ("csv", "tsv"):
            usual = "\t" if format == "tsv" else ","
            self.dialect = Dialect.of(source, sample[:1] if has_header else sample, usual)
        else:
            self.dialect = Spaces()
            format = "spmf" if format == "spmf" or self._names_items else "fimi"
            if line := next(filter(_SEQUENCE_OR_UTILITY.search, sample), None):
                raise DataError(
                    f"The line {line[:200]!r} is an SPMF sequence or has utilities. Only plain "
                    "transactions, with items between spaces, can be mined."
                )
        self.format = format
        self.rows = self.dialect.rows(self.head[lines.skip :])

    @cached_property
    def header(self) -> Header:
        header = Header.read(self.lines, self.dialect, self.head)
        if not header.names:
            raise DataError(f"{self.source.path} is empty: it has not even a header.")
        return header

    def cells(self, *, ragged: bool, keep_empty: bool = False) -> DataFrame:
        """CELLS and the partition columns, for each row below the header that is not blank.

        With `keep_empty`, a row of the header's width is not blank even if its cells are.
        """
        line, cells = F.col(LINE), F.col(CELLS)
        # A header is left out by its text, so that a large file can still be read in parts.
        frame = self.lines.frame(0 if self.has_header else self.lines.skip, self._record())
        row = F.array(self.dialect.cells(line, F.col(FILE)))
        if self.has_header:
            above = self.header.shared(self.lines, self.dialect, self._file).lines
            row = F.when(~line.isin(sorted(above)), row)
        # Exploding one value keeps the optimizer from splitting the line again for each use.
        frame = frame.select("*", F.explode(row).alias(CELLS))
        filled = (cell(0).isNotNull()) | (F.trim(F.concat_ws("", cells)) != "")
        if ragged:
            return frame.where(filled).drop(LINE, FILE)
        width = len(self.header.names)
        misfit = fail(
            f"A row of %s has %s fields, but the header has {width}: %s\nQuote a field that holds "
            "the separator. If the header is not the first line, give `skip_rows`.",
            F.col(FILE),
            F.size(cells),
            line,
        )
        is_total = cell(0).isin(*_TOTALS) & F.array_contains(cells, "")
        total = fail("%s has a row of totals, which is no data. Delete it: %s", F.col(FILE), line)
        kept = (
            F.when(F.size(cells) != width, F.when(filled, misfit).otherwise(False))
            .when(is_total, total)
            .otherwise(F.lit(True) if keep_empty else filled)
        )
        return frame.where(kept).drop(LINE, FILE)

    def item_names(self) -> DataFrame | None:
        """The item and name of each of SPMF's @ITEM lines."""
        if not (isinstance(self.dialect, Spaces) and self._names_items):
            return None
        line = F.col(LINE)
        parts = (F.trim(F.regexp_extract(line, _ITEM_NAME, group)) for group in (1, 2))
        return self.lines.frame().where(line.rlike(_ITEM_NAME)).select(*parts).toDF("item", "name")

    @property
    def _names_items(self) -> bool:
        return any(re.match(_ITEM_NAME, line) for line in self.head)

    def _record(self) -> str | None:
        """The pattern of a row, if rows may span lines: the files are then read whole."""
        # The last row of a full head may only seem to, for want of a closing quote.
        rows = self.rows if len(self.head) < _SAMPLE else self.rows[:-1]
        spans_lines = any(row.end > row.start + 1 for row in rows)
        wanted = spans_lines or self.source.is_set("multiLine")
        return self.dialect.record if wanted else None


def cell(position: int) -> Column:
    return trimmed(F.get(CELLS, position))
