"""DuckDB, as a calculator for blocks of Arrow. It loads no extension and opens no file."""

import threading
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
_thread = threading.local()


def evaluate(sql: str, block: pa.Table, zone: str | None = None) -> pa.Array:
    """An expression's value for each row. `zone` is the time zone, if not the machine's."""
    connection = _connection(zone)
    connection.register("block", _Stream(block))
    try:
        values = pa.table(connection.sql(f"SELECT {sql} FROM block")).column(0)
    finally:
        connection.unregister("block")
    return cells.plain(values)


def literal(text: str) -> str:
    return " || chr(0) || ".join("'" + part.replace("'", "''") + "'" for part in text.split("\0"))


def _connection(zone: str | None) -> duckdb.DuckDBPyConnection:
    connections: dict[str | None, duckdb.DuckDBPyConnection] = vars(_thread)  # type: ignore[assignment]
    if zone not in connections:
        connection = duckdb.connect(config=_SETTINGS)
        if zone is not None:
            connection.execute(f"SET TimeZone = {literal(zone)}")
        connections[zone] = connection
    return connections[zone]


class _Stream:
    """Given a table itself, DuckDB would import pyarrow.dataset, which is slow."""

    def __init__(self, table: pa.Table) -> None:
        self._table = table

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._table.__arrow_c_stream__(requested_schema)
