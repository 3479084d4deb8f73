"""The work of `fpdist evaluate`, `compare` and `related`."""

from dataclasses import replace
from functools import partial

from fpdist.api import warm
from fpdist.cli.options.shared import flag
from fpdist.cli.running.job import Job
from fpdist.cli.terminal import say
from fpdist.model.questions.compare import compare
from fpdist.model.questions.evaluate import evaluate
from fpdist.model.questions.related import related
from fpdist.present.summaries.questions import of_comparison, of_evaluation, of_related
from fpdist.settings import Settings


def run_evaluate(job: Job, k: int | None, fill: bool) -> None:
    job.check_destinations()
    model = job.open_result()
    (baskets,) = job.read(model.settings, model.manifest.input)
    job.log.stage("evaluate")
    if k:  # the hit rate reads them again
        baskets = replace(baskets, batches=baskets.batches.persist())
    findings = evaluate(model, baskets, k, fill, job.request.min_baskets)
    job.deliver(findings, [baskets])
    say(of_evaluation(findings.record, flag), job.written)


def run_compare(job: Job, settings: Settings) -> None:
    on_stage = job.compile_meanwhile(partial(warm, settings))
    job.check_destinations()
    item_info = job.read_item_table()
    before, after = job.read(settings)
    least = job.request.min_baskets
    findings = compare(
        before, after, settings, item_info=item_info, min_baskets=least, on_stage=on_stage
    )
    job.deliver(findings, [before, after])
    say(of_comparison(findings, flag), job.written)


def run_related(job: Job, k: int, by: str) -> None:
    job.check_destinations()
    model = job.open_result()
    job.log.stage("find the partners")
    findings = related(model, k, by)
    job.deliver(findings)
    say(of_related(findings, len(model.dictionary), flag), job.written)
