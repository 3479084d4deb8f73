"""The errors that users can act on, and their way back from an executor.

A message names an option in backticks and snake case, such as `min_support`. Each interface
shows it in its own spelling: min_support, minSupport or --min-support.
"""

import inspect
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import takewhile
from traceback import walk_stack

Spelling = Callable[[str], str]

WHAT_TO_SHIP = (
    "Install this version of fpdist with Numba, NumPy, pandas and PyArrow on every worker, or ship "
    "them with spark-submit --archives; scripts/pack builds the archive."
)
_NO_LIBRARY = re.compile(r"No module named '(numpy|pandas|pyarrow)'")
_SPARKS_FILE = re.compile(r"while reading file (?:file://)?(\S+)\. ")
_spelling: ContextVar[Spelling] = ContextVar("spelling", default=str)


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def spell(message: str, spelling: Spelling) -> str:
    return re.sub(r"`([a-z][a-z_]*)`", lambda match: spelling(match[1]), message)


class FpdistError(Exception):
    """A run failed for a reason that the message explains."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
        self.spelling: Spelling = str

    def __str__(self) -> str:
        return spell(self.message, self.spelling)

    @classmethod
    def tags(cls) -> tuple[str, str]:
        """What to put around a message raised on an executor, for `explained` to find it."""
        kind = next(each for each in cls.__mro__ if each.__module__ == __name__)
        return f"[fpdist.{kind.__name__}] ", " [/fpdist]"

    def tagged(self) -> "FpdistError":
        """To raise on an executor. Only its text reaches the driver, so it keeps its backticks."""
        opening, closing = self.tags()
        error = type(self)(opening + self.message + closing)
        error.spelling = "`{}`".format
        return error


class UsageError(FpdistError, ValueError):
    """The options are wrong, or do not fit the input."""


class DataError(FpdistError, ValueError):
    """The input or a stored result is not what it must be."""


class LimitError(FpdistError):
    """The result would be larger than a limit allows."""


def find_tagged(text: str) -> FpdistError | None:
    """The error of ours that Spark has wrapped in a stack trace, if there is one."""
    for kind in (UsageError, DataError, LimitError, FpdistError):
        opening, closing = map(re.escape, kind.tags())
        if match := re.search(f"{opening}(.*?){closing}", text, re.DOTALL):
            return kind(match[1])
    # Spark unpacks large compressed text itself.
    if "Unexpected end of input stream" in text and (match := _SPARKS_FILE.search(text)):
        return DataError(f"{match[1]} cannot be read: Truncated compressed stream")
    # Spark's own worker imports these, before any code of ours can look.
    if "pyspark/worker" in text and (match := _NO_LIBRARY.search(text)):
        return FpdistError(f"The Python of a worker has no {match[1]}. {WHAT_TO_SHIP}")
    return None


def warn(message: str) -> None:
    """It points at the caller's own line, however deep in fpdist it arose."""
    ours = (frame.f_globals.get("__name__", "") for frame, _ in walk_stack(inspect.currentframe()))
    depth = len(list(takewhile(lambda module: module.startswith(("fpdist.", "pyspark.")), ours)))
    warnings.warn(spell(message, _spelling.get()), stacklevel=depth + 1)


@contextmanager
def explained(spelling: Spelling) -> Iterator[None]:
    """Unwrap errors of ours that come from executors, and spell their options for an interface."""
    token = _spelling.set(spelling)
    try:
        yield
    except Exception as error:
        ours = error if isinstance(error, FpdistError) else find_tagged(str(error))
        if ours is None:
            raise
        ours.spelling = spelling
        raise ours from None
    finally:
        _spelling.reset(token)
