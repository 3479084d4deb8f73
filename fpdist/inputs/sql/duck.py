"""DuckDB, as a calculator for blocks of Arrow. It loads no extension and opens no file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from fpdist.inputs import cells

Error = duckdb.Error

_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,  # each task has a connection of its own
}
# By time zone, the connections that no task is using. They are not thread-local: a forked child
# frees the other threads' locals, and crashes in closing one. PySpark forks to start Java.
_idle: dict[str | None, list[duckdb.DuckDBPyConnection]] = {}


def evaluate(sql: str, block: pa.Table, zone: str | None = None) -> pa.Array:
    """An expression's value for each row. `zone` is the time zone, if not the machine's."""
    with _connection(zone) as connection:
        connection.register("block", _Stream(block))
        try:
            values = pa.table(connection.sql(f"SELECT {sql} FROM block")).column(0)
        finally:
            connection.unregister("block")
    return cells.plain(values)


def literal(text: str) -> str:
    return " || chr(0) || ".join("'" + part.replace("'", "''") + "'" for part in text.split("\0"))


@contextmanager
def _connection(zone: str | None) -> Iterator[duckdb.DuckDBPyConnection]:
    idle = _idle.setdefault(zone, [])
    try:
        connection = idle.pop()
    except IndexError:
        connection = duckdb.connect(config=_SETTINGS)
        if zone is not None:
            connection.execute(f"SET TimeZone = {literal(zone)}")
    try:
        yield connection
    finally:
        idle.append(connection)


class _Stream:
    """Given a table itself, DuckDB would import pyarrow.dataset, which is slow."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._table.__arrow_c_stream__(requested_schema)
