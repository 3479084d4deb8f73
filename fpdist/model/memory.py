"""Whole tables in the memory of this process, or a refusal before they are built."""

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.engine.machine import free_memory
from fpdist.errors import LimitError
from fpdist.model.model import Model
from fpdist.model.schema import Schema
from fpdist.rules.bounds import fewest_rules

SMALL_BYTES = 1 << 28  # a table below this is built without a look at the free memory
SHARE_OF_FREE = 0.8
LONGEST_STORED_RULE = 64  # a guess, since a loaded model would have to read its itemsets to know


def itemsets_table(model: Model) -> pa.Table:
    itemsets, empty = model.itemsets(), model.schema().no_itemsets()
    _check("itemsets", itemsets.count, _bytes(model, itemsets.count, itemsets.items, empty))
    return pa.Table.from_batches(model.itemset_batches().collect() or [empty])


def rules_table(model: Model, schema: Schema) -> pa.Table:
    empty, most = schema.no_rules(), model.most_rules()
    longest = LONGEST_STORED_RULE if model.rules_are_stored else model.itemsets().longest
    if not _fits(_bytes(model, most, most * longest, empty)):
        _check_the_real_size(model, empty)
    return pa.Table.from_batches(model.rule_batches(schema).collect() or [empty])


def _check_the_real_size(model: Model, empty: pa.RecordBatch) -> None:
    """First by a lower bound, which is quick, and then by making the rules and dropping them."""
    if not model.rules_are_stored:
        fewest = fewest_rules(model.itemsets(), model.dictionary, model.settings)
        if fewest <= model.settings.max_rules:  # else that limit is the one to name
            _check("rules", fewest, _bytes(model, fewest, 2 * fewest, empty), "at least ")
    sizes = model.rules(keep=False).map(_size).collect()
    rows, items = sum(rules for rules, _ in sizes), sum(items for _, items in sizes)
    _check("rules", rows, _bytes(model, rows, items, empty))


def _size(rules: RuleArray) -> tuple[int, int]:
    return len(rules), sum(len(side.items) for side in rules.sides)


def _bytes(model: Model, rows: float, items: float, empty: pa.RecordBatch) -> float:
    """Of a table like the `empty` one, with so many rows and so many items in all its lists."""
    values = model.dictionary.values
    return float(items * values.nbytes / max(len(values), 1) + rows * 8 * empty.num_columns)


def _fits(size: float) -> bool:
    return size < SMALL_BYTES or size < SHARE_OF_FREE * free_memory()


def _check(table: str, rows: float, size: float, about: str = "") -> None:
    if not _fits(size):
        raise LimitError(
            f"A table of {about}{rows:,.0f} {table} needs {about or 'about '}{size / 2**30:,.1f} "
            f"GiB, and {free_memory() / 2**30:,.1f} GiB are free. Call save, which streams them "
            "to disk; or raise `min_support` or `min_confidence`, or set `max_length`."
        )
