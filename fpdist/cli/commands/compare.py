"""`fpdist compare`: its options. The work is in work/questions.py."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from fpdist.cli.options import shared
from fpdist.cli.options.request import Request, build_settings
from fpdist.cli.running.start import started
from fpdist.errors import FpdistError, UsageError, explained
from fpdist.store.kinds import COMPARISON


@click.command(
    cls=shared.Sectioned,
    short_help="Say what changed between two sets of baskets.",
    sections={
        "What to compare": [
            shared.option("before", "A SQL condition for the first side's rows.", metavar="SQL"),
            shared.option("after", "A SQL condition for the second side's rows.", metavar="SQL"),
            shared.option(
                "significance",
                "If nothing has changed, the chance of reporting any change at all.",
                float,
                default=0.05,
                show_default=True,
            ),
        ],
        "What to mine": shared.without(shared.MINING, "significance", "measures"),
        "Input": shared.INPUT,
        "Output": [*shared.output(required=False), shared.REPORT],
        "Run": shared.RUN,
    },
)
@click.argument("input")
@click.argument("second_input", required=False)
def compare(**values: Any) -> None:
    """Find the itemsets whose support differs, and the rules whose confidence does, beyond chance.

    \b
    fpdist compare march.csv april.csv --min-count 20 --min-confidence 0.1
    fpdist compare log.csv --before "os = 'ios'" --after "os = 'mac'" --layout attributes ...
    """
    settings = build_settings(values)
    request = Request.of(COMPARISON, values, *_sides(values))
    request.source.check_layout()
    with _naming_conditions(values), started(request, settings) as job:
        from fpdist.cli.work.questions import run_compare  # while any JVM starts

        run_compare(job, settings)


def _sides(values: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    first, second = values["input"], values["second_input"]
    if second is None and not (values["before"] and values["after"]):
        raise UsageError("Give two inputs, or one with both `before` and `after`.")
    for path, own in (
        (first, values["before"]),
        (first if second is None else second, values["after"]),
    ):
        both = f"({values['where']}) AND ({own})"
        yield {"path": path, "where": both if own and values["where"] else own or values["where"]}


@contextmanager
def _naming_conditions(values: Mapping[str, Any]) -> Iterator[None]:
    """The reader calls every condition `where`."""
    given = [f"`{name}`" for name in ("where", "before", "after") if values[name]]
    try:
        with explained(shared.flag):
            yield
    except FpdistError as error:
        error.message = error.message.replace("`where`", " or ".join(given) or "`where`")
        raise
