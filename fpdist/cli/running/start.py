"""Starting a command's job on its engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fpdist.cli.options.request import LOCAL, SPARK, Request
from fpdist.cli.process import allow_pandas
from fpdist.cli.running.engine import bare_paths_are_local, why_spark
from fpdist.cli.terminal import Log
from fpdist.settings import Settings

if TYPE_CHECKING:
    from fpdist.cli.running.job import Job


@contextmanager
def started(request: Request, settings: Settings | None = None) -> Iterator["Job"]:
    """The job, on its engine. What local files show to be wrong is raised before a JVM starts."""
    with Log(request) as log:
        reason = why_spark(request)
        log.info(f"engine: {SPARK}, for {reason}" if reason else f"engine: {LOCAL}")
        if not reason or bare_paths_are_local(request):
            from fpdist.cli.running.job import Job

            job = Job(request, log)
            if not reason:
                yield job
                return
            job.check_first_rows(settings)
            job.check_destinations()

        log.stage("start Spark")
        allow_pandas()
        from fpdist.cli.running.session import Session

        with Session(request) as session:
            from fpdist.cli.running.spark_job import SparkJob  # while the JVM starts

            yield SparkJob(request, log, session)
