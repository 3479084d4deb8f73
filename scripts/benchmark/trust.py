"""What significance, evaluate and the hit rate cost, beside mining and recommending."""

from functools import partial
from pathlib import Path
from typing import Any

from scripts.benchmark.cases import chosen, generated
from scripts.benchmark.engines import ENGINES
from scripts.benchmark.generate import Sparse
from scripts.benchmark.measure import Table, seconds

OPTIONS = {"min_support": 0.0002, "min_confidence": 0.3}


def costs(engine_name: str, millions: tuple[int, ...]) -> None:
    engine = ENGINES[engine_name]()
    table = Table(
        f"Trusting rules, {engine.name} (seconds)",
        *("baskets", "to rules", "with significance", "times", "evaluate", "times"),
        *("recommend", "hit rate", "times", "largest Python, MiB"),
    )

    def times(folder: Path, repeats: int) -> list[Any]:
        baskets = engine.read(folder)
        fit = partial(engine.fit, baskets, **OPTIONS)
        models: list[Any] = []
        plain = seconds(lambda: models.append(fit()), repeats)
        model = models.pop()
        models.clear()
        tested = seconds(partial(fit, significance=0.05), repeats)
        evaluate, recommend, hits = (
            seconds(partial(ask, model, baskets), repeats)
            for ask in (engine.evaluate, engine.recommend, engine.hit_rate)
        )
        ratios = tested / plain, evaluate / plain, hits / recommend
        return [plain, tested, ratios[0], evaluate, ratios[1], recommend, hits, ratios[2]]

    times(generated(Sparse(100_000)), 2)  # to warm up
    case = chosen(())[-1]
    table.row(case.name, *times(case.parquet, 3), engine.peak_mb())
    for size in millions:
        found = times(generated(Sparse(size * 10**6)), 1)
        table.row(f"{size} million, generated", *found, engine.peak_mb())
