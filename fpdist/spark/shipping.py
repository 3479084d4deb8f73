"""Sending a function to workers that may lack fpdist, or have another version of it."""

import secrets
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import cloudpickle

from fpdist.errors import WHAT_TO_SHIP, FpdistError
from fpdist.version import __version__


def shipped(
    function: Callable[[int, Iterator[Any]], Any],
) -> Callable[[Iterator[Any]], Iterator[Any]]:
    """A function of a partition's input, for Spark. `function` also gets the partition's number."""
    # Compressed, since it reaches the JVM as text and goes out again with every task.
    pickled = cloudpickle.dumps(function)
    content, size, version = pa.compress(pickled, "zstd", asbytes=True), len(pickled), __version__
    opening, closing = FpdistError.tags()
    # Spark would take an equal function on an equal plan for its cached result, however stale.
    unique = secrets.token_bytes(8)

    # Pickled by value and with no reference to fpdist, so that any worker can start it.
    def task(inputs: Iterator[Any], unique: bytes = unique) -> Iterator[Any]:
        import pickle
        import socket
        import sys

        from pyspark import TaskContext

        try:
            import pyarrow

            import fpdist

            if fpdist.__version__ != version:
                raise ImportError(f"it has fpdist {fpdist.__version__}")
            run = pickle.loads(pyarrow.decompress(content, size, "zstd"))
        except ImportError as error:
            raise RuntimeError(
                f"{opening}The Python of a worker ({sys.executable} on {socket.gethostname()}) "
                f"cannot run fpdist {version}: {error}. {WHAT_TO_SHIP}{closing}"
            ) from None
        context = TaskContext.get()
        yield from run(context.partitionId() if context else 0, inputs)

    return lambda inputs: task(inputs)
