"""Conditions that Spark evaluates."""

import re
from collections.abc import Sequence
from typing import cast

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark.compat import spark_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.inputs import cells
from fpdist.inputs.condition import Condition, not_valid
from fpdist.inputs.files import CHUNK


def where(frame: DataFrame, condition: str, columns: Sequence[str]) -> DataFrame:
    try:
        kept = frame.where(condition)
        kept.schema  # noqa: B018 (a check that does not wait for the job)
    except AnalysisException as error:
        cause = re.split(r" Did you mean| SQLSTATE|;|\n", str(error).strip())[0].replace("`", "'")
        raise not_valid(cause, columns) from None
    return kept


def filter_rows(
    rows: Dataset[pa.Table], schema: pa.Schema, condition: Condition
) -> Dataset[pa.Table]:
    """Hand Spark the rows, with the texts that it compares as numbers or dates converted."""
    names, inputs = schema.names, condition.inputs

    def to_batches(table: pa.Table) -> list[pa.RecordBatch]:
        columns = {f"_{n}": cells.plain(column) for n, column in enumerate(table.columns)}
        columns |= {name: cells.plain(read(table)) for name, read in inputs.items()}
        return list(pa.table(columns).to_batches()) or [pa.record_batch(columns)]

    kind = spark_schema(to_batches(schema.empty_table())[0].schema)
    frame = cast(SparkDataset[pa.RecordBatch], rows.flat_map(to_batches)).to_frame(kind)
    kept = where(frame, condition.over_inputs, condition.table_columns).drop(*inputs)
    tables = SparkDataset.of(kept).map(lambda batch: cells.table_of(batch.columns, names))
    return tables.map_partitions(lambda blocks: cells.gathered(blocks, CHUNK))
