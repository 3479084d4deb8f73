import json
import shutil
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings

import fpdist
from fpdist import DataError, UsageError
from tests import oracle
from tests.mining import mine
from tests.running import FORMAT_1


def found_in(result):
    return oracle.as_found(result.itemsets.to_pylist(), result.rules.to_pylist())


@pytest.mark.filterwarnings("ignore:.*not in the data")
@settings(max_examples=150)
@given(oracle.cases())
def test_a_saved_result_opens_whole_and_follows_a_new_confidence(case):
    rows, options = case
    options |= {"min_confidence": 0.5}
    with tempfile.TemporaryDirectory() as folder:
        mine(rows, **options).save(f"{folder}/result")
        loaded = fpdist.load(f"{folder}/result")
    assert found_in(loaded) == oracle.expected(rows, **options)
    assert found_in(loaded.with_rules(min_confidence=0.9)) == oracle.expected(
        rows, **options | {"min_confidence": 0.9}
    )

    target = options.get("target", "frequent")
    constrained = options.keys() & {"include_items", "antecedent_items", "consequent_items"}
    hidden = options.get("min_length", 1) > 2 or (target == "closed" and "max_length" in options)
    lower = loaded.with_rules(min_confidence=0.1)
    if target == "maximal" or constrained or hidden:
        with pytest.raises(UsageError, match="Fit again"):
            _ = lower.rules
    else:
        assert found_in(lower) == oracle.expected(rows, **options | {"min_confidence": 0.1})


def test_values_saved_without_rules_do_not_hinder_recommending(tmp_path):
    lines = pa.table({"items": [["tea", "milk"]] * 2, "paid": [[2.0, 1.0]] * 2})
    fpdist.mine(lines, value_col="paid").save(tmp_path / "result", rules=False)
    assert [row["item"] for row in fpdist.load(tmp_path / "result").recommend(["tea"])] == ["milk"]


def test_format_1_opens():
    result = fpdist.load(FORMAT_1)
    assert result.segments.to_pylist() == [
        {"store": "north", "baskets": 5, "min_count": 2},
        {"store": None, "baskets": 2, "min_count": 2},
    ]
    assert (len(result.itemsets), len(result.rules)) == (6, 3)
    assert result.recommend(["tea"], segment="north") == [
        {"item": "milk", "confidence": 1.0, "lift": 1.25, "antecedent": ["tea"]}
    ]
    assert len(result.with_rules(min_confidence=0.7).rules) == 4


def test_format_2_opens():
    result = fpdist.load(FORMAT_1.with_name("format-2"))
    assert (len(result.itemsets), len(result.rules), len(result.names)) == (30, 16, 4)
    assert sum(result.itemsets["value"].to_pylist()) == 2020
    assert set(result.rules["extra_value"].to_pylist()) == {10, 20, 5, 40}
    found = result.recommend([1], segment=None)
    assert [(row["item"], row["lift"]) for row in found] == [("aisle=dairy", 2), ("sku=2", 2)]


def test_an_evaluation_without_verdicts_opens():
    evaluation = fpdist.load(FORMAT_1.with_name("format-2-evaluation"))
    assert sorted(evaluation.rules["confidence"].to_pylist()) == [0.5, 1]
    assert "<dt>hold</dt><dd>1</dd>" in evaluation.report().html


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "result")


def test_a_newer_format_is_refused(folder):
    run = json.loads((folder / "run.json").read_text()) | {"format_version": 3, "novelty": 1}
    (folder / "run.json").write_text(json.dumps(run))
    with pytest.raises(DataError, match=r"format version 3.*Upgrade"):
        fpdist.load(folder)


@pytest.mark.parametrize("table", ["itemsets", "rules", "items", "segments"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_bytes(b"PAR1")])
def test_a_damaged_table_is_named(folder, table, harm):
    harm(max((folder / table).glob("*.parquet"), key=lambda file: file.stat().st_size))
    with pytest.raises(DataError, match=f"is damaged: {table} "):
        fpdist.load(folder)


def test_a_folder_without_a_whole_manifest(folder):
    (folder / "run.json").write_text("{")
    with pytest.raises(DataError, match=r"damaged: run\.json"):
        fpdist.load(folder)
    (folder / "run.json").unlink()
    with pytest.raises(DataError, match="not an fpdist result"):
        fpdist.load(folder)
