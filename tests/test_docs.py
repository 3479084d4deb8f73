import re

import pytest

from scripts import reference, sample
from tests.running import ROOT, rows, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_reference_follows_the_declarations():
    page = reference.PAGE.read_text("utf-8")
    assert all(table in page for table in reference.tables()), "run python scripts/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.slow
def test_the_examples_run(tmp_path):
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    names = "tutorial", "python", "business", "recommenders"
    pages = [*(ROOT / "docs" / f"{name}.md" for name in names), PAGES[0]]
    steps = [run("bash", "-ec", step, cwd=tmp_path) for step in examples(pages[0], "sh")]
    _, first, bundles, checked, changes = steps
    assert "Read 20,000 baskets" in first
    mined = {(*r["antecedent"], *r["consequent"]): r for r in rows(tmp_path / "out/first/rules")}
    assert mined["bread", "milk", "potatoes"]["lift"] > 2
    assert mined["bread", "milk", "potatoes"]["adjusted_lift"] == pytest.approx(1, abs=0.1)

    assert re.search(r"─\s+tonic water +gin ", bundles)
    errands = [set(errand) for _, errand in sample.ALWAYS + sample.BEFORE] + [{*sample.HABIT}]
    for rule in (found := rows(tmp_path / "out/bundles/rules")):
        assert any({*rule["antecedent"], *rule["consequent"]} <= errand for errand in errands)
    assert len(found) / 2 < int(re.search(r"or more: (\d+)", checked)[1]) < len(found)

    moved = re.findall(r"with (.*?)(?:, those with (.*?))? went", changes)
    assert {("coffee", "croissant"), ("cream, strawberries", "")} <= set(moved)
    assert all(re.search("croissant|strawberries|cream", str(change)) for change in moved)

    code = [block for page in pages for block in examples(page, "python")]
    run("python", "-c", "\n".join(code), cwd=tmp_path)
    assert (tmp_path / "out" / "by-store" / "run.json").exists()


def test_mlxtend_gives_the_same_rules_and_columns(datasets, monkeypatch):
    monkeypatch.chdir(datasets)
    exec(*examples(ROOT / "docs" / "mlxtend.md", "python"), made := {})
    ours, theirs = made["ours"], made["theirs"].rename(columns={"zhangs_metric": "zhang"})
    for side in ("antecedent", "consequent"):
        ours[f"{side}s"] = ours[side].map(frozenset)
        ours[f"{side} support"] = ours[f"{side}_freq"] / ours["baskets"]
    sides = ["antecedents", "consequents"]
    both = ours.merge(theirs, on=sides)
    assert len(both) == 532
    for name in theirs.columns.difference([*sides, "representativity"]):
        assert list(both[f"{name}_x"]) == pytest.approx(list(both[f"{name}_y"])), name
