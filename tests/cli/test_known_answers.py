"""Public data sets, against the answers of other implementations."""

import csv
import gzip
import os
import shlex
from pathlib import Path

import pandas as pd
import pytest

from fpdist import mine
from tests.running import counts, manifest, rows

pytestmark = pytest.mark.slow

ANSWERS = Path(os.environ.get("FPDIST_DATASETS", "")) / "expected.csv"
RUNS = list(csv.DictReader(ANSWERS.read_text().splitlines())) if ANSWERS.exists() else []


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize("row", RUNS, ids=lambda row: f"{row['file']}-{row['min_support']}")
def test_expected_counts(on_either, datasets, tmp_path, row, target):
    out = tmp_path / "out"
    on_either(
        *("mine", datasets / row["file"], *shlex.split(row["options"]), "--output", out),
        *("--min-support", row["min_support"], "--min-confidence", row["min_confidence"]),
        *(() if target == "frequent" else ("--target", target, "--no-rules")),
    )
    assert manifest(out)["min_count"] == int(row["min_count"])
    if target == "frequent":
        columns = ("baskets", "itemsets", "sum_of_freq", "rules")
        assert counts(out) == tuple(int(row[name]) for name in columns)
    else:
        assert counts(out)[1] == int(row[target])


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
def test_every_itemset_of_t10(on_either, datasets, tmp_path, target):
    out = tmp_path / "out"
    source = datasets / "T10I4D100K.dat"
    on_either("mine", source, "-o", out, "--min-count=100", "--target", target, "--no-rules")
    with gzip.open(datasets / f"T10I4D100K.count100.{target}.txt.gz", "rt") as file:
        lines = [line.split() for line in file if line.strip()]
    expected = [(sorted(items), int(count.strip("()"))) for *items, count in lines]
    found = [(sorted(map(str, row["items"])), row["freq"]) for row in rows(out / "itemsets")]
    assert sorted(found) == sorted(expected)


def test_segments_equal_a_run_for_each(on_either, datasets, tmp_path):
    source, out = datasets / "online_retail.csv.gz", tmp_path / "out"
    on_either(
        *("mine", source, "-o", out, "--basket-col=InvoiceNo", "--item-col=StockCode"),
        *("--segment-col=Country", "--min-support=0.03", "--min-count=10", "--max-length=3"),
    )
    lines = pd.read_csv(source, dtype=str, keep_default_na=False)
    options = {"min_support": 0.03, "min_count": 10, "max_length": 3}
    alone = {
        country: mine(some, basket_col="InvoiceNo", item_col="StockCode", **options)
        for country, some in lines.groupby("Country")
    }
    assert {row["Country"]: row["baskets"] for row in rows(out / "segments")} == {
        country: result.baskets for country, result in alone.items()
    }
    for table in ("itemsets", "rules"):
        expected = [
            {"Country": country} | row
            for country, result in alone.items()
            for row in getattr(result, table).to_pylist()
        ]
        assert len(expected) > 100
        found = [{name: row[name] for name in expected[0]} for row in rows(out / table)]
        assert sorted(found, key=repr) == sorted(expected, key=repr)
