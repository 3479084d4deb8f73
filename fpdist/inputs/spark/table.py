"""A DataFrame as a table."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, StructType

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark.compat import arrow_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.inputs import cells
from fpdist.inputs.condition import Condition
from fpdist.inputs.long import BUCKET_LINES
from fpdist.inputs.spark.where import where
from fpdist.inputs.table import SAMPLE_ROWS, Table

_LEAST_BUCKETS = 64


class FrameTable(Table):
    has_hidden_columns = True

    def __init__(
        self,
        frame: DataFrame,
        details: Mapping[str, Any] | None = None,
        files: Sequence[str] = (),
        twin: Table | None = None,
        height: Callable[[], float] | None = None,
    ) -> None:
        """A `twin` has the same rows, and gives the first of them without a job."""
        self._frame = self._filtered = frame
        self._fields, self._twin, self._height = frame.schema.fields, twin, height
        self._samples: dict[tuple[int, ...], pa.Table] = {}
        self.details, self.files = details or {}, files
        self.names = [field.name for field in self._fields]
        self.arrays = [f.name for f in self._fields if isinstance(f.dataType, ArrayType)]

    def schema(self, columns: Collection[str]) -> pa.Schema:
        fields = [self._fields[n] for n in self._positions(columns)]
        return pa.schema((f.name, f.type) for f in arrow_schema(StructType(fields)))

    def sample(self, columns: Collection[str]) -> pa.Table:
        if self._twin is not None:
            return self._twin.sample(columns)
        positions = self._positions(columns)
        if positions not in self._samples:
            self._samples[positions] = self._as_arrow(columns, SAMPLE_ROWS)
        return self._samples[positions]

    def whole(self) -> pa.Table:
        blocks = self.scan(self.names).collect()
        return pa.concat_tables(blocks) if blocks else self.schema(self.names).empty_table()

    def scan(self, columns: Collection[str], coded: Collection[str] = ()) -> Dataset[pa.Table]:
        names = [self.names[n] for n in self._positions(columns)]
        batches = SparkDataset.of(self._select(self._filtered, columns))
        return batches.map_partitions(partial(_as_tables, names))

    def height(self) -> float:
        if self._height is not None:
            return self._height()
        # Counting could take as long as the query. The session's setting tells of its size.
        setting = str(self._frame.sparkSession.conf.get("spark.sql.shuffle.partitions"))
        return max(int(setting) if setting.isdecimal() else 0, _LEAST_BUCKETS) * BUCKET_LINES - 1

    def push_down(self, condition: Condition) -> bool:
        if not condition.converts:
            self._filtered = where(self._frame, condition.text, self.names)
            return True
        for part in condition.for_the_source:
            self._filtered = where(self._filtered, part, self.names)
        return False

    def _as_arrow(self, columns: Collection[str], rows: int) -> pa.Table:
        # Unlike a limit in a plan, `take` reads only as many partitions as it needs.
        found = [row.asDict(True) for row in self._select(self._frame, columns).take(rows)]
        schema = self.schema(columns)
        values = zip(*(row.values() for row in found), strict=True) if found else [()] * len(schema)
        arrays = [pa.array(v, field.type) for v, field in zip(values, schema, strict=True)]
        return cells.table_of(arrays, schema.names)

    def _select(self, frame: DataFrame, columns: Collection[str]) -> DataFrame:
        """By position, because Spark cannot tell the columns Milk and milk apart."""
        numbered = frame.toDF(*(f"c{n}" for n in range(len(self.names))))
        return numbered.selectExpr(*(f"c{n}" for n in self._positions(columns)))

    def _positions(self, columns: Collection[str]) -> tuple[int, ...]:
        wanted = set(columns)
        return tuple(n for n, name in enumerate(self.names) if name in wanted)


def _as_tables(names: list[str], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    return (cells.table_of(batch.columns, names) for batch in batches)
