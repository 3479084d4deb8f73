"""`fpdist tree`: the steps of FP-growth on a small file."""

from dataclasses import fields
from pathlib import Path

import click

from fpdist.errors import DataError, UsageError
from fpdist.inputs.options import Source
from fpdist.settings import PARAMETERS

MOST_CHARACTERS = 100_000
_HELP = {field.name: field.metadata["help"] for field in fields(Source)}


@click.command(short_help="Show the steps of FP-growth on a few baskets.")
@click.argument("input", type=click.Path(exists=True, dir_okay=False))
@click.option("--min-count", type=int, required=True, help=PARAMETERS["min_count"].help)
@click.option(
    "--item",
    multiple=True,
    help="Show this item's conditional pattern base and tree. Repeat it to go deeper.",
)
@click.option("--groups", type=int, help="Show what each of this many groups would be sent.")
@click.option("--sep", help=_HELP["sep"])
@click.option("--encoding", help=_HELP["encoding"])
def tree(
    input: str,
    min_count: int,
    item: tuple[str, ...],
    groups: int | None,
    sep: str | None,
    encoding: str | None,
) -> None:
    """Show the ranks, FP-tree and header table of INPUT, a small file with a basket a line."""
    from fpdist.explain.tree import tree as explain

    baskets = _baskets(Source(input, sep=sep, encoding=encoding))
    click.echo(explain(baskets, min_count, item, groups))


def _baskets(source: Source) -> list[list[str]]:
    """Split the lines as `mine` does when it samples a file."""
    from fpdist.inputs.dialect import Dialect, Spaces, is_delimited

    lines = _lines(source)
    filled = [line for line in lines if line.strip()]
    suffix = Path(source.path).suffix.lower()
    rows = Spaces().rows(lines)
    if source.sep or suffix in (".csv", ".tsv") or is_delimited(filled):
        rows = Dialect.of(source, filled, "\t" if suffix == ".tsv" else ",").rows(lines)
    for row in rows:
        if row.end - row.start > 1:
            raise DataError(
                f"Line {row.start + 1} of {source.path} has a quote that does not close."
            )
    return [[cell for cell in row.cells if cell] for row in rows]


def _lines(source: Source) -> list[str]:
    from fpdist.explain.tree import too_large

    try:
        with open(source.path, encoding=source.encoding or "utf-8-sig") as file:
            text = file.read(MOST_CHARACTERS + 1)
    except LookupError:
        raise UsageError(f"`encoding` is {source.encoding!r}, which is not known.") from None
    except UnicodeError as error:
        raise DataError(
            f"{source.path} cannot be read as text ({error}). Give a plain text file, and if it is "
            "not in UTF-8, its `encoding`."
        ) from None
    if len(text) > MOST_CHARACTERS:
        raise too_large(f"{source.path} has more than {MOST_CHARACTERS:,} characters")
    return [*text.split("\n"), ""]  # an open quote on the last line runs into the one added
