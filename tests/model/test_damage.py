"""A result that is not as it was written gives the right answer or a DataError."""

import datetime
import json
import random
import shutil
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fpdist
from fpdist import DataError, FpdistError
from fpdist.engine.files import LocalFiles
from tests.oracle import baskets_of
from tests.running import FORMAT_1


def answers(path):
    result = fpdist.load(path)
    tables = [result.itemsets, result.rules, result.with_rules(min_confidence=0.1).rules]
    return (
        [sorted(map(repr, table.to_pylist())) for table in [*tables, result.segments]],
        result.recommend(["tea"], segment="north"),
    )


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def folder(request, tmp_path):
    if request.param == 1:
        return shutil.copytree(FORMAT_1, tmp_path / "result")
    fpdist.load(FORMAT_1).save(tmp_path / "result")
    return tmp_path / "result"


def rewrite(folder, table, change):
    file = max((folder / table).glob("*.parquet"), key=lambda file: file.stat().st_size)
    pq.write_table(change(pq.read_table(file)), file)


def edit_manifest(folder, change):
    run = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(run | change(run), sort_keys=True))


def filled(name, value):
    return lambda t: t.set_column(t.column_names.index(name), name, pa.array([value] * len(t)))


@pytest.mark.parametrize("folder", [2], indirect=True)
def test_any_flipped_bit(folder):
    right, rng, refused = answers(folder), random.Random(7), 0
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    for _ in range(200):
        file = rng.choice([*files, folder / "run.json"])
        content = bytearray(whole := file.read_bytes())
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        file.write_bytes(content)
        try:
            assert answers(folder) == right
        except DataError:
            refused += 1
        file.write_bytes(whole)
    assert refused > 150


@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("items", lambda t: t.set_column(1, "item", pa.array(list("wxyz")))),
        ("items", filled("item", "tea")),
        ("items", filled("freq", -1)),
        ("items", filled("store", "west")),
        ("items", lambda t: t.drop_columns("freq")),
        ("segments", filled("baskets", 0)),
        ("segments", lambda t: t.drop_columns("store")),
        ("itemsets", filled("items", [])),
        ("itemsets", filled("items", [1])),
        ("itemsets", filled("items", "tea")),
        ("itemsets", filled("freq", 99)),
        ("itemsets", lambda t: t.drop_columns("freq")),
        ("rules", filled("consequent", ["coffee"])),
        ("rules", filled("antecedent", None)),
        ("rules", filled("antecedent_freq", 0)),
        ("rules", lambda t: t.drop_columns("antecedent")),
    ],
)
def test_a_changed_table(folder, table, change):
    rewrite(folder, table, change)
    with pytest.raises(DataError, match="is damaged"):
        answers(folder)


@pytest.mark.parametrize(
    "change", [{"parameters": None}, {"baskets": "7"}, {"itemsets": -1}, {"format_version": None}]
)
def test_a_changed_manifest(folder, change):
    edit_manifest(folder, lambda _: change)
    with pytest.raises(DataError, match=r"damaged: run\.json"):
        answers(folder)


def test_what_a_later_release_adds_is_no_damage(folder):
    right = answers(folder)
    edit_manifest(folder, lambda run: {"parameters": run["parameters"] | {"new": 1}, "more": []})
    assert answers(folder) == right == answers(FORMAT_1)


def test_counts_that_were_not_stored(tmp_path):
    options = {"min_count": 2, "target": "closed", "min_length": 2}
    fpdist.mine(baskets_of("ab*2 a*6 b*2"), **options).save(tmp_path / "result")
    loaded = fpdist.load(tmp_path / "result")
    assert len(loaded.with_rules(min_confidence=0.7).rules) == 0
    assert sorted(loaded.with_rules(min_confidence=0).rules["confidence"].to_pylist()) == [
        0.25,
        0.5,
    ]


def test_counts_too_large_for_ratios_come_back_exactly(tmp_path):
    rows = pa.table({"items": [["a", "b"], ["a"], ["b"]], "times": [2**52 + 1, 2**50 + 3, 5]})
    result = fpdist.mine(rows, weight_col="times", min_count=1, min_confidence=0)
    result.save(tmp_path / "result")
    loaded = fpdist.load(tmp_path / "result")
    assert loaded.with_rules(measures="counts").rules == result.with_rules(measures="counts").rules


def test_a_loaded_result_outlives_its_folder(tmp_path):
    fpdist.mine(baskets_of("ab*2")).save(tmp_path / "result")
    loaded = fpdist.load(tmp_path / "result")
    fpdist.mine(baskets_of("xyz*2")).save(tmp_path / "result", overwrite=True)
    assert [found["item"] for found in loaded.recommend(["a"])] == ["b"]


def test_rows_that_cannot_be_read_back_are_never_published(tmp_path, monkeypatch):
    fpdist.mine(baskets_of("ab*2")).save(tmp_path / "result")
    write = LocalFiles.write_bytes

    def elsewhere(self, path, content):
        write(self, str(tmp_path / "another disk") if "/rules/" in path else path, content)

    monkeypatch.setattr(LocalFiles, "write_bytes", elsewhere)
    with pytest.raises(FpdistError, match="9 rows of rules were written, but 0 can be read back"):
        fpdist.mine(baskets_of("xyz*2")).save(tmp_path / "result", overwrite=True)
    assert len(fpdist.load(tmp_path / "result").rules) == 2


HOUR, DAY = datetime.timedelta(hours=1), datetime.timedelta(days=1)


@pytest.mark.parametrize(
    "pair",
    [
        pa.array([HOUR, DAY]),
        pa.array([1000, 2000], pa.timestamp("ns", "Asia/Tokyo")),
        pa.array([1, 2**63], pa.uint64()),
        pa.array([{"a": 1, "b": "x"}, {"a": 1, "b": "y"}]),
    ],
    ids=lambda pair: str(pair.type),
)
def test_types_come_back(pair, tmp_path):
    low, high = pair.to_pylist()
    rows = pa.table({"items": pa.ListArray.from_arrays([0, 2], pair), "when": [DAY]})
    result = fpdist.mine(rows, segment_cols="when", include_items=[high])
    result.save(tmp_path / "result")
    loaded = fpdist.load(tmp_path / "result")
    assert loaded.itemsets.schema == result.itemsets.schema
    assert sorted(loaded.itemsets["items"].to_pylist(), key=len) == [[high], [low, high]]
    assert [found["item"] for found in loaded.recommend([low], segment=DAY)] == [high]


def test_types_that_cannot_be_kept_are_named(tmp_path):
    times = pa.table({"items": pa.array([[1, 2]], pa.list_(pa.timestamp("ns")))})
    with pytest.raises(DataError, match="round them to microseconds"):
        fpdist.mine(times).save(tmp_path / "result")
    with pytest.raises(DataError, match=r"segments have the type .*uuid.* Convert them"):
        fpdist.mine(pa.table({"items": [["a"]], "id": [uuid.UUID(int=1)]}), segment_cols="id")
