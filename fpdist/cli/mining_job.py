"""The work of `fpdist mine`: read, mine, publish, export and summarise."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

import pyarrow as pa

from fpdist.api import warm
from fpdist.cli import summary
from fpdist.cli.exports.names import names_of
from fpdist.cli.exports.table import Export, best_first
from fpdist.cli.job import Job
from fpdist.cli.labels import Labels
from fpdist.cli.options import flag
from fpdist.cli.terminal import say
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEMS
from fpdist.errors import spell
from fpdist.model.advice import FEW_RULES, why_few_rules
from fpdist.model.fit import fit
from fpdist.model.manifest import ITEMSETS, RULES, Manifest
from fpdist.model.model import Model
from fpdist.model.writer import write_model
from fpdist.settings import Settings

# For each table: its lists of items, and the measures that sort it best first.
_LISTS = {ITEMSETS: [ITEMS], RULES: [ANTECEDENT, CONSEQUENT]}
_ORDER = {ITEMSETS: [FREQ], RULES: ["lift", "confidence", "support"]}


def run(job: Job, settings: Settings, rules: bool) -> None:
    on_stage = compile_meanwhile(job, settings, rules)
    for table in [ITEMSETS, RULES] if rules else [ITEMSETS]:
        job.check_table(table, _LISTS[table] + _ORDER[table])
    job.check_destinations()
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
        from fpdist.report.page import page_of

        job.log.stage("write the report")
        job.write_report(page_of(model, with_rules=rules))
    advice = list(_advice(job, model, run))
    job.log.done()
    summary.show(run, top, Labels(names))
    say(advice, job.written)


def compile_meanwhile(job: Job, settings: Settings, rules: bool = True) -> Callable[[str], None]:
    """Start loading or compiling the kernels. Returns what to call as each stage begins."""
    kernels = ThreadPoolExecutor(1).submit(warm, settings, rules)

    def on_stage(name: str) -> None:
        # Workers on this machine share the compiled kernels, and would each compile them again.
        if name != "count" and job.shares_kernels and wait([kernels], timeout=1).not_done:
            job.log.stage("compile the kernels, which later runs will reuse")
            kernels.result()
        job.log.stage(name)

    return on_stage


def _advice(job: Job, model: Model, run: Manifest) -> Iterator[str]:
    """If no rules were asked for, only an empty result needs a cause."""
    if (run.rules or 0) < FEW_RULES and not (run.rules is None and run.itemsets):
        job.log.stage("look for thresholds that give more rules")
        if cause := why_few_rules(model, run.rules or 0):
            yield spell(cause, flag)


def _exports(model: Model, run: Manifest, names: pa.Table | None) -> Iterator[Export]:
    schema = model.schema()
    tables = {ITEMSETS: (model.itemset_batches(), schema.no_itemsets(), run.itemsets)}
    if run.rules is not None:
        tables[RULES] = model.rule_batches(), schema.no_rules(), run.rules
    for name, table in tables.items():
        order = best_first(model.settings.segment_cols, _ORDER[name], _LISTS[name])
        yield Export(name, *table, order, _LISTS[name], names)
