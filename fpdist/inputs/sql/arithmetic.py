"""Arithmetic and casts: exact unless a floating-point number takes part, and never wrapping."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from fpdist.inputs import cells
from fpdist.inputs.sql.functions import BOOLEAN, DAY, INSTANT, INTEGER, LIST, NUMBER, TEXT
from fpdist.inputs.sql.parse import Node
from fpdist.inputs.sql.terms import Term, Terms

# A division by zero is null.
OPERATORS = {
    exp.Add: "{0} + {1}",
    exp.Sub: "{0} - {1}",
    exp.Mul: "{0} * {1}",
    exp.Div: "CAST({0} AS DOUBLE) / nullif({1}, 0)",
    exp.Mod: "{0} % nullif({1}, 0)",
    exp.IntDiv: "CAST(({0} - {0} % nullif({1}, 0)) // nullif({1}, 0) AS BIGINT)",
}
_FACTOR_PLACES = 9  # two such factors leave a product 20 digits before its decimal mark
_QUOTIENT = "DECIMAL(38, 12)"  # DuckDB divides as doubles, and rounding makes 0.3 / 3 be 0.1 again
_INTEGERS = ("TINYINT", "SMALLINT", "INT", "BIGINT")
_DAY_UNITS = ("year", "month", "week", "day")


def calculate(terms: Terms, node: Node, left: Term, right: Term) -> Term:
    if isinstance(node, exp.Add | exp.Sub) and any(map(_is_temporal, (left, right))):
        return _with_dates(terms, node, left, right)
    floating = left.is_floating or right.is_floating
    sides = [terms.as_kind(side, NUMBER, floating=floating) for side in (left, right)]
    sides = [_widened(terms, side, isinstance(node, exp.Mul)) for side in sides]
    found = terms.make(node, OPERATORS[type(node)], *sides)
    is_exact = not any(side.is_floating for side in sides) and any(map(_is_decimal, sides))
    if isinstance(node, exp.Div) and is_exact:
        return terms.make(node, f"CAST({{0}} AS {_QUOTIENT})", found)
    return found


def interval(terms: Terms, node: Node) -> Term:
    unit, amount = node.text("unit").lower().removesuffix("s"), node.this.sql().strip("'")
    if unit in (*_DAY_UNITS, "hour", "minute", "second") and re.fullmatch(r"-?[0-9]+", amount):
        return terms.make(node, f"to_{unit}s({amount})")
    return Term(node)


def cast(terms: Terms, node: Node, term: Term) -> Term:
    """A value that does not fit is an error or, under try_cast, null."""
    target, lenient = node.to.this.name, bool(node.args.get("safe"))
    word = "TRY_CAST" if lenient else "CAST"
    if term.kind == LIST:
        return Term(node)
    if target in ("TEXT", "VARCHAR", "CHAR"):
        return replace(terms.as_kind(term, TEXT), node=node, literal=None, is_fixed=True)
    if target == "DATE" or target.startswith("TIMESTAMP"):
        found = terms.as_kind(term, DAY if target == "DATE" else INSTANT, lenient=lenient)
        is_widened = target != "DATE" and found.kind == DAY
        return terms.make(node, "CAST({0} AS TIMESTAMP)" if is_widened else "{0}", found)
    if _is_temporal(term):  # Spark gives seconds
        return Term(node)
    if target == "BOOLEAN":
        return terms.make(
            node, "CAST({0} AS BOOLEAN)", terms.as_kind(term, BOOLEAN, lenient=lenient)
        )
    if target not in (*_INTEGERS, "DOUBLE", "FLOAT", "DECIMAL"):
        return Term(node)
    number = terms.as_kind(term, NUMBER, lenient=lenient, floating=target in ("DOUBLE", "FLOAT"))
    if target == "DECIMAL":
        target += f"({', '.join(size.name for size in node.to.expressions) or '10, 0'})"
    is_cut = target in _INTEGERS and number.kind == NUMBER  # DuckDB would round
    return terms.make(node, f"{word}({'trunc({0})' if is_cut else '{0}'} AS {target})", number)


def _with_dates(terms: Terms, node: Node, left: Term, right: Term) -> Term:
    """A date and a number of days, or a date or an instant and an interval."""
    if left.kind in (DAY, TEXT) and right.kind == NUMBER:
        sides = terms.as_kind(left, DAY), terms.as_kind(right, INTEGER)
        return terms.make(node, OPERATORS[type(node)], *sides)
    if not isinstance(right.node, exp.Interval):
        for side in (left, right):  # for Spark, whose difference of dates is an interval
            terms.as_kind(side, INSTANT)
        return Term(node)
    found = terms.make(node, OPERATORS[type(node)], terms.as_kind(left, INSTANT), right)
    stays_a_day = left.kind == DAY and right.node.text("unit").lower().startswith(_DAY_UNITS)
    return terms.as_kind(found, DAY) if stays_a_day else found


def _widened(terms: Terms, term: Term, is_factor: bool) -> Term:
    """In a type that has room for the result."""
    if term.type is not None and pa.types.is_integer(term.type) and term.type != pa.uint64():
        return terms.make(term.node, "CAST({0} AS BIGINT)", term)
    if term.type is not None and _is_decimal(term):
        if is_factor and terms.is_staged(term) and term.type.scale > _FACTOR_PLACES:
            return terms.staged(_as_factor, term)
        places = min(term.type.scale, _FACTOR_PLACES) if is_factor else term.type.scale
        return terms.make(term.node, f"CAST({{0}} AS DECIMAL(38, {places}))", term)
    return term


def _as_factor(numbers: cells.Values) -> pa.Array:
    """DuckDB is slow to round, and would round each row and not each distinct value."""
    kind = pa.decimal128(38, _FACTOR_PLACES)
    return cells.each_distinct(
        numbers, lambda some: pc.round(some, _FACTOR_PLACES, "half_towards_infinity").cast(kind)
    )


def _is_decimal(term: Term) -> bool:
    return term.type is not None and bool(pa.types.is_decimal(term.type))


def _is_temporal(term: Term) -> bool:
    return term.kind in (DAY, INSTANT) or isinstance(term.node, exp.Interval)
