"""A line that shows what long work is doing, in a terminal or a notebook, and then goes away."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

from fpdist.engine.threads import on_tasks

QUIET_SECONDS, REFRESH_SECONDS = 2.0, 0.5
STAGES = {
    "count": "counting items",
    "top_k": "finding the threshold",
    "mine": "mining",
    "compare": "comparing",
    "write": "writing",
}


@contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """Yields the function to call at each new stage."""
    line = _Line(doing)
    show = None if on_tasks.get() else _screen()  # work within other work has no line of its own
    if show is None:
        yield line.start
        return
    # In a notebook, the context says which cell the output belongs to.
    thread = threading.Thread(target=copy_context().run, args=(line.refresh, show), daemon=True)
    token = on_tasks.set(line.watch)
    thread.start()
    try:
        yield line.start
    finally:
        on_tasks.reset(token)
        line.finished.set()
        thread.join()


class _Line:
    def __init__(self, doing: str) -> None:
        self.finished, self._began = threading.Event(), time.monotonic()
        self.start(doing)

    def start(self, stage: str) -> None:
        self._doing = STAGES.get(stage, stage)
        self._tasks: Sequence[Future[Any]] = ()

    def watch(self, tasks: Sequence[Future[Any]]) -> None:
        self._tasks = tasks

    def refresh(self, show: Callable[[str], None]) -> None:
        if self.finished.wait(QUIET_SECONDS):
            return
        show(self._text())
        while not self.finished.wait(REFRESH_SECONDS):
            show(self._text())
        show("")

    def _text(self) -> str:
        tasks, seconds = self._tasks, time.monotonic() - self._began
        done = f", {sum(task.done() for task in tasks)} of {len(tasks)} tasks done" if tasks else ""
        return f"fpdist: {self._doing}{done} ({seconds:.0f} s)"


def _screen() -> Callable[[str], None] | None:
    """What replaces the line with another, if anyone is there to see it."""
    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    if hasattr(shell, "kernel"):
        handle, shown = sys.modules["IPython.display"].DisplayHandle(), False

        def in_notebook(text: str) -> None:
            nonlocal shown
            (handle.update if shown else handle.display)({"text/plain": text}, raw=True)
            shown = True

        return in_notebook
    if sys.stderr and sys.stderr.isatty():
        return lambda text: print(f"\r{text:<70}\r", end="", file=sys.stderr, flush=True)
    return None
