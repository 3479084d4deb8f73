"""`fpdist tree`: the steps of FP-growth on a small file."""

import os
from typing import Any

import click

from fpdist.inputs.recipe import BASKETS, OPTIONS, Recipe
from fpdist.settings import PARAMETERS

MOST_BYTES = 100_000
_HELP = {field.name: field.metadata["help"] for field in OPTIONS}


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

    baskets = _baskets(Recipe(input, layout=BASKETS, sep=sep, encoding=encoding))
    click.echo(explain(baskets, min_count, item, groups))


def _baskets(recipe: Recipe) -> Any:
    """The file's lines, read as `mine` reads them."""
    import pyarrow as pa

    from fpdist.columns import ITEMS
    from fpdist.explain.tree import too_large
    from fpdist.inputs.pipeline import read_baskets

    if os.path.getsize(recipe.path) > MOST_BYTES:
        raise too_large(f"{recipe.path} has more than {MOST_BYTES:,} bytes")
    baskets = read_baskets(recipe)
    lists = [batch[ITEMS] for batch in baskets.batches.collect()]
    return pa.chunked_array(lists) if lists else []
