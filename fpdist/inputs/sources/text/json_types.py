"""The types of JSON's values. Those of any parts of an input add up to the same, in any order."""

from collections.abc import Iterable
from functools import reduce
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

# Until all values are seen, int32 stands for integers that a double could hold too.
_SHORT, _LONG = pa.int32(), pa.int64()
_EXACT_IN_A_DOUBLE = 1 << 53


class Inexact(Exception):
    """Arrow has read as a double what may be a long integer."""


def of_values(values: Iterable[Any]) -> pa.DataType:
    """Of values as Python's json module gives them."""
    values = [value for value in values if value is not None]
    kinds = set(map(type, values))
    if kinds == {dict}:
        names = sorted(set(chain.from_iterable(values)))
        return pa.struct([(name, of_values(v.get(name) for v in values)) for name in names])
    if kinds == {list}:
        return pa.list_(of_values(chain.from_iterable(values)))
    largest = max((abs(value) for value in values if type(value) is int), default=0)
    scalars = {bool: pa.bool_(), int: _of_integers(largest), float: pa.float64()}
    return reduce(widest, (scalars.get(kind, pa.string()) for kind in kinds), pa.null())


def of_array(values: pa.Array) -> pa.DataType:
    """Of values as Arrow's reader gives them, which takes some texts for timestamps."""
    kind = values.type
    if pa.types.is_struct(kind):
        fields = zip(kind, values.flatten(), strict=True)
        return pa.struct(sorted((field.name, of_array(each)) for field, each in fields))
    if pa.types.is_list(kind):
        return pa.list_(of_array(values.flatten()))
    if kind not in (pa.int64(), pa.float64()):
        return kind if kind in (pa.null(), pa.bool_()) else pa.string()
    largest = max(abs(end or 0) for end in pc.min_max(values).as_py().values())
    if kind == pa.float64() and largest >= _EXACT_IN_A_DOUBLE:
        raise Inexact
    return _of_integers(largest) if kind == pa.int64() else kind


def widest(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    """The type that holds the values of both: text, if no other does."""
    if one == other or pa.null() in (one, other):
        return other if one == pa.null() else one
    if pa.types.is_struct(one) and pa.types.is_struct(other):
        kinds = {field.name: field.type for field in one}
        kinds |= {f.name: widest(kinds.get(f.name, pa.null()), f.type) for f in other}
        return pa.struct(sorted(kinds.items()))
    if pa.types.is_list(one) and pa.types.is_list(other):
        return pa.list_(widest(one.value_type, other.value_type))
    if _SHORT in (one, other) and {one, other} <= {_SHORT, _LONG, pa.float64()}:
        return other if one == _SHORT else one
    return pa.string()


def settled(kind: pa.DataType) -> pa.DataType:
    """The type to read the values in, once all have been seen."""
    if pa.types.is_struct(kind) and kind.num_fields:
        return pa.struct([(field.name, settled(field.type)) for field in kind])
    if pa.types.is_list(kind):
        return pa.list_(settled(kind.value_type))
    return _LONG if kind == _SHORT else pa.string() if kind in (pa.null(), pa.struct([])) else kind


def _of_integers(largest: int) -> pa.DataType:
    if largest <= _EXACT_IN_A_DOUBLE:
        return _SHORT
    return _LONG if largest < 1 << 63 else pa.string()
