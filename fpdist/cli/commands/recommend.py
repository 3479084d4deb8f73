"""`fpdist recommend`: its options. The work is in work/recommend.py."""

from typing import Any

import click

from fpdist.cli.options import shared
from fpdist.cli.options.request import Request
from fpdist.cli.running.start import started
from fpdist.store.kinds import SCORING


@click.command(
    cls=shared.Sectioned,
    short_help="Recommend items for baskets, from a saved result.",
    sections={
        "Input": shared.NEW_INPUT,
        "Output": [
            shared.top("The most items to recommend for a basket."),
            shared.FILL,
            *shared.output(),
        ],
        "Run": shared.RUN,
    },
)
@click.argument("result")
@click.argument("input")
def recommend(**values: Any) -> None:
    """Recommend items for each basket in INPUT, by the rules in the folder RESULT.

    DIR/recommendations gets a row for each basket, with its key, its items and the best
    recommendations first.
    """
    values |= {"weight_col": "", "value_col": "", "customer_col": ""}  # scoring needs none
    request = Request.of(SCORING, values, {"path": values["input"]})
    with started(request) as job:
        from fpdist.cli.work.recommend import run  # while any JVM starts

        run(job, values["top"], values["fill"])
