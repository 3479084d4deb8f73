"""The work of `fpdist evaluate`, `compare` and `related`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from fpdist.cli import findings
from fpdist.cli.exports.order import Order, first
from fpdist.cli.exports.table import Export, best_first
from fpdist.cli.job import Job
from fpdist.cli.labels import Labels
from fpdist.cli.mining_job import compile_meanwhile
from fpdist.cli.terminal import say
from fpdist.columns import ANTECEDENT, CONSEQUENT, ITEM, ITEMS
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.secrets import redact
from fpdist.model import questions
from fpdist.model.analysis import Analysis, write_analysis
from fpdist.model.manifest import ITEMSETS, RULES
from fpdist.settings import Settings

RELATED = "related"
_ITEM_COLS = {ITEMSETS: [ITEMS], RULES: [ANTECEDENT, CONSEQUENT], RELATED: [ITEM, RELATED]}


def evaluate(job: Job, k: int | None, fill: bool) -> None:
    _check(job, {RULES: "mined_lift"})
    model = job.open_result()
    (baskets,) = job.read(model.settings, model.manifest.input)
    job.log.stage("evaluate")
    if k:  # the hit rate reads them again
        baskets = replace(baskets, batches=baskets.batches.persist())
    analysis = questions.evaluate(model, baskets, k, fill, job.request.min_baskets)
    best = ["mined_lift", "mined_confidence"]
    order = best_first(model.settings.segment_cols, best, _ITEM_COLS[RULES])
    _publish(job, analysis, {RULES: order}, [baskets])
    say(findings.of_evaluation(analysis.record), job.written)


def compare(job: Job, settings: Settings) -> None:
    on_stage = compile_meanwhile(job, settings)
    _check(job, dict.fromkeys([ITEMSETS, RULES], "freq_before"))
    item_info = job.read_item_table()
    before, after = job.read(settings)
    least = job.request.min_baskets
    analysis = questions.compare(
        before, after, settings, item_info=item_info, min_baskets=least, on_stage=on_stage
    )
    segments, orders, largest = analysis.record["segment_cols"], {}, {}
    for name, table in analysis.tables.items():
        orders[name] = best_first(segments, ["extra_baskets"], _ITEM_COLS[name], "largest")
        overall = best_first([], ["extra_baskets"], [*segments, *_ITEM_COLS[name]], "largest")
        largest[name] = first(table.batches, overall, 2 * findings.SHOWN_CHANGES)
    _publish(job, analysis, orders, [before, after])
    say(findings.of_comparison(analysis, largest, Labels(analysis.names)), job.written)


def related(job: Job, k: int, by: str) -> None:
    _check(job, {RELATED: "related_freq"})
    model = job.open_result()
    job.log.stage("find the partners")
    analysis = questions.related(model, k, by)
    order = best_first([*model.settings.segment_cols, ITEM, "rank"], [], [])
    _publish(job, analysis, {RELATED: order})
    say(findings.of_related(analysis, len(model.dictionary)), job.written)


def _check(job: Job, tables: Mapping[str, str]) -> None:
    """`tables` has, for each table, a column that tells it from others in the catalog."""
    for name, column in tables.items():
        job.check_table(name, [*_ITEM_COLS[name], column])
    job.check_destinations()


def _publish(
    job: Job, analysis: Analysis, orders: Mapping[str, Order], read: Sequence[Baskets] = ()
) -> None:
    request = job.request
    if request.result:
        analysis.record["result"] = redact(request.result)
    analysis.record["engine"] = job.engine
    if request.output:
        with job.publishing(read) as staged:
            job.log.stage("write")
            write_analysis(analysis, staged)
            for name, table in analysis.tables.items():
                empty = pa.RecordBatch.from_pylist([], table.schema)
                rest = table.rows, orders[name], _ITEM_COLS[name], analysis.names or None
                job.export(staged, Export(name, table.batches, empty, *rest))
    if request.report:
        from fpdist.report.page import page_of_analysis

        job.log.stage("write the report")
        job.write_report(page_of_analysis(analysis))
    job.log.done()
