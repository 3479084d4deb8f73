"""What a run shows: its summary on standard output, and its progress or log on standard error."""

import io
import logging
import re
import sys
import time
import warnings
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from fpdist.cli.options.request import Request
from fpdist.cli.options.shared import flag
from fpdist.errors import spell
from fpdist.inputs.secrets import redact
from fpdist.present.summaries.grid import Grid

_LOG_WIDTH = 120
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: object) -> str:
    """Users' text, with the characters that would steer a terminal spelled out."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], str(text))


def say(summary: Iterable[str | Grid], written: Sequence[str] = ()) -> None:
    """Print on standard output, and end with what the run wrote."""
    console = plain_console()
    if not console.is_terminal:
        console.width = _LOG_WIDTH
    for part in summary:
        if isinstance(part, Grid):
            console.print(_table(part))
        else:
            console.print(printable(part), soft_wrap=True)
    if written:  # only a path can hold a password: an item such as token=7 is no secret
        console.print(printable(f"Wrote {', '.join(map(redact, written))}"), soft_wrap=True)


def _table(grid: Grid) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in grid.text_headings:
        table.add_column(printable(heading), overflow="fold")
    for heading in grid.figure_headings:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in grid.rows:
        table.add_row(*map(printable, row))
    return table


def plain_console(*, stderr: bool = False) -> Console:
    """A console that finds no markup in what it prints."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # under cron, it may take nothing but ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


class Log:
    """While it is open, warnings come here too."""

    def __init__(self, request: Request) -> None:
        self._console = plain_console(stderr=True)
        self._status = self._console.status(self, refresh_per_second=4)
        self._request = request
        self._stage = ""
        self._began = time.monotonic()
        self._usual_warnings = warnings.catch_warnings()

    def __enter__(self) -> "Log":
        self._usual_warnings.__enter__()
        warnings.showwarning = self.warn  # type: ignore[assignment]
        warnings.filterwarnings("ignore", module="pyspark")
        if not self._request.verbose:  # PySpark and Py4J log failures with their stack traces
            logging.disable()
        if self._console.is_terminal:
            self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.done()
        logging.disable(logging.NOTSET)
        self._usual_warnings.__exit__(None, None, None)

    def stage(self, name: str) -> None:
        self._stage = name
        if not self._console.is_terminal:
            self.info(name)

    def info(self, message: str) -> None:
        self._line("INFO", message)

    def warn(self, message: object, *_: Any) -> None:
        self._line("WARNING", spell(str(message), flag))

    def done(self) -> None:
        """Take the progress off the screen."""
        if self._console.is_terminal:
            self._status.stop()

    def _line(self, level: str, message: str) -> None:
        when = "" if self._console.is_terminal else f"{datetime.now():%Y-%m-%d %H:%M:%S} "
        secrets = {**self._request.source.options, **self._request.spark_conf}
        self._console.print(f"{when}{level} {printable(redact(message, secrets))}", soft_wrap=True)

    def __rich__(self) -> Text:
        return Text.assemble(self._stage, (f"  {time.monotonic() - self._began:.0f} s", "dim"))
