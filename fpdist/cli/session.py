"""The command's Spark session: the submitter's, or a local one that is set up to start fast."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from fpdist.errors import FpdistError

_INSTALL_JAVA = (
    "Install Java 17 or 21 (apt-get install default-jre-headless, or conda install -c conda-forge "
    "openjdk=21), and put java on PATH or set JAVA_HOME."
)


@contextmanager
def session(wanted: Mapping[str, str], *, verbose: bool, catalog: bool) -> Iterator[SparkSession]:
    """A session that is running already is used as it is, and left running."""
    if not verbose:  # PySpark 4 logs each failed query, with its stack trace
        for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
            logging.getLogger(name).disabled = True
    if running := SparkSession.getActiveSession():
        yield running
        return

    defaults = {
        "spark.log.level": "WARN" if verbose else "OFF",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        # Tables in Spark's default catalog end with the session.
        **({"spark.sql.catalogImplementation": "hive"} if catalog else {}),
    }
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # under spark-submit
        SparkContext._ensure_initialized()
        conf, gateway = SparkConf().setAll(list(wanted.items())), None
        for key, value in defaults.items():
            conf.setIfMissing(key, value)
    else:
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ["PYSPARK_PYTHON"] = sys.executable
        conf = SparkConf().setAll(list({**defaults, **_local_settings(), **wanted}.items()))
        gateway = _start_jvm(conf, verbose)
    spark = SparkSession(SparkContext(conf=conf, gateway=gateway))
    try:
        yield spark
    finally:
        spark.stop()


def _local_settings() -> dict[str, str]:
    return {
        "spark.master": "local[*]",
        "spark.app.name": "fpdist",
        "spark.driver.memory": f"{_heap_mb()}m",
        "spark.driver.extraJavaOptions": os.environ.get("XJ", ""),
        "spark.sql.shuffle.partitions": str(os.cpu_count()),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }


def _heap_mb() -> int:
    """Half of the machine or container. The rest is for the Python workers."""
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return max(memory // 2 >> 20, 1024)


def _start_jvm(conf: SparkConf, verbose: bool) -> object:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=home and os.path.join(home, "bin")):
        where = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise FpdistError(f"Spark needs Java, and there is none {where}. {_INSTALL_JAVA}")
    with tempfile.TemporaryFile("w+", errors="replace") as noise:
        output = {"stdout": sys.stderr if verbose else noise, "stderr": subprocess.STDOUT}
        try:
            return launch_gateway(conf, output)
        except RuntimeError:
            noise.seek(0)
            said = [line for line in noise if not line.startswith(("\t", "WARNING"))]
    raise FpdistError(f"Spark did not start.\n{''.join(said[-5:])}")
