"""Whole tables in the memory of this process, or a refusal before they are built."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.errors import LimitError
from fpdist.model.model import Model
from fpdist.rules.bounds import fewest_rules

SMALL_BYTES = 1 << 28  # a table below this is built without a look at the free memory


def itemsets_table(model: Model) -> pa.Table:
    itemsets, empty = model.itemsets(), model.schema().no_itemsets()
    _check("itemsets", itemsets.count, _bytes(model, itemsets.count, itemsets.items, empty))
    return pa.Table.from_batches(model.itemset_batches().collect() or [empty])


def rules_table(model: Model) -> pa.Table:
    empty, rows = model.schema().no_rules(), model.most_rules()
    longest = 64 if model.rules_are_stored else model.itemsets().longest
    if not _fits(_bytes(model, rows, rows * longest, empty)):  # then see how many there really are
        if not model.rules_are_stored:
            rows = fewest_rules(model.itemsets(), model.dictionary, model.settings)
            if rows <= model.settings.max_rules:  # else that limit is the one to name
                _check("rules", rows, _bytes(model, rows, 2 * rows, empty), "at least ")
        sizes = model.rules(keep=False).map(_size).collect()
        rows, items = sum(rules for rules, _ in sizes), sum(items for _, items in sizes)
        _check("rules", rows, _bytes(model, rows, items, empty))
    return pa.Table.from_batches(model.rule_batches().collect() or [empty])


def free_memory() -> float:
    """In bytes: the least that the machine, the container and the process's own limit allow."""
    free = [psutil.virtual_memory().available]
    used = psutil.Process().memory_info()
    with suppress(OSError, ValueError):
        free.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    if sys.platform == "linux":
        for kind, taken in [(psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)]:
            if (limit := psutil.Process().rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - taken)
    return float(min(free))


def _size(rules: RuleArray) -> tuple[int, int]:
    return len(rules), sum(len(side.items) for side in rules.sides)


def _bytes(model: Model, rows: float, items: float, empty: pa.RecordBatch) -> float:
    values = model.dictionary.values
    return float(items * values.nbytes / max(len(values), 1) + rows * 8 * empty.num_columns)


def _fits(size: float) -> bool:
    return size < SMALL_BYTES or size < 0.8 * free_memory()


def _check(table: str, rows: float, size: float, about: str = "") -> None:
    if not _fits(size):
        raise LimitError(
            f"A table of {about}{rows:,.0f} {table} needs {about or 'about '}{size / 2**30:,.1f} "
            f"GiB, and {free_memory() / 2**30:,.1f} GiB are free. Call save, which streams them "
            "to disk; or raise `min_support` or `min_confidence`, or set `max_length`."
        )
