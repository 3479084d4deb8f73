"""Numbers, dates and times from text. A value that could be misread is an error."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Context, Decimal, InvalidOperation
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.cells import NO_TEXT, NUMBER, Values
from fpdist.inputs.items import trim

EXACT = pa.decimal128(37, 17)
"""Unlike a double, it holds both long ids and prices exactly. A product of two fits 256 bits."""
INSTANT = pa.timestamp("us")

MARKED_NUMBER = r"^[+-]?([0-9]+|[0-9]{1,3}([., '][0-9]{3})+)([.,][0-9]+)?$"
"""Digits, perhaps with a decimal comma or marks between the thousands."""
ISO_DATE = (
    r"^(?P<day>\d{4}-\d\d?-\d\d?)(?:[ T](?P<time>\d\d?:\d\d)(?P<seconds>:\d\d(?:\.\d{1,6})?)?\d*"
    r" ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$"
)
ANY_DATE = (
    r"^(\d{1,4}[-/.] ?\d\d?[-/.] ?\d{2,4}|\d\d?[-/. ]+[A-Za-z]{3,9}[-/., ]+\d{2,4}"
    r"|[A-Za-z]{3,9}\.? \d\d?,? \d{4})([ T,].*)?$"
)
TIME = r"^(?P<time>\d\d?:\d\d)(?P<seconds>:\d\d(?:\.\d+)?)?$"

# As typographers, accountants and some business software write it.
_NEGATIVE = r"^(?:\x{2212}(.+)|\(([0-9][0-9., ']*)\)|([0-9][0-9., ']*)-)$"
_TRUE, _FALSE = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]
_DAYS = [
    *(
        mark.join(order).replace("Y", year)
        for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%d", "%b", "%Y"))
        for mark, year in product("/.- ", "Yy")
    ),
    *("%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"),
]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]


@dataclass(frozen=True)
class Converter:
    """Reads the texts of one column as the source spells them."""

    name: str
    """What to call the column, such as "The column 'price'"."""
    decimal: str | None = None
    date_format: str | None = None
    advice: str = ""

    def numbers(self, texts: Values, *, lenient: bool = False) -> pa.Array:
        """With `lenient`, a word becomes null. A number in another spelling never does."""
        return cells.each_distinct(texts, lambda some: self._exact(self._numbers(some, lenient)))

    def doubles(
        self, texts: Values, *, lenient: bool = False, refuses_marks: bool = True
    ) -> pa.Array:
        """The same, as floating-point numbers."""
        with suppress(pa.ArrowInvalid):
            found = None if self.decimal == "," else cells.plain(texts).cast(pa.float64())
            if found is not None and pc.all(pc.is_finite(found), min_count=0).as_py():
                return found
        return cells.each_distinct(
            texts, lambda some: self._numbers(some, lenient, refuses_marks).cast(pa.float64())
        )

    def instants(self, texts: Values, *, lenient: bool = False) -> pa.Array:
        """Dates and times as they are written: a time zone after them is left out."""
        return cells.each_distinct(texts, lambda some: self._instants(trim(some), lenient))

    def times(self, texts: Values) -> pa.Array:
        """Times of day as 09:05:00, which sort as text."""
        return cells.each_distinct(texts, lambda some: self._times(trim(some)))

    def booleans(self, texts: Values) -> pa.Array:
        words = pc.ascii_lower(trim(cells.plain(texts)))
        known = pc.is_in(words, pa.array([*_TRUE, *_FALSE, None]))
        self._refuse(texts, pc.invert(known), lambda _: f"neither true nor false. {self.advice}")
        return pc.if_else(words.is_valid(), pc.is_in(words, pa.array(_TRUE)), None)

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
        if refuses_marks:
            self._refuse(texts, wrong, self._no_number)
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

    def _no_number(self, text: str) -> str:
        if re.match(MARKED_NUMBER, text) and self.decimal is not None:
            return f"not a number with the decimal mark {self.decimal!r}. Check `decimal`."
        if re.match(r"[+-]?[1-9]\d{0,2}(,\d{3}|( \d{3})+)$", text):
            return (
                "not a number as it stands. If a comma in this column is the decimal mark, set "
                "`decimal` to ','. If it marks thousands, set it to '.'."
            )
        if re.match(MARKED_NUMBER, text):
            is_comma = re.search(r"^[^,]*,\d*$|^[^.]*(\.\d{3}){2,}$", text)
            return f"not a number as it stands. Set `decimal` to '{',' if is_comma else '.'}'."
        if re.match(ANY_DATE, text):
            return "not a number. To compare it with a date, write that as '2026-03-15'."
        if unit := re.fullmatch(
            r"-?([^\w\s.,'()\\-]) ?-?[\d.,]+|-?[\d.,]+( ?[^\w\s.,'()\\-])", text
        ):
            return f"not a number. Remove the unit, as in replace(…, '{unit[1] or unit[2]}', '')."
        if re.search(r"\d", text):
            return f"not a number. {self.advice}"
        return f"not a number. If it stands for an empty cell, give it in `missing`. {self.advice}"

    def _instants(self, texts: pa.Array, lenient: bool) -> pa.Array:
        found = pa.nulls(len(texts), INSTANT)
        if self.date_format is not None:
            found = _parsed(texts, self.date_format)
        parts = pc.extract_regex(texts, ISO_DATE)
        day, time, seconds = (pc.struct_field(parts, [n]) for n in range(3))
        time = pc.if_else(pc.equal(time, ""), "0:00", time)
        minutes = _parsed(pc.binary_join_element_wise(day, time, " "), "%Y-%m-%d %H:%M")
        micros = pc.multiply(pc.utf8_replace_slice(seconds, 0, 1, "0").cast(pa.float64()), 1e6)
        iso = pc.add(minutes, pc.round(micros).cast(pa.int64()).cast(pa.duration("us")))
        found = pc.coalesce(found, iso)
        wrong = pc.and_(found.is_null(), texts.is_valid())
        if lenient:
            wrong = pc.and_(wrong, pc.match_substring_regex(texts, ANY_DATE))
        self._refuse(texts, wrong, lambda _: self._no_date(texts.filter(wrong)[:200].to_pylist()))
        return found

    def _no_date(self, texts: list[str]) -> str:
        possible = [
            day + time for day, time in product(_DAYS, _TIMES) if fits(texts[0], day + time)
        ]
        counts = {format: sum(fits(text, format) for text in texts) for format in possible}
        formats = [format for format in possible if counts[format] == max(counts.values())]
        wanted = f"spelled as {self.date_format or '2026-03-15'}"
        if len(formats) == 2 and formats[1].startswith("%m"):
            return (
                f"not a date {wanted}. If the day comes first, set `date_format` to "
                f"'{formats[0]}'. If the month does, set it to '{formats[1]}'."
            )
        if formats:
            return f"not a date {wanted}. Set `date_format` to '{formats[0]}'."
        if re.fullmatch(r"\d{5}(\.\d+)?", texts[0]):
            return "a spreadsheet's number for a date. Format the column as dates, and save again."
        if re.search(r"[1-9]", texts[0]):
            return f"not a date {wanted}. Give its spelling in `date_format`, as for strptime."
        return "not a date. If it stands for an empty cell, give it in `missing`."

    def _times(self, texts: pa.Array) -> pa.Array:
        parts = pc.extract_regex(texts, TIME)
        wrong = pc.and_(parts.is_null(), texts.is_valid())
        self._refuse(texts, wrong, lambda _: "not a time of day such as 17:30 or 17:30:00.")
        time, seconds = (pc.struct_field(parts, [n]) for n in range(2))
        seconds = pc.if_else(pc.equal(seconds, ""), ":00", seconds)
        return pc.binary_join_element_wise(pc.utf8_lpad(time, 5, "0"), seconds, "")

    def _refuse(self, texts: Values, wrong: Values, cause: Callable[[str], str]) -> None:
        if (text := cells.first_where(texts, wrong)) is not None:
            raise DataError(f"{self.name} holds {text[:200]!r}, which is {cause(text)}".strip())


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


def fits(text: str, format: str) -> bool:
    return _read(text, format) is not None
