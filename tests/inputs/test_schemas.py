"""All the files give the columns, and all the rows give their types."""

import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fpdist.errors import DataError
from fpdist.inputs.engines import memory_for
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sources.text import delimited

LONG = {"basket_col": "no", "item_col": "item"}


@pytest.fixture(params=["parquet", "csv"])
def files(request, tmp_path):
    def write(*tables):
        for n, table in enumerate(tables):
            frame = pd.DataFrame(table)
            getattr(frame, f"to_{request.param}")(tmp_path / f"{n}.{request.param}", index=False)
        return tmp_path

    return write


def test_names_match_in_any_case(read, files):
    first = {"no": [1, 1], "item": ["a", "x"], "qty": [1, 0]}
    second = {"Qty": [1, 0], "Item": ["b", "x"], "NO": [2, 2]}
    assert read(files(first, second), **LONG, where="qty > 0") == [["a"], ["b"]]


@pytest.mark.parametrize(("absent", "options"), [("item", {}), ("qty", {"where": "qty > 0"})])
def test_a_file_that_lacks_a_named_column_is_an_error(read, files, absent, options):
    first = {"no": [1], "item": ["a"], "qty": [1]}
    second = {name: values for name, values in first.items() if name != absent}
    with pytest.raises(DataError, match=rf"1\.\w+ has no column '{absent}'"):
        read(files(first, second), **LONG, **options)


def test_a_later_file_may_bring_a_one_hot_column(read, files):
    found = read(files({"a": [1], "b": [1]}, {"c": [1], "a": [1]}), layout="one-hot")
    assert found == [["a", "b"], ["a", "c"]]


def test_types_widen(read, tmp_path):
    tables = [
        {"no": pa.array([1], pa.float32()), "item": pa.array([7], pa.uint8())},
        {"no": [16777216.0, 16777217.0], "item": [2**40, 8]},
        {"no": [5.0], "item": pa.nulls(1)},
    ]
    for n, table in enumerate(tables):
        pq.write_table(pa.table(table), tmp_path / f"{n}.parquet")
    assert read(tmp_path, **LONG) == [[], [7], [8], [2**40]]


def test_text_beside_numbers_is_an_error_unless_they_are_all_null(read, tmp_path):
    pd.DataFrame({"no": [1], "item": ["a"]}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"no": [2], "item": [np.nan]}).to_parquet(tmp_path / "b.parquet")
    assert read(tmp_path, **LONG) == [[], ["a"]]
    pd.DataFrame({"no": [3], "item": [7]}).to_parquet(tmp_path / "c.parquet")
    with pytest.raises(DataError, match=r"string in .*a\.parquet, but int64 in .*c\.parquet"):
        read(tmp_path, **LONG)


@pytest.mark.parametrize("second", ["a.jsonl", "b.jsonl"])
def test_a_late_field_of_json_counts(rows, save, second):
    early = '{"no": 1, "item": 5}\n' * 60_000
    late = json.dumps({"no": 2, "item": 9007199254740993, "shop": "x"}) + "\n"
    save(early, "in/a.jsonl")
    folder = save(early + late if second == "a.jsonl" else late, f"in/{second}").parent
    assert rows(folder, **LONG, segment_cols="shop") == [("x", [9007199254740993]), (None, [5])]


def test_a_long_integer_of_json_stays_exact_in_any_part(read, save):
    path = save('{"no": 1, "item": "a", "id": 9007199254740993}\n{"no": 2, "id": 1}', "a.jsonl")
    assert read(path, **LONG, where="id = 9007199254740992") == []
    assert read(path, **LONG, where="id = 9007199254740993") == [["a"]]


def test_a_large_input_is_not_searched_for_line_breaks(read, save, monkeypatch):
    path = save("no,item\n" + "1,tea\n" * 9000 + '2,"a\nb"\n')
    assert read(path, **LONG) == [["a\nb"], ["tea"]]
    monkeypatch.setattr(delimited, "SURVEYED_BYTES", 1000)
    with pytest.raises(DataError, match="multiLine=true"):
        read(path, **LONG)
    assert read(path, **LONG, option={"multiLine": "true"}) == [["a\nb"], ["tea"]]


@pytest.mark.parametrize("surveyed", [10, 1 << 28])
def test_a_truncated_gzip_is_bad_data(read, tmp_path, monkeypatch, surveyed):
    monkeypatch.setattr(delimited, "SURVEYED_BYTES", surveyed)
    lines = "no,item\n" + "".join(f"{n},{n * 7919 % 1000}\n" for n in range(60_000))
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(lines.encode())[:-5000])
    with pytest.raises(DataError, match=r"a\.csv\.gz cannot be read: Truncated"):
        read(tmp_path, **LONG)


def test_the_rows_and_not_the_bytes_say_how_much_memory_it_takes(tmp_path):
    ones = pa.table({"no": np.ones(1_000_000, np.int8), "item": np.ones(1_000_000, np.int8)})
    with pq.ParquetWriter(tmp_path / "a.parquet", ones.schema) as file:
        for _ in range(10):
            file.write_table(ones)
    assert (tmp_path / "a.parquet").stat().st_size < 100_000
    # At this rate, 300 million lines do not fit in 4 GB.
    assert 30 * memory_for(Recipe.of(str(tmp_path), **LONG)) > 4 << 30


@pytest.mark.parametrize("session", ["local"], indirect=True)
def test_thousands_of_columns(read, tmp_path):
    names = [f"c{n}" for n in range(3000)]
    pq.write_table(
        pa.table({name: [False, False] for name in names} | {"z": [True, False]}), tmp_path / "a"
    )
    assert read(tmp_path, layout="one-hot") == [[], ["z"]]
