"""The work of `fpdist recommend`: score each basket by a saved result's rules."""

import json
import secrets
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.cli.exports.names import names_of
from fpdist.cli.exports.table import Export
from fpdist.cli.job import Job
from fpdist.cli.terminal import say
from fpdist.columns import ANTECEDENT, ITEM, ITEMS, key_column, segment_column
from fpdist.engine.dataset import Broadcast, Dataset
from fpdist.engine.folder import Folder
from fpdist.errors import DataError, UsageError
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.secrets import redact
from fpdist.model.questions import check_types
from fpdist.model.writer import checked_files
from fpdist.report.wording import counted
from fpdist.rules.recommend import BEST_SELLER, FIELDS, Scorer
from fpdist.version import __version__

RECOMMENDATIONS, RANK = "recommendations", "rank"
_FIGURES = ("baskets", "served", RECOMMENDATIONS, "best_sellers")


def run(job: Job, top: int, fill: bool) -> None:
    request = job.request
    job.check_table(RECOMMENDATIONS, [RANK, *FIELDS])
    job.check_destinations()
    model = job.open_result()
    (baskets,) = job.read(model.settings, model.manifest.input, keep_key=True)
    check_types(model, baskets)
    key = _key(baskets, request.has_exports)
    scoring = Scoring(model.shared_scorer, top, fill, baskets.schema, key)

    with job.publishing([baskets]) as staged:
        job.log.stage("recommend")
        # The exports score the baskets again, which takes less memory than keeping the result.
        batches = baskets.batches.persist() if request.has_exports else baskets.batches
        empty = pa.RecordBatch.from_pylist([], baskets.schema)
        scored, no_rows = batches.flat_map(scoring.nested), next(scoring.nested(empty))
        counts = _write(staged, scored, no_rows)
        if counts["baskets"] < request.min_baskets:
            raise DataError(
                f"The input has {counted(counts['baskets'], 'basket')}, fewer than "
                f"`min_baskets` ({request.min_baskets:,}). Nothing was written."
            )
        export = Export(
            RECOMMENDATIONS,
            batches.map(scoring.plain),
            empty,
            counts["baskets"],
            order=[(name, "ascending") for name in ([*key.values(), ITEMS] if key else [])],
            item_cols=[ITEM, ANTECEDENT],
            names=names_of(model.dictionary.values, baskets.names or model.names),
            shape=scoring.flat,
            shaped_rows=counts[RECOMMENDATIONS],
        )
        job.export(staged, export)
        record: dict[str, Any] = {name: counts[name] for name in _FIGURES}
        record |= {"top": top, "fill": fill, "result": redact(request.result)}
        record |= {"input": baskets.description, "fpdist_version": __version__}
        staged.write_text(request.record, json.dumps(record, indent=2, ensure_ascii=False) + "\n")

    job.log.done()
    made = counted(counts[RECOMMENDATIONS], "recommendation")
    served = f"{counts['served']:,} of {counted(counts['baskets'], 'basket')}"
    filled = f" Best sellers make up {counts['best_sellers']:,} of those." if fill else ""
    say([f"Made {made} for {served}.{filled}"], job.written)


@dataclass(frozen=True)
class Scoring:
    scorer: Broadcast[Scorer]
    top: int
    fill: bool
    schema: pa.Schema
    key: dict[str, str]
    """The columns that tell a basket: from the user's name for each to the inner one."""

    def plain(self, baskets: pa.RecordBatch) -> pa.RecordBatch:
        columns = [baskets[field.name].cast(field.type) for field in self.schema]
        return pa.record_batch(columns, schema=self.schema)

    def nested(self, baskets: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """A row for each basket. No baskets give one empty batch, which has the columns."""
        scorer, first, baskets = self.scorer.value, 0, self.plain(baskets)
        runs = [pa.array([], scorer.column_type(self.top, self.fill))]
        for offers in scorer.column(pa.table(baskets), self.top, self.fill) if baskets else runs:
            some, first = baskets.slice(first, len(offers)), first + len(offers)
            columns = [some[name] for name in (*self.key.values(), ITEMS)]
            yield pa.record_batch([*columns, offers], [*self.key, ITEMS, RECOMMENDATIONS])

    def flat(self, baskets: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """A row for each recommendation, after the basket's key or, if it has none, its items."""
        key = list(self.key) or [ITEMS]
        for rows in self.nested(baskets):
            lists = rows[RECOMMENDATIONS]
            basket, offers = pc.list_parent_indices(lists), lists.flatten()
            rank = np.arange(1, len(offers) + 1) - np.asarray(lists.offsets)[basket]
            yield pa.record_batch(
                [*rows.select(key).take(basket).columns, rank.astype(np.int32), *offers.flatten()],
                [*key, RANK, *(field.name for field in offers.type)],
            )


def _key(baskets: Baskets, is_exported: bool) -> dict[str, str]:
    key = {name: key_column(index) for index, name in enumerate(baskets.key_cols)}
    key |= {name: segment_column(index) for index, name in enumerate(baskets.segment_cols)}
    taken = [ITEMS, RECOMMENDATIONS, *([RANK, *FIELDS, BEST_SELLER] if is_exported else [])]
    for name in key:
        if name.lower() in taken:
            raise UsageError(f"The output has a column {name!r} of its own. Rename yours.")
    return key


def _write(staged: Folder, batches: Dataset[pa.RecordBatch], empty: pa.RecordBatch) -> Counter[str]:
    """Write the table, count what is in it on the way, and check that it can be read back."""
    local, run_id = staged.on_the_tasks_disk(), secrets.token_hex(8)
    if local:
        write = partial(_write_part, local, run_id)
        total = sum(batches.map_partitions_with_index(write).collect(), Counter[str]())
    else:
        kept, totals = batches.persist_with_summaries(lambda _, some: _counted(some, Counter()))
        if total := sum(totals, Counter[str]()):
            staged.write_dataset(RECOMMENDATIONS, kept, empty.schema)
    if not total:
        staged.write_table(RECOMMENDATIONS, run_id, pa.table(empty))
    checked_files(local or staged, {RECOMMENDATIONS: total["rows"]})
    return total


def _write_part(
    folder: Folder, run_id: str, task: int, batches: Iterator[pa.RecordBatch]
) -> list[Counter[str]]:
    total = Counter[str]()
    folder.write_batches(RECOMMENDATIONS, f"{task:05}-{run_id}", _counted(batches, total))
    return [total]


def _counted(
    batches: Iterator[pa.RecordBatch], total: Counter[str]
) -> Generator[pa.RecordBatch, None, Counter[str]]:
    for rows in filter(len, batches):
        lists = rows[RECOMMENDATIONS]
        offers, lengths = lists.flatten(), np.asarray(pc.list_value_length(lists))
        total.update(
            rows=len(rows),
            baskets=len(rows) - rows[ITEMS].null_count,
            served=int(np.count_nonzero(lengths)),
            recommendations=len(offers),
            best_sellers=offers.field("confidence").null_count,
        )
        yield rows
    return total
