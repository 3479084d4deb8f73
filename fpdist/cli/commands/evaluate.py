"""`fpdist evaluate`: its options. The work is in work/questions.py."""

from typing import Any

import click

from fpdist.cli.options import shared
from fpdist.cli.options.request import Request
from fpdist.cli.running.start import started
from fpdist.store.kinds import EVALUATION

_AS_MINED = "By default, the one that was mined with. Give an empty name for none."


@click.command(
    cls=shared.Sectioned,
    short_help="Check a result's rules on other baskets.",
    sections={
        "What to check": [
            shared.option("hit_rate", "Try the rules as a recommender too.", bool, default=True),
            shared.top("How many recommendations may hold the hidden item."),
            shared.FILL,
        ],
        "Input": [
            *shared.NEW_INPUT,
            shared.option(
                "weight_col", f"The column with the times that a basket counts. {_AS_MINED}"
            ),
            shared.option("value_col", f"The column with each order line's value. {_AS_MINED}"),
            shared.option("customer_col", f"The column with each basket's customer. {_AS_MINED}"),
        ],
        "Output": [*shared.output(required=False), shared.REPORT],
        "Run": shared.RUN,
    },
)
@click.argument("result")
@click.argument("input")
def evaluate(**values: Any) -> None:
    """Count the rules of the folder RESULT in the baskets of INPUT, such as those of later weeks.

    A rule holds if it beats chance there too. For the hit rate, each item of each basket is hidden
    in turn, and sought among the recommendations for the rest. DIR/rules gets a row for each rule.
    """
    request = Request.of(EVALUATION, values, {"path": values["input"]})
    with started(request) as job:
        from fpdist.cli.work.questions import run_evaluate  # while any JVM starts

        run_evaluate(job, values["top"] if values["hit_rate"] else None, values["fill"])
