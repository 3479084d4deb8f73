"""Order lines that span many blocks, partitions and buckets."""

import random
from collections import defaultdict

import pandas as pd
import pytest

from fpdist.errors import DataError, UsageError, explained
from fpdist.inputs import grouping
from fpdist.inputs.sources import storage

LONG = {"basket_col": ["no", "till"], "item_col": "item"}


@pytest.fixture
def small_blocks(session, monkeypatch):
    monkeypatch.setattr(storage, "CHUNK", 3000)
    monkeypatch.setattr(storage, "_LEAST_PART", 100)
    monkeypatch.setattr(grouping, "BUCKET_LINES", 100)
    if session:
        session.conf.set("spark.sql.files.maxPartitionBytes", "20000")
    yield
    if session:
        session.conf.unset("spark.sql.files.maxPartitionBytes")


@pytest.mark.parametrize("is_sorted", [True, False])
@pytest.mark.parametrize("format", ["csv", "parquet", "json"])
def test_lines_in_any_order_keep_their_values(plan, small_blocks, tmp_path, format, is_sorted):
    rng = random.Random(2)
    items = ["tea", "jam", 'a "b", c', "crème", None]
    choices = [*map(str, range(300)), None], "xy", items, range(-2, 9), [0.5, 2.0]
    lines = [tuple(map(rng.choice, choices)) for _ in range(3000)]
    lines = sorted(lines, key=str) if is_sorted else lines
    frame, path = (
        pd.DataFrame(lines, columns=["no", "till", "item", "n", "Unit price"]),
        tmp_path / f"a.{format}",
    )
    options = {
        "csv": {},
        "parquet": {"row_group_size": 400},
        "json": {"orient": "records", "lines": True},
    }
    getattr(frame, f"to_{format}")(path, index=False, **options[format])
    expected = defaultdict(list)
    for no, till, item, n, price in lines:
        if no:
            expected[no, till] += [(item, n * price)] if item else []

    baskets = plan(path, **LONG, keep_key=True, value_col="N * `unit price`")
    found = [row for batch in baskets.batches.collect() for row in batch.to_pylist()]
    assert len(found) == len(expected)
    for row in found:
        pairs = zip(row["items"], row["value"], strict=True)
        assert sorted(pairs) == sorted(expected[row["key_0"], row["key_1"]])
    counts = plan(path, **LONG).batches.map(lambda batch: batch["_rows_without_key"].to_pylist())
    assert sum(map(sum, counts.collect())) == sum(no is None for no, *_ in lines)


def values(baskets):
    with explained(str):
        return [row["value"] for batch in baskets.batches.collect() for row in batch.to_pylist()]


def test_values_beside_lists(plan, save):
    path = save('{"items": ["a", "b"], "Paid": [1, 2.5]}', "a.jsonl")
    baskets = plan(path, value_col="paid")
    assert (baskets.value_col, values(baskets)) == ("Paid", [[1, 2.5]])
    joined = save("goods;paid\na|b;1,5|2\n")
    options = {"items_col": "goods", "item_sep": "|", "decimal": ","}
    assert values(plan(joined, **options, value_col="paid")) == [[1.5, 2]]


@pytest.mark.parametrize(
    ("value", "error", "cause"),
    [
        ("price", DataError, "'price' holds 'nan', which is not a number"),
        ("2 * price", DataError, "'price' holds 'nan'"),
        ("prise", UsageError, "value_col is 'prise'.*Did you mean 'price'"),
        ("2 * prise", UsageError, "There is no column 'prise'"),
        ("price *", UsageError, "neither a column nor a formula"),
        ("price > 1", UsageError, "must give a number"),
    ],
)
def test_a_wrong_value_is_named(plan, save, value, error, cause):
    with pytest.raises(error, match=cause):
        values(plan(save("no,till,item,price\n1,x,a,2\n1,x,b,nan\n"), **LONG, value_col=value))
