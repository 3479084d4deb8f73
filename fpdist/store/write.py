"""Writing a result folder. The manifest comes last, once all the rows have been read back."""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from fpdist.engine.folder import Folder
from fpdist.engine.parquet import Output
from fpdist.errors import DataError, FpdistError
from fpdist.store.findings import Findings
from fpdist.store.kinds import NAMES
from fpdist.store.manifest import schema_as_text, write_manifest


class WrittenTables(NamedTuple):
    run_id: str
    """It is in the name of each file."""
    rows: Counter[str]
    """By table."""
    checksums: dict[str, int]
    """By file."""
    summaries: list[Any]
    """Those that the outputs' tasks returned."""

    def listing(self, large: Sequence[Output]) -> dict[str, Any]:
        """The keys of a manifest by which `read_findings` finds and checks these tables."""
        return {
            "tables": {output.name: self.rows[output.name] for output in large},
            "types": {output.name: schema_as_text(output.schema) for output in large},
            "files": self.checksums,
        }


def write_findings(findings: Findings, folder: Folder) -> None:
    """Fill a folder that does not exist yet."""
    tables = findings.tables
    large = [Output(name, t.schema, t.batches, is_held=True) for name, t in tables.items()]
    rows = {name: table.rows for name, table in tables.items()}
    written = write_tables(folder, {NAMES: findings.names}, large, expected=rows)
    write_manifest(folder, findings.kind, findings.record | written.listing(large))


def write_tables(
    folder: Folder,
    small: Mapping[str, pa.Table | None],
    large: Sequence[Output],
    texts: Mapping[str, str] | None = None,
    expected: Mapping[str, int] | None = None,
) -> WrittenTables:
    """Write each table, and each of the `texts`, in a subfolder of its name.

    It is an error unless all the rows can be read back, and as many as are `expected`.
    """
    run_id, rows = secrets.token_hex(8), Counter[str]()
    for name, table in small.items():
        if table is not None:
            _write_small(folder, name, run_id, table)
            rows[name] = table.num_rows
    receipts = folder.write_outputs(run_id, large)
    for output in large:
        made = sum(receipt.rows for receipt in receipts if receipt.table == output.name)
        rows[output.name] = (expected or {}).get(output.name, made)
        if not made:
            folder.write_table(output.name, run_id, output.schema.empty_table())
    for name, text in (texts or {}).items():
        folder.write_text(name, text, in_subfolder=True)
        rows[name] = 0
    summaries = [receipt.summary for receipt in receipts if receipt.summary is not None]
    return WrittenTables(run_id, rows, _checked_files(folder, rows), summaries)


def _write_small(folder: Folder, name: str, run_id: str, table: pa.Table) -> None:
    try:
        folder.write_table(name, run_id, table)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise DataError(
            f"The result's {name} cannot be stored as Parquet: {error}. Convert the items and "
            "segments to text or, if they are times, round them to microseconds."
        ) from None


def _checked_files(folder: Folder, rows: Mapping[str, int]) -> dict[str, int]:
    """The checksum of each file, if the files of each table have that many `rows`."""
    names = [name for table in rows for name in folder.list(table)]
    seen, found = sorted(folder.read_back(names)), Counter[str]()
    for facts in seen:
        found[facts.name.partition("/")[0]] += facts.rows or 0
    for table, expected in rows.items():
        if found[table] != expected:
            raise FpdistError(
                f"{expected:,} rows of {table} were written, but {found[table]:,} can be read "
                "back, so the result was not published. The output must be on a file system that "
                "the driver and all the workers share, such as HDFS or S3."
            )
    return {facts.name: facts.checksum for facts in seen}
