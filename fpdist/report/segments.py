"""A result's segments, numbered from the largest. A result without any has exactly one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fpdist.model.manifest import SEGMENTS
from fpdist.report.folder import ResultFolder


class Segments:
    def __init__(self, folder: ResultFolder) -> None:
        self.columns = folder.segment_cols
        if self.columns:
            by_name = [(column, "ascending") for column in self.columns]
            self.table = folder.read(SEGMENTS).sort_by([("baskets", "descending"), *by_name])
        else:
            manifest = folder.manifest
            self.table = pa.table(
                {"baskets": [manifest.baskets], "min_count": [manifest.min_count]}
            )
        self.baskets: NDArray[np.int64] = self.table["baskets"].to_numpy()

    def __len__(self) -> int:
        return len(self.baskets)

    def of(self, rows: pa.RecordBatch | pa.Table) -> NDArray[np.int64]:
        """The number of each row's segment. Unlike a join, `index_in` matches null with null."""
        known, found = np.zeros(len(self), np.int64), np.zeros(len(rows), np.int64)
        for column in self.columns:
            values = self.table[column]
            known = known * len(self) + _positions(values, values)
            found = found * len(self) + _positions(rows[column], values)
            # Each key so far becomes the number of the first segment that has it.
            known, found = _positions(known, known), _positions(found, known)
        return found


def _positions(values: pa.Array, among: pa.Array) -> NDArray[np.int64]:
    return np.asarray(pc.index_in(values, value_set=pa.array(among)), np.int64)
