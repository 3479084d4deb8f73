"""Quoted arguments that Spark and DuckDB spell differently: patterns, and units of time."""

import re
from collections.abc import Callable

import pyarrow as pa

from fpdist.inputs.sql import duck
from fpdist.inputs.sql.functions import DATE_PATTERN, PATTERN, REPLACEMENT, UNIT
from fpdist.inputs.sql.parse import as_pattern
from fpdist.inputs.sql.terms import Term

_DATE_CODES = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m"},
    **{"dd": "%d", "d": "%-d", "EEEE": "%A", "EEE": "%a", "E": "%a", "a": "%p"},
    **{"HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I", "mm": "%M", "ss": "%S", "SSS": "%g"},
}
_UNITS = {unit: unit for unit in ("year", "quarter", "month", "week", "day", "hour", "minute")}
_UNITS |= {"yyyy": "year", "yy": "year", "mm": "month", "mon": "month", "dd": "day"}


def constant(term: Term, kind: str) -> Term:
    """A quoted argument of one of the CONSTANTS' kinds. Any other is left to Spark."""
    if term.literal is None:
        return Term(term.node)
    if kind == PATTERN:  # so that Spark gets the same pattern, should it evaluate this
        term.node.set("this", as_pattern(term.node))
    text = CONSTANTS[kind](term.node.name)
    return Term(term.node) if text is None else Term(term.node, duck.literal(text), pa.string())


def _replacement(text: str) -> str:
    r"""Java's $1 is RE2's \1."""

    def translated(found: re.Match[str]) -> str:
        return "\\" + found[1] if found[1] else found[2].replace("\\", "\\\\")

    return re.sub(r"\$(\d)|\\(.)", translated, text)


def _date_pattern(text: str) -> str | None:
    """Java's yyyy-MM as strftime's %Y-%m."""
    codes = []
    for found in re.finditer(r"([A-Za-z])\1*|'([^']+)'|[^][']", text):
        codes.append(
            _DATE_CODES.get(found[0]) if found[1] else (found[2] or found[0]).replace("%", "%%")
        )
    return None if None in codes or "[" in text else "".join(map(str, codes))


CONSTANTS: dict[str, Callable[[str], str | None]] = {
    PATTERN: lambda text: text,
    REPLACEMENT: _replacement,
    DATE_PATTERN: _date_pattern,
    UNIT: lambda text: _UNITS.get(text.lower()),
}
