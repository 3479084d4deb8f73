"""A generated table gives the same baskets in any format, files and order, on either engine."""

import json
import random
import re
from collections import defaultdict

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import orc, parquet

from fpdist.errors import FpdistError
from fpdist.inputs.sources import storage, table

NAMES = ["no", "item", "price", "shop"]
FORMATS = ["csv", "csv.gz", "tsv", "jsonl", "parquet", "orc", "xlsx"]
READING = {"basket_col": "no", "item_col": "item", "where": "price > 1", "segment_cols": "shop"}
# Each with the refusal that it must lead to, if any.
ODD_ROWS = [
    (("1", 'a "b"; c, d', "2", "x"), None),
    (("1", "item", "2", "x"), None),
    ((None, "tea", "2", "x"), None),
    (("999", None, "2", "x"), None),
    (("1", "late", "1.5", "y"), None),
    (("1", "null price", None, None), None),
    (("1", "two\nlines", "2", "x"), None),
    (("1", "tea", "n/a", "x"), "'price' holds 'n/a', which is not a number"),
    (("1", "tea", "1,5", "x"), "'price' holds '1,5'.*decimal"),
    (("Total", "tea", "2", "x"), "'Total' in 'no' looks like a row of totals"),
]
USUAL_ROWS = 1300  # more than the first rows, and than one block


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(storage, "CHUNK", 4000)
    monkeypatch.setattr(storage, "_LEAST_PART", 5000)
    monkeypatch.setattr(table, "BLOCK_CELLS", 1)


def write(rng, rows, path, format):
    """With its columns in an order and a letter case of its own."""
    order = rng.sample(range(len(NAMES)), len(NAMES))
    names = [rng.choice([str.lower, str.title])(NAMES[n]) for n in order]
    rows = [[row[n] for n in order] for row in rows]
    if format == "jsonl":
        records = ({k: v for k, v in zip(names, row, strict=True) if v} for row in rows)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    elif format in ("parquet", "orc"):
        schema = pa.schema(dict.fromkeys(names, pa.string()))
        columns = pa.table([[row[n] for row in rows] for n in range(len(names))], schema=schema)
        (orc if format == "orc" else parquet).write_table(columns, str(path))
    elif format == "xlsx":
        book = openpyxl.Workbook()
        for row in [names, *rows]:
            book.active.append(row)
        book.save(path)
    else:
        sep = "\t" if format == "tsv" else rng.choice(",;")
        pd.DataFrame(rows, columns=names).to_csv(path, sep=sep, index=False)


def baskets_of(rows):
    found = defaultdict(set)
    for no, item, price, shop in rows:
        if no and price and float(price) > 1:
            found[no, shop] |= {item} - {None}
    return sorted(((shop, sorted(items)) for (_, shop), items in found.items()), key=str)


def check(seed, formats, rows, tmp_path):
    rng = random.Random(seed)
    choices = list(map(str, range(300))), ["tea", "jam", "crème", "007"], "123", "xz"
    usual = [tuple(map(rng.choice, choices)) for _ in range(USUAL_ROWS)]
    odd, refusal = ODD_ROWS[seed % len(ODD_ROWS)]
    for n, format in enumerate(formats):
        rng.shuffle(usual)
        place = [0, USUAL_ROWS, 1100][(seed + n) % 3]
        all_rows = [*usual[:place], odd, *usual[place:]]
        cuts = sorted(rng.choices([0, 1, 600, 1200, len(all_rows)], k=rng.randrange(3)))
        folder = tmp_path / format
        folder.mkdir()
        for part, (start, end) in enumerate(zip([0, *cuts], [*cuts, None], strict=True)):
            write(rng, all_rows[start:end], folder / f"{part}.{format}", format)
        if refusal:
            with pytest.raises(FpdistError, match=re.compile(refusal, re.IGNORECASE)):
                rows(folder, **READING)
        elif not (format == "xlsx" and "\n" in str(odd[1])):  # a sheet's line break is a space
            assert rows(folder, **READING) == baskets_of(all_rows), format


@pytest.mark.parametrize("session", ["local"], indirect=True)
@pytest.mark.parametrize(
    "seed",
    [seed if seed < 10 else pytest.param(seed, marks=pytest.mark.slow) for seed in range(30)],
)
def test_in_process(rows, tmp_path, seed):
    check(seed, FORMATS if seed >= 10 else ["csv", "jsonl", "parquet"], rows, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("session", ["spark"], indirect=True)
@pytest.mark.parametrize("seed", range(10))
def test_on_spark(rows, tmp_path, seed):
    check(seed, [FORMATS[(seed * 3 + n) % len(FORMATS)] for n in range(3)], rows, tmp_path)
