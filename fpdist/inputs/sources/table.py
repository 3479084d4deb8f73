"""What every kind of source is opened as."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from fpdist.columns import ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.inputs.cells import plain_type

SAMPLE_ROWS = 500
BLOCK_CELLS = 1 << 21
LEAST_BLOCK_ROWS = 1024  # each block costs some time for each column, however few its rows

PerFile: TypeAlias = Callable[[Iterable[pa.Table]], Iterable[pa.Table]]
"""A step that must see all the blocks of one file, in their order."""


class Table(ABC):
    """Rows under named columns. Columns are asked for by name, and come in the table's order."""

    names: Sequence[str]
    arrays: Sequence[str] = ()
    """The columns that hold lists."""
    list_column: str | None = None
    """Where the source has itself gathered each row's items, as from the cells of a line."""
    aliases: Mapping[str, str] = {}
    """Other names by which options may give some columns."""
    is_text = False
    """Whether people may have typed the cells, so that spaces and Unicode forms vary."""
    has_order = True
    """Whether each row has a row above it, as in a file and unlike in a database."""
    zone: str | None = None
    """The time zone of the Spark session, if it is read on Spark."""
    files: Sequence[str] = ()
    details: Mapping[str, Any] = {}
    """What was found out about the source, for the record of the run."""

    @abstractmethod
    def sample(self, columns: Collection[str]) -> pa.Table:
        """The first rows, up to SAMPLE_ROWS."""

    @abstractmethod
    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        """All the rows. The `coded` columns may come dictionary-encoded, if that saves time."""

    @abstractmethod
    def height(self) -> float:
        """About how many rows there are."""

    def schema(self, columns: Collection[str]) -> pa.Schema:
        fields = self.sample(columns).schema
        return pa.schema((field.name, plain_type(field.type)) for field in fields)

    def require(self, columns: Collection[str]) -> None:
        """Refuse the table if one of its files lacks one of these columns."""
        return

    def as_one_hot(self, items: Sequence[str]) -> "Table":
        """The table, now that these columns are known to say which items a row has."""
        return self

    def is_vectors(self, columns: Collection[str]) -> bool:
        """Whether these one-hot columns are one list of cells for each row."""
        return list(columns) == list(self.arrays) == [ITEMS]

    def labels(self, columns: Collection[str]) -> pa.Array:
        """The columns' names as items."""
        wanted = set(columns)
        return pa.array([name for name in self.names if name in wanted], pa.string())

    def item_names(self) -> pa.Table | None:
        """The items and their names, if the source itself gives them."""
        return None

    def skip_by(self, comparison: str) -> None:
        """Let the source leave out rows that fail a comparison in Spark SQL, if it can."""
        return

    def filter_by(self, condition: str) -> bool:
        """Have the source apply a condition in Spark SQL. False if it cannot."""
        return False


def rows_per_block(columns: int, has_lists: bool) -> int:
    return max(BLOCK_CELLS // max(columns, 32 * has_lists, 2), LEAST_BLOCK_ROWS)
