import csv
import json
import math
import os
import random

import pytest

from fpdist.store import order
from fpdist.store.exports import table
from tests.running import counts, rows

FILES = [f"{name}.{kind}" for name in ("itemsets", "rules") for kind in ("csv", "jsonl")]
BOTH_KINDS = ("--export=csv", "--export=jsonl")


def read_csv(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def read_json(path):
    return [json.loads(line, parse_constant=pytest.fail) for line in path.read_text().splitlines()]


@pytest.fixture
def till(tmp_path):
    (tmp_path / "till.csv").write_text(
        "store,order,sku\n=A1,1,007\n=A1,1,8\n=A1,2,007\n=A1,2,8\n=A1,3,9\n=A1,,9\n"
    )
    (tmp_path / "names.csv").write_text('item,name\n007,=1+1\n8,"[b]7"" tin, crème\x1b[2J"\n')
    return (
        *("mine", tmp_path / "till.csv", "--basket-col=order", "--item-col=sku"),
        *("--segment-col=STORE", "--min-count=1", "--measures=conviction,leverage"),
        *("--item-names", tmp_path / "names.csv", "--exclude-items=bag", *BOTH_KINDS),
    )


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """Tables of many equal counts, which are sorted in many ranges."""
    monkeypatch.setattr(order, "SAMPLE_ROWS", 50)
    monkeypatch.setattr(order, "RANGE_BYTES", 8000)
    monkeypatch.setattr(table, "CHUNK_BYTES", 3000)
    draw = random.Random(1)
    baskets = [
        {"store": draw.choice("ba"), "items": draw.sample(range(5, 16), draw.randint(2, 6))}
        for _ in range(40)
    ]
    (tmp_path / "shop.jsonl").write_text("\n".join(map(json.dumps, baskets)))
    return "--segment-col=store", "--min-count=1", "--min-confidence=0.5", *BOTH_KINDS


def test_exports_keep_names_as_text_and_infinity(fpdist, till, tmp_path):
    out = tmp_path / "out [1]"
    summary = fpdist(*till, "-o", out)
    for words in ("=1+1", "[b]7", "Left out 1 row", "WARNING", "--exclude-items"):
        assert words in summary

    rule = read_csv(out / "rules.csv")[0]
    assert (rule["store"], rule["antecedent"], rule["consequent"]) == ("'=A1", "{007}", "{8}")
    assert rule["antecedent_names"] == "{=1+1}"
    assert rule["consequent_names"] == '{"[b]7"" tin, crème\x1b[2J"}'
    assert (float(rule["lift"]), float(rule["conviction"])) == (1.5, math.inf)
    assert read_csv(out / "itemsets.csv")[-1]["items_names"] == "{9}"

    rule, _ = read_json(out / "rules.jsonl")
    assert (rule["store"], rule["antecedent_names"]) == ("=A1", ["=1+1"])
    assert float(rule["conviction"]) == math.inf


@pytest.mark.portable
def test_spark_writes_the_same_files_and_tables(fpdist, on_spark, spark, till, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there [1]"
    said = [fpdist(*till, "-o", here), on_spark(*till, "-o", there, "--export-table=exported")]
    summaries = [text[text.index("Read 3 baskets") : text.index("Wrote")] for text in said]
    assert summaries[0] == summaries[1]
    for name in FILES:
        assert (here / name).read_bytes() == (there / name).read_bytes()
    rules = spark.table("exported_rules").orderBy("antecedent").collect()
    assert [row.conviction for row in rules] == [math.inf] * 2
    assert rules[0].antecedent_names == ["=1+1"]
    assert spark.table("exported_itemsets").count() == 4


def test_a_large_table_is_whole_and_best_first(fpdist, shop, tmp_path):
    out = tmp_path / "out [1]"
    fpdist("mine", tmp_path / "shop.jsonl", *shop, "-o", out)
    ways = {
        "itemsets": lambda r: (r["store"], -r["freq"], r["items"]),
        "rules": lambda r: (
            *(r["store"], -round(r["freq"] * (1 - 1 / r["lift"]), 6), -r["freq"], -r["confidence"]),
            *(r["antecedent"], r["consequent"]),
        ),
    }
    for name, key in ways.items():
        found = read_json(out / f"{name}.jsonl")
        assert len(found) == len(read_csv(out / f"{name}.csv")) > 300
        assert found == sorted(({k: row[k] for k in found[0]} for row in rows(out / name)), key=key)
    assert sorted(name for name in os.listdir(out) if "." in name) == [*FILES, "run.json"]


def test_no_rules_are_a_header(fpdist, han, tmp_path):
    fpdist("mine", han, "-o", tmp_path / "out", "--min-count=5", *BOTH_KINDS)
    assert (tmp_path / "out/itemsets.csv").read_text("utf-8-sig") == "items,freq,support\n"
    assert (tmp_path / "out/rules.jsonl").read_text() == ""


@pytest.mark.slow
@pytest.mark.parametrize("where", ["{}", "viewfs://exports/data"])
def test_the_same_bytes_where_hadoop_compresses(fpdist, on_spark, spark, shop, tmp_path, where):
    fpdist("mine", tmp_path / "shop.jsonl", *shop, "-o", tmp_path / "here")
    settings = {
        "fs.viewfs.mounttable.exports.link./data": tmp_path.as_uri(),
        "fs.viewfs.impl.disable.cache": "true",
        "mapreduce.output.fileoutputformat.compress": "true",
    }
    try:
        for key, value in settings.items():
            spark.conf.set(key, value)
        on_spark("mine", tmp_path / "shop.jsonl", *shop, "-o", f"{where.format(tmp_path)}/there")
    finally:
        for key in settings:
            spark.conf.unset(key)
    for name in FILES:
        assert (tmp_path / "there" / name).read_bytes() == (tmp_path / "here" / name).read_bytes()


def test_a_table_of_someone_else_is_never_replaced(on_spark, spark, han, tmp_path):
    spark.range(3).write.saveAsTable("theirs_rules")
    command = ("mine", han, "-o", tmp_path / "out", "--min-count=3", "--overwrite")
    assert "not one that fpdist wrote" in on_spark(*command, "--export-table=theirs", code=2)
    assert "does not exist" in on_spark(*command, "--export-table=nowhere.x", code=2)
    for name in ("a; b", "theirs_rules --"):
        assert "not a table's name" in on_spark(*command, f"--export-table={name}", code=2)


@pytest.mark.slow
def test_a_failed_export_leaves_yesterdays_tables(on_spark, spark, han, tmp_path, monkeypatch):
    def tables():
        names = (t.name for t in spark.catalog.listTables("nightly"))
        return {name: spark.table(f"nightly.{name}").count() for name in names}

    spark.sql("CREATE DATABASE nightly")
    command = ("mine", han, "-o", tmp_path / "out", "--overwrite", "--export-table=nightly.shop")
    on_spark(*command, "--min-count=3")
    yesterday = {"shop_itemsets": 18, "shop_rules": 23}
    assert tables() == yesterday

    in_any_order = table.Export.in_any_order

    def failing(self):
        """The itemsets are written, and then the rules fail."""
        return in_any_order(self).map(lambda rows: rows if "items" in rows.schema.names else 1 / 0)

    with monkeypatch.context() as patch:
        patch.setattr(table.Export, "in_any_order", failing)
        on_spark(*command, "--min-count=2", code=1)
    assert tables() == yesterday
    assert counts(tmp_path / "out") == (5, 18, 56, 23)

    # As a run that was killed between its two renames leaves it.
    spark.sql("ALTER TABLE nightly.shop_rules RENAME TO nightly.shop_rules_fpdist_old")
    on_spark(*command, "--min-count=4", "--min-baskets=6", code=3)
    assert tables() == yesterday
    on_spark(*command, "--min-count=4")
    assert tables() == {"shop_itemsets": 2, "shop_rules": 0}
