"""fpdist evaluate, compare and related, with figures worked out by hand."""

import json
import sys

import pytest

from fpdist import load
from tests.running import BIN, ROOT, counts, rows, run

WEEKS = {
    1: {("tea", "milk"): 80, ("tea",): 20, ("gin", "tonic"): 10, ("bread",): 90},
    2: {("tea", "milk"): 20, ("tea",): 70, ("tea", "bread"): 10, ("bread",): 100},
}
LONG = "--basket-col=order", "--item-col=item"
EXPORTS = "--export=csv", "--export=jsonl"


@pytest.fixture(autouse=True)
def weeks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header, lines = "order,week,item,price,times\n", {}
    for week, kinds in WEEKS.items():
        baskets = [items for items, times in kinds.items() for _ in range(times)]
        lines[week] = "".join(
            f"{week}-{n},{week},{item},2,3\n" for n, items in enumerate(baskets) for item in items
        )
        (tmp_path / f"week{week}.csv").write_text(header + lines[week])
    (tmp_path / "both.csv").write_text(header + lines[1] + lines[2])
    (tmp_path / "names.csv").write_text("item,name\nmilk,=Whole milk\n")


@pytest.fixture
def mined(fpdist, tmp_path):
    fpdist("mine", "week1.csv", *LONG, "--min-count=5", "--item-names=names.csv", "-o", "rules")
    return tmp_path / "rules"


def exported(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_evaluate(fpdist, mined, tmp_path):
    said = fpdist("evaluate", mined, "week2.csv", "--top=1")
    # Every basket of two items has tea, so among those milk says nothing of it.
    assert "Checked 4 rules on 200 baskets.\n0.0% of the rules hold: 0 of 4 " in said
    assert "Still at confidence 0.8 or more: 1 (25.0%)." in said
    assert "has the antecedent: 2 (50.0%)." in said
    # Of 30 baskets, rules complete the 20 of tea and milk. Best sellers find tea, and bread.
    assert "top 1: 66.7%, against 66.7% for best sellers" in said
    assert "A rule fired 83.3% of the time." in said
    assert "Wrote" not in said
    assert "best sellers: 83.3%" in fpdist("evaluate", mined, "week2.csv", "--top=1", "--fill")

    options = "--no-hit-rate", "--weight-col=times", "--value-col=price", "--report=page.html"
    said = fpdist("evaluate", mined, "week2.csv", "-o", "out", *EXPORTS, *options)
    assert "on 600 baskets" in said
    assert "Hit rate" not in said
    found = exported(tmp_path / "out/rules.jsonl")
    assert [(r["antecedent_names"], r["freq"], r["confidence"], r["value"]) for r in found] == [
        (["=Whole milk"], 60, 1.0, 240),
        (["tea"], 60, 0.2, 240),
        (["gin"], 0, None, 0),
        (["tonic"], 0, None, 0),
    ]
    assert len(rows(tmp_path / "out/rules")) == 4
    assert "week2.csv" in (tmp_path / "page.html").read_text()


def test_evaluate_says_if_the_baskets_are_the_mined_ones(fpdist, mined):
    assert "very baskets" in fpdist("evaluate", mined, "both.csv", "--where=week = 1")
    assert "very baskets" not in fpdist("evaluate", mined, "week2.csv")


def test_evaluate_weighs_as_the_result_did(fpdist):
    fpdist("mine", "week1.csv", *LONG, "--min-count=5", "--weight-col=times", "-o", "rules")
    assert "on 600 baskets" in fpdist("evaluate", "rules", "week2.csv")
    assert "on 200 baskets" in fpdist("evaluate", "rules", "week2.csv", "--weight-col=")


@pytest.mark.parametrize(
    "inputs",
    [
        ["week1.csv", "week2.csv"],
        ["both.csv", "--before=week = 1", "--after=week > 1"],
        ["both.csv", "week2.csv", "--before=week = 1 OR week = 7", "--where=item <> 'jam'"],
    ],
)
def test_compare(fpdist, inputs, tmp_path):
    options = "--min-count=5", "--item-names=names.csv", "-o", "out", "--report=page.html"
    said = fpdist("compare", *inputs, *LONG, *options, *EXPORTS)
    assert "Compared 200 baskets before with 200 after." in said
    assert [line.strip() for line in said.splitlines() if line.startswith("  ")] == [
        "Baskets with =Whole milk went from 40% to 10% of all: about 60 baskets fewer.",
        "Baskets with =Whole milk, tea went from 40% to 10% of all: about 60 baskets fewer.",
        "Of baskets with tea, those with =Whole milk went from 80% to 20%: about 60 baskets fewer.",
    ]
    (rule,) = exported(tmp_path / "out/rules.jsonl")
    assert (rule["freq_before"], rule["freq_after"], rule["consequent"]) == (80, 20, ["milk"])
    assert len(rows(tmp_path / "out/itemsets")) == 2
    assert "Whole milk" in (tmp_path / "page.html").read_text()


def test_compare_leads_with_the_largest_change_of_either_sign(fpdist, tmp_path):
    (tmp_path / "a.csv").write_text("x\n" * 200 + "y\n" * 50 + "z\n" * 50)
    (tmp_path / "b.csv").write_text("x\n" * 100 + "y\n" * 200)
    said = fpdist("compare", "a.csv", "b.csv", "--min-count=5", "-o", "out", *EXPORTS)
    moved = [line.partition("about ")[2] for line in said.splitlines() if line.startswith("  ")]
    assert moved == ["150 baskets more.", "100 baskets fewer.", "50 baskets fewer."]
    found = exported(tmp_path / "out/itemsets.jsonl")
    assert [row["items"] for row in found] == [["y"], ["x"], ["z"]]


def test_an_item_that_looks_like_a_secret_is_printed(fpdist, tmp_path):
    (tmp_path / "a.csv").write_text("authorization=ok\n" * 100)
    (tmp_path / "b.csv").write_text("authorization=ok\n" * 50 + "authorization=declined\n" * 50)
    said = fpdist("compare", "a.csv", "b.csv", "--min-count=5")
    assert "Baskets with authorization=declined went from 0% to 50%" in said


def test_compare_says_when_there_is_nothing_to_say(fpdist):
    same = "compare", "week1.csv", "week1.csv", *LONG
    assert "Nothing changed" in fpdist(*same, "--min-count=5")
    assert "Lower --min-support" in fpdist(*same, "--min-count=500")


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("compare both.csv --before=week=1", 2, "both --before and --after"),
        ("compare both.csv --before=weak=1 --after=week=2", 2, "--before or --after"),
        ("compare both.csv --before=week=1 --after=week=3", 3, "--min-baskets"),
        ("compare week1.csv week2.csv --export=csv", 2, "--output"),
        ("compare week1.csv week2.csv -o rules --overwrite", 2, "never replaced"),
        ("evaluate rules week2.csv -o rules --overwrite", 2, "never replaced"),
        ("evaluate rules week2.csv --min-baskets=201 -o out", 3, "--min-baskets"),
        ("evaluate rules week2.csv --report=names.csv", 2, ".html"),
        ("related rules -o rules --overwrite", 2, "never replaced"),
        ("related rules -o out --by=joy", 2, "cosine"),
    ],
)
def test_mistakes_lose_nothing(fpdist, mined, tmp_path, arguments, code, words):
    more = [*LONG, "--min-count=5"] if arguments.startswith("compare") else []
    assert words in fpdist(*arguments.split(), *more, code=code)
    assert counts(mined) == (200, 7, 380, 4)
    assert not (tmp_path / "out").exists()


def test_related(fpdist, tmp_path):
    mine = "mine", "both.csv", *LONG, "--min-count=5", "-o", "rules", "--overwrite"
    fpdist(*mine, "--no-rules", "--item-names=names.csv")
    assert "Found 6 partners for 5" in fpdist("related", "rules", "-o", "out", *EXPORTS)
    tea = [row for row in exported(tmp_path / "out/related.jsonl") if row["item"] == "tea"]
    assert [(row["rank"], row["related_name"], row["cosine"]) for row in tea] == [
        (1, "=Whole milk", pytest.approx(0.5**0.5)),
        (2, "bread", pytest.approx(0.05)),
    ]
    fpdist("related", "rules", "-o", "out", "--overwrite", "--top=1", "--by=confidence")
    assert sorted(row["confidence"] for row in rows(tmp_path / "out/related")) == [
        0.05,
        0.5,
        1,
        1,
        1,
    ]

    fpdist(*mine, "--target=closed")
    assert "--target" in fpdist("related", "rules", "-o", "out", "--overwrite", code=2)


def test_a_segment_may_be_named_like_a_column_of_related(fpdist, tmp_path):
    (tmp_path / "in.csv").write_text("order,rank,item\n1,gold,tea\n1,gold,milk\n")
    fpdist("mine", "in.csv", *LONG, "--segment-col=rank", "--min-count=1", "-o", "rules")
    fpdist("related", "rules", "-o", "out", *EXPORTS)
    for found in (rows(tmp_path / "out/related"), exported(tmp_path / "out/related.jsonl")):
        assert [(row["segment_rank"], row["rank"]) for row in found] == [("gold", 1)] * 2


@pytest.mark.parametrize(
    "arguments", ["evaluate rules week2.csv", "related rules", "recommend rules week2.csv"]
)
def test_every_kind_of_folder_shows_itself_and_has_a_report(fpdist, mined, tmp_path, arguments):
    fpdist(*arguments.split(), "-o", "out")
    assert "tea" in load("out")._repr_html_()
    fpdist("report", "out")
    assert "tea" in (tmp_path / "report.html").read_text("utf-8")


def test_fill_leaves_no_basket_empty(fpdist, mined, tmp_path):
    (tmp_path / "new.csv").write_text("order,item\n1,gin\n2,jam\n")
    said = fpdist("recommend", mined, "new.csv", "--top=2", "--fill", "-o", "out", *EXPORTS)
    assert "4 recommendations for 2 of 2 baskets. Best sellers make up 3 of those." in said
    found = exported(tmp_path / "out/recommendations.jsonl")
    assert [(r["order"], r["item"], r["confidence"], r["best_seller"]) for r in found] == [
        ("1", "tonic", 1.0, False),
        ("1", "tea", None, True),
        ("2", "tea", None, True),
        ("2", "bread", None, True),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "tables"),
    [
        ("evaluate rules week2.csv --fill", {"evaluated_rules": 4}),
        (
            f"compare both.csv --before=week=1 --after=week=2 --min-count=5 {' '.join(LONG)}",
            {"changed_itemsets": 2, "changed_rules": 1},
        ),
        ("related rules", {"related": 4}),
        ("recommend rules week2.csv --fill --top=1", {"recommendations": 200}),
    ],
)
def test_spark_says_and_writes_the_same(fpdist, on_spark, spark, mined, arguments, tables):
    here = fpdist(*arguments.split(), *EXPORTS, "-o", "here")
    # The session's JVM has a working folder of its own.
    located = [mined.parent / w if (mined.parent / w).exists() else w for w in arguments.split()]
    there = on_spark(*located, *EXPORTS, "-o", mined.parent / "there", "--export-table=same")
    said = [
        [line for line in text.splitlines() if "INFO" not in line and "Wrote" not in line]
        for text in (here, there)
    ]
    assert said[0] == said[1] != []
    files = [*mined.parent.glob("here/*.csv"), *mined.parent.glob("here/*.jsonl")]
    assert len(files) == 2 * len(tables)
    for file in files:
        assert file.read_bytes() == (mined.parent / "there" / file.name).read_bytes()
    assert {name: spark.table(f"same_{name}").count() for name in tables} == tables


@pytest.mark.slow
def test_the_weekly_examples_run(fpdist, tmp_path):
    (tmp_path / "out").mkdir()
    run(sys.executable, ROOT / "scripts/sample.py", tmp_path / "out/orders.csv")
    mine, evaluate, compare = (
        [name, "--config", ROOT / f"conf/weekly-{name}.toml"]
        for name in ("mine", "evaluate", "compare")
    )
    fpdist(*mine)
    assert "Hit rate of the top 5" in fpdist(*evaluate)
    said = run(BIN / "spark-submit", ROOT / "jobs/compare.py", *compare[1:], cwd=tmp_path)
    assert "engine: spark, for a job of spark-submit" in said
    assert "changes of support that move most baskets" in said
