import re

import pytest

from scripts import reference, sample
from tests.running import ROOT, rows, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def words_by_line(text):
    return {tuple(line.split()) for line in text.splitlines()}


def test_the_reference_follows_the_declarations():
    page = reference.PAGE.read_text("utf-8")
    assert all(table in page for table in reference.tables()), "run python scripts/reference.py"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_the_guides_are_short():
    manual = PAGES[0].read_text("utf-8").partition("### To read")[2]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in manual] == []
    guides = re.findall(r"\((docs/.*?)\)", manual.partition("### To look up")[0])
    assert sum(len((ROOT / guide).read_text("utf-8").split()) for guide in guides) < 5000


def test_the_architecture_names_files_that_exist():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    folders = [ROOT / name for name in ("fpdist", "scripts", "tests")]
    files = [path.as_posix() for folder in folders for path in folder.rglob("*.py")]
    named = set(re.findall(r"[\w/]+\.py\b", page))
    assert [name for name in named if not any(f.endswith(f"/{name}") for f in files)] == []


@pytest.mark.slow
def test_the_examples_run(tmp_path):
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    names = "tutorial", "python", "business", "recommenders"
    pages = [*(ROOT / "docs" / f"{name}.md" for name in names), PAGES[0]]
    steps = examples(pages[0], "sh")
    for step, shown in zip(steps, examples(pages[0], "text"), strict=True):
        printed = run("bash", "-ec", step, cwd=tmp_path)
        assert words_by_line(shown) - words_by_line(printed) == set()

    errands = [set(errand) for _, errand in sample.ALWAYS + sample.BEFORE]
    for rule in rows(tmp_path / "out/bundles/rules"):  # so the regular's habit is not among them
        assert any({*rule["antecedent"], *rule["consequent"]} <= errand for errand in errands)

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
