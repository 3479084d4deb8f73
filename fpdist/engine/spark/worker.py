"""What runs in a Python worker: a chain of tasks, between rows of (to, order, pickled block)."""

import gc
import pickle
import secrets
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain
from typing import Any
from zipimport import zipimporter

import pyarrow as pa
from pyspark import cloudpickle

from fpdist.engine.dataset import Routed, Task
from fpdist.errors import WHAT_TO_SHIP, FpdistError
from fpdist.version import __version__

Row = tuple[int | None, int, bytes]
TO, BLOCK, SIDE = 0, 2, 3  # places in a row. Only the rows of two datasets together have a side.
Partition = tuple[int, Iterator[Any]]
SCHEMA = pa.schema([("to", pa.int32()), ("order", pa.int64()), ("block", pa.binary())])
DRIVER = -1  # where a task's summary is sent to
BATCH_BYTES = 1 << 22


def shipped(
    read: Callable[[int, Iterator[Any]], Partition], tasks: Sequence[Task]
) -> Callable[[Any], Iterator[Any]]:
    """The tasks as one function for Spark, which a worker without our fpdist refuses clearly."""
    # Compressed, since it reaches the JVM as text and goes out again with every task.
    pickled = cloudpickle.dumps((_run, read, tasks))
    content, size, version = pa.compress(pickled, "zstd", asbytes=True), len(pickled), __version__
    opening, closing = FpdistError.tags()
    # Spark would take an equal function on an equal plan for its cached result, however stale.
    unique = secrets.token_bytes(8)

    # Pickled by value and with no reference to fpdist, so that any worker can start it.
    def start(inputs: Iterator[Any], unique: bytes = unique) -> Iterator[Any]:
        import pickle
        import socket
        import sys

        from pyspark import TaskContext

        try:
            import pyarrow

            import fpdist

            if fpdist.__version__ != version:
                raise ImportError(f"it has fpdist {fpdist.__version__}")
            run, *work = pickle.loads(pyarrow.decompress(content, size, "zstd"))
        except ImportError as error:
            raise RuntimeError(
                f"{opening}The Python of a worker ({sys.executable} on {socket.gethostname()}) "
                f"cannot run fpdist {version}: {error}. {WHAT_TO_SHIP}{closing}"
            ) from None
        context = TaskContext.get()
        yield from run(*work, context.partitionId() if context else 0, inputs)

    return lambda inputs: start(inputs)


def _run(read: Any, tasks: Sequence[Task], index: int, inputs: Iterator[Any]) -> Iterator[Any]:
    try:
        index, blocks = read(index, inputs)
        for task in tasks:
            blocks = iter(task(index, blocks))
        yield from blocks
    except FpdistError as error:
        raise error.tagged() from None
    for _ in inputs:  # Spark discards a worker that leaves input unread
        pass
    _shorten_sparks_clean_up()


def _shorten_sparks_clean_up() -> None:
    """Between tasks, Spark reads its zip archives again and collects garbage: 0.1 s each.

    The importers are only a cache, which Python fills again if an import needs them. The objects
    of Numba and Arrow are hidden from that one collection, and no later one.
    """
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]

    def thaw(phase: str, collection: dict[str, int]) -> None:
        if phase == "stop" and collection["generation"] == 2:
            gc.callbacks.remove(thaw)
            gc.unfreeze()

    if gc.get_freeze_count() < 1000:  # more than Python's own were frozen by somebody else
        gc.freeze()
        gc.callbacks.append(thaw)


def read_batches(index: int, batches: Iterator[pa.RecordBatch]) -> Partition:
    return index, batches


def read_rows(index: int, rows: Iterator[Any]) -> Partition:
    index, rows = _one_partition(index, rows)
    return index, (pickle.loads(row[BLOCK]) for row in rows)


def read_blocks(index: int, batches: Iterator[pa.RecordBatch]) -> Partition:
    return read_rows(index, _rows_of(batches))


def read_sides(index: int, batches: Iterator[pa.RecordBatch]) -> Partition:
    """Two iterators, over rows that are sorted by their side: 0, then 1."""
    index, rows = _one_partition(index, _rows_of(batches))
    row = next(rows, None)

    def side(number: int) -> Iterator[Any]:
        nonlocal row
        while row is not None and row[SIDE] <= number:
            if row[SIDE] == number:
                yield pickle.loads(row[BLOCK])
            row = next(rows, None)

    return index, iter([side(0), side(1)])


def _rows_of(batches: Iterator[pa.RecordBatch]) -> Iterator[Any]:
    for batch in batches:
        to, order, blocks, *side = batch.columns
        buffers = (cell.as_buffer() for cell in blocks)
        yield from zip(to.to_pylist(), order, buffers, *(s.to_pylist() for s in side), strict=True)


def _one_partition(index: int, rows: Iterator[Any]) -> Partition:
    """A user's `coalesce` or `union` renumbers the tasks, so the rows say which partition it is."""
    if (first := next(rows, None)) is None:
        return index, rows
    to = first[TO]

    def checked(row: Any) -> Any:
        if row[TO] != to:
            raise RuntimeError(f"One task was given the rows of partitions {to} and {row[TO]}.")
        return row

    return index if to is None else to, map(checked, chain([first], rows))


def plain_rows(index: int, blocks: Iterator[Any]) -> Iterator[Row]:
    for number, block in enumerate(blocks):
        yield None, index << 32 | number, pickle.dumps(block, protocol=5)


def routed_rows(_: int, blocks: Iterator[Routed[Any]]) -> Iterator[Row]:
    for routed in blocks:
        yield routed.partition, routed.order, pickle.dumps(routed.block, protocol=5)


def summarised_rows(task: Any, index: int, blocks: Iterator[Any]) -> Iterator[Row]:
    summary = None

    def output() -> Generator[Any, None, None]:
        nonlocal summary
        summary = yield from task(index, blocks)

    yield from plain_rows(index, output())
    yield DRIVER, 0, pickle.dumps(summary, protocol=5)


def in_batches(_: int, rows: Iterator[Row]) -> Iterator[pa.RecordBatch]:
    """A task that packs rows into batches of a few megabytes, which `mapInArrow` must be given."""
    waiting, size = [], 0
    for row in rows:
        waiting.append(row)
        size += len(row[-1])
        if size >= BATCH_BYTES:
            yield pa.record_batch(list(zip(*waiting, strict=True)), schema=SCHEMA)
            waiting, size = [], 0
    if waiting:
        yield pa.record_batch(list(zip(*waiting, strict=True)), schema=SCHEMA)
