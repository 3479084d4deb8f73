"""A model on Spark: from a DataFrame of baskets, and to DataFrames of results."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import types as T

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark import compat
from fpdist.engine.spark.dataset import SparkDataset, small_frame
from fpdist.errors import UsageError
from fpdist.inputs import frame_columns as columns
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.column_names import fold
from fpdist.inputs.frames import description_of
from fpdist.inputs.pipeline import from_frame, read_item_table
from fpdist.inputs.recipe import ATTRIBUTES, BASKETS, Recipe
from fpdist.store.findings import LargeTable


@dataclass(frozen=True)
class Frames:
    spark: SparkSession
    items: T.ArrayType | None = None
    """The type of the baskets that were fitted, which MLlib gives its lists of items too."""

    def large(
        self, batches: Dataset[pa.RecordBatch], schema: pa.Schema, as_mllib: int | None = None
    ) -> DataFrame:
        """The schema's columns. Those from `as_mllib` on have MLlib's types and nullability."""
        fields = compat.spark_schema(schema).fields
        for field in [] if as_mllib is None else fields[as_mllib:]:
            field.nullable = field.name == "lift"
            if self.items and isinstance(field.dataType, T.ArrayType):
                field.dataType = self.items
        chosen = batches.map(lambda batch: batch.select(schema.names))
        return cast(SparkDataset[Any], chosen).to_frame(T.StructType(fields))

    def of(self, table: LargeTable) -> DataFrame:
        return self.large(table.batches, table.schema)

    def small(self, table: pa.Table) -> DataFrame:
        return small_frame(self.spark, table)


def baskets_in(
    frame: DataFrame,
    items_col: str,
    given: Mapping[str, Any],
    like: Mapping[str, Any] | None = None,
) -> Baskets:
    """`given` has the options that name other columns to read, such as `weight_col`.

    `like` describes the baskets that these are to be matched with.
    """
    if like and is_raw(frame, items_col, like):
        return from_frame(frame, Recipe(layout=ATTRIBUTES, **given), like)
    if like and not _has_array(frame, items_col) and _was_made_from_rows(like):
        return from_frame(frame, Recipe(**given), like)
    columns.items_field(frame, items_col)
    baskets = from_frame(frame, Recipe(layout=BASKETS, items_col=items_col, **given), like)
    made = description_of(columns.field(frame, items_col, "items_col"))
    return replace(baskets, description=made) if made else baskets


def _has_array(frame: DataFrame, name: str) -> bool:
    arrays = (field for field in frame.schema if isinstance(field.dataType, T.ArrayType))
    return any(fold(field.name) == fold(name) for field in arrays)


def _was_made_from_rows(like: Mapping[str, Any]) -> bool:
    """Whether the mined baskets were order lines, one-hot columns or joined texts."""
    return like.get("layout", BASKETS) != BASKETS or "item_sep" in like


def is_raw(frame: DataFrame, items_col: str, like: Mapping[str, Any]) -> bool:
    """Whether the frame has attributes, still to be cut like those of a model."""
    if "attributes" not in like:
        return False
    if fold(items_col) not in map(fold, frame.columns):
        return True
    cuts = description_of(columns.field(frame, items_col, "items_col")).get("attributes", {})
    for name in cuts.keys() & like["attributes"].keys():
        if cuts[name] != like["attributes"][name]:
            raise UsageError(
                f"These baskets have other ranges of {name!r} than those that they are to be "
                "matched with. Give the rows as they are, without baskets_from_attributes."
            )
    return False


def item_table(
    spark: SparkSession, item_info: Any, options: Mapping[str, Any] | None = None
) -> pa.Table | None:
    """From a DataFrame, the name of a catalog table, or a path."""
    if isinstance(item_info, str):
        if not (re.fullmatch(r"[\w.`]+", item_info) and _is_table(spark, item_info)):
            return read_item_table(item_info, options, spark if compat.is_classic(spark) else None)
        item_info = spark.table(item_info)
    if not hasattr(item_info, "sparkSession"):
        return read_item_table(item_info, options)
    schema = compat.arrow_schema(item_info.schema)
    batches = SparkDataset.of(item_info).collect()
    rows = pa.Table.from_batches(batches).cast(schema) if batches else schema.empty_table()
    return read_item_table(rows, options)


def _is_table(spark: SparkSession, name: str) -> bool:
    try:
        return spark.catalog.tableExists(name)
    except PySparkException:
        return False
