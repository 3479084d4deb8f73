"""`fpdist.mine` beside the one-machine miners, from Python lists to itemsets."""

import math
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import psutil
import pyarrow as pa

import fpdist
from scripts.benchmark.cases import Case
from scripts.benchmark.measure import Table, require_equal, seconds

Baskets = list[list[str]]
PATIENCE = 12  # seconds that a peer gets for one run
REPEATS = 9  # a slow peer stops sooner, after a quarter of PATIENCE
PYFIM_TARGETS = {"frequent": "s", "closed": "c", "maximal": "m"}


def _pyfim(baskets: Baskets, count: int, target: str, algorithm: str) -> int:
    return len(
        getattr(import_module("fim"), algorithm)(
            baskets, target=PYFIM_TARGETS[target], supp=-count, report="a"
        )
    )


def _matrix(baskets: Baskets) -> tuple[Any, list[str]]:
    """A sparse matrix by way of Arrow, several times quicker than the peers' own encoders."""
    lists = pa.array(baskets)
    items = lists.values.dictionary_encode()
    cells = np.ones(len(items), bool), np.array(items.indices), np.array(lists.offsets)
    matrix = import_module("scipy.sparse").csr_matrix(cells)
    matrix.sort_indices()
    return matrix, items.dictionary.to_pylist()


def _rusket(baskets: Baskets, count: int, helped: bool, algorithm: str) -> int:
    rusket = import_module("rusket")
    data, names = _matrix(baskets) if helped else (rusket.from_transactions(baskets), None)
    return len(getattr(rusket, algorithm)(data, (count - 0.5) / len(baskets), column_names=names))


def _mlxtend(baskets: Baskets, count: int) -> int:
    matrix, names = _matrix(baskets)
    frame = import_module("pandas").DataFrame(matrix.toarray(), columns=names)
    return len(
        import_module("mlxtend.frequent_patterns").fpgrowth(frame, (count - 0.5) / len(baskets))
    )


def _peer(work: Callable[[], int], module: str, itemsets: int, patience: float) -> float:
    """Its median time in a process of its own, or infinity if it runs out of time or memory."""
    import_module(module)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def repeat() -> None:
        # A peer that makes a dense matrix of a million baskets would take the machine down.
        resource.setrlimit(resource.RLIMIT_DATA, (psutil.virtual_memory().total // 2,) * 2)
        with suppress(MemoryError):
            for _ in range(REPEATS):
                began = time.perf_counter()
                sender.send((work(), time.perf_counter() - began))

    child = context.Process(target=repeat)
    child.start()
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < PATIENCE / 4 and receiver.poll(patience):
        found, took = receiver.recv()
        require_equal(f"The itemsets of {module}", itemsets, found)
        times.append(took)
    child.kill()
    return statistics.median(times or [math.inf])


def mining(cases: list[Case], slow_peers: bool) -> None:
    table = Table(
        f"In process (seconds; inf is over {PATIENCE}, or over half the memory)",
        *("case", "target", "itemsets", "fpdist", "pyfim", "rusket", "ratio to the faster"),
        *("rusket given a matrix", "mlxtend"),
    )
    ratios: dict[str, list[float]] = {}
    for case in cases:
        baskets = case.lists()
        for target in PYFIM_TARGETS:
            row = _compare(baskets, case.support, target, slow_peers)
            table.row(case.name, target, *row)
            ratios.setdefault(target, []).append(row[4])
    print()
    for target, values in ratios.items():
        print(f"Geometric mean for {target} itemsets: {statistics.geometric_mean(values):.2f}")


def _compare(baskets: Baskets, support: float, target: str, slow_peers: bool) -> list[Any]:
    mine = partial(fpdist.mine, baskets, min_support=support, target=target)
    result = mine()
    itemsets, count = len(result.itemsets), result.min_count or 1
    ours = seconds(lambda: mine().itemsets, REPEATS)

    def best(module: str, mine: Callable[[str], int]) -> float:
        first = _peer(partial(mine, "fpgrowth"), module, itemsets, PATIENCE)
        return min(first, _peer(partial(mine, "eclat"), module, itemsets, min(2 * first, PATIENCE)))

    pyfim = best("fim", partial(_pyfim, baskets, count, target))
    if target != "frequent":
        return [itemsets, ours, pyfim, "", pyfim / ours, "", ""]
    rusket, helped = (best("rusket", partial(_rusket, baskets, count, h)) for h in (False, True))
    mlxtend = partial(_mlxtend, baskets, count)
    slow = _peer(mlxtend, "mlxtend", itemsets, PATIENCE) if slow_peers else ""
    return [itemsets, ours, pyfim, rusket, min(pyfim, rusket) / ours, helped, slow]


def one_basket(case: Case) -> None:
    """`.recommend` beside a filter on a pandas table of the same rules."""
    baskets = case.lists()
    result = fpdist.mine(baskets, min_support=case.support, min_confidence=case.confidence)
    rules = result.rules.to_pandas()
    rules["antecedent"], rules["item"] = (
        rules["antecedent"].map(frozenset),
        rules["consequent"].str[0],
    )

    def with_pandas(basket: list[str]) -> list[Any]:
        fired = rules[rules["antecedent"].map(frozenset(basket).issuperset)]
        fired = fired[~fired["item"].isin(basket)]
        ordered = fired.sort_values(["confidence", "lift", "item"], ascending=[False, False, True])
        return list(ordered["item"].drop_duplicates()[:10])

    def with_fpdist(basket: list[str]) -> list[Any]:
        return [found["item"] for found in result.recommend(basket, 10)]

    sample = [baskets[index] for index in np.random.default_rng(1).choice(len(baskets), 5000)]
    require_equal(
        "The recommendations", *(list(map(f, sample[:20])) for f in (with_fpdist, with_pandas))
    )
    table = Table(
        f"One basket, {len(rules):,} rules (microseconds)", "with", "median", "99th percentile"
    )
    for name, recommend, some in [
        ("fpdist", with_fpdist, sample),
        ("pandas", with_pandas, sample[:100]),
    ]:
        times = []
        for basket in some:
            began = time.perf_counter()
            recommend(basket)
            times.append(1e6 * (time.perf_counter() - began))
        table.row(name, *map(float, np.percentile(times, [50, 99])))
