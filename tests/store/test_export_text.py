"""The exports' lines, read back by Python's own csv and json."""

import csv
import io
import json
import math
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fpdist.store.exports.text import FORMATS

pytestmark = pytest.mark.portable
texts = st.text(st.sampled_from('a é,"{}\\\n\r\t\x00\x1b=+-@😀'), max_size=4)
rows = st.lists(
    st.fixed_dictionaries(
        {
            "text": st.none() | texts,
            'it"ems': st.none() | st.lists(texts, max_size=3),
            "number": st.floats(),
            "count": st.integers(-(2**63), 2**63 - 1),
        }
    ),
    min_size=2,
    max_size=6,
)
SCHEMA = pa.schema(
    {"text": pa.string(), 'it"ems': pa.list_(pa.string()), "number": "f8", "count": "i8"}
)


def written(kind, batch):
    head, lines = FORMATS[kind]
    body = "".join(f"{line}\n" for line in lines(batch).to_pylist())
    return head(batch.schema.names).decode("utf-8-sig") + body


def same_number(text, number):
    return float(text) == number or (math.isnan(number) and text == "NaN")


@given(rows)
def test_json_lines_give_every_value_back(rows):
    lines = written("jsonl", pa.RecordBatch.from_pylist(rows, SCHEMA)[1:]).split("\n")[:-1]
    for line, row in zip(lines, rows[1:], strict=True):
        found = json.loads(line, parse_constant=pytest.fail)
        assert isinstance(found["number"], float if math.isfinite(row["number"]) else str)
        assert same_number(found["number"], row["number"])
        assert found | {"number": 0} == row | {"number": 0}


@given(rows)
def test_csv_gives_every_value_back_and_no_formula(rows):
    content = written("csv", pa.RecordBatch.from_pylist(rows, SCHEMA)[1:])

    def read(text, **dialect):  # Python 3.10 reads no NUL
        for cells in csv.reader(io.StringIO(text.replace("\0", "␀"), newline=""), **dialect):
            yield [cell.replace("␀", "\0") for cell in cells]

    header, *found = read(content)
    assert header == SCHEMA.names
    for (text, items, number, count), row in zip(found, rows[1:], strict=True):
        assert text.removeprefix("'") == (row["text"] or "")
        assert not text.lstrip().startswith(tuple("=+-@"))
        assert not text.startswith(("\t", "\r"))
        assert same_number(number, row["number"])
        assert int(count) == row["count"]
        if row['it"ems'] is None:
            assert items == ""
        elif not set("\r\n") & set(items):
            assert items[0] + items[-1] == "{}"
            assert next(read(items[1:-1], skipinitialspace=True), []) == row['it"ems']


@pytest.mark.parametrize(
    ("values", "cell", "value"),
    [
        (pa.array([date(2026, 3, 15)]), "2026-03-15", "2026-03-15"),
        (pa.array([datetime(2026, 3, 15, 8)], pa.timestamp("ns")), *["2026-03-15T08:00:00"] * 2),
        (pa.array([datetime(2026, 3, 1, tzinfo=timezone.utc)]), *["2026-03-01T00:00:00Z"] * 2),
        (pa.array([timedelta(hours=1)]), "1:00:00", "1:00:00"),
        (pa.array([Decimal("-1.50")]), "-1.50", -1.5),
        (pa.array([True]), "true", True),
        (pa.array([b"=\xff"]), "'=\\xff", "Pf8="),
        (pa.array([{"a": 1}]), '"{""a"":1}"', {"a": 1}),
        (pa.array([[9, None, 10]]), '"{9, 10}"', [9, None, 10]),
        (pa.array([[{"a": 1}]]), '"{""{""""a"""":1}""}"', [{"a": 1}]),
        (pa.array([None]), "", None),
    ],
    ids=lambda each: str(getattr(each, "type", "")),
)
def test_other_types(values, cell, value):
    batch = pa.record_batch([values], ["=x"])
    assert written("csv", batch) == f"'=x\n{cell}\n"
    assert json.loads(written("jsonl", batch)) == {"=x": value}
