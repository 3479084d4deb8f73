"""How a line of delimited text splits into cells, on the driver and in Spark."""

import csv
import re
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from pyspark.sql import Column
from pyspark.sql import functions as F

from fpdist.errors import UsageError
from fpdist.inputs.options import Source, character
from fpdist.inputs.spark_cells import fail

SEPARATORS = ",;\t|"
_SPACES = " \t\xa0"
_QUOTED = re.compile(r'"[^"]*"')
# Options of Spark's CSV reader that would change what is read, and so may not pass unheeded.
_UNSUPPORTED = ["comment", "emptyValue", "lineSep", "nullValue", "unescapedQuoteHandling"]
_MALFORMED = (
    "A row of %s has a quote that does not close at the end of its field: %s\n"
    'If fields hold line breaks, set the `option` multiLine=true. If quotes are written as \\", '
    "set the `option` escape=\\. If they are plain characters, set the `option` quote= to nothing."
)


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
                raise UsageError(f"The `option` {name} does not apply to text. Try `where`.")
        quote = source.option("quote")
        quote = '"' if quote is None else quote
        escape = source.option("escape") or quote
        if len(quote) > 1 or len(escape) > 1:
            raise UsageError("The `option` quote, like escape, must be one character.")
        return cls(given_separator(source) or _separator(sample, usual), quote, escape)

    def rows(self, lines: list[str]) -> list[Row]:
        reader = csv.reader(
            (line + "\n" for line in lines),
            delimiter=self.sep,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=None if self.escape == self.quote else self.escape,
            skipinitialspace=self.sep != " ",
        )
        rows, start = [], 0
        try:
            for cells in reader:
                rows.append(Row(start, reader.line_num, [cell.strip(_SPACES) for cell in cells]))
                start = reader.line_num
        except csv.Error:
            pass  # the scan will show the row
        return [row for row in rows if any(row.cells)]

    def cells(self, line: Column, file: Column) -> Column:
        """The line's cells, without their quotes. They may still have spaces around them."""
        specials = sorted({self.quote, self.escape, *_SPACES} - {"", " ", self.sep})
        plain = ~reduce(or_, map(line.contains, specials))
        # String.split needs no regular expression for one character behind a backslash.
        sep = self.sep if self.sep.isalnum() else "\\" + self.sep
        cells = F.when(plain, F.split(line, sep))
        if self.quote:  # most quotes protect nothing, and can simply go
            word = f"[^{''.join(map(_literal, [*specials, self.sep]))}]*+"
            quote = _literal(self.quote)
            simple = line.rlike(rf"\A{self._row_of(f'{quote}{word}{quote}|{word}')}\z")
            cells = cells.when(simple, F.split(F.replace(line, F.lit(self.quote)), sep))
        each = rf"\G({self._field}){_literal(self.sep)}"
        fields = F.regexp_extract_all(F.concat(line, F.lit(self.sep)), F.lit(each), 1)
        well_formed = line.rlike(rf"\A{self._row_of(self._field)}\z")
        cells = cells.when(well_formed, F.transform(fields, self._unquote))
        return cells.otherwise(fail(_MALFORMED, file, line))

    @property
    def record(self) -> str:
        """The pattern of a row whose quoted fields may hold line breaks, or of a malformed line."""
        return rf"(?=[^\n]){self._row_of(self._field)}(?=\n|\z)|[^\n]+"

    def _row_of(self, field: str) -> str:
        return f"(?:{field})(?:{_literal(self.sep)}(?:{field}))*+"

    @property
    def _field(self) -> str:
        bare = rf"[^{_literal(self.sep)}\n]*+"
        if not self.quote:
            return bare
        quote, escape = _literal(self.quote), _literal(self.escape)
        pad = f"[{_SPACES.replace(self.sep, '')}]*+"
        inside = f"(?:[^{quote}{escape}]++|{escape}{quote if escape == quote else '(?s:.)'})*+"
        return f"{pad}{quote}{inside}{quote}{pad}|(?!{pad}{quote}){bare}"

    def _unquote(self, field: Column) -> Column:
        field = F.btrim(field, F.lit(_SPACES))
        if not self.quote:
            return field
        inside = field.substr(F.lit(2), F.length(field) - 2)
        escaped = f"{_literal(self.escape)}([{_literal(self.quote)}{_literal(self.escape)}])"
        unquoted = F.btrim(F.regexp_replace(inside, escaped, "$1"), F.lit(_SPACES))
        return F.when(field.startswith(self.quote), unquoted).otherwise(field)


class Spaces:
    """The dialect of FIMI and SPMF: items between spaces, and lines that are not baskets."""

    sep = " "
    record = None
    REMARKS = ("#", "%", "@")

    def rows(self, lines: list[str]) -> list[Row]:
        rows = (Row(n, n + 1, line.split()) for n, line in enumerate(lines))
        return [row for row in rows if row.cells and not row.cells[0].startswith(self.REMARKS)]

    def cells(self, line: Column, file: Column) -> Column:
        line = F.ltrim(F.replace(line, F.lit("\t"), F.lit(" ")))
        is_basket = ~F.substring(line, 1, 1).isin(*self.REMARKS)
        return F.when(is_basket, F.array_remove(F.split(line, " "), ""))


def given_separator(source: Source) -> str | None:
    option = source.option("sep", "delimiter")
    return source.sep or (None if option is None else character(option, "sep"))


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


def _literal(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"


def is_delimited(sample: list[str]) -> bool:
    """Whether a file named neither .csv nor .tsv has more than spaces between its cells."""
    lines = [line.strip() for line in sample if not line.lstrip().startswith(Spaces.REMARKS)]
    words = [line for line in lines if not re.fullmatch(r"[\d\s]*", line)]
    return any(sep in line for line in words for sep in SEPARATORS)
