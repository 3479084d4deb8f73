"""Files as people have them. Each gives the right baskets, or a refusal whose hint leads there."""

import bz2
import datetime
import io
import json
import random
import unicodedata

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import fpdist
from fpdist.errors import DataError, UsageError
from tests.inputs.hinting import hinted

RNG = random.Random(3)
GOODS = ["tea", "jam", "crème", "sea salt"]
BASKETS = [sorted(RNG.sample(GOODS, 1 + n % 3)) for n in range(20)]
IDS = [sorted(str(11 + GOODS.index(item)) for item in basket) for basket in BASKETS]
LONG = {"basket_col": "no", "item_col": "item"}
ONE_HOT = {"layout": "one-hot"}


def lines(header, row, sep=","):
    """Order lines. `row` gives the cells after the id and the item, for a basket and a line."""
    rows = [[700 + n, item, *row(n, k)] for n, b in enumerate(BASKETS) for k, item in enumerate(b)]
    return text([["no", "item", *header], *rows], sep)


def text(rows, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in rows)


def listed(spell):
    return pd.DataFrame({"no": range(20), "goods": map(spell, BASKETS)}).to_csv(index=False)


FLAGS = [[int(item in basket) for item in GOODS] for basket in BASKETS]
SUMS = list(map(sum, zip(*FLAGS, strict=True)))
SHEET = text([["no", *GOODS], *([700 + n, *row] for n, row in enumerate(FLAGS))])
ONCE = lines(["status"], lambda n, k: ["" if k else "paid" if n < 10 else "open"])
PRICES = lines(["price"], lambda n, k: ["1.234,5" if n < 10 else "0,75"], ";")
DAYS = lines(["day"], lambda n, k: [f"{(25 + n) % 31 + 1:02}/0{3 + (n > 5)}/2026"])
EARLY = {**LONG, "where": "day < '2026-04-05'"}


CASES = {
    "fields once": (ONCE, {**LONG, "where": "status = 'paid'"}, ["basket_field"], BASKETS[:10]),
    "Python's lists": (listed(str), {"items_col": "goods"}, [], BASKETS),
    "lists and a separator": (listed(str), {"items_col": "goods", "item_sep": ","}, [], BASKETS),
    "JSON's lists": (listed(json.dumps), {"index_col": "no"}, [], BASKETS),
    "tuples": (listed(lambda b: str(tuple(b))), {"items_col": "goods"}, [], BASKETS),
    "frozensets": (listed(lambda b: str(frozenset(b))), {"items_col": "goods"}, [], BASKETS),
    "NumPy's": (listed(lambda b: str(b).replace(",", "")), {"items_col": "goods"}, [], BASKETS),
    "R's sets": (listed(lambda b: "{" + ",".join(b) + "}"), {"items_col": "goods"}, [], BASKETS),
    "a list a line": ("\n".join(map(str, BASKETS)), {}, [], BASKETS),
    "12 and 12.0": (
        pd.DataFrame([list(map(int, b)) for b in IDS]).to_csv(index=False, header=False),
        {},
        ["trailing_zero"],
        IDS,
    ),
    "0,1,2": (pd.DataFrame(BASKETS).to_csv(index=False), {}, ["skip_rows"], BASKETS),
    "0,1,2 above ids": (pd.DataFrame(IDS).to_csv(index=False), {}, ["skip_rows"], IDS),
    ",0,1,2": (pd.DataFrame(BASKETS).to_csv(), {}, ["index_col", "skip_rows"], BASKETS),
    "-1 between": (text(IDS, " -1 "), {"format": "fimi"}, ["missing"], IDS),
    "-1 after": (text([[*b, -1] for b in IDS], " "), {"format": "fimi"}, ["missing"], IDS),
    "NA pads": (text([[*b, "NA", "NA"][:3] for b in BASKETS]), {}, ["missing"], BASKETS),
    "row of totals": (SHEET + text([["Total", *SUMS]]), ONE_HOT, ["index_col", "where"], BASKETS),
    "column of totals": (
        text([[*GOODS, "all"], *([*row, sum(row)] for row in FLAGS)]),
        ONE_HOT,
        ["ignore_col"],
        BASKETS,
    ),
    "a footer": (lines([], lambda n, k: []) + "Ann's export,\n", LONG, ["where"], BASKETS),
    "decimal commas": (PRICES, {**LONG, "where": "price > 1"}, ["decimal"], BASKETS[:10]),
    "try_cast of them": (
        PRICES,
        {**LONG, "where": "try_cast(price AS double) > 1"},
        ["decimal"],
        BASKETS[:10],
    ),
    "points for thousands": (
        lines(["n"], lambda n, k: ["1.200" if n < 10 else "4"], ";"),
        {**LONG, "where": "n > 5"},
        ["decimal"],
        BASKETS[:10],
    ),
    "negatives": (
        lines(["n"], lambda n, k: [1 if n < 10 else ["\u22122.5", "(2.5)", "2.5-"][n % 3]]),
        {**LONG, "where": "n <> -2.5"},
        [],
        BASKETS[:10],
    ),
    "a currency": (
        lines(["n"], lambda n, k: [f"${n}.50"]),
        {**LONG, "where": "replace(n, '$', '') < 10"},
        [],
        BASKETS[:10],
    ),
    "a word for no price": (
        lines(["price"], lambda n, k: [2.5 if n < 10 else "n/a"]),
        {**LONG, "where": "price > 1"},
        ["missing"],
        BASKETS[:10],
    ),
    "day first": (DAYS, EARLY, ["date_format"], BASKETS[:10]),
    "day first, by month": (
        DAYS,
        {**LONG, "where": "month(day) = 3"},
        ["date_format"],
        BASKETS[:6],
    ),
    "short years": (DAYS.replace("/2026", "/26"), EARLY, ["date_format"], BASKETS[:10]),
    "months by name": (
        DAYS.replace("/03/", "-Mar-").replace("/04/", "-Apr-").replace("2026", "2026 1:05 PM"),
        EARLY,
        ["date_format"],
        BASKETS[:10],
    ),
    "hours of one digit": (
        lines(["at"], lambda n, k: [f"{n}:30"]),
        {**LONG, "where": "at < '10:00'"},
        [],
        BASKETS[:10],
    ),
    "two spellings": (
        text(BASKETS[:9]) + unicodedata.normalize("NFD", text(BASKETS[9:])).replace(" ", "\xa0"),
        {},
        [],
        BASKETS,
    ),
    "an item named Total": ("item,no,note\nTotal,1,\ntea,1,\n", LONG, [], [["Total", "tea"]]),
    "one-hot under 0,1": ("0,1\n0,1\n1,1\n0,1\n", ONE_HOT, [], [["0", "1"], ["1"], ["1"]]),
    "4.1 and 4.10": (
        "4.1,4.10\n4.1,tea\n",
        {"layout": "baskets"},
        [],
        [["4.1", "4.10"], ["4.1", "tea"]],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_hints_lead_to_the_right_baskets(read, save, case):
    content, options, hints, baskets = CASES[case]
    path = save(content)
    assert hinted(lambda **all: read(path, **all), options) == (sorted(baskets), hints)


@pytest.mark.parametrize(
    "case", ["fields once", "Python's lists", "row of totals", "decimal commas", "day first"]
)
def test_the_same_table_as_parquet(read, tmp_path, case):
    content, options, hints, baskets = CASES[case]
    frame = pd.read_csv(io.StringIO(content), sep=";" if ";" in content else ",")
    frame.to_parquet(tmp_path / "a.parquet")
    assert hinted(lambda **all: read(tmp_path, **all), options) == (sorted(baskets), hints)
    _, added = hinted(lambda **all: fpdist.mine(frame, min_count=2, **all), options)
    assert added == hints


def test_a_field_on_one_line_makes_segments_and_weights(rows, save):
    header, *body = lines(["shop", "n"], lambda n, k: ["", ""] if k else [n % 2, n]).splitlines()
    parts = {"segment_cols": ["shop"], "weight_col": "n"}
    with pytest.raises(UsageError, match=r"'shop' is filled on only one line.*likewise 'n'"):
        rows(save("\n".join([header, *body])), **LONG, **parts)
    random.Random(1).shuffle(body)
    found = rows(save("\n".join([header, *body])), **LONG, **parts, basket_field=["shop", "n"])
    assert found == sorted(((str(n % 2), float(n), b) for n, b in enumerate(BASKETS)), key=str)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (
            "no,item,s\n1,a,x\n1,b,y\n",
            {**LONG, "basket_field": "s"},
            "basket 1 has two values in 's'",
        ),
        ("no,item\n" + "".join(f"{n},a\n,b\n" for n in range(5)), LONG, "'no' is filled only on"),
        (text([GOODS, *FLAGS, SUMS]), ONE_HOT, "last row.*holds totals"),
        ("no,goods\n1,[1 2 ... 9]\n", {"items_col": "goods"}, "cut short"),
        ("no,item,p\n1,a,1.5\n", {**LONG, "where": "p > 0", "decimal": ","}, "'1.5'.*mark ','"),
        ('no,item,p\n1,a,"1,234"\n', {**LONG, "where": "p > 0"}, "If a comma.*If it marks thous"),
        ("no,item,day\n1,a,01/02/2026\n", EARLY, "day comes first.*'%d/%m/%Y'.*'%m/%d/%Y'"),
        ("no,item,day\n1,a,2026-02-31\n", EARLY, "'2026-02-31', which is not a date"),
        ("no,item,day\n1,a,01/02/26\n", {**EARLY, "date_format": "%d/%m/%Y"}, "'%d/%m/%y'"),
        (DAYS, {**LONG, "where": "day > '15/03/2026'"}, "Write that as '2026-03-15'"),
        (DAYS, {**LONG, "where": "day LIKE '2026-03%'"}, "never starts with its year"),
        ("Age,Fare,Survived\n22,7.25,0\n38,71.3,1\n26,7.9,1\n", ONE_HOT, "'Age'.*attributes"),
        ("% data\n@RELATION shop\n@data\n1,0\n", {}, "ARFF"),
        ("%%MatrixMarket matrix coordinate\n1 2 1\n", {}, "Matrix Market"),
        ("1 3:1 7:1\n0 2:1\n", {}, "LIBSVM"),
        ("| no | item |\n|---|---|\n| 1 | a |\n", LONG, "Markdown"),
        ("```csv\ntea,jam\n```\n", {}, "code block"),
        ("tea,jam\n# May\njam\n", {}, "'# May' looks like a remark"),
        ("no,item,p\n1,a,$2\n", {**LONG, "where": "p > 0"}, r"replace\(p, '\$', ''\)"),
        ("- tea\n- jam\n", {}, "YAML"),
        ("INSERT INTO t VALUES (1, 'a');\n", {}, "SQL script"),
        (b"\x80\x04\x95abc", {}, "pickle"),
        (b"X\n\0\0\0\3", {}, "data file of R"),
        (b"ARROW1\0\0", {}, "Arrow or Feather"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_would_be_misread_is_refused(read, save, content, options, cause):
    with pytest.raises((DataError, UsageError), match=cause):
        read(save(content), **options)


def test_checks_can_be_turned_off(read, save):
    assert read(save("no,item\nTotal,a\n"), **LONG, trust_layout=True) == [["a"]]
    assert read(save("1,1.0\n"), trailing_zero="keep") == [["1", "1.0"]]


@pytest.mark.parametrize(
    ("name", "pack"),
    [("a.csv.zst", lambda b: pa.compress(b, "zstd", True)), ("a.csv.bz2", bz2.compress)],
)
def test_compressed(read, save, name, pack):
    assert read(save(pack(DAYS.encode()), name), **LONG) == sorted(BASKETS)
    with pytest.raises(DataError, match="cannot be read"):
        read(save(pack(DAYS.encode())[:-20], name), **LONG)


def test_a_workbook(read, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    day = datetime.datetime(2026, 3, 15)
    rows = [
        [1, "007", day, 0.5],
        [1, 7, day, 1],
        [2, 7.0, day.replace(day=1), 2],
        [3, "A\nb", day, 0],
    ]
    for row in [["Sales"], [], ["no", "item", "day", "price"], *rows]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(path)
    with pytest.raises(UsageError, match="set skip_rows to 2"):
        read(path, **LONG)
    assert read(path, **LONG, skip_rows=2) == [["007", "7"], ["7"], ["A b"]]
    book.create_sheet("Notes").append(["a"])
    book.save(path)
    with pytest.raises(UsageError, match=r"several sheets\. Set sheet to one of 'Sheet', 'Empty'"):
        read(path, **LONG, skip_rows=2)
    where = "day >= '2026-03-02' AND price > 0"
    assert read(path, **LONG, skip_rows=2, sheet="sheet", where=where) == [["007", "7"]]


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_folders_keep_their_spelling(rows, tmp_path, format):
    for store in ("007", "7", "a%3Db"):
        folder = tmp_path / f"store={store}" / "day=2026-03-15"
        folder.mkdir(parents=True)
        getattr(pd.DataFrame({"no": [1], "item": ["a"]}), f"to_{format}")(folder / f"0.{format}")
    day = datetime.date(2026, 3, 15)
    found = rows(tmp_path, **LONG, segment_cols=["store", "day"], where="day > '2026-03-01'")
    assert found == [("007", day, ["a"]), ("7", day, ["a"]), ("a=b", day, ["a"])]


RECEIPTS = {"basket_col": "receipt", "item_col": "product"}


@pytest.mark.parametrize(
    ("name", "options", "baskets", "itemsets", "pair"),
    [
        (
            "order_fields_once.csv",
            {"basket_col": "Order", "item_col": "Product", "where": "Status = 'paid'"},
            *(18, 11, 8),
        ),
        ("list_cells.csv", {"items_col": "products"}, 20, 13, 10),
        ("float_ids.csv", {}, 20, 13, 10),
        ("numbered_header.csv", {}, 20, 13, 10),
        ("minus_one.txt", {}, 20, 13, 10),
        ("total_row.csv", ONE_HOT, 20, 13, 10),
        ("decimal_comma.csv", {**RECEIPTS, "where": "price > 0"}, 20, 13, 10),
        ("day_first.csv", {**RECEIPTS, "where": "day >= '2026-03-15'"}, 10, 10, 5),
        ("two_spellings.csv", {}, 20, 13, 10),
        ("orders.xlsx", RECEIPTS, 20, 13, 10),
    ],
)
def test_the_public_files(read, datasets, name, options, baskets, itemsets, pair):
    found, _ = hinted(lambda **all: read(datasets.parent / "files" / name, **all), options)
    result = fpdist.mine(found, min_count=2)
    pairs = [row["freq"] for row in result.itemsets.to_pylist() if len(row["items"]) == 2]
    assert (result.baskets, len(result.itemsets), max(pairs)) == (baskets, itemsets, pair)
