"""Expressions that only Spark can evaluate. It gets the rows with their texts converted."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import functions as F

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark.compat import arrow_schema, spark_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.sql.expression import Expression

_BLOCK_BYTES = 16 << 20


def with_column(
    rows: Dataset[pa.Table], schema: pa.Schema, expression: Expression, name: str
) -> tuple[Dataset[pa.Table], pa.DataType]:
    """The rows, which have this schema, with the expression's values added; and their type."""
    names = schema.names

    def with_inputs(table: pa.Table) -> list[pa.RecordBatch]:
        own = {
            f"_{n}": cells.plain(column) for n, column in enumerate(table.select(range(len(names))))
        }
        inputs = expression.inputs([table[column] for column in expression.columns], len(table))
        both = pa.table(own | dict(zip(inputs.column_names, inputs.columns, strict=True)))
        return list(both.to_batches()) or [pa.RecordBatch.from_pylist([], both.schema)]

    sent = spark_schema(with_inputs(schema.empty_table())[0].schema)
    frame = cast(SparkDataset[pa.RecordBatch], rows.flat_map(with_inputs)).to_frame(sent)
    with explained(expression):
        frame = frame.select(
            *frame.columns[: len(names)], F.expr(expression.in_spark).alias("value")
        )
        kind = arrow_schema(frame.schema).field("value").type
    tables = SparkDataset.of(frame).map(lambda batch: cells.table_of(batch.columns, [*names, name]))
    return tables.map_partitions(lambda blocks: cells.gathered(blocks, _BLOCK_BYTES)), kind


@contextmanager
def explained(expression: Expression) -> Iterator[None]:
    """Shorten Spark's refusal of an expression to its cause."""
    try:
        yield
    except AnalysisException as error:
        cause = re.split(r" Did you mean| SQLSTATE|;|\n", str(error).strip())[0].replace("`", "'")
        raise UsageError(
            f"`{expression.option}` is not valid, in {expression.text[:200]}: {cause}"
        ) from None
