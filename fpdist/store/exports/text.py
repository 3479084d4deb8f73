"""Rows as lines of CSV or JSON. Both engines format here, so both write the same bytes."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.store.spelling import (
    as_text,
    each_distinct,
    in_python,
    is_bytes,
    is_list,
    joined,
    python_json,
)

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_AMBIGUOUS_ITEM = r'[,{}"]|^\s|\s$|^$'
_AMBIGUOUS_CELL = r'[,"\r\n]|^$'


class Format(NamedTuple):
    head: Callable[[Sequence[str]], bytes]
    lines: Callable[[pa.RecordBatch], pa.Array]


def _csv_head(names: Sequence[str]) -> bytes:
    line = ",".join(_csv_cells(pa.array(names, pa.string())).to_pylist()) + "\n"
    return line.encode("utf-8-sig")  # without the mark, Excel does not assume UTF-8


def _csv_lines(rows: pa.RecordBatch) -> pa.Array:
    return pc.binary_join_element_wise(*map(_csv_cells, rows.columns), ",")


def _csv_cells(values: pa.Array) -> pa.Array:
    if is_list(values.type):
        return _quoted(_in_braces(values), _AMBIGUOUS_CELL).fill_null("")

    def spell(some: pa.Array) -> pa.Array:
        if _is_number(some.type):
            return as_text(some)
        return _quoted(pc.replace_substring_regex(as_text(some), _FORMULA, r"'\1"), _AMBIGUOUS_CELL)

    return each_distinct(spell, values).fill_null("")


def _in_braces(lists: pa.Array) -> pa.Array:
    """A list becomes {milk, "x,y"}, and a list of lists {tea, milk} > {jam}.

    The brace keeps a spreadsheet from reading 007 as a number, or =1+1 as a formula.
    """
    if is_list(lists.type.value_type):
        return joined(lists, _in_braces, " > ")
    items = joined(lists, lambda some: _quoted(as_text(some), _AMBIGUOUS_ITEM), ", ")
    return _between("{", items, "}")


def _json_lines(rows: pa.RecordBatch) -> pa.Array:
    parts: list[str | pa.Array] = []
    for name, values in zip(rows.schema.names, rows.columns, strict=True):
        opening = "," if parts else "{"
        parts.append(f"{opening}{json.dumps(name, ensure_ascii=False)}:")
        parts.append(each_distinct(_json_values, values).fill_null("null"))
    return pc.binary_join_element_wise(*parts, "}", "")


def _json_values(values: pa.Array) -> pa.Array:
    kind = values.type
    if is_list(kind):
        return _between("[", joined(values, _json_values, ",", "null"), "]")
    if pa.types.is_nested(kind):
        return in_python(python_json, values)
    if is_bytes(kind):
        return in_python(lambda content: f'"{base64.b64encode(content).decode()}"', values)
    texts = as_text(values)
    if pa.types.is_floating(kind):  # JSON has no infinity
        return pc.if_else(pc.is_finite(values), texts, _between('"', texts, '"'))
    if _is_number(kind) or pa.types.is_boolean(kind):
        return texts
    special = pc.match_substring_regex(texts, r'["\\\x00-\x1f]').fill_null(False)
    escaped = in_python(python_json, texts.filter(special))
    return pc.replace_with_mask(_between('"', texts, '"'), special, escaped)


def _quoted(texts: pa.Array, pattern: str) -> pa.Array:
    """Put those texts in quotes that match the pattern."""
    quoted = _between('"', pc.replace_substring(texts, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(texts, pattern), quoted, texts)


def _between(opening: str, texts: pa.Array, closing: str) -> pa.Array:
    return pc.binary_join_element_wise(opening, texts, closing, "")


def _is_number(kind: pa.DataType) -> bool:
    return any(
        test(kind) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )


FORMATS = {"csv": Format(_csv_head, _csv_lines), "jsonl": Format(lambda _: b"", _json_lines)}
