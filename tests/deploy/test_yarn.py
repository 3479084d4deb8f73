"""The packed job on a real YARN, whose node has no fpdist and no home: see scripts/servers."""

import json
import sys

import pytest

from tests.running import BIN, RETAIL, ROOT, counts, rows, run

pytestmark = pytest.mark.slow

THRESHOLDS = ("--min-support=0.001", "--min-confidence=0.5")


@pytest.fixture(scope="module")
def submit(servers, tmp_path_factory):
    """The documented line, at this machine's size. The servers' jars come from site defaults."""
    packed = tmp_path_factory.mktemp("yarn") / "environment.tar.gz"
    run("scripts/pack", packed, FPDIST_VENV=sys.prefix)
    archive = servers.copy(packed, f"{servers.new_folder('hdfs')}/{packed.name}")
    quick = "-XX:TieredStopAtLevel=1"  # only saves the tests' time: each JVM lives for seconds

    def submit(*arguments, code=0):
        return run(
            *(BIN / "spark-submit", "--properties-file", ROOT / "conf/yarn.conf"),
            *("--load-spark-defaults", f"--conf=spark.yarn.dist.archives={archive}#environment"),
            *("--num-executors=1", "--executor-cores=2"),
            *("--executor-memory=1g", "--driver-memory=1g"),
            *(f"--conf=spark.{jvm}.extraJavaOptions={quick}" for jvm in ("driver", "executor")),
            *arguments,
            code=code,
            SPARK_CONF_DIR=servers.folder / "conf",
        )

    return submit


def test_cluster_mode_replaces_a_result_and_tells_how_it_ended(servers, submit, datasets, tmp_path):
    home = servers.new_folder("hdfs")
    servers.copy(datasets / "retail.dat", f"{home}/retail.dat")
    bare = home.removeprefix("hdfs://")  # a path without a scheme is on the default file system
    config = tmp_path / "nightly.toml"
    config.write_text(f'input = "{bare}/retail.dat"\noutput = "{bare}/out"\noverwrite = true\n')

    def night(name, *options, code=0):
        status = f"{home}/{name}.json"
        submit(
            *("--files", config, f"--conf=spark.fpdist.statusFile={status}"),
            *("jobs/mine.py", "--config", config.name, *options),
            code=code,
        )
        assert counts(servers.copy(f"{home}/out", tmp_path / name)) == RETAIL
        return json.loads(servers.copy(status, tmp_path / f"{name}.json").read_text())

    def compiled():
        files = servers.folder.glob("yarn/fpdist-kernels-*/*/*.nbc")
        return {file: file.stat().st_mtime_ns for file in files}

    assert night("first", *THRESHOLDS) == {"exit_code": 0, "message": ""}
    kernels = compiled()
    assert kernels
    assert night("second", *THRESHOLDS)["exit_code"] == 0
    assert compiled() == kernels
    assert len({(tmp_path / name / "run.json").read_text() for name in ("first", "second")}) == 2

    half_loaded = night("third", *THRESHOLDS, "--min-baskets=100000", code=1)
    assert half_loaded["exit_code"] == 3
    assert "--min-baskets" in half_loaded["message"]
    assert night("fourth", "--min-support=lots", code=1)["exit_code"] == 2
    assert not [name for name in servers.list(home) if name.startswith(".")]


def test_client_mode_through_s3a(servers, submit, datasets, tmp_path):
    home = servers.new_folder("s3a")
    retail = servers.copy(datasets / "retail.dat", f"{home}/retail.dat")
    submit(
        *("--deploy-mode=client", "--conf=spark.pyspark.driver.python=python"),
        *("jobs/mine.py", retail, "-o", f"{home}/out", *THRESHOLDS),
    )
    assert counts(servers.copy(f"{home}/out", tmp_path / "out")) == RETAIL


def test_sequences_from_hdfs_to_hdfs(servers, submit, datasets, tmp_path):
    home = servers.new_folder("hdfs")
    clicks = servers.copy(datasets / "sequences" / "msnbc.spmf.gz", f"{home}/msnbc.spmf.gz")
    submit("jobs/sequences.py", clicks, "-o", f"{home}/out", "--min-count=950")
    freq = [row["freq"] for row in rows(servers.copy(f"{home}/out", tmp_path / "out") / "patterns")]
    assert (len(freq), sum(freq)) == (4156, 7_443_652)
