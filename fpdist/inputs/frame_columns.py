"""Finding and checking the columns of a DataFrame of baskets."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fpdist.columns import segment_column
from fpdist.errors import UsageError
from fpdist.inputs.column_names import backticked, find_column


def column(name: str) -> Column:
    """The column of exactly this name, whatever dots or backticks it has."""
    return F.col(backticked(name))


def field(frame: DataFrame, name: str, option: str) -> T.StructField:
    return frame.schema[find_column(frame.columns, name, option)]


def is_plain(kind: T.DataType) -> bool:
    return isinstance(kind, T.AtomicType | T.NullType) and kind.typeName() != "variant"


def _is_item(kind: T.DataType) -> bool:
    return is_plain(kind) or isinstance(kind, T.StructType)


def concrete(kind: T.DataType) -> T.DataType:
    """Spark gives a column of nothing but nulls a type that cannot be stored."""
    return T.StringType() if isinstance(kind, T.NullType) else kind


def items_field(frame: DataFrame, name: str) -> tuple[Column, T.ArrayType]:
    found = field(frame, name, "items_col")
    kind = found.dataType
    if not (isinstance(kind, T.ArrayType) and _is_item(kind.elementType)):
        raise UsageError(
            f"The column {found.name!r} has the type {kind.simpleString()}, but `items_col` must "
            "be an array of plain values, such as text or numbers. For a row per item, use "
            "fpdist.baskets_from_long first."
        )
    return column(found.name), kind


def segment_fields(frame: DataFrame, names: Sequence[str]) -> list[T.StructField]:
    fields = [field(frame, name, "segment_cols") for name in names]
    for found in fields:
        if not is_plain(found.dataType):
            raise UsageError(
                f"`segment_cols` names {found.name!r}, a {found.dataType.simpleString()}, but a "
                "segment must be a plain value, such as text, a number or a date."
            )
    return [T.StructField(found.name, concrete(found.dataType)) for found in fields]


def inner_segments(fields: Sequence[T.StructField]) -> list[Column]:
    return [
        column(found.name).cast(found.dataType).alias(segment_column(index))
        for index, found in enumerate(fields)
    ]
