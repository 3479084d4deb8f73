"""`fpdist sequences`: its options. The work is in work/sequences.py."""

from typing import Any

import click

from fpdist.cli.options import shared
from fpdist.cli.options.request import Request
from fpdist.cli.running.start import started
from fpdist.errors import UsageError
from fpdist.inputs.sequences.recipe import (
    COLUMN_OPTIONS,
    READING_OPTIONS,
    SHARED_OPTIONS,
    SequenceRecipe,
)
from fpdist.settings.sequences import SequenceSettings
from fpdist.store.kinds import SEQUENCES

_AS_FOR_BASKETS = [*(each.name for each in SHARED_OPTIONS), "item_info", "item_info_options"]
_INPUT = [
    *(
        shared.option(each.name, each.metadata["help"], multiple=each.default == ())
        for each in COLUMN_OPTIONS
    ),
    *(each for each in shared.INPUT if each.name in _AS_FOR_BASKETS),
    shared.option(
        "min_sequences",
        "With fewer sequences than this, fail and leave the earlier result.",
        click.IntRange(min=0),
        default=1,
        show_default=True,
        metavar="INTEGER",
    ),
]


@click.command(
    cls=shared.Sectioned,
    short_help="Find sequential patterns and rules: what comes next.",
    usual=[
        *("output", "customer_col", "time_col", "item_col"),
        *("min_support", "min_count", "min_confidence", "max_length", "max_gap"),
        *("export", "report", "overwrite"),
    ],
    sections={
        "What to mine": shared.of_parameters(SequenceSettings),
        "Input": _INPUT,
        "Output": [
            *shared.output(),
            shared.option("rules", "Write rules as well as patterns.", bool, default=True),
            shared.REPORT,
        ],
        "Run": shared.RUN,
    },
)
@click.argument("input")
def sequences(**values: Any) -> None:
    """Mine the sequences in INPUT: a table of events or of sequences, or one of SPMF's files.

    \b
    fpdist sequences tickets.csv --customer-col ticket --time-col time --item-col activity \\
        --output out --min-support 0.01 --max-gap 7d
    fpdist sequences clicks.spmf --output out --top-k 1000 --min-length 2
    """
    settings = SequenceSettings(**{name: values[name] for name in SequenceSettings.parameters()})
    if not (settings.min_support or settings.min_count or settings.top_k):
        raise UsageError(
            "Say how frequent a pattern must be: give `min_support` (a share of the sequences, "
            "such as 0.01), `min_count` (a number of sequences) or `top_k` (a number of "
            "patterns)."
        )
    reading = {each.name: values[each.name] for each in READING_OPTIONS}
    recipe = SequenceRecipe.of(values["input"], **reading, segment_cols=settings.segment_cols)
    # To the choice of an engine, events are order lines whose basket is a customer and a time.
    key = (recipe.customer_col, recipe.time_col, *recipe.basket_cols) if recipe.has_events else ()
    request = Request.of(SEQUENCES, values, {"path": recipe.path, "basket_cols": key})
    with started(request) as job:
        from fpdist.cli.work.sequences import run  # while any JVM starts

        run(job, recipe, settings, values["rules"], values["min_sequences"])
