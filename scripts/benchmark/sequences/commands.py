"""python -m scripts.benchmark sequences PART."""

import click

from scripts.benchmark.sequences import cases, in_process, on_spark

only = click.option("--case", "names", multiple=True, help="Only this case. Repeatable.")


@click.group()
def sequences() -> None:
    """Sequential patterns."""


@sequences.command("in-process")
@only
def in_process_command(names: tuple[str, ...]) -> None:
    """fpdist.mine_sequences beside rusket and effspm."""
    in_process.beside_peers(cases.chosen(names))


@sequences.command()
@only
def options(names: tuple[str, ...]) -> None:
    """What gaps, a window and rules cost."""
    in_process.options(cases.chosen(names))


@sequences.command()
@only
@click.option(
    "--partitions",
    type=int,
    multiple=True,
    default=(0,),
    help="A number of partitions for MLlib to try. 0 leaves the input's two.",
)
def mllib(names: tuple[str, ...], partitions: tuple[int, ...]) -> None:
    """fpdist.PrefixSpan beside MLlib's, from Parquet to Parquet."""
    on_spark.beside_mllib(cases.chosen(names), partitions)


@sequences.command()
@click.option("--millions", type=int, multiple=True, default=(1, 10), show_default=True)
def scale(millions: tuple[int, ...]) -> None:
    """So many events through spark-submit, under a 2 GB heap."""
    on_spark.at_scale(millions)
