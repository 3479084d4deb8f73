"""Each function that needs no Spark gives what Spark gives outside ANSI mode."""

import datetime
import itertools
import math
import re
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fpdist.inputs.pipeline import open_rows
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sql.functions import FUNCTIONS

VALUES = {
    "t": ["a,b,,c", " Straße ", "ΚΑΦΕΣ", "", "İx12y3", None],
    "n": [-7, -1, 0, 2, 9, None],
    "x": [-2.5, 0.0, 0.5, 1.5, 1234.567, None],
}
ROWS = list(itertools.product(*VALUES.values()))
DAYS = [datetime.datetime(2024, 2, 29, 13, 5, 9), datetime.datetime(2027, 1, 3), None]
LISTS = [[3, 1], [], [None, 2], None, [None]]
TABLE = pa.table(
    {name: [row[place] for row in ROWS] for place, name in enumerate(VALUES)}
    | {
        "row": range(len(ROWS)),
        "at": pa.array([DAYS[n % 3] for n in range(len(ROWS))], pa.timestamp("us")),
        "l": [LISTS[n % 5] for n in range(len(ROWS))],
    }
)
TABLE = TABLE.set_column(1, "n", TABLE["n"].cast(pa.int32()))
CALLS = """
coalesce(n, x); nvl(n, 1); ifnull(t, 'a'); nullif(n, 2); greatest(n, x); least(n, 1)
if(n > 0, x, n); nvl2(t, n, 1); isnull(t); isnotnull(n); abs(n); round(x); round(x, 1)
floor(x); ceil(x); ceiling(x)
sign(x); signum(n); pow(x, 2); power(2, n); exp(n); sqrt(x); ln(x); log(x); log10(n); log2(x)
isnan(x); mod(n, 2); mod(x, n); pmod(n, 3); pmod(5, n); n div 2; lower(t); lcase(t); upper(t)
ucase(t); length(t); len(t); char_length(t); character_length(t); trim(t); ltrim(t); rtrim(t)
btrim(t); btrim(t, 'a '); concat(t, n); concat_ws('-', t, 'a'); contains(t, ','); md5(t)
translate(t, 'ab', 'x'); startswith(t, 'a'); endswith(t, ''); instr(t, 'b'); locate('b', t)
replace(t, ','); replace(t, ',', ';'); left(t, n); right(t, n); substring(t, n); substr(t, n, 3)
substring(t, 2, n); lpad(t, n); lpad(t, 8, 'xy'); rpad(t, n, 'xy'); split_part(t, ',', 2)
split_part(t, ',', -1); split(t, ','); regexp_like(t, '[0-9]'); regexp_replace(t, '([a-c])', '<$1>')
regexp_extract(t, '([0-9]+)'); regexp_extract(t, '[0-9]+', 0); regexp_extract_all(t, '([0-9]+)')
year(at); quarter(at); month(at); day(at); dayofyear(at); weekofyear(at); hour(at); minute(at)
second(at); dayofmonth(at); dayofweek(at); weekday(at); last_day(at); date(at); to_date(at)
to_date(date_format(at, 'dd/MM/yyyy'), 'dd/MM/yyyy'); hour(to_timestamp(at)); extract(year FROM at)
date_format(at, 'EEE d MMM yy, hh:mm:ss a'); datediff(at, '2024-01-01'); date_diff(at, at)
date_add(at, n); dateadd(at, 1); date_sub(at, n); add_months(at, n); trunc(at, 'month')
date(date_trunc('week', at)); make_date(2024, 2, abs(n) + 1); date(at + INTERVAL 36 hours)
at < current_date(); at < curdate(); at < current_timestamp(); at < now(); array(n, 1); size(l)
cardinality(l); array_size(l); array_contains(l, n); element_at(l, 2); try_element_at(l, -1); l[0]
array_join(l, '-'); array_min(l); array_max(l); transform(l, e -> e + n)
filter(l, e -> e > 1); exists(l, e -> e > 2); forall(l, e -> e > 1); CAST(x AS int)
CAST(x AS string); CAST(at AS string); CAST(n AS boolean)
"""
FORMULAS = re.split(r"; |\n", CALLS.strip())


def test_every_function_is_compared():
    assert set(FUNCTIONS) <= set(re.findall(r"(\w+)\(", CALLS))


def is_same(ours, theirs):
    if isinstance(ours, float | Decimal) and theirs is not None:
        return math.isclose(ours, theirs) or (math.isnan(ours) and math.isnan(theirs))
    return ours == theirs


@pytest.mark.slow
def test_against_spark(spark, tmp_path):
    pq.write_table(TABLE, tmp_path / "a.parquet")
    before = spark.conf.get("spark.sql.ansi.enabled")
    spark.conf.set("spark.sql.ansi.enabled", "false")
    try:
        theirs = spark.read.parquet(str(tmp_path)).orderBy("row").selectExpr(*FORMULAS).collect()
    finally:
        spark.conf.set("spark.sql.ansi.enabled", before)

    differences = []
    for place, formula in enumerate(FORMULAS):
        rows = open_rows(Recipe(str(tmp_path)))
        (block,) = rows.scan([rows.column(f"({formula})", "item_col")]).collect()
        pairs = zip(block[0].to_pylist(), (row[place] for row in theirs), ROWS, strict=True)
        differences += [(formula, *pair) for pair in pairs if not is_same(*pair[:2])][:1]
    assert not differences, "\n".join(map(str, differences))
