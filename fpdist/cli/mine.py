"""`fpdist mine`: its options. The work is in `mining_job`."""

from typing import Any

import click

from fpdist.cli import options
from fpdist.cli.engine import started
from fpdist.model.manifest import MANIFEST


@click.command(
    cls=options.Sectioned,
    short_help="Find frequent itemsets and association rules.",
    sections={
        "What to mine": options.MINING,
        "Input": options.INPUT,
        "Output": [
            *options.output(),
            options.option("rules", "Write rules as well as itemsets.", bool, default=True),
            options.REPORT,
        ],
        "Run": options.RUN,
    },
)
@click.argument("input")
def mine(**values: Any) -> None:
    """Mine the baskets in INPUT: a file, a folder, a glob or, with --format table, a table.

    \b
    fpdist mine baskets.csv --output out --min-support 0.01 --min-confidence 0.5
    fpdist mine orders.csv --basket-col order --item-col item --output out --top-k 1000
    """
    settings = options.build_settings(values)
    request = options.Request.of(MANIFEST, values, {"path": values["input"]})
    with started(request, settings) as job:
        from fpdist.cli import mining_job  # while any JVM starts

        mining_job.run(job, settings, values["rules"])
