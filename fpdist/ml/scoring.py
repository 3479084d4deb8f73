"""Adding predictions or recommendations to a DataFrame of baskets."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fpdist.columns import ITEMS, segment_column
from fpdist.engine.spark import compat, worker
from fpdist.errors import DataError, UsageError
from fpdist.inputs.items import Cleaning
from fpdist.inputs.like import attribute_baskets, known_attributes
from fpdist.inputs.spark import columns
from fpdist.inputs.spark.columns import column
from fpdist.ml.frames import is_raw
from fpdist.model.model import Model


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

    def score(arrays: Any) -> Iterator[pa.Array]:
        """In pieces, since a batch's predictions can be far larger than its baskets."""
        items, *keys = arrays
        return scorer.value.column(pa.table([read(items), *keys], names), k, fill)

    def task(step: Any) -> Any:
        return worker.shipped(worker.read_batches, [step])

    if arrow_udf := compat.arrow_udf():
        run = task(lambda _, batches: (a for batch in batches for a in score(batch.flatten())))

        def udf(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
            yield from run(batches)

        named = (column.alias(name) for column, name in zip(inputs, names, strict=True))
        return frame.withColumn(name, arrow_udf(udf, result.dataType)(F.struct(*named)))

    # Older Sparks have no such function, so there every column passes through Arrow, unchanged.
    def append(_: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            done = 0
            for piece in score(batch.columns[: len(names)]):
                arrays = [*batch.slice(done, len(piece)).columns[len(names) :], piece]
                done += len(piece)
                yield pa.record_batch(arrays, [str(index) for index in range(len(arrays))])

    schema = T.StructType([*frame.schema.fields, result])
    wide = frame.select(*inputs, "*")
    return wide.toDF(*(f"c{index}" for index in range(len(wide.columns)))).mapInArrow(
        task(append), schema
    )
