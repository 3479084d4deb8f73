"""The work of `fpdist mine`: read, mine, publish, export and summarise."""

import tempfile
from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from fpdist.api import warm
from fpdist.cli import summary
from fpdist.cli.job import Job
from fpdist.cli.labels import Names, collect_names, with_names
from fpdist.cli.options import Request
from fpdist.cli.session import Session
from fpdist.cli.terminal import Log
from fpdist.engine.spark.compat import is_local
from fpdist.engine.spark.dataset import small_frame
from fpdist.engine.spark.folder import spark_folder
from fpdist.inputs.reader import read_baskets
from fpdist.inputs.spark.columns import column
from fpdist.model.manifest import ITEMS, ITEMSETS, MANIFEST, RULES, Manifest
from fpdist.model.model import Model
from fpdist.model.writer import write_model
from fpdist.settings import Settings

# For each table: its lists of items, and the measures that sort it best first.
_LISTS = {ITEMSETS: ["items"], RULES: ["antecedent", "consequent"]}
_ORDER = {ITEMSETS: ["freq"], RULES: ["lift", "confidence", "support"]}


def run(
    request: Request,
    session: Session,
    log: Log,
    settings: Settings,
    rules: bool,
    report: str | None,
) -> None:
    kernels = session.background.submit(warm, settings, rules)
    job = Job(request, session, log)
    local = is_local(job.spark)

    def on_stage(name: str) -> None:
        # Workers on this machine share the compiled kernels, and would each compile them again.
        if local and name != "count" and not kernels.done():
            log.stage("compile the kernels, which later runs will reuse")
            kernels.result()
        log.stage(name)

    tables = [ITEMSETS, RULES] if rules else [ITEMSETS]
    for table in tables:
        job.check_table(table, _LISTS[table] + _ORDER[table])
    log.stage("open the input")
    baskets = read_baskets(
        request.source,
        request.layout,
        spark=job.spark,
        segment_cols=settings.segment_cols,
        weight_col=settings.weight_col,
    )
    settings = replace(settings, segment_cols=baskets.segment_cols, weight_col=baskets.weight_col)

    with job.publishing(baskets.files, MANIFEST) as staged:
        model = Model.fit(
            baskets.batches,
            baskets.schema,
            settings,
            input=baskets.description,
            names=baskets.names,
            min_baskets=request.min_baskets,
            on_stage=on_stage,
        )
        run, top = write_model(
            model, spark_folder(job.spark, staged), rules=rules, on_stage=on_stage
        )
        names: Names = {}
        if baskets.names is not None:
            names = collect_names(
                small_frame(job.spark, baskets.names), job.read(f"{staged}/{ITEMS}")
            )
        for table in tables if request.export else []:
            frame = _best_first(job.read(f"{staged}/{table}"), table, settings)
            frame = with_names(frame, _LISTS[table], names)
            job.export_files(frame, f"{staged}/{table}", _rows(run, table))

    written = [request.output]
    for table in tables if request.export_table else []:
        frame = with_names(job.read(f"{request.output}/{table}"), _LISTS[table], names)
        written.append(job.export_table(frame, table))
    if report:
        _write_report(job, report)
        written.append(report)
    log.done()
    summary.show(run, settings, top.to_pylist(), names, written)


def _best_first(frame: DataFrame, table: str, settings: Settings) -> DataFrame:
    segments = map(column, settings.segment_cols)
    return frame.orderBy(*segments, *map(F.desc, _ORDER[table]), *_LISTS[table])


def _rows(run: Manifest, table: str) -> int:
    return run.itemsets if table == ITEMSETS else run.rules or 0


def _write_report(job: Job, path: str) -> None:
    from fpdist.report.page import render

    job.log.stage("write the report")
    with tempfile.TemporaryDirectory() as scratch:
        folder = job.files.local_path(job.request.output)
        if folder is None:
            folder = f"{scratch}/result"
            job.files.download(job.request.output, folder)
        job.files.write_bytes(path, render(folder).encode())
