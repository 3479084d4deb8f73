"""`fpdist report`: one HTML page about a saved result, evaluation or comparison."""

import os
from typing import Any

import click

from fpdist.cli import options
from fpdist.cli.engine import is_uri, started
from fpdist.engine.files import LocalFiles
from fpdist.report import DEFAULT_RULES
from fpdist.report.destination import check_destination


@click.command(
    cls=options.Sectioned,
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
            options.option(
                "rules",
                "The most rules to put on the page. Of more than that, it holds the best.",
                click.IntRange(min=1),
                default=DEFAULT_RULES,
                show_default=True,
                metavar="INTEGER",
            ),
        ],
        "Run": options.RUN,
    },
)
@click.argument("result")
def report(output: str, rules: int, **values: Any) -> None:
    """Write one HTML page, which works offline, to explore RESULT.

    RESULT is a folder that mine, evaluate or compare wrote.
    """
    if is_uri(output):
        values["report"] = output
    else:
        check_destination(LocalFiles(), output, option="output")
        # A copy on this disk is read here, even where bare paths are on HDFS for Spark.
        if values["engine"] == options.AUTO and os.path.isdir(values["result"]):
            values["engine"] = options.LOCAL
    with started(options.Request.of("", values)) as job:
        from fpdist.report.page import page_of_folder  # while any JVM starts

        job.log.stage("write the report")
        page = page_of_folder(job.folder(values["result"]), rules)
        page.write(output, job.files if is_uri(output) else None, option="output")
        job.log.done()
    click.echo(f"Wrote {output}")
