import pytest

from fpdist import baskets_from_long
from fpdist.errors import DataError, UsageError

LONG = {"basket_cols": ("order",), "item_col": "item"}
LINES = """order,item,Qty,Unit Price,code,big
1,a,0.5,9,007,123456789012345678
1,b,10,9,7,123456789012345679
1,c,-2,,10,1
1,it's Qty,,1,8,1
"""


@pytest.mark.parametrize(
    ("where", "items"),
    [
        ("qty > 0", "ab"),
        ("Qty > `unit price`", "b"),
        ("Qty * `Unit Price` BETWEEN 4 AND 5 OR 0 > coalesce(Qty, 0)", "ac"),
        ("code = '007' OR code LIKE '1%'", "ac"),
        ("code IN (7) AND length(code) = 1 AND startswith(code, '7')", "b"),
        ("big = 123456789012345679", "b"),
        (r"Qty IS NULL AND item = 'it\'s Qty'", ["it's Qty"]),
    ],
)
def test_numbers_in_text_compare_as_numbers(read, save, where, items):
    assert read(save(LINES), **LONG, where=where) == [list(items)]


def test_a_word_among_numbers_is_an_error_only_if_compared(read, save):
    path = save(LINES + "1,d,n/a,1,1,1\n")
    with pytest.raises(DataError, match="'Qty' holds 'n/a', which is not a number"):
        read(path, **LONG, where="Qty > 0")
    assert read(path, **LONG, where="try_cast(Qty AS double) > 1") == [["b"]]


def test_one_hot_rows_and_basket_lines_are_filtered(read, save):
    assert read(save("a,b\n1,1\n0,1\n"), layout="one-hot", where="a = 1") == [["a", "b"]]
    assert read(save("a,b\nb\n"), where="array_contains(items, 'a')") == [["a", "b"]]


@pytest.mark.parametrize("where", ["item = France", "Qty >", "Qty + 1"])
def test_a_wrong_condition_lists_the_columns(plan, save, where):
    with pytest.raises(UsageError, match=r"where is not a valid condition.*'Unit Price'"):
        plan(save(LINES), **LONG, where=where)


@pytest.mark.parametrize(
    "where", ["concat(item, code) = 'a007'", "coalesce(code, '') LIKE '0%'", "length (code) = 3"]
)
def test_a_code_is_text_in_a_text_function(read, save, where):
    assert read(save(LINES), **LONG, where=where) == [["a"]]


def test_quoted_numbers_are_in_order_as_numbers_unless_cast(read, save):
    assert read(save(LINES), **LONG, where="code > '9'") == [["c"]]
    assert read(save(LINES), **LONG, where="CAST(code AS string) < '2'") == [["a", "c"]]


@pytest.mark.slow
def test_spark_skips_the_folders_of_other_days(spark, tmp_path):
    """Even where the days are text, which Arrow then compares."""
    lines = "VALUES (1, 'a', '2026-03-01'), (2, 'b', '2026-03-20') AS t(order, item, day)"
    spark.sql(lines).write.partitionBy("day").parquet(str(tmp_path / "in"))
    frame = spark.read.schema("order int, item string, day string").parquet(str(tmp_path / "in"))
    baskets = baskets_from_long(frame, "order", "item", where="day > '2026-03-15'")
    for file in (tmp_path / "in" / "day=2026-03-01").glob("*.parquet"):
        file.unlink()
    assert [row["items"] for row in baskets.collect()] == [["b"]]
