import csv
import json
import math
import os
import sys

import pytest

from tests.running import ROOT, counts, manifest, rows, run

HAN = "f,a,c,d,g,i,m,p\na,b,c,f,l,m,o\nb,f,h,j,o\nb,c,k,s,p\na,f,c,e,l,p,m,n\n"


@pytest.fixture
def han(tmp_path):
    (tmp_path / "han.csv").write_text(HAN)
    return tmp_path / "han.csv"


def read_csv(path):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.portable
def test_a_nightly_run_keeps_the_last_good_result(fpdist, han, tmp_path):
    out = tmp_path / "out [1]"
    command = ("mine", han, "--output", out, "--min-count", 3)
    summary = fpdist(*command)
    assert "18 frequent itemsets at support 0.6 (count 3), and 23 rules" in summary
    assert "1.67" in summary
    assert counts(out) == (5, 18, 56, 23)

    assert "--overwrite" in fpdist(*command, code=2)
    assert "--min-baskets" in fpdist(*command, "--overwrite", "--min-baskets", 6, code=3)
    assert "--max-length" in fpdist(*command, "--overwrite", "--max-itemsets", 5, code=4)
    for inside in (out / "itemsets", tmp_path / "*/itemsets"):
        refusal = fpdist("mine", inside, "-o", out, "--min-count", 1, "--overwrite", code=2)
        assert "holds the input" in refusal
    assert counts(out) == (5, 18, 56, 23)

    summary = fpdist("mine", han, "-o", out, "--overwrite", "--top-k", 2, "--no-rules")
    assert "at support 0.8 (count 4)." in summary
    assert counts(out) == (5, 2, 8, None)
    assert sorted(os.listdir(tmp_path)) == ["han.csv", "out [1]"]


def test_nothing_frequent_is_a_result_with_a_hint(fpdist, han, tmp_path):
    out = tmp_path / "out"
    assert "lower --min-support" in fpdist("mine", han, "-o", out, "--min-support", 0.9)
    assert counts(out) == (5, 0, 0, 0)


def test_bad_input_is_named(fpdist, han, tmp_path):
    rest = ("-o", tmp_path / "out", "--min-count", 1)
    assert "does not exist" in fpdist("mine", tmp_path / "nothing.csv", *rest, code=3)
    assert "no such column" in fpdist("mine", han, "--basket-col=x", "--item-col=f", *rest, code=2)
    assert "han.csv" in fpdist("mine", han, "-o", han / "out", "--min-count", 1, code=1)
    assert os.listdir(tmp_path) == ["han.csv"]


@pytest.mark.portable
def test_exports_keep_names_as_text_and_infinity(fpdist, spark, tmp_path):
    (tmp_path / "till.csv").write_text(
        "store,order,sku\n=A1,1,007\n=A1,1,8\n=A1,2,007\n=A1,2,8\n=A1,3,9\n=A1,,9\n"
    )
    (tmp_path / "names.csv").write_text('item,name\n007,=1+1\n8,"[b]7"" tin, crème\x1b[2J"\n')
    out = tmp_path / "out [1]"
    summary = fpdist(
        *("mine", tmp_path / "till.csv", "--basket-col=order", "--item-col=sku", "-o", out),
        *("--segment-col=STORE", "--min-count=1", "--measures=conviction,leverage"),
        *("--item-names", tmp_path / "names.csv", "--exclude-items=bag"),
        *("--export=csv", "--export=jsonl", "--export-table=exported"),
    )
    for words in ("=1+1", "[b]7", "Left out 1 row", "WARNING", "--exclude-items"):
        assert words in summary

    rule = read_csv(out / "rules.csv")[0]
    assert (rule["store"], rule["antecedent"], rule["consequent"]) == ("'=A1", "{007}", "{8}")
    assert rule["antecedent_names"] == "{=1+1}"
    assert rule["consequent_names"] == '{"[b]7"" tin, crème\x1b[2J"}'
    assert (float(rule["lift"]), float(rule["conviction"])) == (1.5, math.inf)
    assert read_csv(out / "itemsets.csv")[-1]["items_names"] == "{9}"

    lines = (out / "rules.jsonl").read_text().splitlines()
    rule = json.loads(lines[0], parse_constant=pytest.fail)
    assert (len(lines), rule["store"], rule["antecedent_names"]) == (2, "=A1", ["=1+1"])
    assert float(rule["conviction"]) == math.inf

    assert [row.conviction for row in spark.table("exported_rules").collect()] == [math.inf] * 2
    assert spark.table("exported_itemsets").count() == 4


def test_a_table_of_someone_else_is_never_replaced(fpdist, spark, han, tmp_path):
    spark.range(3).write.saveAsTable("theirs_rules")
    command = ("mine", han, "-o", tmp_path / "out", "--min-count=3", "--overwrite")
    assert "not one that fpdist wrote" in fpdist(*command, "--export-table=theirs", code=2)
    assert "does not exist" in fpdist(*command, "--export-table=nowhere.x", code=2)
    assert "not a table's name" in fpdist(*command, "--export-table=a; b", code=2)


def test_another_file_system_and_no_password_anywhere(fpdist, spark, han, tmp_path):
    spark.conf.set("fs.viewfs.mounttable.shop.link./data", tmp_path.as_uri())
    output = fpdist(
        *("mine", "viewfs://shop/data/han.csv", "-o", "viewfs://shop/data/out", "--min-count=3"),
        *("--option=password=hunter2", "--report=viewfs://shop/data/report.html"),
    )
    assert counts(tmp_path / "out") == (5, 18, 56, 23)
    page = (tmp_path / "report.html").read_text()
    assert "23 rules" in page or ">23<" in page
    output += fpdist(
        *("mine", "jdbc:nodb://ann:hunter2@localhost/shop", "--option=dbtable=orders"),
        *("-o", tmp_path / "other", "--min-count=1"),
        code=3,
    )
    assert "hunter2" not in output + page + json.dumps(manifest(tmp_path / "out"))


@pytest.mark.slow
@pytest.mark.parametrize("example", sorted(ROOT.glob("conf/*.toml")), ids=lambda path: path.stem)
def test_the_example_configs_work(fpdist, example, tmp_path):
    run(sys.executable, ROOT / "scripts/sample.py", tmp_path / "orders.csv")
    out = tmp_path / "out"
    fpdist("mine", tmp_path / "orders.csv", "--config", example, "-o", out, f"--report={out}.html")
    found = [(rule["antecedent"], rule["consequent"]) for rule in rows(out / "rules")]
    assert (["spaghetti"], ["tomato sauce"]) in found
