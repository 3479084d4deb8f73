"""From a parse tree of Spark SQL to DuckDB's SQL, with the answers of Spark outside ANSI mode."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial

import pyarrow as pa
from sqlglot import exp

from fpdist.inputs.column_names import fold
from fpdist.inputs.sql import arguments, arithmetic, comparisons, duck
from fpdist.inputs.sql.functions import (
    ALIKE,
    BOOLEAN,
    CLOCKS,
    DATE_PATTERN,
    DAY,
    ELEMENT,
    FUNCTIONS,
    INSTANT,
    LAMBDA,
    LIST,
    LOWER,
    NUMBER,
    PATTERN,
    TEXT,
)
from fpdist.inputs.sql.parse import Node, function_name
from fpdist.inputs.sql.terms import Term, Terms

_EQUALITIES = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
}
ORDERS = {exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_FIELDS_OF_DATES = {"week": "weekofyear", "dow": "dayofweek", "doy": "dayofyear"}
_FIELDS_OF_DATES |= {
    n: n for n in ("year", "quarter", "month", "day", "dayofweek", "hour", "minute")
}


class Translator:
    def __init__(self, terms: Terms, columns: Mapping[str, Term]) -> None:
        """`columns` has a term for each name that the tree mentions and the table has."""
        self._terms, self._columns = terms, columns
        self._variables: dict[str, Term] = {}

    def term(self, node: Node) -> Term:
        node = node.unnest() if isinstance(node, exp.Paren) else node
        methods: list[tuple[type | tuple[type, ...], Callable[[Node], Term]]] = [
            ((exp.Literal, exp.Boolean, exp.Null), _constant),
            ((exp.Column, exp.Identifier, exp.Dot, exp.Bracket), self._reference),
            ((exp.And, exp.Or, exp.Not, exp.Is), self._logic),
            ((*_EQUALITIES, *ORDERS, exp.Between, exp.In), self._comparison),
            ((exp.Like, exp.ILike, exp.Escape, exp.RegexpLike), self._match),
            ((*arithmetic.OPERATORS, exp.Neg), self._arithmetic),
            (exp.Cast, lambda cast: arithmetic.cast(self._terms, cast, self.term(cast.this))),
            (exp.Case, self._case),
            (exp.Interval, lambda interval: arithmetic.interval(self._terms, interval)),
        ]
        found = next((method for kinds, method in methods if isinstance(node, kinds)), self._call)(
            node
        )
        return self._terms.make(node, "NOT {0}", found) if node.args.get("negate") else found

    def as_kind(self, node: Node, kind: str) -> Term:
        return self._terms.as_kind(self.term(node), kind)

    def _reference(self, node: Node) -> Term:
        """A column, a lambda's variable, or a field or element of one."""
        if isinstance(node, exp.Identifier):
            return replace(self._variables.get(fold(node.name), Term(node)), node=node)
        if isinstance(node, exp.Dot):
            return self._field(node, self.term(node.this), node.expression.name)
        if isinstance(node, exp.Bracket):
            whole, place = self.term(node.this), self.term(node.expressions[0])
            if whole.kind == LIST and place.kind == NUMBER:  # Spark counts from 0
                return self._terms.make(
                    node, "CASE WHEN {1} >= 0 THEN {0}[{1} + 1] END", whole, place
                )
            if whole.type is not None and pa.types.is_map(whole.type):
                return self._terms.make(node, "map_extract_value({0}, {1})", whole, place)
            return self._field(node, whole, place.literal or "")
        first, *path = node.parts
        found = replace(self._columns.get(first.name, Term(node)), node=node)
        for step in path:
            found = self._field(node, found, step.name)
        return found

    def _field(self, node: Node, whole: Term, name: str) -> Term:
        """Of a struct, or of each struct of a list."""
        kind = whole.type.value_type if whole.type and whole.kind == LIST else whole.type
        if kind is None or not pa.types.is_struct(kind):
            return Term(node)
        own = next((field.name for field in kind if fold(field.name) == fold(name)), None)
        if own is None:
            fields = ", ".join(repr(field.name) for field in kind)
            raise comparisons.UnknownColumn(f"{whole.column}.{name}", f" Its fields are {fields}.")
        template = "struct_extract({0}, {1})"
        if whole.kind == LIST:
            template = "list_transform({0}, lambda one: struct_extract(one, {1}))"
        return self._terms.make(node, template, whole, Term(node, duck.literal(own), pa.string()))

    def _logic(self, node: Node) -> Term:
        if isinstance(node, exp.Not):
            return self._terms.make(node, "NOT {0}", self.as_kind(node.this, BOOLEAN))
        if isinstance(node, exp.Is):
            kind = "" if isinstance(node.expression, exp.Null) else BOOLEAN
            sides = self.as_kind(node.this, kind), self.term(node.expression)
            return self._terms.make(node, "{0} IS NOT DISTINCT FROM {1}", *sides)
        parts = [self.as_kind(each, BOOLEAN) for each in node.flatten()]
        return self._terms.make(node, _joined(len(parts), node.key), *parts)

    def _comparison(self, node: Node) -> Term:
        if isinstance(node, exp.Between):
            nodes = [node.this, node.args["low"], node.args["high"]]
            template = "{0} BETWEEN {1} AND {2}"
        elif isinstance(node, exp.In):
            if not node.expressions:  # a subquery
                return self._for_spark(node)
            nodes = [node.this, *node.expressions]
            template = "{0} IN (" + _joined(len(nodes), ",", start=1) + ")"
        else:
            nodes = [node.this, node.expression]
            template = f"{{0}} {(_EQUALITIES | ORDERS)[type(node)]} {{1}}"
        parts = list(map(self.term, nodes))
        comparisons.refuse_misspelled_column(parts)
        ordered = isinstance(node, (*ORDERS, exp.Between))
        return comparisons.compared(self._terms, node, template, parts, ordered)

    def _match(self, node: Node) -> Term:
        like, escape = (node.this, node.expression.name) if node.key == "escape" else (node, "\\")
        given = like.expression
        is_several = isinstance(given, exp.Any | exp.All)
        listed = (given.this.unnest().expressions or [given.this]) if is_several else [given]
        text, patterns = self.as_kind(like.this, TEXT), [self.as_kind(n, TEXT) for n in listed]
        comparisons.refuse_misspelled_column(
            [self.term(like.this), *patterns] if text.literal else []
        )
        if any(re.match(r"\^?\d{4}-", pattern.literal or "") for pattern in patterns):
            check = partial(comparisons.refuse_other_dates, self._terms.converter(text))
            checked = self._terms.staged(check, text)
            text = checked if checked.sql else text
        if isinstance(like, exp.RegexpLike):
            pattern = arguments.constant(patterns[0], PATTERN)
            return self._terms.make(node, "regexp_matches({0}, {1})", text, pattern)
        if isinstance(like, exp.ILike):
            text, *patterns = (self._terms.make(node, LOWER, part) for part in (text, *patterns))
        escaped = Term(node, duck.literal(escape), pa.string())
        tests = [
            self._terms.make(node, "{0} LIKE {1} ESCAPE {2}", text, p, escaped) for p in patterns
        ]
        word = "AND" if isinstance(given, exp.All) else "OR"
        found = self._terms.make(node, _joined(len(tests), word), *tests)
        is_negated = like is not node and like.args.get("negate")
        return self._terms.make(node, "NOT {0}", found) if is_negated else found

    def _arithmetic(self, node: Node) -> Term:
        if isinstance(node, exp.Neg):
            if node.this.is_number:
                number = _constant(node.this)
                return replace(number, node=node, sql=f"(-{number.sql})")
            return self._terms.make(node, "-{0}", self.as_kind(node.this, NUMBER))
        return arithmetic.calculate(
            self._terms, node, self.term(node.this), self.term(node.expression)
        )

    def _case(self, node: Node) -> Term:
        branches, otherwise = node.args["ifs"], node.args.get("default") or exp.Null()
        if node.this is None:
            tests = [self.as_kind(branch.this, BOOLEAN) for branch in branches]
        else:
            pairs = ([self.term(node.this), self.term(branch.this)] for branch in branches)
            tests = [comparisons.compared(self._terms, node, "{0} = {1}", p, False) for p in pairs]
        nodes = [*(branch.args["true"] for branch in branches), otherwise]
        values = self._terms.alike(list(map(self.term, nodes)))
        whens = " ".join(f"WHEN {{{len(values) + n}}} THEN {{{n}}}" for n in range(len(tests)))
        return self._terms.make(node, f"CASE {whens} ELSE {{{len(tests)}}} END", *values, *tests)

    def _call(self, node: Node) -> Term:
        name, given = function_name(node), node.expressions
        if isinstance(node, exp.DPipe):
            name, given = "concat", [node.this, node.expression]
        elif isinstance(node, exp.Extract):
            name, given = _FIELDS_OF_DATES.get(node.this.name.lower()), [node.expression]
        elif isinstance(node, exp.CurrentDate | exp.CurrentTimestamp):
            name = "current_date" if isinstance(node, exp.CurrentDate) else "now"
        if name in CLOCKS:
            now = duck.literal(datetime.now().astimezone().isoformat())
            kind = "DATE" if CLOCKS[name] == DAY else "TIMESTAMPTZ"
            return self._terms.make(node, f"CAST(TIMESTAMPTZ {now} AS {kind})")
        if name is None or (template := FUNCTIONS[name].template(len(given))) is None:
            return self._for_spark(node)
        kinds = [FUNCTIONS[name].kind(position) for position in range(len(given))]
        if name.startswith("to_") and DATE_PATTERN in kinds:
            kinds[0] = TEXT  # the pattern says how to read it
        if name == "concat":
            template = _joined(len(given), "||")
        return self._terms.make(node, template, *self._arguments(given, kinds))

    def _arguments(self, nodes: list[Node], kinds: list[str]) -> list[Term]:
        found: list[Term] = []
        for node, kind in zip(nodes, kinds, strict=True):
            if kind == LAMBDA:
                found.append(self._lambda(node, found[0]))
            elif kind == ELEMENT:
                found.append(self._element(self.term(node), found[0]))
            elif kind in arguments.CONSTANTS:
                found.append(arguments.constant(self.term(node), kind))
            else:
                found.append(self.as_kind(node, kind))
        alike = iter(
            self._terms.alike([t for t, k in zip(found, kinds, strict=True) if k == ALIKE])
        )
        return [next(alike) if kind == ALIKE else t for t, kind in zip(found, kinds, strict=True)]

    def _element(self, term: Term, lists: Term) -> Term:
        if lists.type is None:
            return term
        return self._terms.as_kind(term, Term(None, type=lists.type.value_type).kind)

    def _lambda(self, node: Node, lists: Term) -> Term:
        if lists.type is None or not isinstance(node, exp.Lambda) or len(node.expressions) != 1:
            return self._for_spark(node)
        variable = replace(self._terms.variable(lists.type.value_type), column=lists.column)
        outer = self._variables
        self._variables = outer | {fold(node.expressions[0].name): variable}
        body = self.term(node.this)
        self._variables = outer
        return Term(node, body.sql and f"lambda {variable.sql}: {body.sql}")

    def _for_spark(self, node: Node) -> Term:
        """Spark evaluates this node. Text within it is still converted where it meets a number."""
        if not isinstance(node, exp.Query):
            kind = INSTANT if node.key in ("monthsbetween", "nextday") else ""
            for position, part in enumerate(node.iter_expressions()):
                self.as_kind(part, kind if position == 0 or node.key != "nextday" else "")
        return Term(node)


def _constant(node: Node) -> Term:
    if isinstance(node, exp.Null):
        return Term(node, "NULL", pa.null())
    if isinstance(node, exp.Boolean):
        return Term(node, str(node.this), pa.bool_())
    if node.is_string:
        return Term(node, f"({duck.literal(node.name)})", pa.string(), literal=node.name)
    if not re.fullmatch(r"[0-9.]+([eE][-+]?[0-9]+)?", node.name):
        return Term(node)
    if "e" in node.name.lower():
        return Term(node, node.name, pa.float64())
    places = len(node.name.partition(".")[2])
    return Term(node, node.name, pa.int64() if node.is_int else pa.decimal128(38, min(places, 38)))


def _joined(count: int, word: str, start: int = 0) -> str:
    """A template such as {0} AND {1} AND {2}."""
    return f" {word} ".join(f"{{{n}}}" for n in range(start, count))
