"""Spark DataFrames of sequences, and of events."""

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from fpdist.arrays.baskets import numbered_items, segments_of
from fpdist.columns import CUSTOMER, ITEMS, VALUE
from fpdist.engine.spark.compat import spark_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.errors import UsageError, explained
from fpdist.inputs import cells
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.sequences.pipeline import from_table
from fpdist.inputs.sequences.recipe import SequenceRecipe
from fpdist.inputs.sources.spark.frame import FrameTable
from fpdist.settings.sequences import REAL_TIMES, SEQUENCE

TIMES = "times"


def from_frame(frame: DataFrame, recipe: SequenceRecipe) -> Baskets:
    """This runs no job, unless the times are text."""
    recipe.refuse_file_options()
    return from_table(FrameTable(frame), recipe, frame.sparkSession)


def sequences_from_long(
    frame: DataFrame,
    customer_col: str,
    time_col: str,
    item_col: str,
    *,
    basket_col: str | Sequence[str] = (),
    segment_cols: str | Sequence[str] = (),
    **options: Any,
) -> DataFrame:
    """Group a row per event into a row per customer and segment, with `sequence` and `times`.

    `sequence` is an array of steps, each an array of distinct items, and `times` has a time for
    each step. Rows with no customer or no time are left out. With `basket_col`, all the lines of a
    basket take its earliest time. `options` are reading options, such as `where` or `date_format`.
    """
    columns = {"customer_col": customer_col, "time_col": time_col, "item_col": item_col}
    with explained(str):
        given = {"basket_col": basket_col, "segment_cols": segment_cols, **columns, **options}
        read = from_frame(frame, SequenceRecipe.of(**given))
        names = [read.description["customer_col"], *read.segment_cols, SEQUENCE, TIMES]
        if len({name.lower() for name in names}) < len(names):
            raise UsageError(f"The result would have the columns {names}. Rename the repeated one.")
    nest = partial(_nested, names, _type_of_times(frame, time_col, read))
    schema = spark_schema(nest(pa.RecordBatch.from_pylist([], read.schema)).schema)
    return cast(SparkDataset[pa.RecordBatch], read.batches.map(nest)).to_frame(schema)


def _type_of_times(frame: DataFrame, time_col: str, read: Baskets) -> pa.DataType:
    """Only Spark's timestamp is an instant, which it shows in the session's zone."""
    if read.description["times"] != REAL_TIMES:
        return pa.float64()
    types = {name.lower(): kind for name, kind in frame.dtypes}
    return pa.timestamp("us", "UTC" if types.get(time_col.lower()) == "timestamp" else None)


def _nested(names: list[str], time_type: pa.DataType, batch: pa.RecordBatch) -> pa.RecordBatch:
    """From the miner's columns to steps with distinct items."""
    rows = pa.table(batch).filter(batch[ITEMS].is_valid())
    lines, items = numbered_items(rows[ITEMS])
    times, sequence = np.asarray(cells.whole(rows[VALUE]).flatten()), lines.row_of_place
    opens = (np.diff(times, prepend=np.nan) != 0) | (np.diff(sequence, prepend=-1) != 0)
    width = max(len(items), 1)
    step, item = np.divmod(
        np.unique(((opens.cumsum() - 1) * width + lines.items)[lines.items >= 0]), width
    )

    steps = cells.lists_of(np.bincount(step, minlength=opens.sum()), cells.plain(items).take(item))
    lengths = np.bincount(sequence[opens], minlength=len(rows))
    step_times = times[opens] if time_type == pa.float64() else times[opens].astype(np.int64)
    columns = [
        *map(cells.plain, [rows[CUSTOMER], *segments_of(rows).columns]),
        cells.lists_of(lengths, steps),
        cells.lists_of(lengths, pa.array(step_times).cast(time_type)),
    ]
    return pa.record_batch(columns, names)
