"""`fpdist.mine` beside the one-machine miners, from Python lists to itemsets."""

import gc
import math
import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
import psutil
import pyarrow as pa

import fpdist
from scripts.benchmark.cases import Case
from scripts.benchmark.measure import Table, require_equal

Baskets = list[list[str]]
PYFIM_TARGETS = {"frequent": "s", "closed": "c", "maximal": "m"}


class Patience(NamedTuple):
    seconds: float
    """For one run."""
    repeats: int
    enough: float
    """No run is repeated after this many seconds in all."""


PATIENCE = Patience(seconds=12, repeats=9, enough=3)


class Timing(NamedTuple):
    seconds: float
    answer: Any


def _timed(work: Callable[[], Any], summary: Callable[[Any], Any], patience: Patience) -> Timing:
    """The median time in a process of its own, or infinity if it runs out of time or memory."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def repeat() -> None:
        # A peer that makes a dense matrix of a million baskets would take the machine down.
        resource.setrlimit(resource.RLIMIT_DATA, (psutil.virtual_memory().total // 2,) * 2)
        gc.freeze()  # or a collection would copy the parent's pages
        times: list[float] = []
        try:
            while len(times) < patience.repeats and sum(times) < patience.enough:
                found = None
                began = time.perf_counter()
                found = work()
                times.append(time.perf_counter() - began)
                sender.send(None)
            sender.send(Timing(statistics.median(times), summary(found)))
        except MemoryError:
            sender.send(Timing(math.inf, None))
        except Exception as error:  # a failure must not pass for a time-out
            sender.send(error)

    child = context.Process(target=repeat)
    child.start()
    timing, wait = None, patience.seconds
    while timing is None and receiver.poll(wait):
        timing, wait = receiver.recv(), PATIENCE.seconds
    child.kill()
    child.join()
    if isinstance(timing, Exception):
        raise timing
    return timing or Timing(math.inf, None)


def _best(
    mine: Callable[[str], Any], summary: Callable[[Any], Any], answer: Any, patience: Patience
) -> float:
    """The time of the faster of a peer's two algorithms, which must give our answer."""
    best = math.inf
    for algorithm in ("fpgrowth", "eclat"):
        limit = patience._replace(seconds=min(2 * best, patience.seconds))
        timing = _timed(partial(mine, algorithm), summary, limit)
        if None not in (answer, timing.answer):
            require_equal(
                f"Our itemsets and those of the peer's {algorithm}", answer, timing.answer
            )
        best = min(best, timing.seconds)
    return best


def _checksum(itemsets: pa.Array, freq: Any) -> tuple[int, int]:
    """How many itemsets there are, and a hash of them and their counts, in whatever order."""
    items = itemsets.flatten().dictionary_encode()
    hashes = np.array([hash(item) for item in items.dictionary.to_pylist()], np.int64)
    running = np.append(0, np.cumsum(hashes[np.asarray(items.indices)]))
    sums = np.diff(running[np.append(0, np.cumsum(itemsets.value_lengths(), dtype=np.int64))])
    return len(itemsets), int(((sums ^ sums >> 29) * np.asarray(freq, np.int64)).sum())


def beside_pyfim(
    baskets: Baskets, count: int, target: str, patience: Patience
) -> tuple[int, float, float]:
    """The number of itemsets, our time and pyfim's."""
    fim = import_module("fim")
    _ = fpdist.mine([["a", "b"], ["a"]], min_count=1, target=target).itemsets  # load the kernels
    ours = _timed(
        lambda: fpdist.mine(baskets, min_count=count, target=target).itemsets,
        lambda table: _checksum(table["items"].combine_chunks(), table["freq"]),
        patience,
    )
    pyfim = _best(
        lambda name: getattr(fim, name)(baskets, PYFIM_TARGETS[target], -count, report="a"),
        lambda rows: _checksum(
            pa.array([items for items, _ in rows], pa.list_(pa.string())), [n for _, n in rows]
        ),
        ours.answer,
        patience,
    )
    return ours.answer[0] if ours.answer else 0, ours.seconds, pyfim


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


def mining(cases: list[Case], slow_peers: bool) -> None:
    table = Table(
        f"In process (seconds; inf is over {PATIENCE.seconds}, or over half the memory)",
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
    count = fpdist.mine(baskets, min_support=support, max_length=1).min_count or 1
    itemsets, ours, pyfim = beside_pyfim(baskets, count, target, PATIENCE)
    if target != "frequent":
        return [itemsets, ours, pyfim, "", pyfim / ours, "", ""]
    for module in ("rusket", "scipy.sparse", *["mlxtend.frequent_patterns"] * slow_peers):
        import_module(module)  # before the clock starts
    rusket, helped = (
        _best(partial(_rusket, baskets, count, helped), int, itemsets, PATIENCE)
        for helped in (False, True)
    )
    slow: float | str = ""
    if slow_peers:
        slow, found = _timed(partial(_mlxtend, baskets, count), int, PATIENCE)
        require_equal("The itemsets of mlxtend", itemsets, found or itemsets)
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
