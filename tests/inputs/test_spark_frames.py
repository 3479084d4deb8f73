import pytest

from fpdist.errors import DataError, UsageError, explained
from fpdist.inputs.frames import baskets_from_long, baskets_from_one_hot


def rows(frame):
    with explained(str):
        return sorted(((*row[:-1], sorted(row["items"])) for row in frame.collect()), key=str)


def test_long_with_a_compound_key(spark):
    lines = [(1.0, "x", 7), (1.0, "x", 8), (1.0, "y", None), (None, "x", 9), (float("nan"), "x", 9)]
    frame = spark.createDataFrame(lines, "`a.b` double, `c``d` string, items int")
    baskets = baskets_from_long(frame, ["A.B", "c`d"], "Items")
    assert baskets.dtypes == [("a.b", "double"), ("c`d", "string"), ("items", "array<int>")]
    assert rows(baskets) == [(1.0, "x", [7, 8]), (1.0, "y", [])]


def test_long_segments_join_the_key(spark):
    lines = [(1, "A", "x", 2), (1, "b", "x", 2), (1, "c", None, 3), (1, "d", None, None)]
    frame = spark.createDataFrame(lines, "id int, item string, shop string, n int")
    baskets = baskets_from_long(
        frame, "id", "item", segment_cols="shop", weight_col="n", ignore_case=True
    )
    assert rows(baskets) == [(1, "x", 2, ["a", "b"]), (1, None, None, ["c", "d"])]


def test_a_basket_has_one_weight(spark):
    frame = spark.sql("VALUES (7, 'a', 2), (7, 'b', 1) AS t(id, item, n)")
    with pytest.raises(DataError, match="basket 7 has two weights, 1 and 2"):
        rows(baskets_from_long(frame, "id", "item", weight_col="n"))


def test_one_hot_values_and_awkward_names(spark):
    cells = [
        (1, True, 0.5, " Yes", "x"),
        (2, None, float("nan"), "NO", "x"),
        (3, False, 0.0, "2", "y"),
    ]
    frame = spark.createDataFrame(cells).toDF("_c0", "Milk", "milk", "it's `a.b` %s", "shop")
    assert rows(baskets_from_one_hot(frame, segment_cols="Shop")) == [
        (1, "x", ["Milk", "it's `a.b` %s", "milk"]),
        (2, "x", []),
        (3, "y", ["it's `a.b` %s"]),
    ]


@pytest.mark.parametrize("value", ["'maybe'", "-1"])
def test_one_hot_names_a_wrong_value(spark, value):
    with pytest.raises(DataError, match=f"column 'b' holds '{value.strip(chr(39))}'"):
        rows(baskets_from_one_hot(spark.sql(f"SELECT 1 AS a, {value} AS b")))


@pytest.mark.slow
def test_thousands_of_one_hot_columns(spark):
    frame = spark.range(2).selectExpr("id", *(f"id = {n % 2999} AS i{n}" for n in range(3000)))
    assert rows(baskets_from_one_hot(frame, "id")) == [(0, ["i0", "i2999"]), (1, ["i1"])]


def test_columns_of_the_wrong_type(spark):
    frame = spark.sql("SELECT 1 AS id, array('a') AS goods")
    with pytest.raises(UsageError, match=r"'goods' has the type array<string>.*items_col"):
        baskets_from_long(frame, "id", "goods")
    with pytest.raises(UsageError, match=r"'goods' has the type array<string>.*index_col"):
        baskets_from_one_hot(frame)
