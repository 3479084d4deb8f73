"""`fpdist recommend`: its options. The work is in `recommending_job`."""

from typing import Any

import click

from fpdist.cli import options
from fpdist.cli.engine import started


@click.command(
    cls=options.Sectioned,
    short_help="Recommend items for baskets, from a saved result.",
    sections={
        # Letter case is treated as it was in mining.
        "Input": [option for option in options.INPUT if option.name != "ignore_case"],
        "Output": [
            options.option(
                "top",
                "The most items to recommend for a basket.",
                click.IntRange(min=1),
                default=5,
                show_default=True,
                metavar="K",
            ),
            *options.OUTPUT,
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
    request = options.Request.of("recommend.json", values, {"path": values["input"]})
    with started(request) as job:
        from fpdist.cli import recommending_job  # while any JVM starts

        recommending_job.run(job, values["top"])
