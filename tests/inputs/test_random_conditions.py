"""Seeded random conditions keep the rows that Spark keeps of the same table with types."""

import datetime
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from fpdist.inputs.pipeline import read_baskets
from fpdist.inputs.recipe import Recipe

RNG = random.Random(5)
START = datetime.datetime(2026, 2, 27)
VALUES = {
    "qty": (pa.int64(), [-3, 0, 1, 2, 7, 10, 100]),
    "price": (pa.decimal128(8, 2), list(map(Decimal, ["0.10", "0.30", "1.10", "9.50", "-2"]))),
    "code": (pa.string(), ["007", "7", "A7", "a_7", "10", "ΚΑΦΕΣ", "it's", "50%"]),
    "store": (pa.string(), ["A", "b", "Zoë"]),
    "day": (pa.date32(), [(START + datetime.timedelta(n)).date() for n in (0, 2, 3, 40)]),
    "at": (pa.timestamp("us"), [START + datetime.timedelta(hours=n) for n in (0, 9, 48, 61)]),
    "paid": (pa.bool_(), [True, False]),
}
TABLE = pa.table(
    {"no": range(120), "item": range(120)}
    | {
        name: pa.array(RNG.choices([*values, *values, None], k=120), kind)
        for name, (kind, values) in VALUES.items()
    }
)
GRAMMAR = {
    "B": [
        *("{N} {op} {N}", "{N} {op} {n}", "{T} {eq} {t}", "store {op} {w}", "{D} {op} {d}"),
        *("{N} BETWEEN {n} AND {n}", "{D} NOT BETWEEN {d} AND {d}", "at {op} '2026-03-01 13:00'"),
        *(
            "{N} IN ({n}, {n})",
            "{T} NOT IN ({t}, {t})",
            "{T} IN ({t}, NULL)",
            "day IN ('2026-03-01')",
        ),
        *("{T} LIKE {p}", "{T} NOT ILIKE {p}", "{T} RLIKE '^[0-9]+$'", "startswith({T}, {t})"),
        *("contains({T}, '7')", "{N} IS NULL", "{T} IS NOT NULL", "paid", "paid = false"),
        *("NOT ({B})", "({B}) AND ({B})", "{B} OR {B}", "{B} AND {B}", "({B}) IS NOT TRUE"),
    ],
    "N": [
        *("qty", "price", "qty", "price", "({N} + {N})", "({N} - {n})", "(qty * price)", "-qty"),
        *("abs({N})", "coalesce({N}, {n})", "length({T})", "month({D})", "dayofweek({D})"),
        *("({N} / 4)", "(qty % 3)", "hour(at)", "datediff({D}, {d})", "if({B}, {N}, {n})"),
        *("nullif(qty, 7)", "try_cast(code AS double)", "CAST(price AS int)"),
        *("({N} / qty)", "({N} % qty)", "round({N})", "floor({N})", "greatest({N}, {n})"),
        *("CASE WHEN {B} THEN {N} END", "instr({T}, '7')", "weekofyear({D})"),
    ],
    "T": [
        *("code", "store", "code", "concat({T}, {T})", "({T} || 'x')", "lower({T})", "upper({T})"),
        *("coalesce({T}, '')", "substring({T}, 2, 2)", "left({T}, 1)", "replace({T}, '0', '')"),
        *("regexp_replace({T}, '[0-9]+', '#')", "lpad({T}, 4, '0')", "date_format({D}, 'MM')"),
    ],
    "D": ["day", "to_date(at)", "CAST(at AS date)", "date_add(day, 3)", "trunc(day, 'MM')"],
    "op": ["=", "<>", "<", "<=", ">", ">=", "<=>"],
    "eq": ["=", "!=", "IS DISTINCT FROM"],
    "n": ["0", "1", "7", "0.3", "3.3", "-2", "9.5", "1e1"],
    "t": ["'007'", "'7'", "'A007'", "'b'", "'καφες'", r"'it\'s'", '"A"'],
    "w": ["'A007'", "'b'", "'Z'", '"A"'],
    "p": ["'0%'", "'%7'", "'_7'", r"'a\_%'", "'%ë'"],
    "d": ["'2026-03-01'", "'2026-3-2'", "DATE '2026-02-27'"],
}


def conditions(count):
    rng = random.Random(1)

    class Drawn(dict):
        def __missing__(self, symbol):
            return rng.choice(GRAMMAR[symbol]).format_map(self)

    return [text for _ in range(count) if len(text := "{B}".format_map(Drawn())) < 300]


def kept(path, condition, spark=None):
    recipe = Recipe(str(path), basket_cols="no", item_col="item", where=condition)
    batches = read_baskets(recipe, spark=spark).batches
    return sorted(int(item) for b in batches.collect() for item in b["items"].flatten().to_pylist())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conditions")
    pq.write_table(TABLE, folder / "a.parquet")
    pyarrow.csv.write_csv(TABLE, folder / "a.csv")
    return folder


@pytest.fixture
def spark(spark):
    """Outside ANSI mode, where a division by zero is null."""
    before = spark.conf.get("spark.sql.ansi.enabled")
    spark.conf.set("spark.sql.ansi.enabled", "false")
    yield spark
    spark.conf.set("spark.sql.ansi.enabled", before)


def by_spark(spark, folder, texts):
    frame = spark.read.parquet(str(folder / "a.parquet"))
    chunks = (texts[start : start + 25] for start in range(0, len(texts), 25))
    for chunk in chunks:
        rows = frame.selectExpr(
            "no", *(f"({text}) AS c{n}" for n, text in enumerate(chunk))
        ).collect()
        yield from (sorted(row[0] for row in rows if row[n + 1]) for n in range(len(chunk)))


@pytest.mark.slow
def test_in_process(spark, folder):
    texts = conditions(400)
    expected = list(by_spark(spark, folder, texts))
    assert sum(0 < len(rows) < len(TABLE) for rows in expected) > 200
    for text, rows in zip(texts, expected, strict=True):
        for name in ("a.parquet", "a.csv"):
            assert kept(folder / name, text) == rows, f"{text} on {name}"


@pytest.mark.slow
def test_on_spark(spark, folder):
    """A function that we lack makes Spark evaluate the whole, on the converted texts."""
    texts = conditions(16)
    texts += [f"({text}) OR soundex(store) = '' OR round(price) > 9" for text in texts[:6]]
    for text, rows in zip(texts, by_spark(spark, folder, texts), strict=True):
        for name in ("a.parquet", "a.csv"):
            assert kept(folder / name, text, spark) == rows, f"{text} on {name}"
