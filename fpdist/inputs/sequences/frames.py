"""Spark DataFrames of sequences."""

from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from fpdist.engine.spark.compat import arrow_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.inputs import frame_columns as columns
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.sequences import nested
from fpdist.inputs.sequences.nested import TIMES
from fpdist.settings.sequences import SEQUENCE


def read_frame(
    frame: DataFrame,
    sequence_col: str,
    time_col: str | None,
    segment_cols: Sequence[str],
    needs_times: bool,
) -> tuple[Baskets, T.ArrayType]:
    """A row per sequence, with no job run; and the type of a pattern of its items.

    Times must rise with the steps, so they are read only if they are named or `needs_times`.
    """
    field = columns.field(frame, sequence_col, "sequence_col")
    segments = columns.segment_fields(frame, segment_cols)
    chosen = [columns.column(field.name).alias(SEQUENCE), *columns.inner_segments(segments)]
    if time_col is None and needs_times and TIMES in frame.columns:
        time_col = TIMES
    if time_col is not None:
        chosen.append(columns.column(columns.field(frame, time_col, "time_col").name).alias(TIMES))

    rows = frame.select(*chosen)
    tables = SparkDataset.of(rows).map(pa.table)
    schema, names = arrow_schema(rows.schema), tuple(each.name for each in segments)
    read = nested.read(tables, schema, names, {"sequence_col": field.name, "time_col": time_col})
    return read, _pattern_type(field.dataType)


def _pattern_type(sequences: T.DataType) -> T.ArrayType:
    """MLlib's patterns have the type of its sequences."""
    assert isinstance(sequences, T.ArrayType)
    step = sequences.elementType
    step = step if isinstance(step, T.ArrayType) else T.ArrayType(step)
    step = T.ArrayType(columns.concrete(step.elementType), step.containsNull)
    return T.ArrayType(step, sequences.containsNull)
