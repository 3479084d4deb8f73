"""The item table is read with options of its own, and matched with the items as people mean."""

import unicodedata

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner

import fpdist
from fpdist.cli import main
from fpdist.errors import DataError, UsageError

BASKETS = [["tea", "jam"], ["tea"], ["cup"]]
ROWS = [["item", "dept"], ["tea", "café"], ["jam", "café"], ["cup", "gifts"]]
TEXT = "".join(",".join(row) + "\n" for row in ROWS)
BY_DEPT = {("café",): 2, ("gifts",): 1}


def itemsets(result):
    found = result.to_pandas("itemsets")
    return dict(zip(found["items"], found["freq"], strict=True))


def by_dept(item_info, baskets=BASKETS, **options):
    return itemsets(
        fpdist.mine(baskets, item_info=item_info, levels="dept", min_count=1, **options)
    )


def test_a_title_and_another_encoding(save, tmp_path):
    path = save(("Products\n\n" + TEXT).encode("cp1252"), "items.csv")
    with pytest.raises(DataError, match=r"In item_info: .*encoding.*go in item_info_options"):
        by_dept(path)
    assert by_dept(path, item_info_options={"encoding": "cp1252", "skip_rows": 2}) == BY_DEPT

    command = ["mine", save("tea,jam\ntea\ncup\n"), "-o", tmp_path / "out", "--min-count=1"]
    command += ["--item-info", path, "--level=dept", "--engine=local"]
    command += ["--item-info-option=encoding=cp1252", "--item-info-option=skip-rows=2"]
    assert CliRunner().invoke(main, list(map(str, command))).exit_code == 0
    assert itemsets(fpdist.load(tmp_path / "out")) == BY_DEPT


def test_a_second_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Products")
    for row in ROWS:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert by_dept(tmp_path / "a.xlsx", item_info_options={"sheet": "Products"}) == BY_DEPT


def test_two_spellings_of_a_category_are_one():
    table = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    table.loc[0, "dept"] = unicodedata.normalize("NFD", " café")
    assert by_dept(table) == BY_DEPT


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize("kind", [str, int])
def test_barcodes_that_pandas_made_floats(tmp_path, is_saved, kind):
    table = pd.DataFrame({"item": [4006381333931, 4006381333932, None], "dept": ["a", "b", "c"]})
    table.to_csv(tmp_path / "a.csv", index=False)
    baskets = [[kind(4006381333931)], [kind(4006381333932)]]
    assert by_dept(tmp_path / "a.csv" if is_saved else table, baskets) == {("a",): 1, ("b",): 1}


@pytest.mark.parametrize("levels", [[], ["dept"], ["item", "dept"]])
def test_a_table_that_matches_no_item_is_an_error(levels):
    table = pd.DataFrame({"item": ["x"], "dept": ["a"]})
    with pytest.raises(DataError, match="No item of the baskets"):
        fpdist.mine(BASKETS, item_info=table, levels=levels, min_count=1)


def test_consequents_that_the_level_lacks_do_not_allow_all():
    table = pd.DataFrame(ROWS[1:], columns=ROWS[0]).assign(brand=["x", "y", None])
    with pytest.raises(UsageError, match=r"'dept=gifts' have no value of the level 'brand'"):
        fpdist.mine(
            BASKETS, item_info=table, levels="brand", consequent_items=["dept=gifts"], min_count=1
        )


@pytest.mark.slow
def test_nanoseconds_leave_the_session_as_it_was(spark, tmp_path):
    table = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    table.assign(since=pd.Timestamp("2026-03-15").as_unit("ns")).to_parquet(tmp_path / "a.parquet")
    before = spark.sql("SET").collect()
    estimator = fpdist.FPGrowth(minCount=1, levels=["dept"], itemInfo=str(tmp_path / "a.parquet"))
    estimator.setItemInfoOptions({"where": "dept <> 'gifts'"})
    model = estimator.fit(spark.createDataFrame([(basket,) for basket in BASKETS], ["items"]))
    assert [tuple(row) for row in model.freqItemsets.collect()] == [(["café"], 2)]
    assert spark.sql("SET").collect() == before
