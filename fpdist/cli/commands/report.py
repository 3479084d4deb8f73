"""`fpdist report`: one HTML page about a saved result of any kind."""

import os
from typing import Any

import click

from fpdist.cli.options import shared
from fpdist.cli.options.request import AUTO, LOCAL, Request
from fpdist.cli.running.start import started
from fpdist.engine.files import LocalFiles
from fpdist.engine.uris import scheme_of
from fpdist.present.report import DEFAULT_RULES
from fpdist.present.report.destination import check_destination


@click.command(
    cls=shared.Sectioned,
    short_help="Write an HTML page to explore a result.",
    sections={
        "Output": [
            click.Option(
                ["--output", "-o"],
                default="report.html",
                show_default=True,
                metavar="FILE",
                help="The page to write: a local file, or a URL.",
            ),
            shared.option(
                "rules",
                "The most rules to put on the page. Of more than that, it holds the best.",
                click.IntRange(min=1),
                default=DEFAULT_RULES,
                show_default=True,
                metavar="INTEGER",
            ),
        ],
        "Run": shared.RUN,
    },
)
@click.argument("result")
def report(output: str, rules: int, **values: Any) -> None:
    """Write one HTML page, which works offline, to explore RESULT.

    RESULT is a folder that another command wrote.
    """
    if scheme_of(output):
        values["report"] = output
    else:
        check_destination(LocalFiles(), output, option="output")
        # A copy on this disk is read here, even where bare paths are on HDFS for Spark.
        if values["engine"] == AUTO and os.path.isdir(values["result"]):
            values["engine"] = LOCAL
    with started(Request.of(None, values)) as job:
        from fpdist.present.report.folders import page_of_folder  # while any JVM starts

        job.log.stage("write the report")
        page = page_of_folder(job.folder(values["result"]), rules)
        page.write(output, job.files if scheme_of(output) else None, option="output")
        job.log.done()
    click.echo(f"Wrote {output}")
