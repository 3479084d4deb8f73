"""The kinds of values in a condition, and when a text stands for a number or a date.

Spark would compare '0.5' > 0 as integers, and '10' > '9' or '20/01' > '15/03' as text. So a text
takes the kind of what it meets or, if that is text too, the kind that its first values have.
"""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells, convert
from fpdist.inputs.condition import Evaluate
from fpdist.inputs.convert import Converter
from fpdist.inputs.options import Source
from fpdist.inputs.table import Table

NUMBER, TEXT, BOOLEAN, LIST, NULL = "number", "text", "boolean", "list", "null"
DAY, INSTANT, TIME = "day", "instant", "time of day"
"""Days and instants are both evaluated as timestamps, and times of day as texts."""

_NULLS = {NUMBER: pa.int64(), BOOLEAN: pa.bool_(), DAY: convert.INSTANT, INSTANT: convert.INSTANT}
_LOOKS = {
    INSTANT: convert.ANY_DATE,
    TIME: r"^\d\d?:\d\d(:\d\d)?(\.\d+)?( ?[AaPp][Mm])?$",
    NUMBER: f"{cells.NUMBER}|{convert.MARKED_NUMBER}",
    BOOLEAN: r"(?i)^(true|false|yes|no)$",
}
_YEAR_OR_MONTH = r"\d{4}(-\d\d?)?"
_ADVICE = "If the column holds codes, compare CAST(… AS string) with quoted text."
_THOUSANDS = r"-?[1-9]\d{0,2}\.\d{3}"


@dataclass(frozen=True, eq=False)
class Term:
    kind: str | None
    """None if only Spark knows."""
    evaluate: Evaluate | None = None
    """None if only Spark can."""
    name: str = "An expression"
    literal: str | None = None
    """The text, if it is quoted text."""
    is_fixed: bool = False
    """Whether it is text whatever it looks like."""
    passes_on: Sequence["Term"] = ()
    """The terms one of whose values it takes, as coalesce does."""


def apply(kind: str | None, function: Callable[..., Any], *terms: Term) -> Term:
    steps = [term.evaluate for term in terms if term.evaluate is not None]
    if len(steps) < len(terms):
        return Term(kind)
    return Term(kind, lambda rows: function(*(step(rows) for step in steps)))


def constant(kind: str, value: pa.Scalar, literal: str | None = None) -> Term:
    return Term(kind, lambda rows: pa.repeat(value, len(rows)), literal=literal)


def kind_of(type: pa.DataType) -> str | None:
    if cells.is_number(type):
        return NUMBER
    if pa.types.is_date(type) or pa.types.is_timestamp(type):
        return DAY if pa.types.is_date(type) else INSTANT
    return LIST if cells.is_list(type) else {pa.string(): TEXT, pa.bool_(): BOOLEAN}.get(type)


class Typing:
    """Gives terms the kinds that they are used as, and remembers what it has converted."""

    def __init__(
        self,
        source: Source,
        table: Table,
        columns: Sequence[str],
        tidy: Callable[[pa.Table], pa.Table],
        is_exact: bool = True,
    ) -> None:
        """Unless it `is_exact`, numbers are floating-point, which is many times faster."""
        self._is_exact = is_exact
        self._source, self._table, self._columns, self._tidy = source, table, columns, tidy
        self._mentions: dict[Term, tuple[str, tuple[int, int], Evaluate]] = {}
        self.conversions: list[str] = []
        """The kind that each converted text was given."""

    def column(self, name: str, path: Sequence[str], span: tuple[int, int]) -> Term:
        """A column, or with a `path` a field of it. `span` is where the condition names it."""
        type = cells.plain_type(self._table.schema([name]).field(name).type)
        fields: list[int] = []
        for step in path:
            names = [field.name.lower() for field in type] if pa.types.is_struct(type) else []
            if step.lower() not in names:
                type = pa.null()
                break
            fields.append(names.index(step.lower()))
            type = type[fields[-1]].type
        kind = kind_of(type)
        # Spark takes a moment to the clock of its session, which is that of the machine.
        is_shifted = getattr(type, "tz", None) and (time.timezone or time.daylight)

        is_rounded = kind == NUMBER and not self._is_exact

        def read(rows: pa.Table) -> pa.Array:
            values = cells.plain(rows[name])
            values = pc.struct_field(values, fields) if fields else values
            if is_rounded:
                return cells.as_doubles(values)
            return values.cast(convert.INSTANT, safe=False) if kind in (DAY, INSTANT) else values

        term = Term(kind, None if is_shifted or type == pa.null() else read, f"The column {name!r}")
        self._mentions[term] = name, span, lambda rows: rows[name]
        return term

    def inputs(self) -> Iterator[tuple[str, tuple[int, int], Evaluate]]:
        """Each mention of a column: its name, its place, and its values as they are used."""
        return iter(self._mentions.values())

    def convert(self, term: Term, kind: str | None, *, lenient: bool = False) -> Term:
        if kind is None or term.kind == kind or {term.kind, kind} == {DAY, INSTANT}:
            return term
        if term.kind == NULL:
            return constant(kind, pa.scalar(None, _NULLS.get(kind, pa.string())))
        if kind == TEXT and term.kind in (NUMBER, DAY):
            return apply(TEXT, _as_text, term)
        if term.kind != TEXT or kind == LIST:
            return Term(kind)
        if term.literal is not None:
            return self._literal(term.literal, kind)
        for each in term.passes_on:
            self.convert(each, kind, lenient=lenient)
        if kind == NUMBER:
            self._refuse_thousands(term)
        converted = apply(kind, self._converter(term.name, kind, lenient), term)
        self.conversions.append(kind)
        if term in self._mentions and converted.evaluate:
            name, span, _ = self._mentions[term]
            if cells.is_texts(self._table.schema([name]).field(name).type):
                self._mentions[term] = name, span, converted.evaluate
        return converted

    def alike(self, terms: Sequence[Term], *, ordered: bool) -> list[Term]:
        """Terms that are compared, in one kind. `ordered` is for <, > and BETWEEN."""
        kind = self.common(terms) or self._by_looks(terms, ordered)
        return [self.convert(term, kind) for term in terms]

    def common(self, terms: Sequence[Term]) -> str | None:
        """The kind that texts among these terms must take, if the others have one."""
        kinds = {term.kind for term in terms}
        return next((k for k in (NUMBER, INSTANT, DAY, BOOLEAN, LIST) if k in kinds), None)

    def holds_booleans(self, term: Term) -> bool:
        return term.kind == NULL or (term.kind == TEXT and self.look(term) == BOOLEAN)

    def look(self, term: Term) -> str | None:
        """The kind that most of a text's first values have, or None if it has no values."""
        texts = self.first_values(term)
        if term.is_fixed or term.evaluate is None:
            return TEXT
        if texts and self._source.date_format and convert.fits(texts[0], self._source.date_format):
            return INSTANT
        for kind, pattern in _LOOKS.items():
            if 2 * sum(bool(re.match(pattern, text)) for text in texts) > len(texts):
                return kind
        return TEXT if texts else None

    def first_values(self, term: Term) -> list[str]:
        if term.evaluate is None or term.kind != TEXT:
            return []
        return list(filter(None, term.evaluate(self._sample).to_pylist()))

    @cached_property
    def _sample(self) -> pa.Table:
        return self._tidy(self._table.sample(self._columns))

    def _by_looks(self, terms: Sequence[Term], ordered: bool) -> str | None:
        literals = [term.literal for term in terms if term.literal is not None]
        texts = [term for term in terms if term.kind == TEXT and term.literal is None]
        others = TEXT if all(term.kind for term in terms) else None
        if not texts or any(term.is_fixed for term in texts) or "" in literals:
            return others

        def all_are(pattern: str) -> bool:
            return all(re.fullmatch(pattern, literal) for literal in literals)

        if literals and all_are(convert.ISO_DATE) and ordered:
            return INSTANT
        is_in_doubt = bool(literals) and (all_are(convert.ISO_DATE) or all_are(_LOOKS[TIME]))
        if not (ordered or is_in_doubt or (self._table.is_text and not literals)):
            return others
        looks = set(filter(None, map(self.look, texts)))
        if not literals and (len(looks) == 1 or (ordered and TEXT not in looks)):
            found = min(looks, default=NUMBER)
            return others if found in (TEXT, BOOLEAN) else found
        if INSTANT in looks:
            return INSTANT
        if TIME in looks and all_are(_LOOKS[TIME]):
            return TIME
        is_numbers = NUMBER in looks or (not looks and bool(literals))
        return NUMBER if ordered and is_numbers and all_are(cells.NUMBER) else others

    def _refuse_thousands(self, term: Term) -> None:
        """Where fields are between semicolons, a point is seldom the decimal mark."""
        if self._source.decimal is None and self._table.details.get("sep") == ";":
            marked = [text for text in self.first_values(term) if re.search("[.,]", text)]
            if marked and all(re.fullmatch(_THOUSANDS, text) for text in marked):
                raise DataError(
                    f"{term.name} holds {marked[0]!r}. If that point marks thousands, set "
                    "`decimal` to ','. If it is the decimal mark, set it to '.'."
                )

    def _converter(self, name: str, kind: str, lenient: bool) -> Callable[..., pa.Array]:
        converter = Converter(name, self._source.decimal, self._source.date_format, _ADVICE)
        if kind == NUMBER:
            return partial(
                converter.numbers if self._is_exact else converter.doubles, lenient=lenient
            )
        if kind in (DAY, INSTANT):
            instants = partial(converter.instants, lenient=lenient)
            return instants if kind == INSTANT else lambda texts: as_day(instants(texts))
        return converter.times if kind == TIME else converter.booleans

    def _literal(self, text: str, kind: str) -> Term:
        """Whatever the source's spellings, those of SQL hold for a condition's own values."""
        converter, spelled = Converter(""), text
        if kind in (DAY, INSTANT) and re.fullmatch(_YEAR_OR_MONTH, text):
            spelled += "-1" * (2 - text.count("-"))
        read: Any = {NUMBER: converter.numbers, TIME: converter.times, BOOLEAN: converter.booleans}
        try:
            value = read.get(kind, converter.instants)(pa.array([spelled]))
        except DataError:
            example = {NUMBER: "1234.5", TIME: "'17:30'", BOOLEAN: "true"}.get(kind, "'2026-03-15'")
            what = "date" if kind in (DAY, INSTANT) else kind
            raise UsageError(
                f"`where` compares a {what} with {text!r}. Write that as {example}."
            ) from None
        if kind == NUMBER:
            self.conversions.append(kind)
        is_shifted = kind == INSTANT and re.search(r":\d\d.*[-+Z]", text)
        if is_shifted and not self._table.is_text:  # the column may be in another zone
            return Term(kind)
        return constant(kind, (as_day(value) if kind == DAY else value)[0])


def as_day(instants: pa.Array) -> pa.Array:
    return pc.floor_temporal(instants, unit="day")


def _as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(values.type):
        return values.cast(pa.date32()).cast(pa.string())
    if not pa.types.is_integer(values.type):
        raise pa.ArrowNotImplementedError("Spark spells fractions in its own way")
    return values.cast(pa.string())
