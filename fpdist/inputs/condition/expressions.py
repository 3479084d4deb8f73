"""The operators and functions of Spark SQL that Arrow evaluates. Any other is left to Spark."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from fpdist.errors import UsageError
from fpdist.inputs import cells, convert
from fpdist.inputs.condition import arithmetic
from fpdist.inputs.condition.arithmetic import calculate, comparable
from fpdist.inputs.condition.terms import (
    BOOLEAN,
    DAY,
    INSTANT,
    NULL,
    NUMBER,
    TEXT,
    Term,
    Typing,
    apply,
    as_day,
    constant,
)
from fpdist.inputs.items import beyond_ascii

Node: TypeAlias = Any  # the base class of a parse tree differs among versions of sqlglot


def _same(left: pa.Array, right: pa.Array) -> pa.Array:
    return pc.coalesce(pc.equal(left, right), pc.and_(left.is_null(), right.is_null()))


def _lower(texts: pa.Array) -> pa.Array:
    return beyond_ascii(str.lower, pc.ascii_lower(texts))


def _concat(*texts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*texts, "")


_EQUALITIES = {
    exp.EQ: pc.equal,
    exp.NEQ: pc.not_equal,
    exp.NullSafeEQ: _same,
    exp.NullSafeNEQ: lambda left, right: pc.invert(_same(left, right)),
}
_ORDERS = {exp.LT: pc.less, exp.LTE: pc.less_equal, exp.GT: pc.greater, exp.GTE: pc.greater_equal}
# For each: the kind of its arguments, the kind of its result, and how to compute that.
_FUNCTIONS: dict[type, tuple[str, str, Callable[..., Any]]] = {
    exp.And: (BOOLEAN, BOOLEAN, lambda *parts: reduce(pc.and_kleene, parts)),
    exp.Or: (BOOLEAN, BOOLEAN, lambda *parts: reduce(pc.or_kleene, parts)),
    exp.Not: (BOOLEAN, BOOLEAN, pc.invert),
    exp.Add: (NUMBER, NUMBER, partial(calculate, pc.add_checked)),
    exp.Sub: (NUMBER, NUMBER, partial(calculate, pc.subtract_checked)),
    exp.Mul: (NUMBER, NUMBER, partial(calculate, pc.multiply_checked)),
    exp.Div: (NUMBER, NUMBER, arithmetic.divide),
    exp.Mod: (NUMBER, NUMBER, arithmetic.remainder),
    exp.Neg: (NUMBER, NUMBER, lambda values: pc.negate(*arithmetic.in_one_type(values))),
    exp.Abs: (NUMBER, NUMBER, pc.abs),
    exp.Length: (TEXT, NUMBER, pc.utf8_length),
    exp.Lower: (TEXT, TEXT, _lower),
    exp.Upper: (TEXT, TEXT, lambda texts: beyond_ascii(str.upper, pc.ascii_upper(texts))),
    exp.Concat: (TEXT, TEXT, _concat),
    exp.DPipe: (TEXT, TEXT, _concat),
    exp.Year: (INSTANT, NUMBER, pc.year),
    exp.Quarter: (INSTANT, NUMBER, pc.quarter),
    exp.Month: (INSTANT, NUMBER, pc.month),
    exp.Day: (INSTANT, NUMBER, pc.day),
    exp.DayOfMonth: (INSTANT, NUMBER, pc.day),
    exp.DayOfWeek: (INSTANT, NUMBER, partial(pc.day_of_week, count_from_zero=False, week_start=7)),
    exp.DateDiff: (DAY, NUMBER, lambda end, start: pc.days_between(start, end)),
}
# Functions of a text and of constants: the kind of the result, and how to compute it.
_OF_TEXT: dict[type, tuple[str, Callable[..., Any]]] = {
    exp.Like: (BOOLEAN, pc.match_like),
    exp.ILike: (BOOLEAN, lambda texts, pattern: pc.match_like(_lower(texts), pattern.lower())),
    exp.RegexpLike: (BOOLEAN, pc.match_substring_regex),
    exp.StartsWith: (BOOLEAN, pc.starts_with),
    exp.EndsWith: (BOOLEAN, pc.ends_with),
    exp.Contains: (BOOLEAN, pc.match_substring),
    exp.Trim: (TEXT, lambda texts: pc.utf8_trim(texts, " ")),
    exp.Replace: (TEXT, lambda t, old, new="": pc.replace_substring(t, old, new) if old else t),
    exp.Left: (TEXT, lambda texts, length: pc.utf8_slice_codeunits(texts, 0, length)),
    exp.Substring: (
        TEXT,
        lambda texts, start, length=1 << 30: pc.utf8_slice_codeunits(
            texts, max(start - 1, 0), max(start - 1, 0) + length
        ),
    ),
}
# Left to Spark, but with their first argument as a number or a date, or known to give text.
_OF_NUMBER = (exp.Round, exp.Floor, exp.Ceil, exp.Sqrt, exp.Pow, exp.IntDiv, exp.Ln, exp.Exp)
_OF_DATE = (exp.TsOrDsAdd, exp.TimestampTrunc, exp.DateTrunc, exp.TimeStrToTime, exp.AddMonths)
_GIVES_TEXT = (exp.TimeToStr, exp.Pad, exp.RegexpReplace, exp.RegexpExtract, exp.ConcatWs)
_INTEGERS = ("TINYINT", "SMALLINT", "INT", "BIGINT")


class Expressions:
    def __init__(self, typing: Typing, mentions: Mapping[exp.Column, str | None]) -> None:
        self._typing, self._mentions = typing, mentions

    def term(self, node: Node) -> Term:
        found = self._term(node.unnest())
        return apply(BOOLEAN, pc.invert, found) if node.unnest().args.get("negate") else found

    def _term(self, node: Node) -> Term:
        typing, kind = self._typing, type(node)
        if isinstance(node, exp.Column):
            first, *path = node.parts
            if (name := self._mentions.get(node)) is None:
                return Term(None)
            span = first.meta["start"], first.meta["end"] + 1
            return typing.column(name, [step.name for step in path], span)
        if isinstance(node, exp.Literal | exp.Boolean | exp.Null):
            return _constant(node)
        if isinstance(node, exp.Query | exp.Interval):
            return Term(None)
        terms = [self.term(each) for each in _arguments(node)]

        if compare := _EQUALITIES.get(kind) or _ORDERS.get(kind):
            return _compared(compare, *typing.alike(terms, ordered=kind in _ORDERS))
        if isinstance(node, exp.Between):
            value, low, high = typing.alike(terms, ordered=True)
            limits = _compared(pc.greater_equal, value, low), _compared(pc.less_equal, value, high)
            return apply(BOOLEAN, pc.and_kleene, *limits)
        if isinstance(node, exp.In) and len(terms) > 1:
            return apply(BOOLEAN, _is_among, *typing.alike(terms, ordered=False))
        if isinstance(node, exp.Is):
            if isinstance(node.expression, exp.Null):
                return apply(BOOLEAN, pc.is_null, terms[0])
            return apply(BOOLEAN, _same, *(typing.convert(term, BOOLEAN) for term in terms))
        if isinstance(
            node, exp.Coalesce | exp.If | exp.Case | exp.Nullif | exp.Greatest | exp.Least
        ):
            return self._choice(node, terms)
        if isinstance(node, exp.Cast):
            return self._cast(node, terms[0])
        if isinstance(node, exp.TsOrDsToDate) and len(terms) == 1:
            return apply(DAY, as_day, typing.convert(terms[0], DAY))
        if isinstance(node, exp.Add | exp.Sub) and self._has_dates(node, terms):
            for term in terms:
                if term.kind == TEXT:
                    typing.convert(term, INSTANT)
            return Term(None)
        if kind in _FUNCTIONS and not node.args.get("unit"):
            takes, gives, function = _FUNCTIONS[kind]
            return apply(gives, function, *(typing.convert(term, takes) for term in terms))
        if kind in _OF_TEXT:
            return self._of_text(node, terms[0])
        if isinstance(node, exp.ArrayContains):
            return apply(BOOLEAN, _contains, *terms)
        if isinstance(node, exp.ArraySize):
            return apply(NUMBER, pc.list_value_length, *terms)
        return self._other(node, terms)

    def _choice(self, node: Node, terms: list[Term]) -> Term:
        """An expression that takes the value of one of its arguments."""
        typing = self._typing
        tests, values = (terms[:1], terms[1:]) if isinstance(node, exp.If) else ([], terms)
        if isinstance(node, exp.Greatest | exp.Least | exp.Nullif):
            values = typing.alike(values, ordered=not isinstance(node, exp.Nullif))
        kinds = {value.kind for value in values} - {NULL}
        kind = typing.common(values) or (TEXT if kinds == {TEXT} else None)
        converted = [typing.convert(value, kind) for value in values]
        found = Term(kind)
        if isinstance(node, exp.Coalesce):
            found = apply(kind, lambda *all: pc.coalesce(*arithmetic.in_one_type(*all)), *converted)
        elif isinstance(node, exp.Nullif):
            same = _compared(pc.equal, *converted)
            found = apply(
                kind, lambda s, v: pc.if_else(s.fill_null(False), None, v), same, converted[0]
            )
        elif isinstance(node, exp.If) and len(values) == 2:
            found = apply(kind, _if, typing.convert(tests[0], BOOLEAN), *converted)
        return replace(found, name=values[0].name, passes_on=converted)

    def _cast(self, node: exp.Cast, term: Term) -> Term:
        target, lenient = node.to.this.name, bool(node.args.get("safe"))
        convert = partial(self._typing.convert, term, lenient=lenient)
        if target in ("TEXT", "VARCHAR", "CHAR"):
            return replace(convert(TEXT), is_fixed=True)
        if target == "DATE":
            return apply(DAY, as_day, convert(DAY))
        if target.startswith("TIMESTAMP"):
            return replace(convert(INSTANT), kind=INSTANT)
        if target == "DOUBLE":
            return apply(NUMBER, cells.as_doubles, convert(NUMBER))
        if target in _INTEGERS:
            return apply(NUMBER, arithmetic.as_integers, convert(NUMBER))
        if target in ("FLOAT", "DECIMAL"):
            convert(NUMBER)
            return Term(NUMBER)
        return convert(BOOLEAN) if target == "BOOLEAN" and not lenient else Term(None)

    def _of_text(self, node: Node, term: Term) -> Term:
        gives, function = _OF_TEXT[type(node)]
        rest = _arguments(node)[1:]
        wants_numbers = isinstance(node, exp.Left | exp.Substring)
        is_known = all(each.is_int if wants_numbers else each.is_string for each in rest)
        if not is_known or node.args.get("position") or (isinstance(node, exp.Trim) and rest):
            return Term(gives)
        constants = [each.to_py() for each in rest]
        if wants_numbers and min(constants, default=-1) < 0:
            return Term(gives)
        if gives == BOOLEAN and re.match(r"\^?\d{4}-", constants[0]):
            self._refuse_other_dates(term)
        try:
            function(pa.array([""]), *constants)
        except pa.ArrowInvalid:  # a pattern that Java has and RE2 lacks
            return Term(gives)
        found = apply(gives, lambda t: function(t, *constants), self._typing.convert(term, TEXT))
        return replace(found, name=term.name, is_fixed=term.is_fixed)

    def _refuse_other_dates(self, term: Term) -> None:
        if self._typing.look(term) == INSTANT:
            text = self._typing.first_values(term)[0]
            if not re.match(convert.ISO_DATE, text):
                raise UsageError(
                    f"{term.name} holds {text!r}, which as text never starts with its year. "
                    "Compare it with dates, as in >= '2026-03-01', or use year() and month()."
                )

    def _has_dates(self, node: Node, terms: Sequence[Term]) -> bool:
        if any(isinstance(each, exp.Interval) for each in _arguments(node)):
            return True
        kinds = (self._typing.look(term) if term.kind == TEXT else term.kind for term in terms)
        return not {DAY, INSTANT}.isdisjoint(kinds)

    def _other(self, node: Node, terms: list[Term]) -> Term:
        typing, name = (
            self._typing,
            node.name.lower() if isinstance(node, exp.Anonymous) else node.key,
        )
        if name in ("isnull", "isnotnull") and len(terms) == 1:
            return apply(BOOLEAN, pc.is_null if name == "isnull" else pc.is_valid, *terms)
        if name in ("hour", "minute") and len(terms) == 1:
            return apply(NUMBER, getattr(pc, name), typing.convert(terms[0], INSTANT))
        if isinstance(node, _OF_NUMBER):
            for term in terms:
                typing.convert(term, NUMBER)
            return Term(NUMBER)
        if isinstance(node, exp.Extract | exp.DateDiff) or name in ("weekday", "date_sub"):
            for term in terms:
                typing.convert(term, INSTANT)
        elif isinstance(node, _OF_DATE):
            typing.convert(terms[0], INSTANT)
        if isinstance(node, exp.CurrentDate | exp.TsOrDsToDate | exp.TsOrDsAdd):
            return Term(DAY)
        return Term(TEXT if isinstance(node, _GIVES_TEXT) else None)


def _arguments(node: Node) -> list[Node]:
    """In the order in which they are written."""
    if isinstance(node, exp.And | exp.Or):  # a long chain is too deep to descend
        return list(node.flatten())
    found = (node.args.get(name) for name in node.arg_types)
    flat = (each for one in found for each in (one if isinstance(one, list) else [one]))
    skipped = exp.DataType | exp.Var
    return [e for e in flat if isinstance(e, exp.Expression) and not isinstance(e, skipped)]


def _constant(node: Node) -> Term:
    if isinstance(node, exp.Null):
        return constant(NULL, pa.scalar(None, pa.string()))
    if isinstance(node, exp.Boolean):
        return constant(BOOLEAN, pa.scalar(node.this))
    if node.is_string:
        return constant(TEXT, pa.scalar(node.name), node.name)
    number = Decimal(node.name)
    if node.is_int and number < 1 << 63:
        return constant(NUMBER, pa.scalar(int(number)))
    if "e" in node.name.lower() or number >= 10**20 or number != round(number, 8):
        return constant(NUMBER, pa.scalar(float(number)))
    return constant(NUMBER, pa.scalar(number, convert.EXACT))


def _compared(compare: Callable[..., pa.Array], left: Term, right: Term) -> Term:
    return apply(BOOLEAN, lambda *both: compare(*comparable(*both)), left, right)


def _is_among(values: pa.Array, *others: pa.Array) -> pa.Array:
    return reduce(pc.or_kleene, (pc.equal(*comparable(values, other)) for other in others))


def _if(test: pa.Array, *values: pa.Array) -> pa.Array:
    return pc.if_else(test.fill_null(False), *arithmetic.in_one_type(*values))


def _contains(lists: pa.Array, wanted: pa.Array) -> pa.Array:
    """Null if a list lacks the value but holds a null."""
    rows = np.asarray(pc.list_parent_indices(lists))
    equal = pc.equal(*comparable(lists.flatten(), wanted.take(rows)))
    found = cells.lengths_of(cells.only(lists, equal.fill_null(False))) > 0
    unknown = cells.lengths_of(cells.only(lists, equal.is_null())) > 0
    return pa.array(
        found, mask=~found & (unknown | np.asarray(pc.or_(lists.is_null(), wanted.is_null())))
    )
