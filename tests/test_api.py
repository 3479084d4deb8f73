import datetime
import decimal
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import fpdist
from fpdist import DataError, LimitError, UsageError
from tests.oracle import baskets_of


@pytest.mark.parametrize(
    "pair",
    [
        (-5, 2**40),
        (-0.5, 1.5),
        (False, True),
        (b"\x00\xff", b"\x01"),
        ("007", "crème"),
        (datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)),
        (datetime.datetime(2020, 1, 1, 5), datetime.datetime(2021, 1, 1)),
        (decimal.Decimal("1.10"), decimal.Decimal("2.25")),
    ],
)
def test_items_keep_their_type_and_ascend(pair, tmp_path):
    low, high = pair
    fpdist.mine([[high, low], [high]], min_count=1, min_length=2).save(tmp_path / "result")
    result = fpdist.load(tmp_path / "result")
    assert result.itemsets["items"].to_pylist() == [[low, high]]
    assert result.recommend([low]) == [
        {"item": high, "confidence": 1, "lift": 1, "antecedent": [low]}
    ]


def test_rules_follow_new_options_without_mining_again():
    result = fpdist.mine(baskets_of("ab*3 a b c"), min_count=1)
    assert len(result.rules) == 0
    assert result.with_rules(min_confidence=0.7).rules["confidence"].to_pylist() == [0.75, 0.75]
    with pytest.raises(UsageError, match="'min_count' cannot change"):
        result.with_rules(min_count=2)


def test_ignore_case_reaches_listed_items_and_scoring():
    result = fpdist.mine(
        [["Tea", "MILK"], ["tea", "milk"]], min_count=2, ignore_case=True, consequent_items="Milk"
    )
    assert [found["item"] for found in result.recommend(["TEA"])] == ["milk"]


def test_wrong_calls_name_the_cause():
    result = fpdist.mine([[1, 2]])
    with pytest.raises(UsageError, match="Did you mean min_support"):
        fpdist.mine([[1]], minSupport=0.5)
    with pytest.raises(UsageError, match="Did you mean basket_col"):
        fpdist.mine([[1]], basket_cl="order")
    with pytest.raises(UsageError, match="include_items lists"):
        fpdist.mine([[1]], include_items=["tea"])
    with pytest.raises(DataError, match="'1' cannot match"):
        result.recommend(["1"])
    with pytest.raises(UsageError, match="list of items"):
        result.recommend("tea")
    with pytest.raises(UsageError, match="1 or more"):
        result.recommend([1], 0)
    with pytest.raises(UsageError, match="segment needs a value"):
        result.recommend([1], segment="north")


@pytest.mark.parametrize(
    "use", [{"name_cols": "kind"}, {"across": "kind"}, {"levels": "kind"}, {"levels": "item"}]
)
def test_an_item_table_that_matches_no_item_is_an_error(use):
    with pytest.raises(fpdist.DataError, match="No item of the baskets is in the column 'item'"):
        fpdist.mine([["a", "b"]], item_info={"item": ["x"], "kind": ["tea"]}, **use)


@pytest.mark.parametrize("empty", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_an_empty_cell_in_a_basket_to_score_is_no_item(empty):
    assert [row["item"] for row in fpdist.mine([["a", "b"]]).recommend(["a", empty])] == ["b"]


def test_a_segment_of_a_csv_is_found_by_its_value(tmp_path):
    lines = "1,7,a\n1,7,b\n2,2026-03-15,a\n2,2026-03-15,c\n3,07,a\n3,07,d\n"
    (tmp_path / "in.csv").write_text(f"order,store,item\n{lines}")
    result = fpdist.mine(
        tmp_path / "in.csv", basket_col="order", item_col="item", segment_cols="store"
    )
    segments = 7, 7.0, "7", "07", datetime.date(2026, 3, 15), 8
    found = [[row["item"] for row in result.recommend(["a"], segment=s)] for s in segments]
    assert found == [["b"], ["b"], ["b"], ["d"], ["c"], []]


def test_scoring_refuses_too_many_rules(monkeypatch):
    monkeypatch.setattr("fpdist.model.model.MOST_SCORING_RULES", 8)
    with pytest.raises(LimitError, match="up to 8 rules, and there are 9"):
        fpdist.mine([[1, 2, 3]]).recommend([1])


def test_a_notebook_shows_items_as_text():
    page = fpdist.mine([["<b>", "a"]])._repr_html_()
    assert "3 frequent itemsets" in page
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def test_batches_of_any_size_give_the_same_result():
    baskets = [[i % 7, i % 5 + 10, *range(100, 100 + i % 400)] for i in range(12_000)]
    table = pa.table({"items": baskets})
    pieces = pa.Table.from_batches(table.to_batches(max_chunksize=777))
    for data in (table, pieces):
        found = fpdist.mine(data, min_count=1, max_length=1).itemsets
        assert sum(found["freq"].to_pylist()) == sum(map(len, baskets))


@pytest.mark.slow
def test_runs_without_pyspark_and_stops_at_ctrl_c():
    script = """
import sys, numpy, fpdist
fpdist.mine([[1, 2]], target="maximal").recommend([1])
baskets = [numpy.flatnonzero(row) for row in numpy.random.default_rng(1).random((3000, 90)) < 0.8]
print("pyspark" in sys.modules, flush=True)
fpdist.mine(baskets, min_count=30, target="maximal", min_length=40)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as child:
        try:
            assert child.stdout.readline() == "False\n"
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(2)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()
