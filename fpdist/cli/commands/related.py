"""`fpdist related`: its options. The work is in work/questions.py."""

from typing import Any

import click

from fpdist.cli.options import shared
from fpdist.cli.options.request import Request
from fpdist.cli.running.start import started
from fpdist.measures import MEASURES
from fpdist.store.kinds import PARTNERS

_BY = [name for name, measure in MEASURES.items() if name == "freq" or not measure.whole]


@click.command(
    cls=shared.Sectioned,
    short_help="List each item's best partners.",
    sections={
        "Output": [
            shared.top("The most partners for an item."),
            shared.option(
                "by",
                f"The measure that ranks them: {', '.join(_BY)}.",
                click.Choice(_BY),
                default="cosine",
                show_default=True,
                metavar="MEASURE",
            ),
            *shared.output(),
        ],
        "Run": shared.RUN,
    },
)
@click.argument("result")
def related(**values: Any) -> None:
    """List each item's best partners among the frequent pairs of the folder RESULT.

    The rules, and their confidence, play no part. A pair must pass any --significance and
    --min-customers that RESULT was mined with. DIR/related gets a row for each partner.
    """
    with started(Request.of(PARTNERS, values)) as job:
        from fpdist.cli.work.questions import run_related  # while any JVM starts

        run_related(job, values["top"], values["by"])
