import datetime
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from fpdist.columns import ROWS_WITHOUT_ITEM, ROWS_WITHOUT_KEY
from fpdist.errors import DataError, UsageError
from fpdist.inputs.pipeline import from_memory
from fpdist.inputs.recipe import Recipe

BASKETS = [["a", "b"], [], ["c"]]
ONE_HOT = {"a": [1, 0, 0], "b": [1, 0, 0], "c": [0, 0, 1]}
LONG = {"basket_col": "order", "item_col": "item"}
tables = pytest.mark.parametrize("table", [pa.table, pd.DataFrame, pl.DataFrame])


def to_table(data, options, **more):
    read = from_memory(data, Recipe.of(**options, **more))
    rows = [row for batch in read.batches.collect() for row in batch.to_pylist()]
    return pa.Table.from_pylist(rows, read.schema)


def baskets(data, **options):
    lists = to_table(data, options)["items"].to_pylist()
    return [b and sorted(item for item in b if item is not None) for b in lists]


@pytest.mark.parametrize(
    "make",
    [
        list,
        tuple,
        iter,
        lambda rows: map(tuple, rows),
        lambda rows: map(set, rows),
        lambda rows: map(frozenset, rows),
        lambda rows: map(iter, rows),
        lambda rows: [np.array(row) for row in rows],
        lambda rows: np.array(rows, dtype=object),
        lambda rows: dict(enumerate(rows)).values(),
        lambda rows: np.array([[*row, None, None][:2] for row in rows]),
        lambda rows: [[*row, float("nan")] for row in rows],
        pa.array,
        lambda rows: pa.array([["z"], *rows])[1:],
        lambda rows: pa.chunked_array([rows[:1], rows[1:]]),
        lambda rows: pa.RecordBatch.from_pydict({"id": [1, 2, 3], "Goods": rows}),
        lambda rows: pa.table({"tags": [["x"]] * 3, "Items": rows}).to_reader(),
        pd.Series,
        lambda rows: pd.Series(rows, dtype=pd.ArrowDtype(pa.list_(pa.string()))),
        lambda rows: pd.DataFrame({"junk": [1, "x", object()], "goods": map(set, rows)}),
        pl.Series,
        lambda rows: pl.LazyFrame({"goods": rows}),
    ],
)
def test_any_container_gives_the_same_baskets(make):
    assert baskets(make(BASKETS)) == BASKETS


@pytest.mark.skipif(int(pa.__version__.split(".")[0]) < 18, reason="Arrow cannot cast views yet")
def test_arrow_views():
    assert baskets(pa.array(BASKETS, pa.list_view(pa.string_view()))) == BASKETS
    assert baskets(pl.Series(BASKETS, dtype=pl.List(pl.Categorical))) == BASKETS


@pytest.mark.parametrize("item", [7, 2.5, True, b"x", datetime.date(2020, 1, 2), np.int32(7)])
def test_items_keep_their_type(item):
    ((found,),) = baskets([[None, item]])
    assert (found, type(found)) == (item, int if isinstance(item, np.int32) else type(item))


def test_a_null_basket_is_not_an_empty_one():
    assert baskets([None, [], float("nan"), [1, float("nan")]]) == [None, [], None, [1]]
    assert baskets([]) == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (["milk", "bread"], "the str 'milk'.*list of lists"),
        ([["milk"], "bread"], "the str 'bread'"),
        ([1, 2], "the int 1"),
        ([{"order": 1, "item": "a"}], "DataFrame of records"),
        ([["a"], [1]], "mixed types, such as 'a' and 1"),
        ([[1], ["a"]], "mixed types, such as 1 and 'a'"),
        ([[1], [2.5]], "mixed types"),
        ([[1], [True]], "mixed types"),
        ([[2**70]], "64 bits"),
        ([[object()]], "plain values"),
        ([[("a", 1), ("a", "b")]], "mixed types"),
        ([[("a", 1), "a"]], "mixed types"),
        ([[["a"]]], "plain values"),
        (7, "list of lists, a table or a path"),
        ({1: ["a"]}, "values"),
        (np.eye(2, dtype=bool), "one-hot"),
        (pd.Series(["a,b"]), "must be an array"),
        (pd.DataFrame({"order": [1], "item": ["a"]}), "'order', 'item'.*basket_col"),
    ],
)
def test_what_is_not_baskets_is_explained(data, cause):
    with pytest.raises((DataError, UsageError), match=cause):
        baskets(data)


@tables
def test_long_rows_without_a_key_are_counted(table):
    data = table({"Order": [1, 2, None, 1, 3, None], "ITEM": ["a", "b", "x", "c", None, "y"]})
    assert to_table(data, LONG).to_pydict() == {
        "items": [["a", "c"], ["b"], [], None],
        ROWS_WITHOUT_KEY: [0, 0, 0, 2],
        ROWS_WITHOUT_ITEM: [0, 0, 0, 1],
    }


@tables
def test_long_segments_join_the_key(table):
    data = table({"order": [1] * 4, "item": [1, 2, 3, 4], "s": ["x", None] * 2, "w": [2, 5] * 2})
    assert to_table(data, LONG, segment_cols=["S"], weight_col="W").to_pydict() == {
        "items": [[1, 3], [2, 4]],
        "segment_0": ["x", None],
        "weight": [2, 5],
        ROWS_WITHOUT_KEY: [0, 0],
        ROWS_WITHOUT_ITEM: [0, 0],
    }


def test_long_with_a_compound_key_in_the_index_and_categoricals():
    data = pd.DataFrame({"who": list("xxyx"), "day": [1, 2, 1, 1], "item": list("ABcd")})
    data = data.astype("category").set_index("who")
    found = baskets(data, basket_cols=["who", "day"], item_col="item", ignore_case=True)
    assert sorted(found) == [["a", "d"], ["b"], ["c"]]


def test_a_basket_has_one_weight():
    data = {"order": [7, 7], "item": ["a", "b"]}
    with pytest.raises(DataError, match="basket 7 has two weights, 1 and 2"):
        to_table(pa.table({**data, "w": [2, 1]}), LONG, weight_col="w")
    half_null = to_table(pa.table({**data, "w": [2, None]}), LONG, weight_col="w")
    assert half_null["weight"].to_pylist() == [None]


def test_long_items_of_mixed_types():
    with pytest.raises(DataError, match="values of 'item' are of mixed types"):
        to_table(pd.DataFrame({"order": [1, 1], "item": ["85123A", 71053]}), LONG)


@tables
def test_one_hot_values(table):
    data = {"a": [" Yes", "NO", ""], "b": [0.5, float("nan"), None], "c": [None, False, True]}
    data = {"": [5, 6, 7], **data, "d": ["0.0", None, "+2e0"]}
    assert baskets(table(data), layout="one-hot") == [["a", "b"], [], ["c", "d"]]


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame(ONE_HOT).astype(pd.SparseDtype(bool, False)),
        pd.DataFrame(ONE_HOT).astype(pd.SparseDtype(int, 1)),
        pd.DataFrame(ONE_HOT).replace(0, np.nan).astype(pd.SparseDtype(float)),
        pd.DataFrame(ONE_HOT).astype("boolean"),
        pd.DataFrame(ONE_HOT).astype("category"),
        pd.concat({"quantity": pd.DataFrame(ONE_HOT)}, axis=1),
    ],
)
def test_one_hot_as_pandas_stores_it(data):
    assert baskets(data, layout="one-hot") == BASKETS


def test_one_hot_labels_keep_their_type():
    assert baskets(np.eye(2), layout="one-hot") == [[0], [1]]
    assert baskets(pd.DataFrame({10: [1], 20: [3]}), layout="one-hot") == [[10, 20]]
    assert baskets(pa.table({"a": [1], "id": ["x"]}), layout="one-hot", index_col=1) == [["a"]]


@pytest.mark.parametrize("value", ["maybe", -1, "nan"])
def test_one_hot_names_a_wrong_value(value):
    with pytest.raises(DataError, match=f"column 'b' holds '{value}'"):
        baskets(pa.table({"a": [1], "b": [value]}), layout="one-hot")


@pytest.mark.slow
def test_spark_is_not_imported():
    code = "import sys, fpdist.inputs.pipeline, fpdist.inputs.sql.compiler"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'pyspark' not in sys.modules"], check=True
    )


MATRIX = np.array(list(ONE_HOT.values())).T


@pytest.mark.parametrize("data", [MATRIX, MATRIX * 1.0, MATRIX.tolist(), (MATRIX > 0).tolist()])
def test_flags_are_not_mined_as_items(data):
    with pytest.raises((DataError, UsageError), match="layout to one-hot"):
        baskets(data)
    assert baskets(data, layout="one-hot") == [[0, 1], [], [2]]


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_sparse_matrices(kind):
    assert baskets(kind(MATRIX)) == baskets(kind(MATRIX), layout="one-hot") == [[0, 1], [], [2]]


def test_padded_frames():
    rows = [["a", "b", "c"], ["b"], ["c", "a"]]
    assert baskets(pd.DataFrame(rows)) == list(map(sorted, rows))
    assert baskets(pd.DataFrame([[1, 2], [3]])) == [[1, 2], [3]]
    named = pd.DataFrame({"id": [1, 2], "one": ["a", "b"], "other": ["c", None]})
    assert baskets(named, layout="baskets", index_col="id") == [["a", "c"], ["b"]]
    with pytest.raises(UsageError, match="looks like a table"):
        baskets(pd.DataFrame([["order", "item"], ["1", "a"], ["1", "b"]]))


def test_a_filler_is_no_item():
    padded = np.array([[5, -1, -1], [5, 6, 7], [6, -1, -1]])
    with pytest.raises(UsageError, match="set missing to -1"):
        baskets(padded)
    assert baskets(padded, missing=-1) == [[5], [5, 6, 7], [6]]


def test_joined_texts():
    assert baskets(pd.Series(["a | b", "", "c"]), item_sep="|") == BASKETS
    assert baskets(pa.table({"x": ["['a', 'b']", "[]", "['c']"]}), items_col="x") == BASKETS


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"basket_col": "list", "item_col": "n"}, "basket_col names 'list'.*plain value"),
        ({"column": "bytes"}, "'bytes' has the type binary.*ignore_col"),
        ({"column": "n", "where": "CAST(n * 1e300 AS int) > 0"}, "out of range"),
        ({"column": "n", "where": "n IN () OR substring(n) = 1"}, "Spark is needed"),
    ],
)
def test_odd_types_and_conditions_are_explained(options, cause):
    with pytest.raises((DataError, UsageError), match=cause):
        baskets(pa.table({"list": [[1]], "bytes": [b"\xff"], "n": [1]}), **options)


def test_a_long_chain_of_conditions():
    where = " OR ".join(f"n = {2 * n}" for n in range(400))
    assert baskets(pa.table({"n": [1, 2]}), column="n", where=where) == [["n=2"]]


def test_tuples_are_structs():
    found = to_table([[("a", 1), None], None], {})["items"].to_pylist()
    assert found == [[{"_1": "a", "_2": 1}, None], None]
