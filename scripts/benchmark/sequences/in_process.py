"""`fpdist.mine_sequences` beside the one-machine miners, and under each of its options."""

import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

import fpdist
from scripts.benchmark.measure import Table, require_equal, seconds
from scripts.benchmark.sequences.cases import Case, Sequences

EFFSPM_MINERS = ("PrefixProjection", "BTMiner", "HTMiner")
PATIENCE = 30  # seconds, for one of effspm's miners


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.perf_counter()
    found = work()
    return time.perf_counter() - began, found


def _patterns(data: Any, min_count: int, **options: Any) -> pa.Table:
    return fpdist.mine_sequences(data, min_count=min_count, **options).patterns


def beside_peers(cases: list[Case]) -> None:
    """Each miner starts from Python lists in its own form, and ends with its table or lists."""
    table = Table(
        "Sequences in process (seconds)",
        *(
            "case",
            "patterns",
            "fpdist",
            "rusket",
            "effspm",
            "its best miner",
            "ratio to the faster",
        ),
    )
    ratios = []
    for case in cases:
        sequences = case.sequences()
        are_paths = all(len(step) == 1 for steps in sequences for step in steps)
        data = [[step[0] for step in steps] for steps in sequences] if are_paths else sequences
        patterns = _patterns(data, case.min_count)  # which also loads the kernels
        ours = seconds(partial(_patterns, data, case.min_count), repeats=3)
        rusket = _rusket(data, case.min_count, patterns) if are_paths else math.inf
        effspm, miner = _effspm(sequences, case.min_count, patterns, min(rusket, PATIENCE))
        ratios.append(min(rusket, effspm) / ours)
        peers = (took if took < math.inf else "" for took in (rusket, effspm))
        table.row(case.name, len(patterns), ours, *peers, miner, ratios[-1])
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}")


def _rusket(paths: Any, min_count: int, ours: pa.Table) -> float:
    """It has no steps of several items."""
    took, found = _timed(import_module("rusket").PrefixSpan(paths, min_count).mine)
    totals = len(found), int(found["support"].sum())
    require_equal("The patterns of rusket", (len(ours), pc.sum(ours["freq"]).as_py()), totals)
    return took


def _effspm(sequences: Sequences, min_count: int, ours: pa.Table, most: float) -> tuple[float, str]:
    """A minus opens a step. It reports neither single items nor counts."""
    data = [
        [(item + 1) * (1 if place else -1) for step in steps for place, item in enumerate(step)]
        for steps in sequences
    ]
    steps = ours["sequence"].combine_chunks()
    singles = steps.filter(pc.equal(steps.value_lengths(), 1)).flatten().value_lengths()
    expected = len(ours) - singles.to_pylist().count(1)
    best = math.inf, f"none within {most:.0f} s and right"
    for name in EFFSPM_MINERS:
        miner, limit = getattr(import_module("effspm"), name), math.ceil(min(most, best[0]))
        took, found = _timed(partial(miner, data, min_count, time_limit=limit))
        if len(found["patterns"]) == expected:  # else it ran out of time, or is wrong
            best = min(best, (took, name))
    return best


def options(cases: list[Case]) -> None:
    """A loose bound changes no pattern, and so shows the cost of keeping every occurrence."""
    bounds: dict[str, dict[str, Any]] = {
        "max_gap 3": {"max_gap": 3},
        "max_gap 10": {"max_gap": 10},
        "window 10": {"window": 10},
        "min_gap 2": {"min_gap": 2},
        "a loose max_gap": {"max_gap": 10**6},
    }
    table = Table(
        "Sequences under options (times those of patterns alone)",
        *("case", "seconds", *bounds, "rules", "sequences measured for them"),
    )
    for case in cases:
        data = pa.table({"sequence": case.sequences()})

        def rules(data: pa.Table = data, min_count: int = case.min_count) -> pa.Table:
            return fpdist.mine_sequences(data, min_count=min_count, rules=True).rules

        _patterns(data, case.min_count)
        plain = seconds(partial(_patterns, data, case.min_count), repeats=3)
        bounded = [seconds(partial(_patterns, data, case.min_count, **b)) for b in bounds.values()]
        took, found = _timed(rules)
        measured = pc.sum(found["freq"]).as_py() or 0
        table.row(case.name, plain, *(each / plain for each in (*bounded, took)), measured)
