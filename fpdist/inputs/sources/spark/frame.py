"""A DataFrame as a table."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, StructType

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark.compat import arrow_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.inputs import cells
from fpdist.inputs.sources.table import SAMPLE_ROWS, PerFile, Table

_LEAST_PARTITIONS = 64
_PARTITION_ROWS = 2_000_000


class FrameTable(Table):
    has_order = False

    def __init__(
        self, frame: DataFrame, details: Mapping[str, Any] | None = None, files: Sequence[str] = ()
    ) -> None:
        self._frame = self._filtered = frame
        self._fields = frame.schema.fields
        self._samples: dict[tuple[int, ...], pa.Table] = {}
        self.details, self.files = details or {}, files
        self.zone = frame.sparkSession.conf.get("spark.sql.session.timeZone")
        self.names = [field.name for field in self._fields]
        self.arrays = [f.name for f in self._fields if isinstance(f.dataType, ArrayType)]

    def schema(self, columns: Collection[str]) -> pa.Schema:
        fields = [self._fields[n] for n in self._positions(columns)]
        return pa.schema((f.name, f.type) for f in arrow_schema(StructType(fields)))

    def sample(self, columns: Collection[str]) -> pa.Table:
        positions = self._positions(columns)
        if positions not in self._samples:
            self._samples[positions] = self._first_rows(columns)
        return self._samples[positions]

    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        names = [self.names[n] for n in self._positions(columns)]
        batches = SparkDataset.of(self._select(self._filtered, columns))
        return batches.map(lambda batch: cells.table_of(batch.columns, names))

    def height(self) -> float:
        # Counting could take as long as the query. The session's setting tells of its size.
        setting = str(self._frame.sparkSession.conf.get("spark.sql.shuffle.partitions"))
        partitions = max(int(setting) if setting.isdecimal() else 0, _LEAST_PARTITIONS)
        return partitions * _PARTITION_ROWS - 1

    def skip_by(self, comparison: str) -> None:
        self.filter_by(comparison)

    def filter_by(self, condition: str) -> bool:
        self._filtered = self._filtered.where(condition)
        self._filtered.schema  # noqa: B018 (Spark Connect checks a plan only when it is used)
        return True

    def _first_rows(self, columns: Collection[str]) -> pa.Table:
        # Unlike a limit in a plan, `take` reads only as many partitions as it needs.
        found = [row.asDict(True) for row in self._select(self._frame, columns).take(SAMPLE_ROWS)]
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
