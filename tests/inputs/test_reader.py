"""Sources with types, paths, names of items and the description of a run's input."""

import csv
import datetime
import json
import shlex

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

import fpdist
from fpdist.errors import DataError, UsageError
from fpdist.inputs.engines import needs_spark
from fpdist.inputs.pipeline import check, read_table
from fpdist.inputs.recipe import Recipe

LONG = {"basket_cols": ("order",), "item_col": "item"}
on_spark = pytest.mark.parametrize("session", ["spark"], indirect=True)
TABLE = pa.table({"id": [1, 2, 3], "goods": [[7, 8], [], None]})


@pytest.mark.parametrize(("name", "module"), [("a.parquet", pq), ("a.orc", orc), ("000000_0", pq)])
def test_items_keep_their_type(rows, tmp_path, name, module):
    module.write_table(TABLE, str(tmp_path / name))
    assert rows(tmp_path, keep_key=True) == [(1, [7, 8]), (2, [])]


def test_nanosecond_timestamps_are_timestamps(session, rows, tmp_path):
    days = [datetime.datetime(2020, 5, day, 12, 0, 0, 123456) for day in (1, 3)]
    naive = pa.array(days, pa.timestamp("ns"))
    table = pa.table(
        {"at": naive, "utc": naive.cast(pa.timestamp("ns", "UTC")), "items": [[1], [2]]}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    where = "at > '2020-05-02'" + (" AND unix_seconds(utc) = 1588507200" if session else "")
    assert rows(tmp_path, where=where, segment_cols=["at"]) == [(days[1], [2])]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ('\ufeff{"items": ["a", "b"]}\r\n\r\n{"id": 2, "items": ["c"]}', {}),
        ('["a", "b"]\n\n["c"]\n', {}),
        ('[\n{"items": ["a", "b"]},\n{"items": ["c"]}\n]', {}),
        ('{"items": [" a", "b"]}\n{"items": ["c"]}'.encode("utf-16"), {"encoding": "utf-16"}),
    ],
)
def test_json(read, save, content, options):
    assert read(save(content, "a.jsonl"), **options) == [["a", "b"], ["c"]]


@on_spark
def test_a_catalog_table(spark, read):
    spark.sql("CREATE TEMP VIEW lines AS VALUES (1, 'a'), (1, 'b'), (2, 'c') AS t(order, item)")
    assert read("lines", format="table", where="order = 1", **LONG) == [["a", "b"]]
    spark.catalog.dropTempView("lines")


@on_spark
def test_a_database_and_its_password(spark, plan, tmp_path):
    url = "jdbc:derby:memory:shop;create=true;password=hunter2"
    spark._jvm.System.setProperty("derby.stream.error.file", str(tmp_path / "derby.log"))
    spark.sql("SELECT 1 AS order, 5 AS item").write.jdbc(url, "lines")
    baskets = plan(url, options={"dbtable": "lines", "password": "hunter2"}, **LONG)
    assert baskets.batches.collect()[0]["items"].to_pylist() == [[5]]
    assert "hunter2" not in json.dumps(baskets.description)


@on_spark
def test_another_file_system(read, save):
    folder = save("order,item\n1,a\n", "in/a.csv.gz").parent
    mount = {"fs.viewfs.mounttable.inputs.link./shop": folder.as_uri()}
    assert read("viewfs://inputs/shop/*.gz", options=mount, **LONG) == [["a"]]


@pytest.mark.parametrize(
    ("files", "options", "error", "cause"),
    [
        ({}, {}, DataError, "does not exist"),
        ({}, {"format": "parquet"}, DataError, "does not exist"),
        ({"_SUCCESS": ""}, {}, DataError, "nothing to read"),
        ({"a.csv": "a", "notes.md": "b"}, {}, UsageError, "several kinds.*glob"),
        ({"a.parquet": "half a file"}, {}, DataError, "cannot be read as parquet"),
        ({"a.parquet": "a"}, {"skip_rows": 1}, UsageError, "for delimited text"),
        ({"a.json": '{"items": ["a"]}\n{"items": ["b'}, {}, DataError, 'not a JSON object: {"it'),
        ({"a.json": '{\n"items": ["a"]}'}, {}, DataError, "multiLine=true"),
        ({"a.json": '{"order": 1, "item": "a"}'}, {}, UsageError, "'item', 'order'.*basket_col"),
        ({"part": '{"a": "}{"}\n{"a": 1}{"a": 2}'}, {}, DataError, 'one JSON object: {"a": 1}'),
        ({"a.txt": "1 -1 2 3 -1 -2\n"}, {}, DataError, "SPMF sequence"),
    ],
)
def test_an_unreadable_source_is_explained(plan, save, tmp_path, files, options, error, cause):
    for name, content in files.items():
        save(content, f"in/{name}")
    with pytest.raises(error, match=cause):
        plan(tmp_path / "in", **options)


@on_spark
@pytest.mark.parametrize(
    ("files", "options", "error", "cause"),
    [
        ({}, {"format": "parket"}, UsageError, "no source for the format 'parket'"),
        ({"a.parquet": "a", "_delta_log/0.json": ""}, {}, UsageError, "'delta'.*package"),
        ({"10:30.csv": "a"}, {}, DataError, "colon"),
    ],
)
def test_what_spark_cannot_read_is_explained(plan, save, tmp_path, files, options, error, cause):
    test_an_unreadable_source_is_explained(plan, save, tmp_path, files, options, error, cause)


@pytest.mark.parametrize(
    "content",
    ["7;tea\n8;jam\n", "sku,label\n7,tea\n7,teas\n8,jam\n9,\n", "Name,x,Item\ntea,,7\njam,,8\n"],
)
def test_names_take_the_type_of_the_items(plan, save, tmp_path, content):
    pq.write_table(TABLE, tmp_path / "a.parquet")
    names = plan(tmp_path / "a.parquet", item_names=str(save(content))).names
    assert names.sort_by("item").to_pydict() == {"item": [7, 8], "name": ["tea", "jam"]}


def test_the_description_and_the_rows_left_out(plan, save):
    path = save("Order;Item\n1;A\n;b\n ;c\n")
    names = str(save("item,name\nA,Tea\n", "names.csv"))
    baskets = plan(path, **LONG, ignore_case=True, item_names=names)
    found = [
        tuple(row.values()) for batch in baskets.batches.collect() for row in batch.to_pylist()
    ]
    assert sorted(found, key=str) == [(None, 2, 0), (["a"], 0, 0)]
    assert baskets.names.to_pylist() == [{"item": "a", "name": "Tea"}]
    assert baskets.description == {
        "path": str(path),
        "format": "csv",
        "sep": ";",
        "encoding": "utf-8",
        "layout": "long",
        "basket_cols": ["Order"],
        "item_col": "Item",
        "ignore_case": True,
        "item_names": names,
        "cleaning": ["normalize", "trim", "lower case"],
        "detected": ["layout", "format", "sep", "encoding"],
    }


def test_a_real_table_is_not_mined_as_baskets(plan, datasets):
    with pytest.raises(UsageError, match=r"'Transaction', 'Item'.*basket_col and item_col"):
        plan(datasets / "BreadBasket_DMS.csv")


@pytest.mark.slow
def test_the_public_data_sets_have_their_known_baskets(plan, datasets):
    with open(datasets / "expected.csv") as file:
        runs = {(r["file"], r["options"], int(r["baskets"])) for r in csv.DictReader(file)}
    for name, line, baskets in runs:
        words = shlex.split(line)
        pairs = list(zip(words[::2], words[1::2], strict=True))
        options = {flag[2:].replace("-", "_"): value for flag, value in pairs}
        if options.pop("basket_col", None):
            options["basket_cols"] = [value for flag, value in pairs if flag == "--basket-col"]
        batches = plan(datasets / name, **options).batches
        assert sum(batches.map(lambda b: len(b["items"].drop_null())).collect()) == baskets


@pytest.mark.parametrize(
    ("path", "options", "reason"),
    [
        ("a.csv", {"where": "lower(item) LIKE 't%' AND order > 0"}, None),
        ("a.csv", {"where": "order >"}, None),
        ("none.csv", {}, None),
        ("a.csv", {"where": "soundex(item) = 'T000'"}, "the expression SOUNDEX(item) = 'T000'"),
        ("a.csv", {"format": "table"}, "a catalog table"),
        ("a.csv", {"format": "hudi"}, "the format hudi"),
        (
            "a.csv",
            {"options": {"modifiedAfter": "*"}},
            "the option modifiedAfter of a Spark source",
        ),
        ("s3a://shop/a.csv", {}, "a path on another file system"),
        ("jdbc:derby:shop", {}, "a database"),
    ],
)
def test_what_needs_spark(save, monkeypatch, path, options, reason):
    monkeypatch.chdir(save("order,item\n1,tea\n", "a.csv").parent)
    assert needs_spark(Recipe(path, **LONG, **options)) == reason


def test_a_local_file_is_checked_without_spark(save):
    path = str(save("order,item,n\n1,tea,x\n"))
    check(Recipe(path, where="soundex(item) = 'T000'", **LONG))
    with pytest.raises(UsageError, match="no column 'iten'"):
        check(Recipe(path, where="soundex(iten) = 'T000'", **LONG))
    with pytest.raises(DataError, match="'n' holds 'x'"):
        check(Recipe(path, **LONG, weight_col="n"))


def test_a_side_table(session, save):
    table = read_table(Recipe(str(save("sku;kind\n007; tea\n8;\n"))), session)
    assert table.to_pydict() == {"sku": ["007", "8"], "kind": ["tea", None]}


def test_json_beyond_its_first_values(read, save):
    first = '{"order": "A", "item": "a", "price": 1}\n' * 30_000
    path = save(first + '{"order": 7, "item": 8, "price": 1.5}\n', "a.jsonl")
    assert read(path, **LONG, where="price > 1") == [["8"]]


def test_mine_takes_a_path_and_reading_options(save):
    path = save("order;item;n\n1;tea;1\n1;jam;0,5\n2;tea;0\n")
    options = {"where": "n > 0", "decimal": ",", "min_count": 1}
    result = fpdist.mine(path, basket_col="order", item_col="item", **options)
    assert (result.baskets, len(result.itemsets)) == (1, 3)
