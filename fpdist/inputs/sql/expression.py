"""An expression that is ready to be evaluated on blocks of rows, on the driver or in a task."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
import pyarrow as pa

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.sql import duck
from fpdist.inputs.sql.terms import Stage

_MOST_COMBINATIONS = 1 << 23


@dataclass(frozen=True)
class Expression:
    option: str
    """The option that gave it."""
    text: str
    """In Spark SQL, over the table's own columns."""
    columns: Sequence[str]
    """Those that it reads. In the two texts below, they are c0, c1 and so on."""
    stages: Sequence[Stage]
    in_duckdb: str | None
    """None if only Spark can evaluate it."""
    in_spark: str
    zone: str | None
    unknown: Sequence[str] = ()
    """Names that are no columns. A DataFrame may still know them, like _metadata."""

    @property
    def needs_spark(self) -> bool:
        return self.in_duckdb is None

    def __call__(self, rows: pa.Table) -> pa.Array:
        """Its value for each row. Rows of text repeat, so each distinct one is evaluated once."""
        columns = [rows[name] for name in self.columns]
        if columns and all(cells.is_texts(column.type) for column in columns):
            coded = list(map(cells.encoded, columns))
            if prod(len(column.dictionary) + 1 for column in coded) <= _MOST_COMBINATIONS:
                places, examples = _distinct_rows(coded)
                distinct = [column.take(examples) for column in coded]
                return self._evaluate(distinct, len(examples)).take(places)
        return self._evaluate(columns, len(rows))

    def inputs(self, columns: Sequence[cells.Values], height: int) -> pa.Table:
        """The values of its columns under their inner names, and what the stages make of them."""
        named = {f"c{n}": cells.plain(column) for n, column in enumerate(columns)}
        block = pa.table(named or {"row": pa.nulls(height, pa.bool_())})
        for stage in self.stages:
            block = stage.add_to(block, self.zone)
        return block

    def _evaluate(self, columns: Sequence[cells.Values], height: int) -> pa.Array:
        try:
            return duck.evaluate(str(self.in_duckdb), self.inputs(columns, height), self.zone)
        except (duck.Error, OSError) as error:
            cause = re.sub(r"^.*?Error: | when casting from source column .*", "", str(error))
            raise DataError(
                f"`{self.option}` cannot be computed for a row, in {self.text[:200]}: "
                f"{cause.splitlines()[0]}"
            ) from None


def _distinct_rows(columns: Sequence[pa.DictionaryArray]) -> tuple[cells.Numbers, cells.Numbers]:
    """Each row's place among the distinct rows, and the number of a row for each of those."""
    codes, combinations = np.zeros(1, np.int32), 1
    for column in columns:
        width = len(column.dictionary) + 1
        codes = codes * np.int32(width) + np.asarray(column.indices.fill_null(width - 1))
        combinations *= width
    example = np.full(combinations, -1, np.int32)
    example[codes] = np.arange(len(codes), dtype=np.int32)
    is_used = example >= 0
    return (is_used.cumsum(dtype=np.int32) - 1)[codes], example[is_used]
