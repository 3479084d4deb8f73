"""`fpdist recommend`: its options. The work is in `recommending_job`."""

from typing import Any

import click

from fpdist.cli import options
from fpdist.cli.engine import started


@click.command(
    cls=options.Sectioned,
    short_help="Recommend items for baskets, from a saved result.",
    sections={
        "Input": options.NEW_INPUT,
        "Output": [
            options.top("The most items to recommend for a basket."),
            options.FILL,
            *options.output(),
        ],
        "Run": options.RUN,
    },
)
@click.argument("result")
@click.argument("input")
def recommend(**values: Any) -> None:
    """Recommend items for each basket in INPUT, by the rules in the folder RESULT.

    DIR/recommendations gets a row for each basket, with its key, its items and the best
    recommendations first.
    """
    values |= {"weight_col": "", "value_col": ""}  # they play no part in scoring
    request = options.Request.of("recommend.json", values, {"path": values["input"]})
    with started(request) as job:
        from fpdist.cli import recommending_job  # while any JVM starts

        recommending_job.run(job, values["top"], values["fill"])
