"""The whole job, from batches of baskets to findings."""

import time
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

import numpy as np
import pyarrow as pa

from fpdist.engine.dataset import Blocks
from fpdist.errors import DataError
from fpdist.model.manifest import Manifest
from fpdist.plan.counts import SupersetBlocks
from fpdist.plan.findings import Findings
from fpdist.plan.itemsets import mine_itemsets, top_k_catalog
from fpdist.plan.survey import survey
from fpdist.settings import Settings

T = TypeVar("T")


class Stopwatch:
    """The seconds of each stage."""

    def __init__(self, on_stage: Callable[[str], None] | None = None) -> None:
        self.seconds: dict[str, float] = {}
        self._on_stage = on_stage

    def run(self, stage: str, work: Callable[[], T]) -> T:
        if self._on_stage:
            self._on_stage(stage)
        began = time.perf_counter()
        outcome = work()
        self.seconds[stage] = round(time.perf_counter() - began, 3)
        return outcome


def run(
    batches: Blocks, schema: pa.Schema, settings: Settings, clock: Stopwatch, min_baskets: int = 0
) -> Findings:
    counted = clock.run("count", lambda: survey(batches, schema, settings))
    totals, catalog = counted.totals, counted.catalog
    try:
        if totals.baskets < min_baskets:
            raise DataError(
                f"The input has {totals.baskets:,} baskets, fewer than `min_baskets` "
                f"({min_baskets:,}). Check that it is whole, and what `where` leaves of it."
            )
        if k := settings.top_k:
            catalog = clock.run("top_k", lambda: top_k_catalog(counted, settings, k))
        itemsets = clock.run("mine", lambda: mine_itemsets(counted, catalog, settings))
    except BaseException:
        counted.baskets.release()
        raise

    segmented = bool(settings.segment_cols)
    manifest = Manifest(
        baskets=totals.baskets,
        min_count=None if segmented else int(catalog.min_count[0]),
        itemsets=itemsets.count,
        rules=None,
        parameters=asdict(settings),
        frequent_items=len(catalog),
        distinct_items=counted.distinct_items,
        items_differing_in_case=counted.items_differing_in_case,
        segments=len(catalog.baskets) if segmented else None,
        groups=len(itemsets.reports),
        shuffled_items=sum(report.items for report in itemsets.reports),
        left_out={reason: int(count) for reason, count in totals.left_out.items() if count},
        seconds=clock.seconds,
    )
    if settings.keeps_subsets:
        counted.baskets.release()
        return Findings(settings, catalog, manifest, lambda: itemsets, held=[itemsets.families])
    supersets = SupersetBlocks(counted.baskets, totals, np.add)
    held = [itemsets.families, counted.baskets]
    return Findings(settings, catalog, manifest, lambda: itemsets, lambda: supersets, held=held)
