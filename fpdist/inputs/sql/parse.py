"""From the text of an expression in Spark SQL to its parse tree, by sqlglot.

Two things are settled before sqlglot sees the text, since it reads them differently from version
to version: what stands between quotes, and the calls of the functions that we know.
"""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

import sqlglot
from sqlglot import exp

from fpdist.inputs.column_names import ColumnIndex, backticked
from fpdist.inputs.sql.functions import FUNCTIONS

Node: TypeAlias = Any  # the base class of a parse tree differs among versions of sqlglot

_CALL = "fpdist_"  # before a function's name, it makes sqlglot leave the call as it is written
_TOKEN = re.compile(
    r"""(?sx) --[^\n]* | /\*.*?\*/ | `(?:[^`]|``)*`
    | (?P<raw> \b[rR] (?:'[^']*'|"[^"]*") )
    | (?P<quoted> '(?:[^'\\]|\\.|'')*' | "(?:[^"\\]|\\.|"")*" )
    | (?<![\w.]) (?P<call> [A-Za-z_]\w* ) (?=\s*\()"""
)
_PLAIN_TEXT = re.compile(r"[\w :.+-]*")
_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a"}
_ESCAPES |= {"%": "\\%", "_": "\\_"}  # for LIKE, these keep their backslash


class NotSql(Exception):
    """The message says why, in a sentence."""


def parse(text: str, columns: ColumnIndex) -> Node:
    """A name in double quotes is a column if the table has it, and else text, as in Spark."""
    try:
        return _parse(text, columns, marks_calls=True)
    except NotSql:  # a call may have syntax of its own, as trim(BOTH 'x' FROM name)
        return _parse(text, columns, marks_calls=False)


def function_name(node: Node) -> str | None:
    """Of a call to a function that we know."""
    if isinstance(node, exp.Anonymous) and node.name.startswith(_CALL):
        return str(node.name.removeprefix(_CALL))
    return None


def column_nodes(tree: Node) -> Iterator[exp.Column]:
    """Those of a subquery belong to its own tables."""
    return (node for node in tree.find_all(exp.Column) if not node.find_ancestor(exp.Select))


def names_in(tree: Node) -> list[str]:
    """The columns that an expression mentions, as it spells them."""
    return list(dict.fromkeys(node.parts[0].name for node in column_nodes(tree)))


def conjuncts(tree: Node) -> list[Node]:
    """What AND joins."""
    tree = tree.unnest()
    if not isinstance(tree, exp.And):
        return [tree]
    return [part for node in tree.flatten() for part in conjuncts(node)]


def as_pattern(literal: Node) -> str:
    r"""Quoted text as a regular expression, in which \d means a digit just as \\d does."""
    return str(literal.meta.get("pattern", literal.name))


def in_spark(node: Node) -> str:
    """A parse tree as Spark SQL again."""

    def restored(each: Node) -> Node:
        if name := function_name(each):
            each.set("this", name)
        if isinstance(each, exp.Literal) and "pattern" in each.meta:
            return exp.Var(this=spark_literal(each.name))
        return each

    return str(exp.Paren(this=node.copy()).transform(restored).this.sql("spark"))


def spark_literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _parse(text: str, columns: ColumnIndex, marks_calls: bool) -> Node:
    set_aside: dict[str, tuple[str, str]] = {}  # by the stand-in: the text, and it as a pattern

    def settled(token: re.Match[str]) -> str:
        if name := token["call"]:
            return _CALL + name.lower() if marks_calls and name.lower() in FUNCTIONS else name
        if token["raw"]:
            value = pattern = token[0][2:-1]
        elif quoted := token["quoted"]:
            value, pattern = _unquoted(quoted, False), _unquoted(quoted, True)
            if quoted[0] == '"' and columns.matches(value):
                return backticked(value)
        else:
            return token[0]
        if token[0][0] == "'" and _PLAIN_TEXT.fullmatch(value) and value == pattern:
            return f"'{value}'"
        stand_in = f"{token[0][0]}#{len(set_aside)}".replace('"', "double").replace("'", "single")
        set_aside[stand_in] = value, pattern
        return f"'{stand_in}'"

    try:
        trees = sqlglot.parse(_TOKEN.sub(settled, text), read="spark")
    except sqlglot.errors.ParseError as error:
        place = error.errors[0]["highlight"] if error.errors else ""
        place = set_aside.get(place.strip("'"), [place.removeprefix(_CALL)])[0]
        raise NotSql(f"It cannot be read as SQL{place and f' near {place!r}'}.") from None
    except sqlglot.errors.SqlglotError:
        raise NotSql("A quote does not close.") from None
    except RecursionError:
        raise NotSql("It is nested too deeply.") from None
    if len(trees) != 1 or not isinstance(trees[0], exp.Condition | exp.Paren):
        raise NotSql("It must be one expression of SQL, such as Quantity > 0.")
    for literal in trees[0].find_all(exp.Literal):
        if literal.is_string and (found := set_aside.get(stand_in := literal.name)):
            literal.set("this", found[0])
            literal.meta.update(pattern=found[1], in_double_quotes=stand_in.startswith("double"))
    return trees[0]


def _unquoted(quoted: str, as_pattern: bool) -> str:
    """What quotes hold. In a pattern, a backslash stays unless it is before itself or a quote."""

    def plain(escape: re.Match[str]) -> str:
        letter = escape[0][1:]
        if escape[0][0] != "\\" or letter in "\\'\"":
            return letter
        if len(letter) > 1:
            return chr(int(letter[1:], 16))
        return escape[0] if as_pattern else _ESCAPES.get(letter, letter)

    return re.sub(rf"(?s)\\u[0-9a-fA-F]{{4}}|\\.|{quoted[0]}{{2}}", plain, quoted[1:-1])
