"""Rows as lines of CSV or JSON. Both engines format here, so both write the same bytes."""

import base64
import json
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_AMBIGUOUS_ITEM = r'[,{}"]|^\s|\s$|^$'
_AMBIGUOUS_CELL = r'[,"\r\n]|^$'
_NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}

Spell = Callable[[pa.Array], pa.Array]


class Format(NamedTuple):
    head: Callable[[Sequence[str]], bytes]
    lines: Callable[[pa.RecordBatch], pa.Array]


def as_text(values: pa.Array) -> pa.Array:
    """Values of any type as people write them. A null stays null."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_text(values.dictionary).take(values.indices)
    if pa.types.is_nested(kind) or pa.types.is_duration(kind) or _is_bytes(kind):
        return _in_python(_python_text, values)
    texts = values.cast(pa.string())
    if pa.types.is_floating(kind):
        texts = pc.replace_substring_regex(texts, r"^-?\d+$", r"\0.0")  # or it reads as an integer
        spelled = pa.array(_NOT_FINITE.values()).take(pc.index_in(texts, pa.array([*_NOT_FINITE])))
        return pc.coalesce(spelled, texts)
    if pa.types.is_timestamp(kind):  # the same whatever its unit
        return pc.replace_substring_regex(texts, r" ([\d:]+)(?:\.0+(\D|$))?", r"T\1\2")
    return texts


def joined(lists: pa.Array, spell: Spell, separator: str, null: str | None = None) -> pa.Array:
    """Each list as one text, without its nulls unless `null` spells them."""
    texts = _each_distinct(
        spell, lists.values[lists.offsets[0].as_py() : lists.offsets[-1].as_py()]
    )
    texts = texts.fill_null(null) if null else texts
    offsets = pc.subtract(lists.offsets, lists.offsets[0]).cast(pa.int32())
    if texts.null_count:
        kept = pc.cumulative_sum(texts.is_valid().cast(pa.int32()))
        offsets = pa.concat_arrays([pa.array([0], pa.int32()), kept]).take(offsets)
    whole = pc.binary_join(pa.ListArray.from_arrays(offsets, texts.drop_null()), separator)
    return pc.if_else(lists.is_valid(), whole, None) if lists.null_count else whole


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def _csv_head(names: Sequence[str]) -> bytes:
    line = ",".join(_csv_cells(pa.array(names, pa.string())).to_pylist()) + "\n"
    return line.encode("utf-8-sig")  # without the mark, Excel does not assume UTF-8


def _csv_lines(rows: pa.RecordBatch) -> pa.Array:
    return pc.binary_join_element_wise(*map(_csv_cells, rows.columns), ",")


def _csv_cells(values: pa.Array) -> pa.Array:
    """Lists become {milk, "x,y"}: the brace keeps a spreadsheet from reading 007 or =1+1."""
    if is_list(values.type):
        items = joined(values, lambda some: _quoted(as_text(some), _AMBIGUOUS_ITEM), ", ")
        return _quoted(_between("{", items, "}"), _AMBIGUOUS_CELL).fill_null("")

    def spell(some: pa.Array) -> pa.Array:
        if _is_number(some.type):
            return as_text(some)
        return _quoted(pc.replace_substring_regex(as_text(some), _FORMULA, r"'\1"), _AMBIGUOUS_CELL)

    return _each_distinct(spell, values).fill_null("")


def _json_lines(rows: pa.RecordBatch) -> pa.Array:
    parts: list[str | pa.Array] = []
    for name, values in zip(rows.schema.names, rows.columns, strict=True):
        parts += [("," if parts else "{") + json.dumps(name, ensure_ascii=False) + ":"]
        if is_list(values.type):
            cells = _between("[", joined(values, _json_values, ",", "null"), "]")
        else:
            cells = _each_distinct(_json_values, values)
        parts.append(cells.fill_null("null"))
    return pc.binary_join_element_wise(*parts, "}", "")


def _json_values(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_nested(kind):
        return _in_python(_python_json, values)
    if _is_bytes(kind):
        return _in_python(lambda content: f'"{base64.b64encode(content).decode()}"', values)
    texts = as_text(values)
    if pa.types.is_floating(kind):  # JSON has no infinity
        return pc.if_else(pc.is_finite(values), texts, _between('"', texts, '"'))
    if _is_number(kind) or pa.types.is_boolean(kind):
        return texts
    special = pc.match_substring_regex(texts, r'["\\\x00-\x1f]').fill_null(False)
    escaped = _in_python(_python_json, texts.filter(special))
    return pc.replace_with_mask(_between('"', texts, '"'), special, escaped)


def _each_distinct(spell: Spell, values: pa.Array) -> pa.Array:
    if pa.types.is_nested(values.type) or pa.types.is_null(values.type):
        return spell(values)
    coded = values.dictionary_encode()
    return spell(coded.dictionary).take(coded.indices)


def _quoted(texts: pa.Array, pattern: str) -> pa.Array:
    quoted = _between('"', pc.replace_substring(texts, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(texts, pattern), quoted, texts)


def _between(opening: str, texts: pa.Array, closing: str) -> pa.Array:
    return pc.binary_join_element_wise(opening, texts, closing, "")


def _in_python(spell: Callable[[Any], str], values: pa.Array) -> pa.Array:
    return pa.array([v if v is None else spell(v) for v in values.to_pylist()], pa.string())


def _python_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return _python_json(value) if isinstance(value, dict | list) else str(value)


def _python_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def _is_number(kind: pa.DataType) -> bool:
    return any(
        test(kind) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )


def _is_bytes(kind: pa.DataType) -> bool:
    tests = pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary
    return any(test(kind) for test in tests)


FORMATS = {"csv": Format(_csv_head, _csv_lines), "jsonl": Format(lambda _: b"", _json_lines)}
