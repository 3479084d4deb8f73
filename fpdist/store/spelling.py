"""Arrow values of any type as text, for exports to write and to sort by."""

import json
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_NOT_FINITE = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}

Spell = Callable[[pa.Array], pa.Array]
"""From values to a text for each."""


def as_text(values: pa.Array) -> pa.Array:
    """Values of any type as people write them. A null stays null."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        return as_text(values.dictionary).take(values.indices)
    if pa.types.is_nested(kind) or pa.types.is_duration(kind) or is_bytes(kind):
        return in_python(_python_text, values)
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
    texts = each_distinct(spell, lists.values[lists.offsets[0].as_py() : lists.offsets[-1].as_py()])
    texts = texts.fill_null(null) if null else texts
    offsets = pc.subtract(lists.offsets, lists.offsets[0]).cast(pa.int32())
    if texts.null_count:
        kept = pc.cumulative_sum(texts.is_valid().cast(pa.int32()))
        offsets = pa.concat_arrays([pa.array([0], pa.int32()), kept]).take(offsets)
    whole = pc.binary_join(pa.ListArray.from_arrays(offsets, texts.drop_null()), separator)
    return pc.if_else(lists.is_valid(), whole, None) if lists.null_count else whole


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def each_distinct(spell: Spell, values: pa.Array) -> pa.Array:
    """The same as `spell(values)`, but each distinct value is spelled only once."""
    if pa.types.is_nested(values.type) or pa.types.is_null(values.type):
        return spell(values)
    coded = values.dictionary_encode()
    return spell(coded.dictionary).take(coded.indices)


def in_python(spell: Callable[[Any], str], values: pa.Array) -> pa.Array:
    return pa.array([v if v is None else spell(v) for v in values.to_pylist()], pa.string())


def _python_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return python_json(value) if isinstance(value, dict | list) else str(value)


def python_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def is_bytes(kind: pa.DataType) -> bool:
    tests = pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary
    return any(test(kind) for test in tests)
