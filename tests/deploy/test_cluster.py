"""The packed job on a real standalone cluster, whose own Python has no fpdist."""

import socket
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.running import BIN, ROOT, counts, finish, run, start

pytestmark = pytest.mark.slow

CASES = {
    "retail.dat": (0.0001, 0.5, (88162, 240852, 5779263, 370233)),
    "synthetic-1m": (0.0002, 0.8, (1000000, 55482, 27660664, 1880)),
}


class Cluster:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder = folder

    def script(self, *command):
        places = {"FPDIST_CLUSTER_DIR": self.folder, "FPDIST_CLUSTER_PORT": self.port}
        return run(*command, FPDIST_VENV=sys.prefix, **places)

    def submit(self, *arguments, python=None):
        # A small compiler tier only saves the tests' time: each JVM lives for seconds.
        quick = "-XX:TieredStopAtLevel=1"
        shipped = (
            ["--archives", f"{self.folder}/environment.tar.gz#environment"]
            if python is None
            else ["--conf", f"spark.pyspark.python={python}", "--conf", "spark.archives="]
        )
        return start(
            *(BIN / "spark-submit", "--master", f"spark://127.0.0.1:{self.port}"),
            *(
                "--properties-file",
                ROOT / "conf/standalone.conf",
                "--load-spark-defaults",
                *shipped,
            ),
            *("--executor-memory=2g", "--conf=spark.ui.enabled=false"),
            *(f"--conf=spark.{jvm}.extraJavaOptions={quick}" for jvm in ("driver", "executor")),
            *(ROOT / "jobs/mine.py", *arguments),
        )

    def busy_executor(self):
        """One whose Python is at work, or None."""
        for file in self.folder.glob("*Worker*.pid"):
            for child in psutil.Process(int(file.read_text())).children():
                with suppress(psutil.NoSuchProcess):
                    states = {python.status() for python in child.children(recursive=True)}
                    if child.name() == "java" and psutil.STATUS_RUNNING in states:
                        return child
        return None


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    cluster.script("scripts/pack", cluster.folder / "environment.tar.gz")
    try:
        cluster.script("scripts/cluster", "start")
        yield cluster
    finally:
        cluster.script("scripts/cluster", "stop")


def submit_case(cluster, path, out):
    support, confidence, _ = CASES[path.name]
    return cluster.submit(path, "-o", out, "--min-support", support, "--min-confidence", confidence)


@pytest.mark.parametrize("name", CASES)
def test_the_packed_job_gives_the_known_answers(datasets, cluster, tmp_path, name):
    finish(submit_case(cluster, datasets / name, tmp_path / "out"))
    assert counts(tmp_path / "out") == CASES[name][-1]


@pytest.mark.parametrize("name", CASES)
def test_a_killed_executor_changes_nothing(datasets, cluster, tmp_path, name):
    job = submit_case(cluster, datasets / name, tmp_path / "out")
    assert any("INFO mine" in line for line in job.stdout)
    while not (victim := cluster.busy_executor()):
        assert job.poll() is None
        time.sleep(0.01)
    victim.kill()
    finish(job)
    assert counts(tmp_path / "out") == CASES[name][-1]


def test_a_worker_without_fpdist_is_one_message(cluster, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    (tmp_path / "in.dat").write_text("1 2\n")
    arguments = (tmp_path / "in.dat", "-o", tmp_path / "out", "--min-count=1")
    output = finish(cluster.submit(*arguments, python=tmp_path / "bare/bin/python"), code=1)
    assert output.count("--archives") == 1, output
    assert "Traceback" not in output
