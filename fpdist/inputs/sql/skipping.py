"""The comparisons that a source gets, to skip folders, row groups and rows of a database by.

Each holds for every row that the condition keeps, in any version and mode of Spark. The condition
itself is still evaluated on what the source gives.
"""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
from sqlglot import exp

from fpdist.inputs import cells
from fpdist.inputs.column_names import backticked
from fpdist.inputs.sql.comparisons import is_plain_text
from fpdist.inputs.sql.parse import Node, names_in, spark_literal
from fpdist.inputs.sql.terms import Context
from fpdist.inputs.sql.translate import ORDERS

_MIRRORED = {"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_DAY = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
_INSTANT = r"[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2}(:[0-9]{2})?)?"
_WHOLE_NUMBER = r"^[0-9]{1,9}$"


def for_the_source(
    node: Node,
    type_of: Callable[[str], tuple[str, pa.DataType] | None],
    value_of: Callable[[Node], object],
    context: Context,
) -> list[str]:
    """In Spark SQL, if the node compares a column with constants."""
    found = []
    for column, operator, constants in _comparisons(node):
        is_simple = isinstance(column, exp.Column) and len(column.parts) == 1
        if not is_simple or any(map(names_in, constants)) or not (own := type_of(column.name)):
            continue
        name, values = backticked(own[0]), list(map(value_of, constants))
        literals = [_literal(value, own[1], operator) for value in values]
        if None not in literals:
            found.append(f"{name} {operator} ({', '.join(map(str, literals))})")
        elif cells.is_texts(own[1]) and not context.converter.date_format:
            found += _on_plain_spellings(name, operator, values)
    return found


def _comparisons(node: Node) -> list[tuple[Node, str, list[Node]]]:
    if isinstance(node, exp.Between):
        return [(node.this, ">=", [node.args["low"]]), (node.this, "<=", [node.args["high"]])]
    if isinstance(node, exp.In) and node.expressions:
        return [(node.this, "IN", node.expressions)]
    if operator := {exp.EQ: "=", **ORDERS}.get(type(node)):
        left, right = node.this, node.expression
        return [(left, operator, [right]), (right, _MIRRORED[operator], [left])]
    return []


def _literal(value: object, kind: pa.DataType, operator: str) -> str | None:
    """The value in Spark SQL, if Spark compares it with a column of this type as we do."""
    if isinstance(value, bool):
        return str(value) if kind == pa.bool_() else None
    if isinstance(value, int | Decimal):
        return str(value) if cells.is_number(kind) else None
    if cells.is_texts(kind):  # a database may put text in another order
        is_same = isinstance(value, str) and operator in ("=", "IN") and is_plain_text(value)
        return spark_literal(str(value)) if is_same else None
    if not (pa.types.is_date(kind) or pa.types.is_timestamp(kind)):
        return None
    if isinstance(value, datetime):
        return f"TIMESTAMP '{value}'"
    if isinstance(value, date):
        return f"DATE '{value}'"
    if not (isinstance(value, str) and re.fullmatch(_INSTANT, value)):
        return None
    # Under IN, Spark would compare a date with quoted text as text.
    return f"CAST('{value}' AS {_spark_type(kind)})"


def _spark_type(kind: pa.DataType) -> str:
    if pa.types.is_date(kind):
        return "DATE"
    return "TIMESTAMP" if kind.tz else "TIMESTAMP_NTZ"


def _on_plain_spellings(name: str, operator: str, values: list[object]) -> list[str]:
    """Text that we read as a number or a day can be skipped where it has the usual spelling."""
    if all(type(value) is int for value in values):
        pattern, subject, literals = _WHOLE_NUMBER, f"try_cast({name} AS int)", map(str, values)
    elif all(re.match(_DAY, str(value)) for value in values):
        pattern, subject, literals = _DAY, name, map("'{}'".format, values)
    else:
        return []
    return [f"IF({name} RLIKE '{pattern}', {subject} {operator} ({', '.join(literals)}), true)"]
