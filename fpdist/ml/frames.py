"""A model on Spark: from a DataFrame of baskets, and to DataFrames of results."""

from dataclasses import dataclass, replace
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T

from fpdist.columns import ITEMS, ROWS_WITHOUT_KEY, WEIGHT
from fpdist.engine.dataset import Dataset
from fpdist.engine.spark import compat
from fpdist.engine.spark.dataset import SparkDataset, small_frame
from fpdist.errors import UsageError
from fpdist.inputs.spark import columns
from fpdist.inputs.spark.columns import column
from fpdist.model.model import Model
from fpdist.settings import Settings


@dataclass(frozen=True)
class Frames:
    """The session, and the types that Spark gives the items and the segments."""

    spark: SparkSession
    items: T.ArrayType
    segments: list[T.StructField]

    @classmethod
    def of(cls, spark: SparkSession, model: Model) -> "Frames":
        *segments, items, _, _ = compat.spark_schema(model.schema().no_itemsets().schema).fields
        return cls(spark, cast(T.ArrayType, items.dataType), segments)

    def large(self, batches: Dataset[pa.RecordBatch], schema: pa.Schema) -> DataFrame:
        """The columns of the batches that are in the schema, with MLlib's nullability."""
        fields = compat.spark_schema(schema).fields[len(self.segments) :]
        for field in fields:
            field.nullable = field.name == "lift"
            if isinstance(field.dataType, T.ArrayType):
                field.dataType = self.items
        chosen = batches.map(lambda batch: batch.select(schema.names))
        return cast(SparkDataset[Any], chosen).to_frame(T.StructType([*self.segments, *fields]))

    def small(self, table: pa.Table) -> DataFrame:
        return small_frame(self.spark, table)


def fit(
    frame: DataFrame, settings: Settings, items_col: str = ITEMS, **options: Any
) -> tuple[Model, Frames]:
    items, kind = columns.items_field(frame, items_col)
    kind = T.ArrayType(columns.concrete(kind.elementType), kind.containsNull)
    segments = columns.segment_fields(frame, settings.segment_cols)
    settings = replace(settings, segment_cols=tuple(found.name for found in segments))

    wanted = [items.cast(kind).alias(ITEMS), *columns.inner_segments(segments)]
    if settings.weight_col:
        weight = columns.field(frame, settings.weight_col, "weight_col")
        if not isinstance(weight.dataType, T.NumericType):
            raise UsageError(
                f"`weight_col` must hold numbers, but its type is {weight.dataType.simpleString()}."
            )
        wanted.append(column(weight.name).alias(WEIGHT))
    if ROWS_WITHOUT_KEY in frame.columns:
        wanted.append(frame[ROWS_WITHOUT_KEY])
    baskets = frame.select(*wanted)
    schema = compat.arrow_schema(baskets.schema)
    model = Model.fit(SparkDataset.of(baskets), schema, settings, **options)
    return model, Frames(frame.sparkSession, kind, segments)
