import datetime
import decimal
import html
import re
import subprocess
import sys

import pyarrow as pa
import pytest
from click.testing import CliRunner

import fpdist
from fpdist import DataError, UsageError
from fpdist.cli.commands.report import report
from fpdist.engine.files import LocalFiles
from fpdist.engine.folder import Folder
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.ml.estimator import FPGrowth
from fpdist.model.loading import read_model
from fpdist.present.report.content import Content
from fpdist.present.report.destination import check_destination
from fpdist.present.report.outline import outline_of_model
from fpdist.present.report.page import Page, page_of
from fpdist.report.page import render

BASKETS = [list("ab")] * 7 + [list("c")] * 18


def content_of(folder, limit):
    return Content(outline_of_model(read_model(Folder(str(folder))), limit, None, True))


def paragraph(folder, name):
    inner = re.search(f'id="{name}">(.*?)</p>', render(str(folder)), re.DOTALL)[1]
    return html.unescape(" ".join(re.sub("<.*?>", "", inner).split()))


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        (
            {"min_support": 0.28},
            "We looked for items that appear together in 25 baskets. A combination had to be in "
            "at least 28% of the baskets (7 baskets). A rule had to hold at least 80% of the time.",
        ),
        (
            {"top_k": 2, "max_length": 2},
            "at least 7 baskets, be among the 2 most frequent and have at most 2 items.",
        ),
        ({"min_count": 2, "min_lift": 1.5}, "80% of the time and have a lift of at least 1.5."),
        ({"min_count": 2, "exclude_items": ["<b>", "c"]}, "Items ignored: “<b>” and “c”."),
        ({"min_count": 2, "consequent_items": ["a", "bb"]}, "No basket has “bb”."),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_the_summary_gives_the_thresholds(saved, parameters, words):
    assert words in paragraph(saved(BASKETS, **parameters), "summary")


@pytest.mark.parametrize(
    ("support", "advice"),
    [(0.9, "No combination met the thresholds. Mine again"), (0.5, "No two items appear together")],
)
@pytest.mark.filterwarnings("ignore")
def test_an_empty_result_says_what_to_try(saved, support, advice):
    assert advice in paragraph(saved(BASKETS, min_support=support), "notice")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("segment_cols", [(), "shop"])
def test_a_result_of_no_baskets_says_so(saved, segment_cols):
    table = pa.schema({"items": pa.list_(pa.string()), "shop": pa.string()}).empty_table()
    folder = saved(table, min_count=1, segment_cols=segment_cols)
    assert "There were no baskets" in paragraph(folder, "notice")


@pytest.mark.parametrize(
    "values",
    [
        [False, True],
        [1.5, 2.0],
        [decimal.Decimal("1.10"), decimal.Decimal("2.00")],
        [datetime.date(2024, 1, 1), datetime.date(2024, 1, 2)],
        [datetime.datetime(2024, 1, 1, 9), datetime.datetime(2024, 1, 1, 10)],
        [b"\x00", b"\xff"],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_items_and_segments_of_any_type(saved, values):
    table = pa.table({"items": [values] * 3, "shop": [values[1], values[1], values[0]]})
    content = content_of(saved(table, min_count=1, segment_cols="shop", layout="baskets"), 10)
    assert sorted(content.labels) == sorted(map(str, values))
    shops = [content.segments[number]["label"] for number in content.tables[0]["segment"]]
    counts = set(zip(shops, dict(content.tables[0]["columns"])["freq"], strict=True))
    assert counts == {(str(values[0]), 1), (str(values[1]), 2)}


def test_a_small_segment_keeps_its_rules_beside_a_large_one(saved):
    baskets = [list("abcdef")] * 3 + [[]] * 9 + [list("xy")] * 2
    table = pa.table({"items": baskets, "shop": ["large"] * 12 + ["small"] * 2})
    content = content_of(saved(table, min_count=2, segment_cols="shop"), limit=10)
    shops = [content.segments[number]["label"] for number in content.tables[0]["segment"]]
    assert (shops.count("large"), shops.count("small")) == (8, 2)


def test_what_is_not_a_whole_local_result_is_refused(saved, tmp_path):
    with pytest.raises(DataError, match="not an fpdist result"):
        render(str(tmp_path))
    with pytest.raises(UsageError, match="not a local path"):
        render("s3a://bucket/result")
    folder = saved(BASKETS, min_count=2)
    part = next((folder / "rules").glob("*.parquet"))
    page = render(str(folder))
    (folder / "rules" / "copy.parquet").write_bytes(part.read_bytes())
    assert render(str(folder)) == page
    part.write_bytes(b"cut short")
    with pytest.raises(DataError, match="damaged: rules has a missing or changed file"):
        render(str(folder))


def test_the_command_writes_only_html_files(saved, tmp_path):
    folder = saved(BASKETS, min_count=2)
    page = tmp_path / "new" / "page.html"
    assert CliRunner().invoke(report, [str(folder), "--output", str(page)]).exit_code == 0
    assert page.read_text(encoding="utf-8") == render(str(folder))
    refused = CliRunner().invoke(report, [str(folder), "--output", str(folder / "run.json")])
    assert "ends in .html" in str(refused.exception)


def test_only_a_page_of_ours_is_replaced(saved, tmp_path):
    folder, page = saved(BASKETS, min_count=2), tmp_path / "page.html"
    for ours in ["", render(str(folder), rules=1)]:
        page.write_text(ours, encoding="utf-8")
        assert CliRunner().invoke(report, [str(folder), "-o", str(page)]).exit_code == 0
        assert page.read_text(encoding="utf-8") == render(str(folder))
    with pytest.raises(UsageError, match="is the input, so it is not replaced"):
        check_destination(LocalFiles(), str(page), [f"{folder}/../page.html"])

    for theirs in ["<!doctype html><title>What goes together in life</title>", "a,b\n"]:
        page.write_text(theirs)
        refused = CliRunner().invoke(report, [str(folder), "-o", str(page)])
        assert "is not a page that fpdist wrote" in str(refused.exception)
        with pytest.raises(UsageError, match="is not a page that fpdist wrote"):
            Page("new").write(page)
        assert page.read_text() == theirs
    (tmp_path / "folder.html").mkdir()
    with pytest.raises(UsageError, match="is a folder"):
        Page("new").write(tmp_path / "folder.html")
    with pytest.raises(UsageError, match="Cannot write"):
        Page("new").write(page / "below.html")


def test_rules_that_chance_explains_are_named_as_the_cause(saved):
    folder = saved([["a", "b"]] * 9, min_count=2, significance=0.05)
    assert "no rule both met the thresholds and beat chance" in paragraph(folder, "notice")


@pytest.mark.slow
def test_the_command_reads_and_writes_urls_through_spark(spark, saved, tmp_path):
    folder, page = saved(BASKETS, min_count=2), tmp_path / "page.html"
    arguments = [f"file:{folder}", "--output", f"file:{page}"]
    assert CliRunner().invoke(report, arguments, catch_exceptions=False).exit_code == 0
    assert page.read_text(encoding="utf-8") == render(str(folder))
    page.write_text("mine")
    assert "is not a page that fpdist wrote" in str(CliRunner().invoke(report, arguments).exception)
    assert page.read_text() == "mine"


def test_a_result_saved_without_rules_gets_none(tmp_path):
    fpdist.mine(BASKETS, min_count=2).save(tmp_path / "result", rules=False)
    assert "This run did not look for rules" in paragraph(tmp_path / "result", "notice")


@pytest.mark.slow
@pytest.mark.portable
def test_spark_chooses_in_its_tasks_the_page_that_threads_do(spark, saved, monkeypatch):
    baskets = [[item for item in range(9) if (row * 37 >> item) % 3] for row in range(200)]
    table = pa.table({"items": baskets, "shop": [row % 3 for row in range(200)]})
    folder = saved(table, min_count=5, min_confidence=0.3, segment_cols="shop")
    frame = spark.createDataFrame(table.to_pylist(), "items array<long>, shop long")
    model = FPGrowth(minCount=5, minConfidence=0.3, segmentCols=["shop"]).fit(frame)._model

    collected, collect = [], SparkDataset.collect
    monkeypatch.setattr(SparkDataset, "collect", lambda d: collected.extend(c := collect(d)) or c)
    page = page_of(model, 50, name="result")
    assert [len(choice.rules) for choice in collected] == [50]
    assert collected[0].per_segment.sum() > 1000
    assert page == Page(render(str(folder), 50))


def test_a_report_neither_starts_spark_nor_compiles_a_kernel(saved):
    code = """if True:
        import gc, sys
        from fpdist.report.page import render
        render(sys.argv[1])
        assert "pyspark" not in sys.modules
        from numba.extending import is_jitted
        kernels = [each for each in gc.get_objects() if type(each).__name__ == "CPUDispatcher"]
        assert kernels and all(is_jitted(each) and not each.signatures for each in kernels)
    """
    subprocess.run([sys.executable, "-c", code, saved(BASKETS, min_count=2)], check=True)
