"""Conditions and formulas that engines, or versions of their libraries, would read differently."""

import datetime

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fpdist
from fpdist.errors import DataError, UsageError
from fpdist.inputs.pipeline import from_memory
from fpdist.inputs.recipe import Recipe

LONG = {"basket_col": "no", "item_col": "item"}
TODAY = datetime.date.today()
TABLE = pa.table(
    {
        "no": [1, 1, 1],
        "item": ["a", "b", "c"],
        "store": ["Macy's", "É", "abc\n"],
        "Event Type": ["Refund", "Payment", "12"],
        "paid": [3, 4, 5],
        "qty": pa.array([0, 2, 2**31 - 1], pa.int32()),
        "price": ["n/a", "7", "2"],
        "day": [TODAY - datetime.timedelta(days) for days in (0, 80, 100)],
        "shop": [{"City": "Oslo"}, {"City": "Rome"}, None],
    }
)


@pytest.fixture
def table(tmp_path):
    pq.write_table(TABLE, tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


CONDITIONS = pytest.mark.parametrize(
    ("where", "items"),
    [
        ("store <> 'Macy''s'", "bc"),
        ("\"Event Type\" <> 'Refund'", "bc"),
        ('store = "Macy\'s"', "a"),
        ("paid / qty > 1", "b"),
        ("paid % qty = 0", "b"),
        ("qty + qty > 2", "bc"),
        ("store RLIKE '(?i)é'", "b"),
        ("store RLIKE '^abc$'", ""),
        ("`Event Type` RLIKE '[[:alpha:]]'", "ab"),
        (r"`Event Type` RLIKE '^\d+$'", "c"),
        (r"`Event Type` RLIKE '^\\d+$'", "c"),
        ("try_cast(3000000000 AS int) IS NULL AND paid > 4", "c"),
        ("size(null) = -1 AND paid < 4", "a"),
        ("CAST(paid * 0.9 AS int) = 2", "a"),
        ("nullif(price, 'n/a') > 5", "b"),
        ("day >= date_sub(current_date(), 90)", "ab"),
        (f"day IN ('{TODAY} 00:00')", "a"),
        ("shop.city = 'Rome'", "b"),
    ],
)


@CONDITIONS
def test_conditions_on_files(read, table, where, items):
    assert read(table, **LONG, where=where) == ([list(items)] if items else [])


@pytest.mark.portable
@CONDITIONS
def test_conditions_in_memory(where, items):
    """Being portable, this also runs on the oldest sqlglot and DuckDB."""
    (batch,) = from_memory(TABLE, Recipe.of(**LONG, where=where)).batches.collect() or [None]
    assert (batch["items"][0].as_py() if batch else []) == list(items)


def test_a_long_list_of_numbers():
    lines = pa.table({"no": np.arange(1_000_000), "item": np.arange(1_000_000) % 2})
    where = f"no IN ({', '.join(map(str, range(0, 3000, 3)))})"
    assert fpdist.mine(lines, **LONG, where=where, min_count=1).baskets == 1000


@pytest.mark.parametrize("value", ["price", "price * 1"])
def test_a_point_between_semicolons_is_ambiguous(plan, save, value):
    with pytest.raises(DataError, match=r"'1\.200', which is ambiguous"):
        plan(save("no;item;price\n1;a;1.200\n"), **LONG, value_col=value)


def test_any_column_may_be_a_formula(rows, save):
    path = save("no,item,day,n\n1-a,Tea,2026-03-15,1\n1-b,Jam,2026-03-16,1\n2-a,TEA,2026-04-01,4\n")
    parts = {"basket_col": "left(no, 1)", "item_col": "lower(item)", "weight_col": "n * 2"}
    found = rows(path, **parts, segment_cols="month(day)", keep_key=True)
    assert found == [("1", 3, 2, ["jam", "tea"]), ("2", 4, 8, ["tea"])]


def test_a_formula_beside_a_basket_a_line(rows, save):
    found = rows(save("day,a,b\n2026-03-15,tea,jam\n"), segment_cols="month(day)")
    assert found == [(3, ["jam", "tea"])]


def test_a_column_of_that_very_name_wins(read, save):
    assert read(save("no,item,upper(item)\n1,a,b\n"), basket_col="no", item_col="upper(item)") == [
        ["b"]
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"item_col": "'tea'"}, "names no column"),
        ({"item_col": "lower(itme)"}, "no column 'itme'.*Did you mean 'item'"),
        ({"item_col": "shop.town"}, "Its fields are 'City'"),
        ({"where": "\"Evnt Type\" <> 'Refund'"}, "Did you mean 'Event Type'"),
    ],
)
def test_a_formula_must_name_columns(plan, table, options, cause):
    with pytest.raises(UsageError, match=cause):
        plan(table, **{**LONG, **options})


def test_an_overflow_is_an_error(read, table):
    with pytest.raises(DataError, match="where cannot be computed"):
        read(table, **LONG, where="qty * qty * qty > 0")


def test_a_condition_opens_no_file(plan, table):
    with pytest.raises(UsageError):
        plan(table, **LONG, where=f"no IN (SELECT no FROM read_parquet('{table}'))")


@pytest.mark.slow
@pytest.mark.parametrize("session", ["spark"], indirect=True)
def test_spark_computes_the_formulas_that_only_it_knows(rows, table):
    found = rows(table, basket_col="no", item_col="soundex(item)", where="initcap(item) < 'C'")
    assert found == [(["A000", "B000"],)]
