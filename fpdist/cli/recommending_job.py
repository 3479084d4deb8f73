"""The work of `fpdist recommend`: score each basket by a saved result's rules."""

import json

import click
from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F

from fpdist.cli.job import Job
from fpdist.cli.labels import Names, collect_names, with_names
from fpdist.cli.options import Request
from fpdist.cli.session import Session
from fpdist.cli.terminal import Log, printable
from fpdist.engine.spark.folder import spark_folder
from fpdist.errors import DataError, UsageError
from fpdist.inputs.items import Cleaning
from fpdist.inputs.reader import read_baskets
from fpdist.inputs.secrets import redact
from fpdist.inputs.spark.columns import column
from fpdist.inputs.spark.frames import as_frame
from fpdist.ml.frames import Frames
from fpdist.ml.scoring import scored as score
from fpdist.model.manifest import ITEMS
from fpdist.model.reader import read_model
from fpdist.report.wording import counted
from fpdist.version import __version__

RECOMMENDATIONS = "recommendations"
RECORD = "recommend.json"  # not run.json, so that this output never replaces a mined result
_FIELDS = ["rank", "item", "confidence", "lift", "antecedent"]


def run(request: Request, session: Session, log: Log, result_folder: str, top: int) -> None:
    job = Job(request, session, log)
    job.check_table(RECOMMENDATIONS, _FIELDS)
    log.stage("open the rules and the input")
    result = read_model(spark_folder(job.spark, result_folder))
    frames = Frames.of(job.spark, result)
    baskets = read_baskets(
        request.source,
        request.layout,
        spark=job.spark,
        cleaning=Cleaning.of(result.manifest.input),
        segment_cols=result.settings.segment_cols,
        keep_key=True,
    )
    names: Names = {}
    if request.export or request.export_table:
        _check_key(as_frame(baskets))
        given = (known := baskets.names or result.names) and frames.small(known)
        names = collect_names(given, job.read(f"{result_folder}/{ITEMS}"))

    with job.publishing(baskets.files, RECORD, result_folder) as staged:
        log.stage("recommend")
        path = f"{staged}/{RECOMMENDATIONS}"
        counts = _write(score(result, frames, as_frame(baskets), ITEMS, RECOMMENDATIONS, top), path)
        if counts["baskets"] < request.min_baskets:
            raise DataError(
                f"The input has {counted(counts['baskets'], 'basket')}, fewer than "
                f"`min_baskets` ({request.min_baskets:,}). Nothing was written."
            )
        if request.export:
            job.export_files(_flat(job.read(path), names), path, counts[RECOMMENDATIONS])
        record = {
            **counts,
            "top": top,
            "result": redact(result_folder),
            "input": baskets.description,
            "fpdist_version": __version__,
        }
        job.files.write_bytes(f"{staged}/{RECORD}", json.dumps(record, indent=2).encode())

    written = [request.output]
    if request.export_table:
        frame = _flat(job.read(f"{request.output}/{RECOMMENDATIONS}"), names)
        written.append(job.export_table(frame, RECOMMENDATIONS))
    log.done()
    click.echo(
        f"Made {counted(counts[RECOMMENDATIONS], 'recommendation')} for {counts['served']:,} of "
        f"{counted(counts['baskets'], 'basket')}.\nWrote {printable(redact(', '.join(written)))}"
    )


def _write(scored: DataFrame, path: str) -> dict[str, int]:
    """Write the table, and count what is in it on the way."""
    seen, size = Observation(), F.size(RECOMMENDATIONS)
    scored.observe(
        seen,
        F.count("items").alias("baskets"),
        F.count_if(size > 0).alias("served"),
        F.sum(size).alias(RECOMMENDATIONS),
    ).write.parquet(path)
    return {name: count or 0 for name, count in seen.get.items()}


def _check_key(baskets: DataFrame) -> None:
    for name in baskets.columns:
        if name.lower() in _FIELDS:
            raise UsageError(f"The exports have a column {name!r} of their own. Rename yours.")


def _flat(scored: DataFrame, names: Names) -> DataFrame:
    """A row per recommendation, after the basket's key or, if it has none, its items."""
    key = [name for name in scored.columns if name not in ("items", RECOMMENDATIONS)] or ["items"]
    beside = list(map(column, key))
    rows = scored.select(*beside, F.posexplode(RECOMMENDATIONS).alias("rank", RECOMMENDATIONS))
    flat = rows.select(*beside, (F.col("rank") + 1).alias("rank"), f"{RECOMMENDATIONS}.*")
    if not names:
        return flat
    listed = with_names(flat.withColumn("item", F.array("item")), ["item", "antecedent"], names)
    single = listed.withColumns({name: F.col(name)[0] for name in ("item", "item_names")})
    return single.withColumnRenamed("item_names", "item_name")
