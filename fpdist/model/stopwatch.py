"""Timing the stages of a run."""

import time
from collections.abc import Callable


class Stopwatch:
    """The seconds of each stage. It tells `on_stage` as each one starts."""

    def __init__(self, on_stage: Callable[[str], None] | None = None) -> None:
        self._seconds: dict[str, float] = {}
        self._on_stage, self._stage, self._began = on_stage, "", 0.0

    def start(self, stage: str) -> None:
        self.stop()
        if self._on_stage:
            self._on_stage(stage)
        self._stage, self._began = stage, time.perf_counter()

    def stop(self) -> dict[str, float]:
        if self._stage:
            self._seconds[self._stage] = round(time.perf_counter() - self._began, 3)
        self._stage = ""
        return self._seconds
