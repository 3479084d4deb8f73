"""DataFrames in the long and one-hot layouts, as a row per basket with an array column `items`."""

from collections.abc import Sequence
from typing import Any, cast

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from fpdist.columns import ITEMS, WEIGHT, key_column, segment_column
from fpdist.engine.spark.compat import spark_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.errors import UsageError, explained
from fpdist.inputs import cells
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.keywords import split_keywords
from fpdist.inputs.layout import LONG, ONE_HOT, as_names
from fpdist.inputs.reader import from_frame


def baskets_from_long(
    frame: DataFrame,
    basket_col: str | Sequence[str],
    item_col: str,
    *,
    segment_cols: str | Sequence[str] = (),
    weight_col: str | None = None,
    ignore_case: bool = False,
    **options: Any,
) -> DataFrame:
    """Group a row per item into a row per basket: its key, segment, weight and `items`.

    Several basket columns make a compound key. Rows with a null in the key are left out.
    `options` are the reading options of `fpdist.mine`, such as `basket_field` and `where`.
    """
    options |= {"basket_col": basket_col, "item_col": item_col, "ignore_case": ignore_case}
    return _as_baskets(frame, as_names(segment_cols), weight_col, {**options, "layout": LONG})


def baskets_from_one_hot(
    frame: DataFrame,
    index_col: str | int | None = None,
    *,
    segment_cols: str | Sequence[str] = (),
    weight_col: str | None = None,
    ignore_case: bool = False,
    **options: Any,
) -> DataFrame:
    """Turn a column per item into `items`, beside the index, segment and weight columns.

    True, yes and numbers above 0 mean present. False, no, 0, empty and null mean absent.
    `options` are the reading options of `fpdist.mine`, such as `ignore_col` and `where`.
    """
    options |= {"index_col": index_col, "ignore_case": ignore_case, "layout": ONE_HOT}
    return _as_baskets(frame, as_names(segment_cols), weight_col, options)


def _as_baskets(
    frame: DataFrame, segment_cols: Sequence[str], weight_col: str | None, options: dict[str, Any]
) -> DataFrame:
    source, layout, unknown = split_keywords("", options)
    if unknown:
        raise UsageError(f"There is no reading option {next(iter(unknown))!r}.")
    with explained(str):
        baskets = from_frame(
            frame,
            layout,
            source=source,
            segment_cols=segment_cols,
            weight_col=weight_col,
            keep_key=True,
        )
    return as_frame(baskets)


def as_frame(baskets: Baskets) -> DataFrame:
    """Baskets that are on Spark, under the input's own names for their columns."""
    inner = {name: key_column(n) for n, name in enumerate(baskets.key_cols)}
    inner |= {name: segment_column(n) for n, name in enumerate(baskets.segment_cols)}
    inner |= {baskets.weight_col: WEIGHT} if baskets.weight_col is not None else {}
    if any(name.lower() == ITEMS for name in inner):
        raise UsageError(f"The name {ITEMS!r} is for the baskets' items. Rename that column.")
    inner[ITEMS] = ITEMS

    def renamed(batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch([cells.plain(batch[name]) for name in inner.values()], list(inner))

    fields = [baskets.schema.field(name).with_name(outer) for outer, name in inner.items()]
    schema: T.StructType = spark_schema(pa.schema(fields))
    return cast(SparkDataset[pa.RecordBatch], baskets.batches.map(renamed)).to_frame(schema)
