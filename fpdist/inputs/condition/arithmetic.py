"""Numbers as Spark SQL treats them: exact, unless one of them is a floating-point number."""

from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.convert import EXACT

_WIDE = pa.decimal256(EXACT.precision, EXACT.scale)


def in_one_type(*values: pa.Array) -> list[pa.Array]:
    """Values of other kinds than numbers pass as they are."""
    types = [each.type for each in values]
    if not all(map(cells.is_number, types)):
        return list(values)
    if any(map(pa.types.is_floating, types)):
        return list(map(cells.as_doubles, values))
    if all(pa.types.is_integer(type) and type != pa.uint64() for type in types):
        return [each.cast(pa.int64()) for each in values]
    return list(map(_exact, values))


def comparable(*values: pa.Array) -> list[pa.Array]:
    """In Spark, NaN equals itself and is above every number."""
    return [
        pc.if_else(pc.is_nan(each), float("inf"), each) if each.type == pa.float64() else each
        for each in in_one_type(*values)
    ]


def calculate(operation: Callable[..., pa.Array], left: pa.Array, right: pa.Array) -> pa.Array:
    left, right = in_one_type(left, right)
    try:
        if left.type != EXACT:
            return operation(left, right)
        return _exact(operation(left.cast(_WIDE), right.cast(_WIDE)))
    except pa.ArrowInvalid:
        raise DataError(
            "A calculation in `where` or `value_col` gives a number that is too large."
        ) from None


def divide(left: pa.Array, right: pa.Array) -> pa.Array:
    """Null for a division by zero."""
    left, right = in_one_type(left, right)
    if left.type == pa.int64():
        left, right = cells.as_doubles(left), cells.as_doubles(right)
    return calculate(pc.divide, left, _unless_zero(right))


def remainder(left: pa.Array, right: pa.Array) -> pa.Array:
    times = calculate(pc.divide, left, _unless_zero(right))
    return calculate(pc.subtract, left, calculate(pc.multiply, truncate(times), right))


def as_integers(values: pa.Array) -> pa.Array:
    try:
        return truncate(values).cast(pa.int64())
    except pa.ArrowInvalid:
        raise DataError("A cast in `where` meets a number that no integer can hold.") from None


def truncate(values: pa.Array) -> pa.Array:
    if pa.types.is_integer(values.type):
        return values
    return pc.round(values, round_mode="towards_zero")


def _unless_zero(values: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(pc.sign(values), 0), pa.scalar(None, values.type), values)


def _exact(values: pa.Array) -> pa.Array:
    if getattr(values.type, "scale", 0) > EXACT.scale:
        values = pc.round(values, EXACT.scale)
    return values.cast(EXACT)
