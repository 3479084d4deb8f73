"""The work of `fpdist recommend`: score each basket by a saved result's rules."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import is_text
from fpdist.cli import summary
from fpdist.cli.exports.names import names_of
from fpdist.cli.exports.table import Export
from fpdist.cli.job import Job
from fpdist.columns import ANTECEDENT, ITEM, ITEMS, key_column, segment_column
from fpdist.engine.dataset import Broadcast
from fpdist.errors import DataError, UsageError
from fpdist.inputs.baskets import Baskets
from fpdist.model.model import Model
from fpdist.report.wording import counted
from fpdist.rules.recommend import FIELDS, Scorer

RECOMMENDATIONS, RANK = "recommendations", "rank"


def run(job: Job, top: int) -> None:
    request = job.request
    job.check_table(RECOMMENDATIONS, [RANK, *FIELDS])
    model = job.open_result()
    (baskets,) = job.read(
        segment_cols=model.settings.segment_cols, keep_key=True, like=model.manifest.input
    )
    _check_types(model, baskets)
    scoring = Scoring(model.shared_scorer, top, baskets.schema, _key(baskets, request.has_exports))

    with job.publishing([baskets]) as staged:
        job.log.stage("recommend")
        # The exports score the baskets again, which takes less memory than keeping the result.
        batches = baskets.batches.persist() if request.has_exports else baskets.batches
        empty = pa.RecordBatch.from_pylist([], baskets.schema)
        scored, no_rows = batches.flat_map(scoring.nested), next(scoring.nested(empty))
        counts = job.write_table(staged, RECOMMENDATIONS, scored, no_rows, _count)
        if counts["baskets"] < request.min_baskets:
            raise DataError(
                f"The input has {counted(counts['baskets'], 'basket')}, fewer than "
                f"`min_baskets` ({request.min_baskets:,}). Nothing was written."
            )
        key = [*scoring.key.values(), ITEMS] if scoring.key else []
        export = Export(
            RECOMMENDATIONS,
            batches.map(scoring.plain),
            empty,
            counts["baskets"],
            order=[(name, "ascending") for name in key],
            item_cols=[ITEM, ANTECEDENT],
            names=names_of(model.dictionary.values, baskets.names or model.names),
            shape=scoring.flat,
            shaped_rows=counts[RECOMMENDATIONS],
        )
        job.export(staged, export)
        figures = {name: counts[name] for name in ("baskets", "served", RECOMMENDATIONS)}
        job.write_record(staged, {**figures, "top": top, "input": baskets.description})

    job.log.done()
    made = counted(counts[RECOMMENDATIONS], "recommendation")
    served = f"{counts['served']:,} of {counted(counts['baskets'], 'basket')}"
    summary.say([f"Made {made} for {served}."], job.written)


@dataclass(frozen=True)
class Scoring:
    scorer: Broadcast[Scorer]
    top: int
    schema: pa.Schema
    key: dict[str, str]
    """The columns that tell a basket: from the user's name for each to the inner one."""

    def plain(self, baskets: pa.RecordBatch) -> pa.RecordBatch:
        columns = [baskets[field.name].cast(field.type) for field in self.schema]
        return pa.record_batch(columns, schema=self.schema)

    def nested(self, baskets: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """A row for each basket. No baskets give one empty batch, which has the columns."""
        nothing = [pa.nulls(1, kind) for kind in self.schema.types]
        scored = baskets if len(baskets) else pa.record_batch(nothing, self.schema.names)
        first, baskets = 0, self.plain(baskets)
        for offers in self.scorer.value.column(pa.table(scored), self.top):
            some, first = baskets.slice(first, len(offers)), first + len(offers)
            columns = [some[name] for name in (*self.key.values(), ITEMS)]
            yield pa.record_batch(
                [*columns, offers[: len(some)]], [*self.key, ITEMS, RECOMMENDATIONS]
            )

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


def _count(rows: pa.RecordBatch) -> Counter[str]:
    offers = np.asarray(pc.list_value_length(rows[RECOMMENDATIONS]))
    baskets = len(rows) - rows[ITEMS].null_count
    return Counter(
        baskets=baskets, served=int((offers > 0).sum()), recommendations=int(offers.sum())
    )


def _key(baskets: Baskets, is_exported: bool) -> dict[str, str]:
    key = {name: key_column(index) for index, name in enumerate(baskets.key_cols)}
    key |= {name: segment_column(index) for index, name in enumerate(baskets.segment_cols)}
    taken = [ITEMS, RECOMMENDATIONS, *([RANK, *FIELDS] if is_exported else [])]
    for name in key:
        if name.lower() in taken:
            raise UsageError(f"The output has a column {name!r} of its own. Rename yours.")
    return key


def _check_types(model: Model, baskets: Baskets) -> None:
    dictionary = model.dictionary
    pairs = {
        "The baskets' items": (baskets.schema.field(ITEMS).type.value_type, dictionary.values.type)
    }
    for index, name in enumerate(baskets.segment_cols):
        given = baskets.schema.field(segment_column(index)).type
        pairs[f"The values of {name!r}"] = given, dictionary.segments.column(index).type
    for what, (given, wanted) in pairs.items():
        if _family(given) != _family(wanted) and not pa.types.is_null(given):
            raise DataError(
                f"{what} have the type {given}, which cannot match the model's {wanted}. "
                "Give baskets in the format of those that were mined."
            )


def _family(kind: pa.DataType) -> object:
    numbers = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal
    return "number" if any(test(kind) for test in numbers) else is_text(kind) or kind.id
