"""What runs in a Python worker: steps between rows of (to, order, pickled block)."""

import gc
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from operator import itemgetter
from typing import Any
from zipimport import zipimporter

import pyarrow as pa

from fpdist.engine.dataset import Letter, Step
from fpdist.errors import FpdistError

Row = tuple[int | None, int, bytes]
Addressed = tuple[int | None, Any]
SCHEMA = pa.schema([("to", pa.int32()), ("order", pa.int64()), ("block", pa.binary())])
BATCH_BYTES = 1 << 22


def run(
    steps: Sequence[Step],
    read: Callable[[Iterator[Any]], Iterator[Addressed]],
    write: Callable[[int, Iterator[Any]], Iterable[Any]],
    task: int,
    inputs: Iterator[Any],
) -> Iterator[Any]:
    # A user's `coalesce` or `union` renumbers the tasks, so letters say whose partition this is.
    to, addressed = next(groupby(read(inputs), itemgetter(0)), (None, iter(())))
    index = task if to is None else to
    blocks: Iterator[Any] = map(itemgetter(1), addressed)
    for step in steps:
        own = (block for block in blocks if block is not None and not isinstance(block, Letter))
        blocks = iter(step(index, own))
    try:
        yield from write(index, (block for block in blocks if block is not None))
    except FpdistError as error:
        opening, closing = error.tags()
        raise type(error)(opening + error.message + closing) from None
    for _ in inputs:  # Spark discards a worker that leaves input unread
        pass
    _forget_zip_importers()
    _freeze_modules()


def _forget_zip_importers() -> None:
    """Before each task, Spark has every cached zip importer read its whole archive again.

    That takes a tenth of a second. Python makes them anew if an import needs them.
    """
    for path, finder in list(sys.path_importer_cache.items()):
        if isinstance(finder, zipimporter):
            del sys.path_importer_cache[path]


@cache
def _freeze_modules() -> None:
    """After each task Spark collects garbage, and would walk all that Numba and Arrow loaded."""
    gc.collect()
    gc.freeze()


def from_rows(rows: Iterator[Any]) -> Iterator[Addressed]:
    return ((to, pickle.loads(block)) for to, block in rows)


def from_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[Addressed]:
    for batch in batches:
        yield from from_rows(
            zip(batch["to"].to_pylist(), (cell.as_buffer() for cell in batch["block"]), strict=True)
        )


def unaddressed(batches: Iterator[Any]) -> Iterator[Addressed]:
    return ((None, batch) for batch in batches)


def to_rows(index: int, blocks: Iterator[Any]) -> Iterator[Row]:
    for number, block in enumerate(blocks):
        to, content, order = (
            block if isinstance(block, Letter) else (None, block, index << 32 | number)
        )
        yield to, order, pickle.dumps(content, protocol=5)


def to_batches(index: int, blocks: Iterator[Any]) -> Iterator[pa.RecordBatch]:
    rows: list[Row] = []
    size = 0
    for row in to_rows(index, blocks):
        rows.append(row)
        size += len(row[2])
        if size >= BATCH_BYTES:
            yield pa.record_batch(list(zip(*rows, strict=True)), schema=SCHEMA)
            rows, size = [], 0
    if rows:
        yield pa.record_batch(list(zip(*rows, strict=True)), schema=SCHEMA)


def as_they_are(_: int, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    return batches


def plain(step: Step) -> Callable[[int, Iterator[Any]], Iterator[Any]]:
    """A step from Spark's own Arrow data to Spark's own."""
    return partial(run, [step], unaddressed, as_they_are)
