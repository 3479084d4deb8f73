"""A local Delta table, read in this process by the package deltalake."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder
from deltalake.exceptions import DeltaError

from fpdist.engine.dataset import Dataset
from fpdist.engine.threads import ThreadDataset
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.sources.lakehouse import DELTA
from fpdist.inputs.sources.table import SAMPLE_ROWS, PerFile, Table


class LocalDeltaTable(Table):
    """The live rows of the version that is the latest when it is opened."""

    has_order = False

    def __init__(self, path: str) -> None:
        self._path = path
        with self._explained():
            table = DeltaTable(path)
            self._queries = QueryBuilder().register("live", table)
            fields = pa.schema(table.schema().to_arrow())
            self.files = table.file_uris()
            self._counts = pa.table(table.get_add_actions())["num_records"]
        self._schema = pa.schema((field.name, cells.plain_type(field.type)) for field in fields)
        self.names = self._schema.names
        self.arrays = [field.name for field in self._schema if cells.is_list(field.type)]
        self.details = {"format": DELTA, "version": table.version()}

    def schema(self, columns: Collection[str]) -> pa.Schema:
        wanted = set(columns)
        return pa.schema(field for field in self._schema if field.name in wanted)

    def sample(self, columns: Collection[str]) -> pa.Table:
        blocks = self._blocks(columns, f"LIMIT {SAMPLE_ROWS}")
        return pa.concat_tables([self.schema(columns).empty_table(), *blocks])

    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        return ThreadDataset([partial(self._blocks, columns)])  # the query has threads of its own

    def height(self) -> float:
        return float(sum(filter(None, self._counts.to_pylist())))

    def _blocks(self, columns: Collection[str], limit: str = "") -> Iterator[pa.Table]:
        schema = self.schema(columns)
        quoted = ", ".join('"' + name.replace('"', '""') + '"' for name in schema.names)
        with self._explained():
            for batch in self._queries.execute(f"SELECT {quoted} FROM live {limit}"):
                plain = map(cells.plain, pa.record_batch(batch).columns)
                yield cells.table_of(list(plain), schema.names).cast(schema)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (DeltaError, OSError, pa.ArrowException) as error:
            raise DataError(f"{self._path} cannot be read as a Delta table: {error}") from None
