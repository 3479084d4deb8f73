import csv
import json
import random

import pytest

import fpdist as library
from fpdist.store import order
from tests.running import counts, rows


@pytest.mark.portable
def test_baskets_keep_their_key_and_are_read_as_when_mined(on_either, tmp_path):
    fpdist = on_either
    (tmp_path / "past.csv").write_text("Tea,Milk\ntea,milk,JAM\nTEA,milk\nbread\n")
    (tmp_path / "names.csv").write_text("item,name\nmilk,=Whole milk\n")
    (tmp_path / "today.csv").write_text("order,item\n1,TEA\n2,bread\n3,Jam\n")
    rules, out = tmp_path / "rules", tmp_path / "out"
    fpdist(
        *("mine", tmp_path / "past.csv", "-o", rules, "--min-count=1", "--ignore-case"),
        *("--item-names", tmp_path / "names.csv"),
    )
    command = ("recommend", rules, tmp_path / "today.csv", "--basket-col=order", "--item-col=item")
    summary = fpdist(*command, "-o", out, "--top=1", "--export=csv")

    assert "2 recommendations for 2 of 3 baskets" in summary
    found = {row["order"]: row["recommendations"] for row in rows(out / "recommendations")}
    best = {"item": "milk", "confidence": 1.0, "lift": 4 / 3}
    assert found == {
        "1": [{**best, "antecedent": ["tea"]}],
        "2": [],
        "3": [{**best, "antecedent": ["jam"]}],
    }
    with open(out / "recommendations.csv", encoding="utf-8-sig") as file:
        exported = {(row["order"], row["rank"], row["item_name"]) for row in csv.DictReader(file)}
    assert exported == {("1", "1", "'=Whole milk"), ("3", "1", "'=Whole milk")}

    assert "--min-baskets" in fpdist(*command, "-o", out, "--overwrite", "--min-baskets=4", code=3)
    assert len(rows(out / "recommendations")) == 3
    assert "never replaced" in fpdist(*command, "-o", rules, "--overwrite", code=2)
    assert counts(rules)[0] == 4


def test_a_folder_that_is_no_result_is_bad_data(fpdist, tmp_path):
    assert "run.json" in fpdist("recommend", tmp_path, "in.csv", "-o", tmp_path / "out", code=3)


@pytest.fixture
def scoring(fpdist, tmp_path, monkeypatch):
    """A command on order lines in no order, and each basket's items."""
    monkeypatch.setattr(order, "SAMPLE_ROWS", 10)
    monkeypatch.setattr(order, "RANGE_BYTES", 1000)
    draw = random.Random(2)
    baskets = {
        (f"{n:02}", "ab"[n % 2]): draw.sample("uvwxyz", draw.randint(1, 5)) for n in range(60)
    }
    lines = [f"{number},{store},{i}" for (number, store), items in baskets.items() for i in items]
    draw.shuffle(lines)
    (tmp_path / "in.csv").write_text("\n".join(["order,store,item", *lines]))
    source = tmp_path / "in.csv", "--basket-col=order", "--item-col=item"
    options = "--segment-col=store", "--min-count=3", "--min-confidence=0.5"
    fpdist("mine", *source, *options, "-o", tmp_path / "rules")
    return ("recommend", tmp_path / "rules", *source, "--top=2", "--export=jsonl"), baskets


def test_the_export_is_by_key_and_rank(fpdist, scoring, tmp_path):
    command, baskets = scoring
    fpdist(*command, "-o", tmp_path / "out")
    result = library.load(tmp_path / "rules")
    expected = [
        {"order": number, "store": store, "rank": rank, **offer}
        for (number, store), items in baskets.items()
        for rank, offer in enumerate(result.recommend(items, 2, segment=store), 1)
    ]
    lines = (tmp_path / "out/recommendations.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == expected
    record = json.loads((tmp_path / "out/recommend.json").read_text())
    assert record["recommendations"] == len(expected) > 60
    assert (record["baskets"], record["input"]["engine"]) == (60, "local")


@pytest.mark.portable
def test_spark_recommends_the_same(fpdist, on_spark, spark, scoring, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    fpdist(*scoring[0], "-o", here)
    spark.conf.set("fs.viewfs.mounttable.scored.link./data", tmp_path.as_uri())
    on_spark(*scoring[0], "-o", "viewfs://scored/data/there")
    name = "recommendations.jsonl"
    assert (here / name).read_bytes() == (there / name).read_bytes()
    local, remote = (
        {row["order"]: row | {"items": set(row["items"])} for row in rows(out / "recommendations")}
        for out in (here, there)
    )
    assert local == remote


def test_baskets_without_a_key_keep_their_order(fpdist, han, tmp_path):
    fpdist("mine", han, "-o", tmp_path / "rules", "--min-count=3")
    (tmp_path / "new.csv").write_text("p,x\nz\na,f\n")
    command = "recommend", tmp_path / "rules", tmp_path / "new.csv", "--top=1", "--export=csv"
    fpdist(*command, "-o", tmp_path / "out")
    with open(tmp_path / "out/recommendations.csv", encoding="utf-8-sig") as file:
        found = [(row["items"], row["item"]) for row in csv.DictReader(file)]
    assert found == [("{p, x}", "c"), ("{a, f}", "m")]


def test_items_of_another_type_are_refused(fpdist, han, tmp_path):
    fpdist("mine", han, "-o", tmp_path / "rules", "--min-count=3")
    (tmp_path / "new.jsonl").write_text('{"items": [1, 2]}')
    command = "recommend", tmp_path / "rules", tmp_path / "new.jsonl", "-o", tmp_path / "out"
    assert "cannot match the model's string" in fpdist(*command, code=3)
