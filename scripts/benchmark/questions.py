"""What users ask of a result, through each interface, at one size and at ten times that."""

import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import fpdist
from scripts.benchmark import features, mllib_job, scale
from scripts.benchmark.cases import WORK
from scripts.benchmark.measure import Table, process, seconds, succeeded

Questions = dict[str, Callable[[], Any]]
RESULT, ANSWER, PAGE = WORK / "asked", WORK / "answer", WORK / "asked.html"
COUNT, CONFIDENCE, CAUSES = 10, 0.3, 0.001


def growth(interfaces: tuple[str, ...]) -> None:
    for interface in interfaces or INTERFACES:
        table = Table(interface, "question", "seconds", "at 10 times", "growth")
        questions, is_warm = INTERFACES[interface]
        if is_warm:
            for ask in questions(1).values():
                ask()
        small, large = ({q: seconds(ask) for q, ask in questions(n).items()} for n in (1, 10))
        for question, took in small.items():
            table.row(question, took, large[question], large[question] / took)


@cache
def _inputs(times: int) -> tuple[Path, Path, Path]:
    """Two periods of the same shops, and a log with a column that says what failed."""
    baskets, rng = features.baskets(2 * times).select(["items"]), np.random.default_rng(5)
    rows, odd = len(baskets) // 2, np.arange(len(baskets)) % 2 == 1
    log = {f"c{n}": rng.zipf(1.5, rows) % (3 + 4 * n) for n in range(8)}
    failed = rng.random(rows) < 0.01 + 0.3 * ((log["c1"] == 2) & (log["c4"] == 3))
    log = {name: values.astype(str) for name, values in log.items()}
    log |= {"ms": rng.exponential(80, rows), "failed": np.where(failed, "yes", "no")}
    first, second, third = (WORK / f"{name}-{times}.parquet" for name in ("one", "other", "log"))
    tables = baskets.filter(odd), baskets.filter(~odd), pa.table(log)
    for path, table in zip((first, second, third), tables, strict=True):
        pq.write_table(table, path, row_group_size=rows // 2)
    return first, second, third


def _in_process(times: int) -> Questions:
    before, after, log = map(pq.read_table, _inputs(times))
    options: dict[str, Any] = {"min_count": COUNT, "min_confidence": CONFIDENCE}
    causes: dict[str, Any] = {"min_support": CAUSES, "min_confidence": 0.05, "significance": 0.05}
    result = fpdist.mine(before, **options)
    return {
        "mine": lambda: fpdist.mine(before, **options).rules,
        "significance": lambda: fpdist.mine(before, significance=0.05, **options).rules,
        "root causes": lambda: (
            fpdist.mine(log, layout="attributes", consequent_items=["failed=yes"], **causes).rules
        ),
        "evaluate": lambda: (result.evaluate(after), result.hit_rate(after)),
        "compare": lambda: fpdist.compare(before, after, **options).rules,
        "related": result.related,
        "recommend": lambda: result.recommend_all(after, 5),
        "report": lambda: result.report(PAGE),
    }


def _estimator(times: int) -> Questions:
    spark = mllib_job.session()
    before, after, log = (spark.read.parquet(str(path)) for path in _inputs(times))
    estimator = partial(fpdist.FPGrowth, minCount=COUNT, minConfidence=CONFIDENCE)
    causes = fpdist.FPGrowth(
        minSupport=CAUSES, minConfidence=0.05, significance=0.05, consequentItems=["failed=yes"]
    )
    model = estimator().fit(before)

    def write(frame: Any) -> Any:
        frame.write.mode("overwrite").parquet(str(WORK / "frame"))

    return {
        "mine": lambda: write(estimator().fit(before).associationRules),
        "significance": lambda: write(estimator(significance=0.05).fit(before).associationRules),
        "root causes": lambda: write(
            causes.fit(fpdist.baskets_from_attributes(log)).associationRules
        ),
        "evaluate": lambda: (write(model.evaluate(after)), model.hitRate(after)),
        "compare": lambda: write(estimator().compare(before, after).rules),
        "related": lambda: write(model.related()),
        "recommend": lambda: write(model.recommend(after, 5)),
        "report": lambda: model.report(PAGE),
    }


def _whole_processes(submitted: bool, times: int) -> Questions:
    before, after, log = _inputs(times)
    options = "--min-count", COUNT, "--min-confidence", CONFIDENCE
    causes = "--min-support", CAUSES, "--min-confidence", 0.05, "--significance", 0.05
    failures = "--layout", "attributes", "--consequent-items", "failed=yes"

    def run(command: str, *arguments: Any, output: Path | None = None) -> Callable[[], Any]:
        start: list[Any] = [sys.executable, "-m", "fpdist", command]
        if submitted and command != "report":  # which reads a local folder without Spark
            start = [*scale.SUBMIT, scale.JOB.with_name(f"{command}.py")]
        line = [*start, *arguments, "--output", output or f"{ANSWER}-{command}"]
        line += ["--overwrite"] * (command != "report")
        return lambda: succeeded(process(line))

    return {
        "mine": run("mine", before, *options, output=RESULT),
        "significance": run("mine", before, *options, "--significance", 0.05),
        "root causes": run("mine", log, *failures, *causes),
        "evaluate": run("evaluate", RESULT, after),
        "compare": run("compare", before, after, *options),
        "related": run("related", RESULT),
        "recommend": run("recommend", RESULT, after, "--top", 5),
        "report": run("report", RESULT, output=PAGE),
    }


INTERFACES: dict[str, tuple[Callable[[int], Questions], bool]] = {
    "in-process": (_in_process, True),
    "command": (partial(_whole_processes, False), True),  # so that the kernels are compiled
    "estimator": (_estimator, True),
    "spark-submit": (partial(_whole_processes, True), False),
}
"""Each with whether to ask everything once before the clock starts."""
