"""Rules between two items beside fastapriori, from a pandas frame of order lines."""

import math
import statistics
from functools import partial
from importlib import import_module
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import fpdist
from scripts.benchmark.cases import Case
from scripts.benchmark.measure import Table, require_equal, seconds

CONFIDENCE = 0.0501  # few counts meet it exactly, so the engines' rounding does not matter


def rules(cases: list[Case]) -> None:
    table = Table("Pair rules (seconds)", "case", "rules", "fpdist", "fastapriori", "ratio")
    ratios = []
    for case in cases:
        baskets = pq.read_table(case.parquet)["items"].combine_chunks()
        columns = {"order": pc.list_parent_indices(baskets), "item": baskets.flatten()}
        lines = pa.table(columns).to_pandas()
        count = math.ceil(case.support * lines["order"].nunique())
        ours = partial(_ours, lines, count)
        theirs = partial(_theirs, lines, (count - 0.5) / lines["order"].nunique())
        found = ours()
        require_equal(f"The numbers of rules of {case.name}", found, theirs())
        our_time, their_time = seconds(ours, 3), seconds(theirs, 3)
        ratios.append(their_time / our_time)
        table.row(case.name, found, our_time, their_time, ratios[-1])
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}")


def _ours(lines: Any, count: int) -> int:
    options: dict[str, Any] = {"min_count": count, "max_length": 2, "min_confidence": CONFIDENCE}
    return len(fpdist.mine(lines, basket_col="order", item_col="item", **options).rules)


def _theirs(lines: Any, support: float) -> int:
    find = import_module("fastapriori").find_associations
    options = {"min_support": support, "min_confidence": CONFIDENCE, "sorted_by": None}
    return len(find(lines, "order", "item", min_conviction=None, **options))
