"""The one-hot layout: a column for each item, and a cell that says whether a basket has it."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells, flags
from fpdist.inputs.cells import Numbers
from fpdist.inputs.hints import mended_by


def of_columns(labels: pa.Array, is_checked: bool, columns: pa.Table) -> pa.Array:
    """The labels of the columns that are present in each row."""
    amounts = flags.amounts(columns)
    if is_checked:
        _refuse_totals(amounts, columns.column_names)
    present = amounts > 0
    items = cells.encoded(labels).take(np.nonzero(present.T)[1])
    return cells.lists_of(np.count_nonzero(present, axis=0), items)


def of_vectors(vectors: pa.Array) -> pa.Array:
    """The same from a list of cells for each basket. An item is a position in it."""
    lengths = cells.lengths_of(vectors)
    positions = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    present = flags.as_amounts(vectors.flatten(), positions.__getitem__) > 0
    return cells.only(cells.with_items(vectors, pa.array(positions)), present)


def _refuse_totals(matrix: Numbers, names: Sequence[str]) -> None:
    """Refuse a block's last row if it sums the others, and likewise a column."""
    above, last = matrix[:, :-1], matrix[:, -1:].ravel()
    if above.shape[1] >= 4 and np.count_nonzero(last > 2) >= 2:
        sums = above.sum(axis=1, dtype=np.float64)
        # The rest of what it sums may be in earlier blocks.
        if np.allclose(last, sums) or (above.max() <= 1 and (last >= sums).all()):
            raise DataError(
                f"The last row, {', '.join(f'{n:g}' for n in last[:10])}, holds totals and is no "
                "basket. Delete it. If it really is one, set `trust_layout`."
            )
    if len(names) >= 3 and matrix.shape[1] >= 4:
        total = matrix.sum(axis=0, dtype=np.float64)
        for n in (0, -1):
            if matrix[n].max() > 1 and np.allclose(2 * matrix[n], total):
                error = UsageError(
                    f"The column {names[n]!r} holds each row's total, and is no item. Name it in "
                    "`ignore_col`. If it really is an item, set `trust_layout`."
                )
                raise mended_by(error, ignore_cols=(names[n],))
