"""Which files are read: folders, globs, and the folders of tables."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

import fpdist
from fpdist.errors import UsageError
from fpdist.inputs.engines import needs_spark
from fpdist.inputs.pipeline import read_baskets
from fpdist.inputs.recipe import Recipe

LONG = {"basket_col": "no", "item_col": "item"}


@pytest.fixture
def one_basket(tmp_path, save):
    """A file whose one basket has the file's own name as its item."""

    def write(name):
        path = save(f"no,item\n{name},{name}\n", f"in/{name}")
        if name.endswith(".parquet"):
            pq.write_table(pa.table({"no": [name], "item": [name]}), path)

    return write


@pytest.mark.parametrize(
    ("files", "glob", "options", "chosen", "passed_over"),
    [
        (["a.parquet", "day=1/b.parquet"], "", {}, [0, 1], []),
        (["a.parquet", "day=1/b.parquet"], "", {"segment_cols": "day"}, [0, 1], []),
        (["day=1/b.csv", "day=2/x/b.csv"], "", {}, [0], ["day=2/x"]),
        (
            ["day=1/b.csv", "day=2/x/b.csv"],
            "",
            {"option": {"recursiveFileLookup": "true"}},
            [0, 1],
            [],
        ),
        (["a.csv", "old/a.csv", "_tmp/a.csv", "b.csv._COPYING_"], "", {}, [0], ["old"]),
        (["p1.parquet", "p2.parquet", "p3.parquet"], "p[^1].parquet", {}, [1, 2], []),
        (["p1.csv", "p2.csv", "q/p3.csv"], "{p1,q/p?}.csv", {}, [0, 2], []),
        (["p[1].csv", "p1.csv"], "p[1].csv", {}, [0], []),
        (["a b+%41.csv", "c.txt"], "", {"option": {"pathGlobFilter": "*.csv"}}, [0], []),
    ],
)
def test_both_engines_read_the_same_files(
    plan, read, one_basket, tmp_path, files, glob, options, chosen, passed_over
):
    for name in files:
        one_basket(name)
    path = f"{tmp_path}/in/{glob}"
    assert read(path, **LONG, **options) == sorted([files[n]] for n in chosen)
    named = plan(path, **LONG, **options).description.get("passed_over", [])
    assert named == [f"{tmp_path}/in/{name}" for name in passed_over]


def test_the_summary_names_a_folder_that_is_passed_over(one_basket, tmp_path):
    one_basket("a.csv")
    one_basket("archive/b.csv")
    assert "archive" in repr(fpdist.mine(tmp_path / "in", **LONG, min_count=1))


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_files_of_other_partitions_are_not_opened(rows, one_basket, save, tmp_path, ending):
    one_basket(f"day=2026-03-02/a.{ending}")
    save(b"\xff broken", f"in/day=2026-03-01/a.{ending}")
    where = "day > '2026-03-01' AND item <> 'x'"
    assert len(rows(tmp_path / "in", **LONG, where=where)) == 1
    options = {"basePath": str(tmp_path / "in")}
    (found,) = rows(tmp_path / "in/day=2026-03-02", **LONG, option=options, segment_cols="day")
    assert str(found[0]) == "2026-03-02"


@pytest.fixture
def delta(tmp_path):
    """A table of 100 baskets, overwritten with 100 others."""
    for item in ("old", "new"):
        lines = pa.table({"no": range(100), "item": [item] * 100, "day": ["1"] * 100})
        write_deltalake(tmp_path / "t", lines, mode="overwrite", partition_by=["day"])
    return tmp_path / "t"


def test_a_delta_table_gives_its_live_rows(delta):
    DeltaTable(delta).delete("no >= 90")
    result = fpdist.mine(delta, **LONG, where="day = '1'", min_count=1)
    assert result.itemsets.select(["items", "freq"]).to_pylist() == [{"items": ["new"], "freq": 90}]
    with pytest.raises(UsageError, match="fill_down needs rows in an order"):
        fpdist.mine(delta, **LONG, fill_down="no", min_count=1)


@pytest.mark.parametrize(
    ("part", "options"),
    [
        ("t/day=1", {}),
        ("t/day=1/*.parquet", {}),
        ("t", {"format": "parquet"}),
        ("t*", {}),
        ("", {"option": {"recursiveFileLookup": "true"}}),
    ],
)
def test_the_files_of_a_delta_table_are_refused(plan, delta, part, options):
    with pytest.raises(UsageError, match=f"Delta table.*Give {delta} as the input, with no format"):
        plan(delta.parent / part, **LONG, **options)


@pytest.mark.parametrize("part", ["data", "data/*.parquet"])
def test_the_files_of_an_iceberg_table_are_refused(plan, one_basket, save, tmp_path, part):
    one_basket("data/a.parquet")
    save("{}", "in/metadata/00001-8c1f.metadata.json")
    with pytest.raises(UsageError, match=r"Iceberg table.*set format to table"):
        plan(tmp_path / "in" / part, **LONG)


def test_a_folder_named_metadata_makes_no_table(read, one_basket, save, tmp_path):
    one_basket("a.csv")
    save("{}", "in/metadata/notes.json")
    assert read(tmp_path / "in", **LONG) == [["a.csv"]]


@pytest.mark.slow
def test_a_batch_that_a_sink_wrote_twice_is_read_once(spark, save, tmp_path):
    source = save(json.dumps({"items": ["a"]}) + "\n", "events/1.json").parent
    sink = tmp_path / "sink"
    stream = spark.readStream.schema("items array<string>").json(str(source)).writeStream
    stream = stream.option("checkpointLocation", str(tmp_path / "checkpoint"))
    stream.trigger(availableNow=True).start(str(sink), format="parquet").awaitTermination()
    (written,) = sink.glob("part-*.parquet")
    shutil.copy(written, sink / "part-retried.parquet")

    assert needs_spark(Recipe(str(sink))) == "the log of a streaming sink"
    batches = read_baskets(Recipe(str(sink)), spark=spark).batches.collect()
    assert [basket for batch in batches for basket in batch["items"].to_pylist()] == [["a"]]
    for session in (None, spark):
        with pytest.raises(UsageError, match="streaming sink"):
            read_baskets(Recipe(f"{sink}/*.parquet"), spark=session)
