"""The work of `fpdist recommend`: score each basket by a saved result's rules."""

from collections import Counter
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.cli.options.shared import flag
from fpdist.cli.running.job import Job
from fpdist.cli.terminal import say
from fpdist.columns import ITEMS
from fpdist.engine.parquet import Output
from fpdist.errors import DataError
from fpdist.inputs.secrets import redact
from fpdist.model.questions.recommend import Scoring
from fpdist.present.summaries.reading import what_was_left_out
from fpdist.present.wording import counted
from fpdist.store.exports.names import names_of
from fpdist.store.exports.table import Export
from fpdist.store.findings import LargeTable, no_rows
from fpdist.store.kinds import RECOMMENDATIONS, SCORING
from fpdist.store.manifest import write_manifest
from fpdist.store.order import ASCENDING
from fpdist.store.write import write_tables

_FIGURES = ("baskets", "served", RECOMMENDATIONS, "best_sellers")


def run(job: Job, top: int, fill: bool) -> None:
    request = job.request
    job.check_destinations()
    model = job.open_result()
    (baskets,) = job.read(model.settings, model.manifest.input, keep_key=True)
    scoring = Scoring.of(model, baskets, top, fill, flat=request.has_exports)
    key = scoring.key

    with job.publishing([baskets]) as staged:
        job.log.stage("recommend")
        # The exports score the baskets again, which takes less memory than keeping the result.
        batches = baskets.batches.persist() if request.has_exports else baskets.batches
        schema = next(scoring.nested(no_rows(baskets.schema))).schema
        output = Output(RECOMMENDATIONS, schema, batches.flat_map(scoring.nested), _counted)
        written = write_tables(staged, {}, [output])
        counts = sum(written.summaries, Counter[str]())
        if counts["baskets"] < request.min_baskets:
            raise DataError(
                f"The input has {counted(counts['baskets'], 'basket')}, fewer than "
                f"`min_baskets` ({request.min_baskets:,}). Nothing was written."
            )
        export = Export(
            SCORING.table(RECOMMENDATIONS),
            LargeTable(batches.map(scoring.plain), baskets.schema, counts["baskets"]),
            order=[(name, ASCENDING) for name in ([*key.values(), ITEMS] if key else [])],
            names=names_of(model.dictionary.values, baskets.names or model.names),
            reshape=scoring.flat,
            reshaped_rows=counts[RECOMMENDATIONS],
        )
        job.export(staged, export)
        record: dict[str, Any] = {name: counts[name] for name in _FIGURES}
        record |= {"top": top, "fill": fill, "result": redact(request.result)}
        record |= {"input": baskets.description}
        write_manifest(staged, SCORING, record | written.listing([output]))

    job.log.done()
    made = counted(counts[RECOMMENDATIONS], "recommendation")
    served = f"{counts['served']:,} of {counted(counts['baskets'], 'basket')}"
    filled = f" Best sellers make up {counts['best_sellers']:,} of those." if fill else ""
    unread = what_was_left_out({}, baskets.description, flag)
    say([f"Made {made} for {served}.{filled}", *unread], job.written)


def _counted(batches: Iterator[pa.RecordBatch]) -> Generator[pa.RecordBatch, None, Counter[str]]:
    """Passes the batches on, and returns their `_FIGURES`."""
    total = Counter[str]()
    for rows in filter(len, batches):
        lists = rows[RECOMMENDATIONS]
        offers, lengths = lists.flatten(), np.asarray(pc.list_value_length(lists))
        total.update(
            baskets=len(rows) - rows[ITEMS].null_count,
            served=int(np.count_nonzero(lengths)),
            recommendations=len(offers),
            best_sellers=offers.field("confidence").null_count,
        )
        yield rows
    return total
