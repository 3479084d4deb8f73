"""The work of `fpdist mine`: read, mine, publish, export and summarise."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from fpdist.api import warm
from fpdist.cli.options.shared import flag
from fpdist.cli.running.job import Job
from fpdist.cli.terminal import say
from fpdist.errors import spell
from fpdist.model.advice.causes import FEW_RULES, why_few_rules
from fpdist.model.fit import fit
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model
from fpdist.model.options import evidence_columns
from fpdist.model.saving import write_model
from fpdist.present.labels import Labels
from fpdist.present.summaries.mining import of_mining
from fpdist.settings import Settings
from fpdist.store.exports.names import names_of
from fpdist.store.exports.table import Export
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import ITEMSETS, MINING, RULES


def run(job: Job, settings: Settings, rules: bool) -> None:
    on_stage = job.compile_meanwhile(partial(warm, settings, rules))
    job.check_destinations(without=[] if rules else [RULES])
    item_info = job.read_item_table()
    (baskets,) = job.read(settings)

    with job.publishing([baskets]) as staged:
        least = job.request.min_baskets
        model = fit(baskets, settings, item_info=item_info, min_baskets=least, on_stage=on_stage)
        run, top = write_model(model, staged, rules=rules, on_stage=on_stage)
        names = names_of(model.dictionary.values, model.names)
        for export in _exports(model, run, names) if job.request.has_exports else []:
            job.export(staged, export)

    if job.request.report:
        from fpdist.present.report.page import page_of

        job.log.stage("write the report")
        job.write_report(page_of(model, with_rules=rules))
    advice = list(_advice(job, model, run))
    job.log.done()
    say([*of_mining(run, top, Labels(names), flag), *advice], job.written)


def _advice(job: Job, model: Model, run: Manifest) -> Iterator[str]:
    """If no rules were asked for, only an empty result needs a cause."""
    if (run.rules or 0) < FEW_RULES and not (run.rules is None and run.itemsets):
        job.log.stage("look for thresholds that give more rules")
        if cause := why_few_rules(model, run.rules or 0):
            yield spell(cause, flag)


def _exports(model: Model, run: Manifest, names: pa.Table | None) -> list[Export]:
    schema = model.schema(evidence_columns(model.settings))
    tables = {
        ITEMSETS: LargeTable(model.itemset_batches(), schema.no_itemsets().schema, run.itemsets)
    }
    if run.rules is not None:
        tables[RULES] = LargeTable(model.rule_batches(schema), schema.no_rules().schema, run.rules)
    findings = Findings(MINING, tables, {"segment_cols": model.settings.segment_cols}, names)
    return [Export.of(findings, name) for name in tables]
