"""The command's Spark session: the submitter's, or a local one that is set up to start fast.

PySpark has no public way to read spark-submit's settings before the session starts, or to keep the
JVM's own output off the terminal. So this module uses `_ensure_initialized` and `launch_gateway`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from importlib import import_module
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from fpdist.cli.options.request import Request
from fpdist.cli.running.engine import is_submitted
from fpdist.engine.machine import total_memory, usable_cores
from fpdist.errors import FpdistError

_INSTALL_JAVA = (
    "Install Java 17 (apt-get install default-jre-headless, or conda install -c conda-forge "
    "openjdk=17), and put java on PATH or set JAVA_HOME."
)
_JVM_OPTIONS = (
    "-XX:+UseParallelGC",
    # Most of Spark's code is warm only while it starts. Optimising that takes a third of a small
    # run's processor time, so wait longer: the loops of a large run still get there at once.
    "-XX:Tier4InvocationThreshold=150000",
    "-XX:Tier4MinInvocationThreshold=20000",
    "-XX:Tier4CompileThreshold=400000",
    "-XX:Tier4BackEdgeThreshold=1000000",
)
# On a small input the JVM's optimising compiler never earns back its time.
_NO_OPTIMISING = "-XX:TieredStopAtLevel=1"
_SMALL_BYTES = 5 << 20


class Session:
    """Starts Spark in the background, so that Python can import and compile meanwhile.

    A session that is running already is used as it is, and left running.
    """

    def __init__(self, request: Request) -> None:
        self.background = ThreadPoolExecutor()
        self._submitted = is_submitted()
        self._context: Future[SparkContext] | None = None
        if SparkSession.getActiveSession() is None:
            sys.setswitchinterval(2e-4)  # or each call to the JVM waits 5 ms for a busy thread
            start = _join if self._submitted else self._start
            self._context = self.background.submit(start, request)

    @cached_property
    def spark(self) -> SparkSession:
        if self._context is None:
            return SparkSession.active()
        return SparkSession(self._context.result())

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        # Our own JVM stops Spark when Python ends, so a finished run need not wait for that.
        if (failure or self._submitted) and self._context and not self._context.exception():
            self._context.result().stop()
        self.background.shutdown(wait=False)

    def _start(self, request: Request) -> SparkContext:
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ["PYSPARK_PYTHON"] = sys.executable
        settings = {**_defaults(request), **_local_settings(request), **request.spark_conf}
        conf = SparkConf().setAll(list(settings.items()))
        if nameless := _is_nameless():  # Java then knows no home either
            conf.setIfMissing("spark.jars.ivy", f"{tempfile.gettempdir()}/ivy-{os.getuid()}")
        gateway = _start_jvm(conf, request.verbose)
        if nameless:
            users = gateway.jvm.org.apache.hadoop.security.UserGroupInformation
            users.setLoginUser(users.createRemoteUser(os.getenv("HADOOP_USER_NAME", "fpdist")))
        context = SparkContext(conf=conf, gateway=gateway)
        # The workers load their libraries while the JVM plans the first query.
        self.background.submit(context.parallelize([0], 1).count)
        return context


def submitted_conf() -> SparkConf | None:
    """Under spark-submit the JVM is running, and has the submitter's settings."""
    if not is_submitted():
        return None
    SparkContext._ensure_initialized()
    return SparkConf()


def _is_nameless() -> bool:
    """Whether the system has no name for this user, as in many containers. Hadoop asks for one."""
    try:
        import_module("pwd").getpwuid(os.getuid())
    except (KeyError, ImportError) as error:
        return isinstance(error, KeyError)
    return False


def _join(request: Request) -> SparkContext:
    """A context in the JVM that spark-submit has started, whose settings win over our defaults."""
    conf = (submitted_conf() or SparkConf()).setAll(list(request.spark_conf.items()))
    for key, value in _defaults(request).items():
        conf.setIfMissing(key, value)
    return SparkContext(conf=conf)


def _defaults(request: Request) -> dict[str, str]:
    settings = {
        "spark.log.level": "WARN" if request.verbose else "OFF",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        # Otherwise DataFrame tasks and RDD tasks each get Python workers of their own.
        "spark.executorEnv.SPARK_SIMPLIFIED_TRACEBACK": "1",
    }
    if request.uses_catalog:
        settings["spark.sql.catalogImplementation"] = "hive"  # the default ends with the session
    return settings


def _local_settings(request: Request) -> dict[str, str]:
    options = [*_JVM_OPTIONS, *([_NO_OPTIMISING] if _is_small(request.source.path) else [])]
    return {
        "spark.master": f"local[{usable_cores()}]",
        "spark.app.name": "fpdist",
        "spark.driver.memory": f"{_heap_mb()}m",
        "spark.driver.extraJavaOptions": " ".join(options),
        "spark.python.daemon.module": "fpdist.engine.spark.daemon",
        "spark.sql.artifact.isolation.enabled": "false",  # it too would split the workers
        "spark.sql.shuffle.partitions": str(usable_cores()),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }


def _is_small(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) < _SMALL_BYTES


def _heap_mb() -> int:
    """Half of the machine or container. The rest is for the Python workers."""
    return max(total_memory() // 2 >> 20, 1024)


def _start_jvm(conf: SparkConf, verbose: bool) -> Any:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=os.path.join(home, "bin") if home else None):
        where = f"in JAVA_HOME ({home})" if home else "on PATH"
        raise FpdistError(f"Spark needs Java, and there is none {where}. {_INSTALL_JAVA}")
    with tempfile.TemporaryFile("w+", errors="replace") as noise:
        output = {"stdout": sys.__stderr__ if verbose else noise, "stderr": subprocess.STDOUT}
        try:
            return launch_gateway(conf, output)
        except RuntimeError:
            noise.seek(0)
            said = "".join([line for line in noise if not line.startswith(("\t", "WARNING"))][-5:])
    too_old = "UnsupportedClassVersionError" in said
    raise FpdistError(f"Spark did not start. {_INSTALL_JAVA if too_old else said.strip()}")
