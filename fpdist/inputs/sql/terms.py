"""The parts of an expression, their kinds, and how text is read as a number or a date.

Spark would compare '0.5' > 0 as integers, and '20/01' > '15/03' as text. Here, text takes the kind
of what it meets. Our own `Converter` reads it, so that a value that does not fit is an error.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.conversion import Converter
from fpdist.inputs.sql import duck
from fpdist.inputs.sql.functions import (
    BOOLEAN,
    DAY,
    INSTANT,
    INTEGER,
    LIST,
    NULL,
    NUMBER,
    TEXT,
    TIME,
)
from fpdist.inputs.sql.parse import Node

_ADVICE = "If the column holds codes, compare CAST(… AS string) with quoted text."
_YEAR_OR_MONTH = r"\d{4}(-\d\d?)?"
_EXAMPLES = {NUMBER: "1234.5", TIME: "'17:30'", BOOLEAN: "true"}
# For text inside a lambda, which only DuckDB's own cast can reach.
_DUCK_TYPES = {NUMBER: "DOUBLE", BOOLEAN: "BOOLEAN", INSTANT: "TIMESTAMP", TIME: "TIME"}


@dataclass(frozen=True)
class Context:
    """What an expression must know of its table, beside the columns' types."""

    converter: Converter
    is_text: bool
    """Whether the source has no types, so that two texts may both stand for numbers or dates."""
    zone: str | None = None
    """The time zone of the Spark session."""


@dataclass(frozen=True)
class Term:
    node: Node
    sql: str | None = None
    """In DuckDB, or None if only Spark can evaluate it."""
    type: pa.DataType | None = None
    column: str | None = None
    """The column that it is, or is chiefly made from."""
    literal: str | None = None
    """The text, if it is quoted text."""
    is_fixed: bool = False
    """Whether it was cast to text, and so is compared as text whatever it holds."""

    @property
    def kind(self) -> str | None:
        kind = self.type
        if kind is None:
            return None
        if cells.is_number(kind):
            return NUMBER
        if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
            return DAY if pa.types.is_date(kind) else INSTANT
        if cells.is_list(kind):
            return LIST
        return {pa.string(): TEXT, pa.bool_(): BOOLEAN, pa.null(): NULL}.get(kind)

    @property
    def is_floating(self) -> bool:
        return self.type is not None and bool(pa.types.is_floating(self.type))


@dataclass(frozen=True)
class Stage:
    """A step that Arrow takes before the expression: it adds a column of converted values."""

    name: str
    arguments: Sequence[str]
    """In DuckDB, over the columns so far."""
    convert: Callable[..., pa.Array]

    def add_to(self, block: pa.Table, zone: str | None) -> pa.Table:
        names = block.column_names
        values = [
            block[sql] if sql in names else duck.evaluate(sql, block, zone)
            for sql in self.arguments
        ]
        return block.append_column(self.name, self.convert(*values))


class Terms:
    """Makes the terms of one expression, and keeps the stages that they need."""

    def __init__(self, inputs: pa.Schema, context: Context, is_exact: bool) -> None:
        """Unless it `is_exact`, text becomes floating-point numbers, which is many times faster."""
        self.context, self._is_exact = context, is_exact
        self.stages: list[Stage] = []
        self.staged_nodes: list[tuple[Node, str]] = []
        """The parts of the tree that a stage's column stands for."""
        self._empty = inputs.empty_table() if inputs else pa.table({"row": pa.nulls(0)})

    def make(self, node: Node, template: str | None, *parts: Term) -> Term:
        """The term that a template of DuckDB's SQL makes of its parts, with its type."""
        column = next((part.column for part in parts if part.column), None)
        if template is None or any(part.sql is None for part in parts):
            return Term(node, column=column)
        arguments = [str(part.sql) for part in parts]
        sql = "(" + template.format(*arguments, all=", ".join(arguments)) + ")"
        try:
            kind = duck.evaluate(sql, self._empty, self.context.zone).type
        except duck.Error:  # such as a pattern that Java has and RE2 lacks
            return Term(node, column=column)
        return Term(node, sql, kind, column, is_fixed=any(part.is_fixed for part in parts))

    def variable(self, kind: pa.DataType) -> Term:
        """A new variable of a lambda."""
        name = f"lambda_{self._empty.num_columns}"
        self._empty = self._empty.append_column(name, pa.nulls(0, kind))
        return Term(None, name, kind)

    def staged(self, convert: Callable[..., pa.Array], *terms: Term) -> Term:
        """A term for what Arrow's `convert` makes of these."""
        if any(term.sql is None or "lambda_" in _outside_lambdas(term.sql) for term in terms):
            return Term(terms[0].node)
        stage = Stage(f"s{len(self.stages)}", [str(term.sql) for term in terms], convert)
        self._empty = stage.add_to(self._empty, self.context.zone)
        self.stages.append(stage)
        return Term(terms[0].node, stage.name, self._empty[stage.name].type, terms[0].column)

    def is_staged(self, term: Term) -> bool:
        return any(term.sql == stage.name for stage in self.stages)

    def converter(self, term: Term) -> Converter:
        if term.column is None:
            return replace(self.context.converter, name="An expression")
        return self.context.converter.for_column(term.column, _ADVICE)

    def as_kind(
        self, term: Term, kind: str | None, *, lenient: bool = False, floating: bool = False
    ) -> Term:
        """The term as a value of this kind. If `lenient`, a word becomes null and is no error."""
        node = term.node
        if kind == INTEGER:
            number = self.as_kind(term, NUMBER)
            return self.make(node, "CAST(trunc({0}) AS INTEGER)", number)
        if kind == DAY and term.kind != DAY:
            return self.make(
                node, "CAST({0} AS DATE)", self.as_kind(term, INSTANT, lenient=lenient)
            )
        if term.kind == TEXT and kind in (NUMBER, INSTANT, TIME, BOOLEAN):
            if term.literal is not None:
                return self._of_literal(term, kind, lenient)
            return self._of_text(term, kind, lenient, floating)
        if kind == TEXT and term.kind not in (TEXT, LIST):
            return self.make(node, "CAST({0} AS VARCHAR)", term)
        if kind == NUMBER and term.type == pa.float32():  # Spark compares it as a double
            return self.make(node, "CAST({0} AS DOUBLE)", term)
        if kind == LIST and term.kind == NULL:
            return self.make(node, "CAST({0} AS VARCHAR[])", term)
        is_misfit = kind in (LIST, INSTANT) and term.kind not in (kind, DAY, NULL)
        return Term(node) if is_misfit else term

    def alike(self, terms: Sequence[Term]) -> list[Term]:
        """The terms, with any text among them in the kind that the others have."""
        kinds = {term.kind for term in terms}
        kind = next((kind for kind in (NUMBER, INSTANT, DAY, BOOLEAN) if kind in kinds), None)
        floating = any(term.is_floating for term in terms)
        return [self.as_kind(term, kind, floating=floating) for term in terms]

    def _of_text(self, term: Term, kind: str, lenient: bool, floating: bool) -> Term:
        read = _reader(self.converter(term), kind, self._is_exact and not floating)
        converted = self.staged(partial(read, lenient=lenient), term)
        if converted.sql is None:
            cast = "TRY_CAST" if lenient else "CAST"
            return self.make(term.node, f"{cast}({{0}} AS {_DUCK_TYPES[kind]})", term)
        if kind != TIME:
            self.staged_nodes.append((term.node, converted.sql))
        return converted

    def _of_literal(self, term: Term, kind: str, lenient: bool) -> Term:
        """Whatever the source's spellings, those of SQL hold for an expression's own values."""
        text = spelled = str(term.literal)
        if kind == INSTANT and re.fullmatch(_YEAR_OR_MONTH, text):
            spelled += "-1" * (2 - text.count("-"))
        try:
            values = _reader(Converter(), kind, True)(pa.array([spelled]), lenient=lenient)
        except DataError:
            what, example = "date" if kind == INSTANT else kind, _EXAMPLES.get(kind, "'2026-03-15'")
            raise UsageError(
                f"An expression uses {text!r} as a {what}. Write that as {example}."
            ) from None
        value = values[0].as_py()
        if value is None:
            return Term(term.node, "NULL", pa.null())
        if kind == INSTANT and re.search(r":\d\d.*[-+Z]", text) and not self.context.is_text:
            return Term(term.node, f"TIMESTAMPTZ {duck.literal(text)}", pa.timestamp("us", "UTC"))
        spellings = {NUMBER: "({:f})", BOOLEAN: "{}", TIME: "'{}'", INSTANT: "TIMESTAMP '{}'"}
        return Term(term.node, spellings[kind].format(value), values.type)


def _reader(converter: Converter, kind: str, is_exact: bool) -> Callable[..., pa.Array]:
    if kind == NUMBER:
        return converter.numbers if is_exact else converter.doubles
    readers: dict[str, Callable[..., pa.Array]] = {
        INSTANT: converter.instants,
        TIME: converter.times,
        BOOLEAN: converter.booleans,
    }
    return readers[kind]


def _outside_lambdas(sql: str) -> str:
    """The SQL without the variables that its own lambdas bind."""
    for name in re.findall(r"lambda (lambda_\d+):", sql):
        sql = re.sub(rf"\b{name}\b", "", sql)
    return sql
