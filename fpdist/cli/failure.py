"""Turn whatever went wrong into a short message without secrets, and an exit code."""

import re
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import click

from fpdist.cli.options.shared import flag
from fpdist.cli.terminal import printable
from fpdist.errors import DataError, FpdistError, LimitError, UsageError, explained
from fpdist.inputs.secrets import redact

FAILED, USAGE, BAD_DATA, TOO_LARGE, INTERRUPTED = 1, 2, 3, 4, 130
EXIT_CODES_HELP = (
    f"Exit codes: 0 done, {FAILED} the run failed, {USAGE} wrong options, {BAD_DATA} bad data, "
    f"{TOO_LARGE} the result would pass a limit."
)
_CODES = {UsageError: USAGE, DataError: BAD_DATA, LimitError: TOO_LARGE}

# The lines of a Java or Python stack trace that name an exception.
_CAUSE = re.compile(r"^(?:Caused by: |: )?([\w.$]+(?:Error|Exception)\b.*)$", re.MULTILINE)
_KNOWN_CAUSES = {
    "java.lang.OutOfMemoryError": "Spark ran out of memory. Raise spark.driver.memory with "
    "--spark-conf, or on a cluster spark.executor.memory.",
    "DirectByteBuffer.<init>(long, int) not available": "This Spark's Arrow does not work on this "
    "Java. Spark 3.5 needs Java 17 or older: set JAVA_HOME to one, or use Spark 4.",
    "fs.s3a.S3AFileSystem not found": "s3a:// needs Hadoop's S3 connector. Add it with the Spark "
    "setting spark.jars.packages=org.apache.hadoop:hadoop-aws:VERSION, at the version of Spark's "
    "jars/hadoop-client-api-VERSION.jar.",
}


class Failure(click.ClickException):
    """Click shows the message, and exits with the code."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.exit_code = code  # type: ignore[misc]


@contextmanager
def reported(context: click.Context) -> Iterator[None]:
    """The callbacks of the options put `secrets` and `verbose` in the context's `meta`."""
    interrupted = threading.Event()
    try:
        with _noting_ctrl_c(interrupted), explained(flag):
            yield
        return
    except click.ClickException as error:
        error.message = redact(error.message)  # type: ignore[misc]
        raise
    except (click.exceptions.Exit, click.Abort, BrokenPipeError):
        raise
    except KeyboardInterrupt:
        code, message = INTERRUPTED, "Interrupted."
    except FpdistError as error:
        code = next((_CODES[kind] for kind in _CODES if isinstance(error, kind)), FAILED)
        message = str(error)
    except Exception as error:
        code = FAILED
        message = traceback.format_exc() if context.meta.get("verbose") else _unforeseen(error)
    if interrupted.is_set():
        code, message = INTERRUPTED, "Interrupted."
    lines = redact(message, context.meta.get("secrets")).split("\n")
    raise Failure(code, "\n".join(map(printable, lines)))


@contextmanager
def _noting_ctrl_c(interrupted: threading.Event) -> Iterator[None]:
    """Ctrl-C breaks off a call to Spark, which then often comes out as an error of another kind."""

    def note(*_: object) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not usual or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _unforeseen(error: Exception) -> str:
    text = "".join(traceback.format_exception_only(error))
    for sign, explanation in _KNOWN_CAUSES.items():
        if sign in text:
            return explanation
    if isinstance(error, OSError):
        return f"The run failed: {error}"
    cause = (_CAUSE.findall(text) or [text.strip()])[-1]
    return f"The run failed: {cause[:600]}\nAdd --verbose for Spark's log and the stack trace."
