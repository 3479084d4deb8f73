"""Choosing where a command runs: in this process, or on Spark."""

import os

from fpdist.cli.options.request import LOCAL, SPARK, Request
from fpdist.engine.machine import free_memory
from fpdist.engine.uris import scheme_of
from fpdist.errors import UsageError

_SURELY_FITS = 1 << 28


def why_spark(request: Request) -> str | None:
    """What makes this a run on Spark, if anything does."""
    if request.engine == SPARK:
        return "--engine spark"
    if request.engine != LOCAL and (preference := _preference(request)):
        return preference
    need = _need(request)
    if request.engine != LOCAL:
        return need or _too_large(request)
    if need:
        raise UsageError(f"`engine` is local, but {need} needs Spark. Set it to auto or spark.")
    return None


def _preference(request: Request) -> str | None:
    """A sign that the user means Spark, though the run could do without."""
    if request.spark_conf:
        return "--spark-conf"
    return _hadoop_setting()


def _need(request: Request) -> str | None:
    """What only Spark can do."""
    if is_submitted():
        return "a job of spark-submit"
    if request.export_table:
        return "an export to the catalog"
    if any(map(scheme_of, [request.result, request.output, request.report or ""])):
        return "a path that is a URL"

    from fpdist.inputs.engines import needs_spark

    return next(filter(None, map(needs_spark, request.all_sources)), None)


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def _hadoop_setting() -> str | None:
    """With one of these, a path without a scheme may be on HDFS."""
    return next(filter(os.environ.get, ("HADOOP_CONF_DIR", "YARN_CONF_DIR")), None)


def bare_paths_are_local(request: Request) -> bool:
    elsewhere = any("fs.default" in key for key in request.spark_conf)
    return not (elsewhere or is_submitted() or _hadoop_setting())


def _too_large(request: Request) -> str | None:
    from fpdist.inputs.engines import memory_for

    needed = sum(map(memory_for, request.sources))
    if needed < _SURELY_FITS or needed < free_memory():
        return None
    return f"an input that may take {needed / 2**30:.1f} GiB, more memory than is free"
