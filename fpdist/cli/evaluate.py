"""`fpdist evaluate`: its options. The work is in `analysis_job`."""

from typing import Any

import click

from fpdist.cli import options
from fpdist.cli.engine import started

_AS_MINED = "By default, the one that was mined with. Give an empty name for none."


@click.command(
    cls=options.Sectioned,
    short_help="Check a result's rules on other baskets.",
    sections={
        "What to check": [
            options.option("hit_rate", "Try the rules as a recommender too.", bool, default=True),
            options.top("How many recommendations may hold the hidden item."),
            options.FILL,
        ],
        "Input": [
            *options.NEW_INPUT,
            options.option(
                "weight_col", f"The column with the times that a basket counts. {_AS_MINED}"
            ),
            options.option("value_col", f"The column with each order line's value. {_AS_MINED}"),
        ],
        "Output": [*options.output(required=False), options.REPORT],
        "Run": options.RUN,
    },
)
@click.argument("result")
@click.argument("input")
def evaluate(**values: Any) -> None:
    """Count the rules of the folder RESULT in the baskets of INPUT, such as those of later weeks.

    For the hit rate, each item of each basket is hidden in turn, and sought among the
    recommendations for the rest. DIR/rules gets a row for each rule.
    """
    request = options.Request.of("evaluate.json", values, {"path": values["input"]})
    with started(request) as job:
        from fpdist.cli import analysis_job  # while any JVM starts

        analysis_job.evaluate(job, values["top"] if values["hit_rate"] else None, values["fill"])
