"""What the command does to start and end quickly, when the Python process is its own."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.abc import MetaPathFinder


class _Unused(MetaPathFinder):
    """Hides libraries that PyArrow and Numba import whenever they can, which takes 0.7 s."""

    def find_spec(self, name: str, *_: object) -> None:
        if name in ("pandas", "scipy"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


_UNUSED = _Unused()


@contextmanager
def lean_process() -> Iterator[None]:
    sys.meta_path.insert(0, _UNUSED)
    try:
        yield
    except SystemExit as exit:
        if "pyspark" in sys.modules or not isinstance(exit.code, int):  # Spark has to clean up
            raise
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(exit.code)  # every file is closed, and freeing the memory would only take time


def allow_pandas() -> None:
    """PySpark asks for it."""
    with suppress(ValueError):
        sys.meta_path.remove(_UNUSED)
