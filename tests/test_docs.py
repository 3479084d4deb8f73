import re

import pytest

from scripts import reference
from tests.running import ROOT, run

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
    tutorial, python = ROOT / "docs" / "tutorial.md", ROOT / "docs" / "python.md"
    said = run("bash", "-ec", "".join(examples(tutorial, "sh")), cwd=tmp_path)
    assert "Read 5,000 baskets" in said
    code = [block for page in (tutorial, python, PAGES[0]) for block in examples(page, "python")]
    run("python", "-c", "\n".join(code), cwd=tmp_path)
    assert (tmp_path / "out" / "by-store" / "run.json").exists()
