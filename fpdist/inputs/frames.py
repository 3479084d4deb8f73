"""DataFrames in the other layouts, as a row per basket with an array column `items`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from fpdist.columns import CUSTOMER, ITEMS, VALUE, WEIGHT, key_column, segment_column
from fpdist.engine.spark.compat import spark_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.errors import UsageError, explained
from fpdist.inputs import cells
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.column_names import as_names
from fpdist.inputs.pipeline import from_frame
from fpdist.inputs.recipe import ATTRIBUTES, LONG, ONE_HOT, Recipe

_DESCRIPTION = "fpdist"


def baskets_from_long(
    frame: DataFrame,
    basket_col: str | Sequence[str],
    item_col: str,
    *,
    segment_cols: str | Sequence[str] = (),
    weight_col: str | None = None,
    value_col: str | None = None,
    customer_col: str | None = None,
    ignore_case: bool = False,
    **options: Any,
) -> DataFrame:
    """Group a row per item into a row per basket: its key, the named columns and `items`.

    Several basket columns make a compound key. Rows with a null in the key are left out.
    `value_col`, a column or a formula, becomes an array beside the items: under the column's name,
    or as `value`.
    `options` are the reading options of `fpdist.mine`, such as `basket_field` and `where`.
    """
    options |= {"basket_col": basket_col, "item_col": item_col, "value_col": value_col}
    options |= {"ignore_case": ignore_case, "layout": LONG}
    return _as_baskets(frame, segment_cols, weight_col, customer_col, options)


def baskets_from_one_hot(
    frame: DataFrame,
    index_col: str | int | None = None,
    *,
    segment_cols: str | Sequence[str] = (),
    weight_col: str | None = None,
    customer_col: str | None = None,
    ignore_case: bool = False,
    **options: Any,
) -> DataFrame:
    """Turn a column per item into `items`, beside the index, segment and weight columns.

    True, yes and numbers above 0 mean present. False, no, 0, empty and null mean absent.
    `options` are the reading options of `fpdist.mine`, such as `ignore_col` and `where`.
    """
    options |= {"index_col": index_col, "ignore_case": ignore_case, "layout": ONE_HOT}
    return _as_baskets(frame, segment_cols, weight_col, customer_col, options)


def baskets_from_attributes(
    frame: DataFrame,
    columns: str | Sequence[str] = (),
    *,
    bins: Mapping[str, int | Sequence[float]] | None = None,
    index_col: str | int | None = None,
    segment_cols: str | Sequence[str] = (),
    weight_col: str | None = None,
    customer_col: str | None = None,
    ignore_case: bool = False,
    **options: Any,
) -> DataFrame:
    """Turn each cell into an item, column=value, beside the columns that are not mined.

    This reads the frame once, to choose the cuts of its numbers. They go along in the metadata of
    `items`, so a model that is fitted on it scores raw rows with the same cuts.
    """
    options |= {"columns": columns, "bins": bins, "index_col": index_col}
    options |= {"ignore_case": ignore_case, "layout": ATTRIBUTES}
    return _as_baskets(frame, segment_cols, weight_col, customer_col, options)


def _as_baskets(
    frame: DataFrame,
    segment_cols: str | Sequence[str],
    weight_col: str | None,
    customer_col: str | None,
    options: dict[str, Any],
) -> DataFrame:
    """The recipe goes along in the metadata of `items`, for a model to read new rows by."""
    columns = {"segment_cols": as_names(segment_cols), "weight_col": weight_col}
    with explained(str):
        recipe = Recipe.of(**options, **columns, customer_col=customer_col)
        baskets = from_frame(frame, recipe, keep_key=True)
    recorded = json.dumps(baskets.description)
    return as_frame(baskets, frame.columns).withMetadata(ITEMS, {_DESCRIPTION: recorded})


def description_of(field: T.StructField) -> dict[str, Any]:
    """How a column of items was made, if by one of the functions above."""
    return dict(json.loads(field.metadata.get(_DESCRIPTION, "{}")))


def as_frame(baskets: Baskets, columns: Sequence[str] = ()) -> DataFrame:
    """Baskets that are on Spark, under the input's own names for their columns."""
    inner = {name: key_column(n) for n, name in enumerate(baskets.key_cols)}
    inner |= {name: segment_column(n) for n, name in enumerate(baskets.segment_cols)}
    inner |= {baskets.weight_col: WEIGHT} if baskets.weight_col is not None else {}
    inner |= {baskets.customer_col: CUSTOMER} if baskets.customer_col is not None else {}
    if any(name.lower() == ITEMS for name in inner):
        raise UsageError(f"The name {ITEMS!r} is for the baskets' items. Rename that column.")
    inner[ITEMS] = ITEMS
    if baskets.value_col is not None:
        is_column = baskets.value_col in columns and baskets.value_col not in inner
        inner[baskets.value_col if is_column else VALUE] = VALUE

    def renamed(batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch([cells.plain(batch[name]) for name in inner.values()], list(inner))

    fields = [baskets.schema.field(name).with_name(outer) for outer, name in inner.items()]
    schema: T.StructType = spark_schema(pa.schema(fields))
    return cast(SparkDataset[pa.RecordBatch], baskets.batches.map(renamed)).to_frame(schema)
