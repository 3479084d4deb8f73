"""`fpdist mine`: its options. The work is in work/mine.py."""

from typing import Any

import click

from fpdist.cli.options import shared
from fpdist.cli.options.request import Request, build_settings
from fpdist.cli.running.start import started
from fpdist.store.kinds import MINING


@click.command(
    cls=shared.Sectioned,
    short_help="Find frequent itemsets and association rules.",
    usual=[
        *("output", "basket_cols", "item_col", "customer_col"),
        *("min_support", "min_count", "min_confidence", "max_length", "significance"),
        *("export", "report", "overwrite"),
    ],
    sections={
        "What to mine": shared.MINING,
        "Input": shared.INPUT,
        "Output": [
            *shared.output(),
            shared.option("rules", "Write rules as well as itemsets.", bool, default=True),
            shared.REPORT,
        ],
        "Run": shared.RUN,
    },
)
@click.argument("input")
def mine(**values: Any) -> None:
    """Mine the baskets in INPUT: a file, a folder, a glob or, with --format table, a table.

    \b
    fpdist mine baskets.csv --output out --min-support 0.01 --min-confidence 0.5
    fpdist mine orders.csv --basket-col order --item-col item --output out --top-k 1000
    """
    settings = build_settings(values)
    request = Request.of(MINING, values, {"path": values["input"]})
    request.source.check_layout()
    with started(request, settings) as job:
        from fpdist.cli.work.mine import run  # while any JVM starts

        run(job, settings, values["rules"])
