"""`fpdist related`: its options. The work is in `analysis_job`."""

from typing import Any

import click

from fpdist.cli import options
from fpdist.cli.engine import started
from fpdist.measures import MEASURES

_BY = [name for name, measure in MEASURES.items() if name == "freq" or not measure.whole]


@click.command(
    cls=options.Sectioned,
    short_help="List each item's best partners.",
    sections={
        "Output": [
            options.top("The most partners for an item."),
            options.option(
                "by",
                f"The measure that ranks them: {', '.join(_BY)}.",
                click.Choice(_BY),
                default="cosine",
                show_default=True,
                metavar="MEASURE",
            ),
            *options.output(),
        ],
        "Run": options.RUN,
    },
)
@click.argument("result")
def related(**values: Any) -> None:
    """List each item's best partners among the frequent pairs of the folder RESULT.

    The rules, and their confidence, play no part. DIR/related gets a row for each partner.
    """
    with started(options.Request.of("related.json", values)) as job:
        from fpdist.cli import analysis_job  # while any JVM starts

        analysis_job.related(job, values["top"], values["by"])
