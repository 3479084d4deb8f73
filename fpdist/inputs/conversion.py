"""Numbers, dates and times from text. A value that could be misread is an error."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Context, Decimal, InvalidOperation
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.cells import NO_TEXT, NUMBER, Values
from fpdist.inputs.cleaning import trim
from fpdist.inputs.column_names import in_sql
from fpdist.inputs.hints import mended_by
from fpdist.inputs.recipe import Recipe

EXACT = pa.decimal128(37, 17)
"""Unlike a double, it holds both long ids and prices exactly. A product of two fits 256 bits."""
INSTANT = pa.timestamp("us")

MARKED_NUMBER = r"^[+-]?([0-9]+|[0-9]{1,3}([., '][0-9]{3})+)([.,][0-9]+)?$"
"""Digits, perhaps with a decimal comma or marks between the thousands."""
ISO_DATE = (
    r"^(?P<day>\d{4}[-/]\d\d?[-/]\d\d?)"
    r"(?:[ T](?P<time>\d\d?:\d\d)(?P<seconds>:\d\d(?:\.\d{1,6})?)?\d*"
    r" ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$"
)
ANY_DATE = (
    r"^(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{2,4}|\d\d?[-/. ]+[A-Za-z]{3,9}[-/., ]+\d{2,4}"
    r"|[A-Za-z]{3,9}\.? \d\d?,? \d{4})([ T,].*)?$"
)
_THOUSANDS = r"^-?[1-9]\d{0,2}\.\d{3}$"
_WITH_UNIT = r"[-(]?([^\w\s.,'()\\-]) ?-?[\d.,]+\)?|-?[\d.,]+( ?[^\w\s.,'()\\-])"
TIME = r"^(?P<time>\d\d?:\d\d)(?P<seconds>:\d\d(?:\.\d+)?)?$"

# As typographers, accountants and some business software write it.
_NEGATIVE = r"^(?:\x{2212}(.+)|\(([0-9][0-9., ']*)\)|([0-9][0-9., ']*)-)$"
_IF_EMPTY = "If it stands for an empty cell, give it in `missing`."
_TRUE, _FALSE = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]
_DAYS = [
    *(
        mark.join(order).replace("Y", year)
        for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%d", "%b", "%Y"))
        for mark, year in product("/.- ", "Yy")
    ),
    *("%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]


@dataclass(frozen=True)
class Converter:
    """Reads the texts of one column as the source spells them."""

    name: str = ""
    """What to call the column, such as "The column 'price'"."""
    decimal: str | None = None
    date_format: str | None = None
    advice: str = ""
    """What else to try, if a value does not fit."""
    sql: str = "…"
    """The column as it is written in a formula."""
    doubts_points: bool = False
    """Whether 1.200 is ambiguous, as where fields are between semicolons."""

    @classmethod
    def of(cls, recipe: Recipe, sep: str | None) -> "Converter":
        """For a source whose fields are between `sep`, if it is a text file."""
        doubts_points = recipe.decimal is None and sep == ";"
        return cls("", recipe.decimal, recipe.date_format, doubts_points=doubts_points)

    def for_column(self, column: str, advice: str = "") -> "Converter":
        return replace(self, name=f"The column {column!r}", advice=advice, sql=in_sql(column))

    def numbers(self, texts: Values, *, lenient: bool = False) -> pa.Array:
        """With `lenient`, a word becomes null. A number in another spelling never does."""
        return cells.each_distinct(texts, lambda some: self._exact(self._numbers(some, lenient)))

    def doubles(
        self, texts: Values, *, lenient: bool = False, refuses_marks: bool = True
    ) -> pa.Array:
        """The same, as floating-point numbers."""
        with suppress(pa.ArrowInvalid):
            is_plain = self.decimal != "," and not self.doubts_points
            found = cells.plain(texts).cast(pa.float64()) if is_plain else None
            if found is not None and pc.all(pc.is_finite(found), min_count=0).as_py():
                return found
        return cells.each_distinct(
            texts, lambda some: self._numbers(some, lenient, refuses_marks).cast(pa.float64())
        )

    def instants(self, texts: Values, *, lenient: bool = False) -> pa.Array:
        """Dates and times as they are written: a time zone after them is left out."""
        return cells.each_distinct(texts, lambda some: self._instants(trim(some), lenient))

    def times(self, texts: Values, *, lenient: bool = False) -> pa.Array:
        """Times of day as 09:05:00, which sort as text."""
        return cells.each_distinct(texts, lambda some: self._times(trim(some), lenient))

    def booleans(self, texts: Values, *, lenient: bool = False) -> pa.Array:
        words = pc.ascii_lower(trim(cells.plain(texts)))
        known = pc.is_in(words, pa.array([*_TRUE, *_FALSE]))
        odd = cells.first_where(texts, pc.and_not(words.is_valid(), known))
        if odd is not None and not lenient:
            raise self._error(odd, f"neither true nor false. {self.advice}")
        return pc.if_else(known, pc.is_in(words, pa.array(_TRUE)), None)

    def _numbers(self, texts: pa.Array, lenient: bool, refuses_marks: bool = True) -> pa.Array:
        """The numbers as Arrow reads them."""
        texts = trim(texts)
        spelled = texts = pc.replace_substring_regex(texts, _NEGATIVE, r"-\1\2\3")
        if self.decimal is not None:
            group = "[., ']".replace(self.decimal, "")
            grouped = rf"^[+-]?[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+([{self.decimal}][0-9]*)?$"
            bare = pc.replace_substring_regex(texts, group, "")
            spelled = pc.if_else(pc.match_substring_regex(texts, grouped), bare, texts)
        if self.decimal == ",":  # swapped, so that a point that is left makes it no number
            spelled = pc.replace_substring(pc.replace_substring(spelled, ".", ";"), ",", ".")
        valid = pc.match_substring_regex(spelled, NUMBER)
        wrong = pc.invert(valid)
        if lenient:
            wrong = pc.and_(wrong, pc.match_substring_regex(texts, MARKED_NUMBER))
        if self.doubts_points:
            wrong = pc.or_(wrong, pc.match_substring_regex(texts, _THOUSANDS))
        if refuses_marks and (odd := cells.first_where(texts, wrong)) is not None:
            raise self._no_number(odd, texts)
        return pc.if_else(valid, spelled, NO_TEXT)

    def _exact(self, spelled: pa.Array) -> pa.Array:
        try:
            return spelled.cast(EXACT)
        except pa.ArrowInvalid:  # more digits than the type has
            return pa.array([text and self._rounded(text) for text in spelled.to_pylist()], EXACT)

    def _rounded(self, text: str) -> Decimal:
        try:
            return Context(EXACT.precision).quantize(Decimal(text), Decimal(10) ** -EXACT.scale)
        except InvalidOperation:
            raise DataError(
                f"{self.name} holds {text!r}, but a number may have at most 20 digits before its "
                "decimal mark. Compare it with quoted text."
            ) from None

    def _no_number(self, text: str, others: pa.Array) -> DataError:
        """Why a text is no number. The `others` of its column may show what else is needed."""
        if unit := re.fullmatch(_WITH_UNIT, text):
            formula = f"replace({self.sql}, '{unit[1] or unit[2]}', '')"
            marks = {
                _decimal_mark(re.sub(r"[^\d.,]", "", each or "")) for each in others.to_pylist()
            }
            mark = None if self.decimal else max(marks - {None}, key=str, default=None)
            more = f", and set `decimal` to '{mark}'" if mark else ""
            return self._error(text, f"not a number. Remove the unit, as in {formula}{more}.")
        if re.match(MARKED_NUMBER, text):
            if self.decimal is not None:
                cause = f"not a number with the decimal mark {self.decimal!r}. Check `decimal`."
                return self._error(text, cause)
            if mark := _decimal_mark(text):
                cause = f"not a number as it stands. Set `decimal` to '{mark}'."
                return self._error(text, cause, decimal=mark)
            if re.match(_THOUSANDS, text):
                cause = "ambiguous. If that point marks thousands, set `decimal` to ','. If it is "
                return self._error(text, cause + "the decimal mark, set it to '.'.")
            return self._error(
                text,
                "not a number as it stands. If a comma in this column is the decimal mark, set "
                "`decimal` to ','. If it marks thousands, set it to '.'.",
            )
        if re.match(ANY_DATE, text):
            cause = "not a number. To compare it with a date, write that as '2026-03-15'."
            return self._error(text, cause)
        if re.search(r"\d", text):
            return self._error(text, f"not a number. {self.advice}")
        return self._error(text, f"not a number. {_IF_EMPTY} {self.advice}")

    def _instants(self, texts: pa.Array, lenient: bool) -> pa.Array:
        found = pa.nulls(len(texts), INSTANT)
        if self.date_format is not None:
            found = _parsed(texts, self.date_format)
        parts = pc.extract_regex(texts, ISO_DATE)
        day, time, seconds = (pc.struct_field(parts, [n]) for n in range(3))
        day = pc.replace_substring(day, "/", "-")
        time = pc.if_else(pc.equal(time, ""), "0:00", time)
        minutes = _parsed(pc.binary_join_element_wise(day, time, " "), "%Y-%m-%d %H:%M")
        micros = pc.multiply(pc.utf8_replace_slice(seconds, 0, 1, "0").cast(pa.float64()), 1e6)
        iso = pc.add(minutes, pc.round(micros).cast(pa.int64()).cast(pa.duration("us")))
        found = pc.coalesce(found, iso)
        wrong = pc.and_(found.is_null(), texts.is_valid())
        if lenient:
            wrong = pc.and_(wrong, pc.match_substring_regex(texts, ANY_DATE))
        if wrong.true_count:
            raise self._no_date(texts.filter(wrong)[:200].to_pylist())
        return found

    def _no_date(self, texts: list[str]) -> DataError:
        """Why the first of these texts is no date, and the spelling that fits most of them."""
        text = texts[0]
        possible = [day + time for day, time in product(_DAYS, _TIMES) if _fits(text, day + time)]
        counts = {format: sum(_fits(each, format) for each in texts) for format in possible}
        formats = [format for format in possible if counts[format] == max(counts.values())]
        cause = f"not a date spelled as {self.date_format or '2026-03-15'}."
        if len(formats) == 2 and formats[1].startswith("%m"):
            cause += (
                f" If the day comes first, set `date_format` to '{formats[0]}'. If the month does, "
                f"set it to '{formats[1]}'."
            )
        elif formats:
            cause += f" Set `date_format` to '{formats[0]}'."
        elif re.fullmatch(r"\d{5}(\.\d+)?", text):
            cause = "a spreadsheet's number for a date. Format the column as dates, and save again."
        elif re.search(r"[1-9]", text):
            cause += " Give its spelling in `date_format`, as for strptime."
        else:
            cause = f"not a date. {_IF_EMPTY}"
        return self._error(text, cause, **({"date_format": formats[0]} if formats else {}))

    def _times(self, texts: pa.Array, lenient: bool) -> pa.Array:
        parts = pc.extract_regex(texts, TIME)
        odd = cells.first_where(texts, pc.and_(parts.is_null(), texts.is_valid()))
        if odd is not None and not lenient:
            raise self._error(odd, "not a time of day such as 17:30 or 17:30:00.")
        time, seconds = (pc.struct_field(parts, [n]) for n in range(2))
        seconds = pc.if_else(pc.equal(seconds, ""), ":00", seconds)
        return pc.binary_join_element_wise(pc.utf8_lpad(time, 5, "0"), seconds, "")

    def _error(self, text: str, cause: str, **options: object) -> DataError:
        """`options` are those that would let the text be read."""
        error = DataError(f"{self.name} holds {text[:200]!r}, which is {cause}".strip())
        return mended_by(error, **options)


def _decimal_mark(number: str) -> str | None:
    """The `decimal` that a number with marks needs, if only one can be meant."""
    if re.fullmatch(r"[+-]?([1-9]\d{0,2}(,\d{3}|( \d{3})+)|\d*\.?\d*)", number):
        return None
    return "," if re.search(r"^[^,]*,\d*$|^[^.]*(\.\d{3}){2,}$", number) else "."


def _parsed(texts: pa.Array, format: str) -> pa.Array:
    """Null where a text does not fit the format."""
    found = pc.strptime(texts, format, "us", error_is_null=True)
    if "%z" in format or "%f" in format or "%p" in format:  # which Arrow shifts, lacks or may lose
        return pa.array([text and _read(text, format) for text in texts.to_pylist()], INSTANT)
    # Arrow reads 26 as the year 26, and 31 February as a day in March.
    doubtful = pc.or_(pc.less(pc.year(found), 1000), pc.less_equal(pc.day(found), 3))
    doubtful = pc.and_(
        doubtful, pc.match_substring_regex(texts, r"29|3[01]|^\D*(\d\d?\D+){2}\d\d?\b")
    )
    doubtful = doubtful.fill_null(False)
    again = [_read(text, format) for text in texts.filter(doubtful).to_pylist()]
    return pc.replace_with_mask(found, doubtful, pa.array(again, INSTANT))


def _read(text: str, format: str) -> datetime | None:
    with suppress(ValueError, re.error):
        return datetime.strptime(text, format).replace(tzinfo=None)
    return None


def _fits(text: str, format: str) -> bool:
    return _read(text, format) is not None
