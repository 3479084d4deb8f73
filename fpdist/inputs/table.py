"""What every kind of source is opened as."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.columns import ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.inputs.cells import plain_type
from fpdist.inputs.layout import Parts, Roles

if TYPE_CHECKING:
    from fpdist.inputs.condition import Condition

SAMPLE_ROWS = 500
BLOCK_CELLS = 1 << 21


class Table(ABC):
    """Rows under named columns. Columns are asked for by name, and come in the table's order."""

    names: Sequence[str]
    arrays: Sequence[str] = ()
    """The columns that hold lists."""
    is_text = False
    """Whether people may have typed the cells, so that spaces and Unicode forms vary."""
    files: Sequence[str] = ()
    details: Mapping[str, Any] = {}
    """What was found out about the source, for the record of the run."""

    has_hidden_columns = False
    """Whether a condition may name more than `names`, as Spark's _metadata."""

    @abstractmethod
    def sample(self, columns: Collection[str]) -> pa.Table:
        """The first rows, up to SAMPLE_ROWS."""

    @abstractmethod
    def scan(self, columns: Collection[str], coded: Collection[str] = ()) -> Dataset[pa.Table]:
        """All the rows. The `coded` columns may come dictionary-encoded, if that saves time."""

    @abstractmethod
    def height(self) -> float:
        """About how many rows there are."""

    def schema(self, columns: Collection[str]) -> pa.Schema:
        fields = self.sample(columns).schema
        return pa.schema((field.name, plain_type(field.type)) for field in fields)

    def whole(self) -> pa.Table:
        """All of a small table."""
        return pa.concat_tables(
            [self.schema(self.names).empty_table(), *self.scan(self.names).collect()]
        )

    def is_vectors(self, columns: Collection[str]) -> bool:
        """Whether these one-hot columns are one list of cells for each row."""
        return list(columns) == list(self.arrays) == [ITEMS]

    def roles(self, parts: Parts) -> Roles:
        return parts.layout.roles(self.names, self.arrays, parts.segment_cols, parts.weight_col)

    def labels(self, columns: Collection[str]) -> pa.Array:
        """The columns' names as items."""
        return pa.array([name for name in self.names if name in columns], pa.string())

    def item_names(self) -> pa.Table | None:
        """The items and their names, if the source itself gives them."""
        return None

    def push_down(self, condition: "Condition") -> bool:
        """Let the source leave out rows itself. True if it applies the whole condition."""
        return False
