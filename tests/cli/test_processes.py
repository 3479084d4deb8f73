"""The command as real processes: killed, raced and submitted."""

import os
import signal
import time

import psutil
import pytest

from tests.running import BIN, counts, finish, rows, run, start

pytestmark = pytest.mark.slow

# One basket of 18 items, whose every subset is frequent, makes a result that takes time to write.
SMALL, LARGE = (1, 171, 171, 306), (1, 2**18 - 1, 2**18 - 1, 18 * 2**17 - 18)


@pytest.fixture(params=["local", "spark"])
def engine(request):
    return f"--engine={request.param}"


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "in.dat").write_text(" ".join(map(str, range(18))))
    return ("mine", tmp_path / "in.dat", "-o", tmp_path / "out", "--min-count=1", "--overwrite")


def test_a_run_killed_while_it_writes_loses_nothing(fpdist, mine, engine, tmp_path):
    fpdist(*mine, "--max-length=2")
    process = start(BIN / "fpdist", *mine, engine)
    while not list(tmp_path.glob(".out.fpdist-*/new/*")):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    for member in [process, *psutil.Process(process.pid).children()]:  # Python and any JVM
        member.kill()
    finish(process, code=-signal.SIGKILL)
    assert counts(tmp_path / "out") == SMALL

    fpdist(*mine, "--max-length=1")
    assert counts(tmp_path / "out") == (1, 18, 18, 0)
    assert sorted(os.listdir(tmp_path)) == ["in.dat", "out"]


def test_two_runs_at_once_leave_one_whole_result(mine, engine, tmp_path):
    runs = {
        SMALL: start(BIN / "fpdist", *mine, engine, "--max-length=2"),
        LARGE: start(BIN / "fpdist", *mine, engine),
    }
    for process in runs.values():
        output = process.communicate(timeout=600)[0]
        assert process.returncode == 0 or "started later" in output, output
        assert all(word not in output for word in ("WARN", "\x1b", "Traceback")), output
    assert runs[counts(tmp_path / "out")].returncode == 0
    assert sorted(os.listdir(tmp_path)) == ["in.dat", "out"]


def test_a_terminal_that_takes_only_ascii(tmp_path):
    (tmp_path / "in.csv").write_text("crème,tea\ncrème\n", "utf-8")
    mine = "mine", tmp_path / "in.csv", "-o", tmp_path / "out", "--min-count=1"
    assert r"cr\xe8me" in run(BIN / "fpdist", *mine, PYTHONIOENCODING="ascii")


def test_spark_submit_mines_and_recommends(datasets, tmp_path):
    submit = (BIN / "spark-submit", "--master=local[2]", "--conf=spark.ui.enabled=false")
    retail, rules, out = datasets / "retail.dat", tmp_path / "rules", tmp_path / "out"
    run(*submit, "jobs/mine.py", retail, "-o", rules, "--min-support=0.001", "--min-confidence=0.5")
    assert counts(rules) == (88162, 7589, 1859296, 5731)

    (tmp_path / "new.dat").write_text("48\n")
    run(*submit, "jobs/recommend.py", rules, tmp_path / "new.dat", "-o", out, "--top=1")
    (row,) = rows(out / "recommendations")
    assert [best["item"] for best in row["recommendations"]] == ["39"]
