"""From the text of a condition or a formula to expressions over a table's columns."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
from sqlglot import exp

from fpdist.errors import UsageError
from fpdist.inputs.cleaning import normal_form
from fpdist.inputs.column_names import ColumnIndex, list_columns
from fpdist.inputs.sql import parse, skipping
from fpdist.inputs.sql.comparisons import UnknownColumn
from fpdist.inputs.sql.expression import Expression
from fpdist.inputs.sql.functions import BOOLEAN, LIST, NULL, NUMBER
from fpdist.inputs.sql.parse import Node, NotSql
from fpdist.inputs.sql.terms import Context, Term, Terms
from fpdist.inputs.sql.translate import Translator


@dataclass(frozen=True)
class Condition:
    parts: list[Expression]
    """What AND joins. Each part sees only the rows that those before it have kept."""
    for_the_source: list[str]
    """Comparisons in Spark SQL that hold for every row which is kept. They let it skip data."""


@dataclass(frozen=True)
class Compiler:
    columns: ColumnIndex
    schema_of: Callable[[Collection[str]], pa.Schema]
    context: Context

    def condition(self, text: str) -> Condition:
        """The option `where`."""
        harmless: list[Expression] = []
        others: list[Expression] = []
        for_the_source = []
        try:
            for node in parse.conjuncts(self._parse(text)):
                comparisons = skipping.for_the_source(
                    node, self._type_of, self._constant, self.context
                )
                part = self._compile(node, "where", BOOLEAN)
                for_the_source += comparisons
                # A source may apply these before all else, so they come first here too.
                (harmless if comparisons and not part.stages else others).append(part)
        except NotSql as error:
            raise invalid_condition(str(error), self.columns) from None
        return Condition([*harmless, *others], for_the_source)

    def formula(self, text: str, option: str, is_amount: bool = False) -> Expression:
        """What an option gives in place of a column. An amount is a floating-point number."""
        try:
            found = self._compile(self._parse(text), option, NUMBER if is_amount else "")
            for name in found.unknown:
                raise NotSql(self.no_column(name))
            if not found.columns:
                raise NotSql("It names no column.")
        except NotSql as error:
            raise UsageError(
                f"`{option}` is {text!r}, which is neither a column nor a formula such as "
                f"Quantity * `Unit Price`. {error} {list_columns(self.columns.columns)}"
                f"{self.columns.suggestion(text)}"
            ) from None
        return found

    def refuse_unknown_columns(self, part: Expression) -> None:
        for name in part.unknown:
            raise invalid_condition(self.no_column(name), self.columns)

    def parts_about_its_columns(self, text: str) -> list[Expression]:
        """Those parts of a condition over a wider table that need only this table's columns."""
        found = []
        with suppress(NotSql):
            for node in parse.conjuncts(self._parse(text)):
                names = parse.names_in(node)
                # Text in double quotes may name one of the other columns.
                may_name_more = any(each.meta.get("in_double_quotes") for each in node.walk())
                if names and all(map(self._find, names)) and not may_name_more:
                    found.append(self._compile(node, "where", BOOLEAN))
        return [part for part in found if not part.needs_spark]

    def no_column(self, name: str) -> str:
        return f"There is no column {name!r}.{self.columns.suggestion(name)}"

    def _parse(self, text: str) -> Node:
        return parse.parse(normal_form(text) if self.context.is_text else text, self.columns)

    def _find(self, name: str) -> str | None:
        found = self.columns.matches(name)
        if len(found) > 1:
            raise NotSql(f"{len(found)} columns have the name {name!r}.")
        return found[0] if found else None

    def _type_of(self, name: str) -> tuple[str, pa.DataType] | None:
        own = self._find(name)
        return None if own is None else (own, self.schema_of([own]).field(own).type)

    def _constant(self, node: Node) -> object:
        """The value of an expression without columns, or None if that takes Spark."""
        if node.is_string or node.is_int:
            return node.to_py()
        found = self._compile(node, "where", "")
        return None if found.needs_spark else found(pa.table({"row": [0]}))[0].as_py()

    def _compile(self, node: Node, option: str, kind: str) -> Expression:
        tree = exp.Paren(this=node.copy())  # so that any of its nodes can be replaced
        spelled = {name: self._find(name) for name in parse.names_in(tree)}
        columns = list(dict.fromkeys(filter(None, spelled.values())))
        schema = self.schema_of(columns)
        inner = {
            own: Term(None, f"c{n}", schema.field(own).type, own) for n, own in enumerate(columns)
        }
        inputs = pa.schema([(term.sql, term.type) for term in inner.values()])
        terms = Terms(inputs, self.context, is_exact=kind != NUMBER)
        known = {name: inner[own] for name, own in spelled.items() if own}
        try:
            term = Translator(terms, known).as_kind(tree.this, kind)
        except UnknownColumn as error:
            raise NotSql(self.no_column(error.args[0]) + "".join(error.args[1:])) from None
        if kind == BOOLEAN and term.sql and term.kind not in (BOOLEAN, NULL):
            raise NotSql(f"{parse.in_spark(node)} is not true or false.")
        if kind == NUMBER and term.sql and term.kind not in (NUMBER, NULL, LIST):
            raise NotSql("It must give a number.")
        if kind == BOOLEAN and term.kind == NULL:
            term = terms.make(node, "CAST({0} AS BOOLEAN)", term)
        text = parse.in_spark(tree.this)

        for column in list(parse.column_nodes(tree)):
            if own_term := known.get(column.parts[0].name):
                column.parts[0].replace(exp.to_identifier(own_term.sql))
        for staged, name in terms.staged_nodes:
            if staged.parent is not None:
                staged.replace(exp.column(name))
        unknown = [name for name, own in spelled.items() if own is None]
        in_spark = parse.in_spark(tree.this)
        zone = self.context.zone
        return Expression(option, text, columns, terms.stages, term.sql, in_spark, zone, unknown)


def invalid_condition(cause: str, columns: ColumnIndex) -> UsageError:
    return UsageError(
        f"`where` is not a valid condition: {cause} {list_columns(columns.columns)} Text goes in "
        "single quotes, and a column's name with spaces in backticks or double quotes."
    )
