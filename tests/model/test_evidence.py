"""What a rule rests on reaches every place where people read it."""

import csv
import json
import shutil

import pytest
from click.testing import CliRunner

import fpdist
from fpdist import UsageError
from fpdist.cli import main
from fpdist.engine.folder import Folder
from fpdist.store.kinds import MINING
from fpdist.store.manifest import write_manifest
from tests.oracle import baskets_of

# a and b are linked. x and y meet as often as chance has it, and p and q too rarely to tell.
BASKETS = baskets_of("ab*40 xy*25 xs*25 ty*25 ts*25 pq*2 pr*20 qu*20")
OPTIONS = {"min_count": 2, "min_confidence": 0.9, "significance": 0.05}


def pairs(result):
    return {row["item"] + row["related"] for row in result.related().to_pylist()}


def command(*arguments):
    run = CliRunner().invoke(main, list(map(str, arguments)))
    assert run.exit_code == 0, run.output
    return run.output


@pytest.fixture
def saved(tmp_path):
    fpdist.mine(BASKETS, **OPTIONS).save(tmp_path / "result", rules=False)
    return tmp_path / "result"


def test_related_lists_the_pairs_that_pass_at_any_confidence(saved):
    mined = fpdist.mine(BASKETS, **OPTIONS)
    rules = mined.with_rules(min_confidence=0).rules.to_pylist()
    passing = {rule["antecedent"][0] + rule["consequent"][0] for rule in rules}
    assert {"ab", "ba", "pr"} <= passing
    assert pairs(mined) == passing
    assert fpdist.load(saved).related() == mined.related()
    assert "adjusted_lift" in mined.related().column_names
    assert {"pq", "xy"} <= pairs(mined.with_rules(significance=None)) - passing


def test_the_verdicts_are_saved_again_but_cannot_change(saved, tmp_path):
    loaded = fpdist.load(saved)
    loaded.save(saved, overwrite=True)
    assert pairs(fpdist.load(saved)) == pairs(loaded)
    assert "pq" in pairs(loaded.with_rules(significance=None))
    with pytest.raises(UsageError, match="need the baskets"):
        loaded.with_rules(significance=0.01).related()
    assert "pass --significance 0.05 are" in command("related", saved, "-o", tmp_path / "out")


def test_a_result_saved_without_verdicts_has_all_its_pairs(saved, tmp_path):
    run = json.loads((saved / "run.json").read_text())
    del run["pairs"], run["overview"], run["checksum"]
    shutil.rmtree(saved / "pairs")
    write_manifest(Folder(str(saved)), MINING, run)
    assert pairs(fpdist.load(saved)) == pairs(fpdist.mine(BASKETS, min_count=2))
    assert "without its pairs' verdicts" in command("related", saved, "-o", tmp_path / "out")


def test_exports_and_frames_have_the_evidence_in_the_summarys_order(tmp_path):
    (tmp_path / "in.csv").write_text("\n".join(map(",".join, BASKETS)))
    options = "--min-count=2", "--min-confidence=0.9", "--significance=0.05", "--export=csv"
    command("mine", tmp_path / "in.csv", "-o", tmp_path / "out", *options)
    with open(tmp_path / "out/rules.csv", encoding="utf-8-sig") as file:
        exported = list(csv.DictReader(file))
    frame = fpdist.load(tmp_path / "out").to_pandas()
    assert list(exported[0]) == list(frame.columns)
    assert list(frame.columns[-2:]) == ["freq", "adjusted_lift"]
    assert [row["freq"] for row in exported] == ["40", "40", "20", "20", "20", "20"]
    assert float(exported[0]["lift"]) < float(exported[-1]["lift"])


def test_evaluating_on_the_mined_baskets_warns(recwarn):
    mined = fpdist.mine(BASKETS, **OPTIONS, exclude_items=["s"])
    mined.evaluate(BASKETS[1:])
    assert not recwarn.list
    with pytest.warns(UserWarning, match="very baskets that were mined"):
        mined.evaluate(BASKETS[::-1])
