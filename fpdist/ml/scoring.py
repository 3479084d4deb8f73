"""Adding predictions or recommendations to a DataFrame of baskets."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fpdist.columns import ITEMS, segment_column
from fpdist.engine.spark import compat, worker
from fpdist.errors import DataError, UsageError
from fpdist.inputs import frame_columns as columns
from fpdist.inputs.cleaning import Cleaning
from fpdist.inputs.frame_columns import column
from fpdist.inputs.layouts.scoring import attribute_baskets, known_attributes
from fpdist.ml.frames import is_raw
from fpdist.model.model import Model

Score = Callable[[Sequence[pa.Array]], Iterator[pa.Array]]
"""From a batch's items and segment columns to its new column, in pieces."""


def _keys(frame: DataFrame, segments: Sequence[T.StructField]) -> list[Column]:
    """The segment columns, if their types can match the model's."""
    keys = []
    for found, wanted in zip(
        columns.segment_fields(frame, [s.name for s in segments]), segments, strict=True
    ):
        given_key = frame.schema[found.name].dataType
        _check_match(f"The values of {found.name!r}", given_key, wanted.dataType)
        keys.append(column(found.name))
    return keys


def _check_match(what: str, given: T.DataType, wanted: T.DataType) -> None:
    both_numbers = isinstance(given, T.NumericType) and isinstance(wanted, T.NumericType)
    if not (both_numbers or isinstance(given, T.NullType | type(wanted))):
        raise DataError(
            f"{what} have the type {given.simpleString()}, which cannot match the model's "
            f"{wanted.simpleString()}. Cast them to that type."
        )


def scored(
    model: Model, frame: DataFrame, items_col: str, name: str, k: int | None, fill: bool = False
) -> DataFrame:
    """The frame with a column of k recommendations or, without a k, of all predicted items."""
    kinds = [pa.list_(model.raw_item_type), *model.dictionary.segments.schema.types]
    wanted = pa.schema(zip([ITEMS, *model.settings.segment_cols], kinds, strict=True))
    raw, *segments = compat.spark_schema(wanted).fields
    like = model.manifest.input
    read: Callable[[pa.Array], pa.Array] = Cleaning.of(like).baskets
    if is_raw(frame, items_col, like):
        items = F.struct(*map(column, known_attributes(frame.columns, like)))
        read = partial(attribute_baskets, like)
    else:
        items, given = columns.items_field(frame, items_col)
        kind = cast(T.ArrayType, raw.dataType).elementType
        _check_match("The baskets' items", given.elementType, kind)
    inputs = [items, *_keys(frame, segments)]
    if name.lower() in map(str.lower, frame.columns):
        raise UsageError(f"The baskets already have a column {name!r}. Rename or drop it.")
    scorer = model.shared_scorer
    (result,) = compat.spark_schema(pa.schema([(name, model.scorer.column_type(k, fill))])).fields
    names = [ITEMS, *map(segment_column, range(len(inputs) - 1))]

    def score(arrays: Sequence[pa.Array]) -> Iterator[pa.Array]:
        """In pieces, since a batch's predictions can be far larger than its baskets."""
        items, *keys = arrays
        return scorer.value.column(pa.table([read(items), *keys], names), k, fill)

    named = dict(zip(names, inputs, strict=True))
    if compat.arrow_udf():
        return _by_arrow_udf(frame, named, score, result)
    return _by_map_in_arrow(frame, named, score, result)


def _by_arrow_udf(
    frame: DataFrame, inputs: Mapping[str, Column], score: Score, result: T.StructField
) -> DataFrame:
    """The frame with the `result` that `score` makes of the `inputs`. Only those leave the JVM."""

    def score_each(_: int, structs: Iterator[pa.StructArray]) -> Iterator[pa.Array]:
        return (piece for struct in structs for piece in score(struct.flatten()))

    task: Any = worker.shipped(worker.read_batches, [score_each])

    def udf(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:  # Spark reads these annotations
        yield from task(batches)

    struct = F.struct(*(column.alias(name) for name, column in inputs.items()))
    return frame.withColumn(result.name, compat.arrow_udf()(udf, result.dataType)(struct))


def _by_map_in_arrow(
    frame: DataFrame, inputs: Mapping[str, Column], score: Score, result: T.StructField
) -> DataFrame:
    """The same for older Sparks, where every column has to pass through Arrow, unchanged."""
    leading = len(inputs)

    def append(_: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            done = 0
            for piece in score(batch.columns[:leading]):
                arrays = [*batch.slice(done, len(piece)).columns[leading:], piece]
                done += len(piece)
                yield pa.record_batch(arrays, [str(index) for index in range(len(arrays))])

    wide = frame.select(*inputs.values(), "*")
    numbered = wide.toDF(*(f"c{index}" for index in range(len(wide.columns))))  # names may repeat
    task: Any = worker.shipped(worker.read_batches, [append])
    return numbered.mapInArrow(task, T.StructType([*frame.schema.fields, result]))
