import csv

import pytest

from tests.running import counts, rows


@pytest.mark.portable
def test_baskets_keep_their_key_and_are_read_as_when_mined(fpdist, tmp_path):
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
