"""`fpdist report`: one HTML page about a saved result."""

from pathlib import Path

import click

from fpdist.errors import UsageError
from fpdist.report import DEFAULT_RULES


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
    from fpdist.report.page import render

    if output.suffix.lower() not in (".html", ".htm"):
        # A browser needs the suffix, and a slip of the hand must not replace a data file.
        raise UsageError(f"`output` is {output}, but must be a file whose name ends in .html.")
    page = render(result, rules)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        raise UsageError(
            f"Cannot write {output}: {error.strerror}. Give another `output`."
        ) from None
    click.echo(f"Wrote {output}")
