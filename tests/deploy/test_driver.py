"""The command's own process on Spark: interrupted, without a home, and under spark-submit."""

import json
import os
import signal
import tempfile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from fpdist.cli.failure import reported
from tests.running import BIN, counts, finish, run, start

ON_SPARK = "--engine=spark"


def test_ctrl_c_is_130_whatever_error_it_turns_into():
    @click.command()
    @click.pass_context
    def command(context):
        with reported(context):
            try:
                signal.raise_signal(signal.SIGINT)
            finally:
                raise RuntimeError("the call to Spark was broken off")

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # CI may ignore it
    try:
        result = CliRunner().invoke(command)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)
    assert (result.exit_code, result.output) == (130, "Error: Interrupted.\n")


@pytest.mark.slow
def test_ctrl_c_while_spark_mines_leaves_nothing(tmp_path):
    (tmp_path / "in.dat").write_text(" ".join(map(str, range(20))))
    job = start(BIN / "fpdist", "mine", "in.dat", "-oout", "--min-count=1", ON_SPARK, cwd=tmp_path)
    assert any("INFO mine" in line for line in job.stdout)
    os.killpg(job.pid, signal.SIGINT)  # as a terminal does
    assert "Traceback" not in finish(job, code=130)
    assert os.listdir(tmp_path) == ["in.dat"]


@pytest.mark.slow
@pytest.mark.skipif(os.getuid() != 0, reason="only root can be a user whom the system lacks")
def test_a_user_without_a_name_or_a_home_can_mine():
    user = "54321"
    stranger = (
        *("env", "-u", "HOME", "-u", "XDG_CACHE_HOME", "-u", "NUMBA_CACHE_DIR"),
        *("setpriv", "--reuid", user, "--regid", user, "--clear-groups"),
        # It may still read this project and its Python, wherever they are.
        *("--securebits=+no_setuid_fixup", "--inh-caps=+dac_read_search"),
        "--ambient-caps=+dac_read_search",
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.chown(folder, int(user), int(user))
        (folder / "in.dat").write_text("1 2\n")
        mine = (BIN / "fpdist", "mine", "in.dat", "-oout", "--min-count=1", ON_SPARK)
        run(*stranger, *mine, cwd=folder, TMPDIR=folder)
        assert counts(folder / "out") == (1, 3, 3, 2)
        assert list(folder.glob(f"fpdist-kernels-{user}-*/*/*.nbc"))


@pytest.mark.slow
def test_the_status_file_replaces_only_a_status_file(tmp_path):
    def submit(status, code):
        setting = f"--conf=spark.fpdist.statusFile={tmp_path / status}"
        return run(BIN / "spark-submit", setting, "jobs/recommend.py", "--no-such", code=code)

    (tmp_path / "status.json").write_text('{"exit_code": 0, "message": ""}\n')
    assert "No such option" in submit("status.json", 2)
    assert json.loads((tmp_path / "status.json").read_text())["exit_code"] == 2

    (tmp_path / "orders.csv").write_text("order,item\n")
    assert "not a status file" in submit("orders.csv", 1)
    assert (tmp_path / "orders.csv").read_text() == "order,item\n"
