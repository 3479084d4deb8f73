"""`fpdist report`: one HTML page about a saved result."""

from pathlib import Path

import click

from fpdist.engine.files import LocalFiles
from fpdist.report import DEFAULT_RULES
from fpdist.report.destination import check_destination


@click.command(short_help="Write an HTML page to explore a result.")
@click.argument("result")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    show_default=True,
    help="The page to write.",
)
@click.option(
    "--rules",
    type=click.IntRange(min=1),
    default=DEFAULT_RULES,
    show_default=True,
    help="The most rules to put on the page. Of more than that, it holds the best.",
)
def report(result: str, output: Path, rules: int) -> None:
    """Write one HTML page, which works offline, to explore the local result folder RESULT."""
    check_destination(LocalFiles(), str(output), option="output")
    from fpdist.report.page import Page, render

    Page(render(result, rules)).write(output, option="output")
    click.echo(f"Wrote {output}")
