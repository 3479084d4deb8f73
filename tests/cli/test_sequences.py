"""`fpdist sequences` on both engines, with the known answers of public data."""

import re
from datetime import timedelta

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from fpdist import load
from tests.running import ROOT, run
from tests.sequences.cases import known_answers

LOG = ["--customer-col=Case ID", "--time-col=Complete Timestamp", "--item-col=Activity"]
LOGS = [
    ("helpdesk", "--min-count=20", (473, 127_691, 365)),
    ("helpdesk", "--min-count=20 --max-gap=7d", (133, 43_192, 54)),
    ("helpdesk", "--min-count=20 --min-gap=1h --max-gap=30d", (235, 64_415, 139)),
    ("helpdesk", "--min-count=20 --window=14d", (154, 48_425, 56)),
    ("sepsis", "--min-count=200 --max-gap=1d --max-length=5", (853, 335_959, 391)),
    ("sepsis", "--min-count=100 --max-gap=1h --window=2h --max-length=6", (345, 100_067, 123)),
]
SHOP = ["--customer-col=card", "--time-col=day", "--item-col=item", "--min-count=2"]


@pytest.fixture
def shop(tmp_path):
    rows = ["1,2026-01-01,nappies", "1,2026-01-28,formula", "1,2026-02-07,nappies"]
    rows += ["2,2026-03-01,nappies", "2,2026-03-28,formula", "3,2026-01-01,nappies"]
    rows += ["3,2026-01-03,nappies", ",2026-01-01,tea"]
    (tmp_path / "shop.csv").write_text("\n".join(["card,day,item", *rows]))
    return tmp_path / "shop.csv"


def totals(folder):
    freq = pq.read_table(folder / "patterns", columns=["freq"])["freq"]
    return len(freq), pc.sum(freq).as_py()


def test_it_writes_exports_reports_and_summarises(on_either, shop, tmp_path):
    out, page = tmp_path / "out", tmp_path / "page.html"
    said = on_either("sequences", shop, *SHOP, "-o", out, "--export=csv", "--report", page)
    assert "Left out 1 row without a customer or a time." in said
    assert (
        "After nappies, 67% go on to formula, typically 27 days later "
        "(2 customers; 1 the other way round)."
    ) in said
    assert "After nappies, 67% have it again, typically 20 days later (2 customers)." in said
    assert (
        (out / "rules.csv")
        .read_text("utf-8-sig")
        .splitlines()[1]
        .startswith("{nappies},{formula},2")
    )
    assert totals(out) == (4, 9)
    assert "What comes next in shop.csv" in page.read_text("utf-8")


def test_a_config_safe_overwriting_and_exit_codes(fpdist, shop, tmp_path):
    out, config = tmp_path / "out", tmp_path / "nightly.toml"
    config.write_text(f"input = '{shop}'\noutput = '{out}'\nmax-gap = '20d'\n")
    command = ["sequences", "--config", config, *SHOP]
    assert "loosen --max-gap" in fpdist(*command)
    assert "--overwrite" in fpdist(*command, code=2)
    assert "bare number 7" in fpdist(*command, "--overwrite", "--max-gap=7", code=2)
    assert "--min-sequences (9)" in fpdist(*command, "--overwrite", "--min-sequences=9", code=3)
    assert "--max-patterns" in fpdist(*command, "--overwrite", "--max-patterns=1", code=4)
    assert "--min-support" in fpdist("sequences", shop, "-o", out, code=2)
    assert "--customer-col" in fpdist("sequences", shop, "-o", tmp_path / "o", "--top-k=1", code=2)
    assert totals(out) == (2, 5)

    fpdist(*command, "--overwrite", "--max-gap=30d", "--no-rules")
    assert (totals(out), (out / "rules").exists()) == ((3, 7), False)
    fpdist("report", out, "-o", tmp_path / "page.html")
    assert "3 frequent patterns" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(("name", "options", "answer"), LOGS)
def test_event_logs_have_their_known_answers(on_either, datasets, tmp_path, name, options, answer):
    file, out = datasets / "sequences" / f"{name}.csv.gz", tmp_path / "out"
    on_either("sequences", file, *LOG, *options.split(), "--min-confidence=0.5", "-o", out)
    assert (*totals(out), pq.read_table(out / "rules").num_rows) == answer


def test_a_rule_of_the_help_desk_has_its_known_measures(on_either, datasets, tmp_path):
    file, out = datasets / "sequences" / "helpdesk.csv.gz", tmp_path / "out"
    on_either("sequences", file, *LOG, "--min-count=20", "--min-confidence=0.25", "-o", out)
    rules = {(str(r["antecedent"]), *r["consequent"]): r for r in load(out).rules.to_pylist()}
    rule = rules["[['Take in charge ticket']]", "Wait"]
    assert (rule["freq"], rule["confidence"], rule["reverse_freq"]) == (1177, 1177 / 4285, 509)
    assert rule["median_gap"] == timedelta(seconds=81_414)


@pytest.mark.slow
def test_spmf_files_have_their_known_answers(on_either, datasets, tmp_path):
    out = tmp_path / "out"
    for file, count, answer in known_answers(datasets):
        on_either("sequences", file, "--min-count", count, "--no-rules", "-o", out, "--overwrite")
        patterns = pq.read_table(out / "patterns")["sequence"].combine_chunks()
        longest = pc.max(pc.pairwise_diff(patterns.values.offsets.take(patterns.offsets))).as_py()
        assert (*totals(out), longest) == answer, file.name


@pytest.mark.slow
def test_the_guide_runs_and_says_what_it_shows(tmp_path):
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    guide = (ROOT / "docs" / "sequences.md").read_text("utf-8")

    def blocks(language):
        return "".join(re.findall(rf"^```{language}\n(.*?)^```", guide, re.DOTALL | re.MULTILINE))

    assert blocks("text").strip() in run("bash", "-ec", blocks("sh"), cwd=tmp_path)
    assert "In billing, after" in run("python", "-c", blocks("python"), cwd=tmp_path)
