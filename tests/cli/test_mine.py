import json
import os
import re
import sys
from dataclasses import replace

import pytest

from fpdist import DataError
from fpdist.model.fit import fit
from tests.running import ROOT, counts, manifest, rows, run


@pytest.mark.portable
def test_a_nightly_run_keeps_the_last_good_result(on_either, han, tmp_path):
    fpdist, out = on_either, tmp_path / "out [1]"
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
    said = fpdist("mine", han, "-o", out, "--min-support", 0.9)
    assert counts(out) == (5, 0, 0, 0)
    assert "No two items are together in 5 of the 5 baskets" in said
    offer, least = re.search(r"With (.*), there are at least (\d+) rules", said).groups()
    fpdist("mine", han, "-o", out, "--overwrite", *offer.replace(" and ", " ").split())
    assert counts(out)[3] >= int(least) > 0


def test_bad_input_is_named(fpdist, han, tmp_path):
    rest = ("-o", tmp_path / "out", "--min-count", 1)
    assert "does not exist" in fpdist("mine", tmp_path / "nothing.csv", *rest, code=3)
    assert "no such column" in fpdist("mine", han, "--basket-col=x", "--item-col=f", *rest, code=2)
    assert "han.csv" in fpdist("mine", han, "-o", han / "out", "--min-count", 1, code=1)
    assert os.listdir(tmp_path) == ["han.csv"]


def test_an_error_in_a_task_names_its_option_as_a_flag(on_either, han, tmp_path, monkeypatch):
    def refuse(_):
        raise DataError("Give `skip_rows`.")

    def failing_in_its_tasks(baskets, *rest, **options):
        return fit(replace(baskets, batches=baskets.batches.map(refuse)), *rest, **options)

    monkeypatch.setattr("fpdist.cli.work.mine.fit", failing_in_its_tasks)
    said = on_either("mine", han, "-o", tmp_path / "out", "--min-count=1", code=3)
    assert "Error: Give --skip-rows." in said


def test_a_report_replaces_only_a_report(fpdist, han, tmp_path):
    source, page = han.rename(tmp_path / "baskets.html"), tmp_path / "page.html"
    command = ("mine", source, "--format=csv", "-o", tmp_path / "out", "--min-count=3")
    assert "is the input" in fpdist(*command, "--report", source, code=2)
    assert os.listdir(tmp_path) == ["baskets.html"]
    fpdist(*command, "--report", page)
    first = page.read_text()
    fpdist(*command, "--report", page, "--overwrite", "--no-rules")
    assert page.read_text() != first


def test_another_file_system_and_no_password_anywhere(fpdist, on_spark, spark, han, tmp_path):
    spark.conf.set("fs.viewfs.mounttable.shop.link./data", tmp_path.as_uri())
    output = fpdist(
        *("mine", "viewfs://shop/data/han.csv", "-o", "viewfs://shop/data/out", "--min-count=3"),
        *("--option=password=hunter2", "--report=viewfs://shop/data/report.html"),
    )
    assert counts(tmp_path / "out") == (5, 18, 56, 23)
    assert "engine: spark, for a path that is a URL" in output
    assert manifest(tmp_path / "out")["input"]["engine"] == "spark"
    page = (tmp_path / "report.html").read_text()
    assert "23 rules" in page or ">23<" in page
    output += fpdist(
        *("mine", "jdbc:nodb://ann:hunter2@localhost/shop", "--option=dbtable=orders"),
        *("-o", tmp_path / "other", "--min-count=1"),
        code=3,
    )
    assert "hunter2" not in output + page + json.dumps(manifest(tmp_path / "out"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "example",
    sorted(set(ROOT.glob("conf/*.toml")) - set(ROOT.glob("conf/weekly-*"))),
    ids=lambda path: path.stem,
)
def test_the_example_configs_work(fpdist, on_spark, example, tmp_path):
    run(sys.executable, ROOT / "scripts/sample.py", tmp_path / "orders.csv")
    out = tmp_path / "out"
    fpdist("mine", tmp_path / "orders.csv", "--config", example, "-o", out, f"--report={out}.html")
    found = [(rule["antecedent"], rule["consequent"]) for rule in rows(out / "rules")]
    assert (["spaghetti"], ["tomato sauce"]) in found
