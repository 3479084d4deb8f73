"""Running the job on a DataFrame."""

from collections.abc import Callable
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import types as T

from fpdist.arrays.baskets import ITEMS, WEIGHT
from fpdist.engine.spark import compat as platform
from fpdist.engine.spark.dataset import SparkBlocks
from fpdist.errors import UsageError
from fpdist.inputs import spark_columns as columns
from fpdist.inputs.layout import ROWS_WITHOUT_KEY
from fpdist.inputs.spark_cells import column
from fpdist.plan import job
from fpdist.settings import Settings
from fpdist.spark.result import SparkResult


def mine(
    frame: DataFrame,
    settings: Settings,
    *,
    items_col: str = ITEMS,
    min_baskets: int = 0,
    on_stage: Callable[[str], None] | None = None,
) -> SparkResult:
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

    schema = platform.arrow_schema(baskets)
    findings = job.run(SparkBlocks(baskets), schema, settings, job.Stopwatch(on_stage), min_baskets)
    return SparkResult(frame.sparkSession, findings, kind, segments, on_stage=on_stage)
