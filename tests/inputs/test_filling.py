"""Keys and customers that are on only some lines of a basket."""

import pandas as pd
import pytest

from fpdist import baskets_from_long
from fpdist.errors import DataError, UsageError
from fpdist.inputs.sources import storage

LONG = {"basket_col": "no", "item_col": "item"}


@pytest.mark.parametrize("format", ["csv", "parquet", "json"])
def test_fill_down_within_each_file_and_before_where(mine, read, tmp_path, monkeypatch, format):
    monkeypatch.setattr(storage, "_LEAST_PART", 100)
    options = {"json": {"orient": "records", "lines": True}, "parquet": {"row_group_size": 70}}
    files = [
        {"no": ["1", *[None] * 300], "item": ["gone", *["a"] * 299, "b"]},
        {"no": [None, "2", None], "item": ["lost", "c", "d"]},
    ]
    for n, columns in enumerate(files):
        write = getattr(pd.DataFrame(columns), f"to_{format}")
        write(tmp_path / f"{n}.{format}", index=False, **options.get(format, {}))
    reading = {**LONG, "fill_down": "no", "where": "item <> 'gone'"}
    assert read(tmp_path, **reading) == [["a", "b"], ["c", "d"]]
    assert mine(tmp_path, **reading).manifest.left_out == {"rows_without_key": 1}


@pytest.mark.portable
def test_a_data_frame_has_no_order_to_fill_down_in(spark):
    frame = spark.createDataFrame([(1, "a")], "no int, item string")
    with pytest.raises(UsageError, match="fill_down needs rows in an order"):
        baskets_from_long(frame, "no", "item", fill_down="no")


def test_a_line_without_a_customer_has_that_of_its_basket(plan, save):
    path = save("no,item,who\n1,a,\n2,a,\n1,b,7.0\n3,a,7\n")
    batches = plan(path, **LONG, customer_col="who", keep_key=True).batches.collect()
    found = {row["key_0"]: row["customer"] for batch in batches for row in batch.to_pylist()}
    assert found == {"1": "7", "2": None, "3": "7"}


def test_two_customers_in_a_basket_are_an_error(read, save):
    with pytest.raises(DataError, match="The basket 41 has two customers"):
        read(save("no,item,who\n41,a,x\n2,a,y\n41,b,z\n"), **LONG, customer_col="who")
