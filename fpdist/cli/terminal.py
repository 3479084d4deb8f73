"""What a run shows on standard error: its progress on a terminal, and log lines elsewhere."""

import re
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any

from rich.console import Console
from rich.text import Text

from fpdist.cli.options import flag
from fpdist.errors import spell
from fpdist.sources.secrets import redact

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Users' text, with the characters that would steer a terminal spelled out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def plain_console(*, stderr: bool = False) -> Console:
    """A console that finds no markup in what it prints."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


class Log:
    def __init__(self, secrets: Mapping[str, str]) -> None:
        self.console = plain_console(stderr=True)
        self._secrets = secrets
        self._stage = ""
        self._began = time.monotonic()

    def stage(self, name: str) -> None:
        self._stage = name
        if not self.console.is_terminal:
            self._line("INFO", name)

    def warn(self, message: object, *_: Any) -> None:
        self._line("WARNING", spell(str(message), flag))

    def _line(self, level: str, message: str) -> None:
        when = "" if self.console.is_terminal else f"{datetime.now():%Y-%m-%d %H:%M:%S} "
        text = printable(redact(message, self._secrets))
        self.console.print(f"{when}{level} {text}", soft_wrap=True)

    def __rich__(self) -> Text:
        return Text.assemble(self._stage, (f"  {time.monotonic() - self._began:.0f} s", "dim"))


@contextmanager
def logged(secrets: Mapping[str, str]) -> Iterator[Log]:
    log = Log(secrets)
    with warnings.catch_warnings(), ExitStack() as stack:
        warnings.showwarning = log.warn  # type: ignore[assignment]
        warnings.filterwarnings("ignore", module="pyspark")
        warnings.filterwarnings("ignore", message="PySpark")
        if log.console.is_terminal:
            stack.enter_context(log.console.status(log, refresh_per_second=4))
        yield log
