"""What `Folder` promises, on both engines and in each of Spark's ways to write."""

import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fpdist.engine.folder import Folder
from fpdist.engine.parquet import Output

SCHEMA = pa.schema([("items", pa.list_(pa.string())), ("freq", pa.int64())])


def rows(*counts):
    return [{"items": [f"é{count}", "\n"], "freq": count} for count in counts]


def batch(*counts):
    return pa.RecordBatch.from_pylist(rows(*counts), SCHEMA)


def stored(folder, table):
    files = [Path(folder.path, name) for name in folder.list(table)]
    found = [row for file in files for row in pq.read_table(file).to_pylist()]
    return sorted(found, key=lambda row: row["freq"])


@pytest.fixture
def folder(session, tmp_path):
    path = str(tmp_path / "a [b]")  # Spark would take that for a glob
    if not session:
        return Folder(path)
    from fpdist.engine.spark.folder import spark_folder

    return spark_folder(session, path)


def test_what_is_missing_is_no_error(folder):
    assert (folder.list("rules"), folder.read("run.json")) == ([], None)
    folder.write_text("other.json", "{}")
    assert (folder.list("rules"), folder.read("run.json")) == ([], None)


def test_text_and_small_tables_come_back(folder):
    folder.write_text("run.json", '{"é": 1}')
    folder.write_table("items", "run", pa.Table.from_batches([batch(2, 1)]))
    folder.write_table("none", "run", SCHEMA.empty_table())
    assert folder.read("run.json").decode().strip() == '{"é": 1}'
    assert stored(folder, "items") == rows(1, 2)
    (empty,) = folder.list("none")
    assert pq.read_table(pa.BufferReader(folder.read(empty))).column_names == SCHEMA.names


def test_a_scan_gives_each_named_file_and_none_for_one_that_is_gone(folder):
    folder.write_table("items", "run", pa.Table.from_batches([batch(1)]))
    (name,) = folder.list("items")
    found = dict(folder.scan([name, "items/gone.parquet"]).collect())
    assert found == {name: Path(folder.path, name).read_bytes(), "items/gone.parquet": None}


@pytest.mark.parametrize("tasks_reach_the_disk", [True, False])
def test_large_tables_are_written_with_receipts(
    folder, dataset_of, monkeypatch, tasks_reach_the_disk
):
    def with_total(batches):
        total = 0
        for some in batches:
            total += sum(some["freq"].to_pylist())
            yield some
        return total

    if not tasks_reach_the_disk:
        monkeypatch.setattr(folder, "on_the_tasks_disk", lambda: None)
    blocks = dataset_of([[batch(1, 2), batch()], [], [batch(3)]])
    outputs = [Output("itemsets", SCHEMA, blocks, with_total), Output("rules", SCHEMA, blocks)]
    receipts = folder.write_outputs("run", outputs)
    assert sorted((r.table, r.rows, r.summary) for r in receipts if r.rows) == [
        ("itemsets", 1, 3),
        ("itemsets", 2, 3),
        ("rules", 1, None),
        ("rules", 2, None),
    ]
    assert stored(folder, "itemsets") == stored(folder, "rules") == rows(1, 2, 3)
    facts = folder.read_back(folder.list("rules"))
    assert sum(file.rows for file in facts) == 3
    assert all(f.checksum == zlib.crc32(Path(folder.path, f.name).read_bytes()) for f in facts)
