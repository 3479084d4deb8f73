"""python -m scripts.benchmark SUITE, from the project's root, on an otherwise idle machine."""

import os
import sys
from pathlib import Path

import click

from scripts.benchmark import (
    business,
    cases,
    chart,
    cold,
    customers,
    engines,
    features,
    in_process,
    options,
    order_lines,
    pairs,
    questions,
    scale,
    scripted,
    sweep,
    trust,
    warm,
)
from scripts.benchmark.sequences.commands import sequences

only = click.option("--case", "names", multiple=True, help="Only this case. Repeatable.")


@click.group()
def main() -> None:
    """Print Markdown tables. Unless FPDIST_DATASETS names the public data, data is generated."""
    os.environ["PYSPARK_PYTHON"] = sys.executable
    cases.WORK.mkdir(exist_ok=True)


main.add_command(sequences)


@main.command("warm")
@only
@click.option("--partitions", type=int, multiple=True, help="A numPartitions for MLlib to try.")
@click.option("--chart", "image", type=Path, help="Draw the times in this file.")
def warm_command(names: tuple[str, ...], partitions: tuple[int, ...], image: Path | None) -> None:
    """Mining beside MLlib, in one Spark session."""
    times = warm.mining(cases.chosen(names), partitions)
    if image:
        chart.draw(times, image)


@main.command()
def scoring() -> None:
    """transform beside MLlib's, and one basket beside pandas."""
    in_process.one_basket(cases.chosen(())[0])
    warm.scoring(cases.chosen(())[0])


@main.command("cold")
@only
@click.option("--first-run/--no-first-run", default=True, help="Time compiling the kernels too.")
def cold_command(names: tuple[str, ...], first_run: bool) -> None:
    """Whole processes, on both engines, beside an MLlib script. A case may be a public file."""
    public = cold.known_answers() if "FPDIST_DATASETS" in os.environ else []
    files = [case for case in public if case.name in names or not names]
    cold.whole_processes(files or cases.chosen(names), first_run)


@main.command("scripted")
@click.option(
    "--lines", type=int, multiple=True, default=(1_500_000, 20_000_000), show_default=True
)
@click.option("--repeats", type=int, default=3, show_default=True)
def scripted_command(lines: tuple[int, ...], repeats: int) -> None:
    """From a CSV of order lines to rules, beside a script of Polars and pyfim."""
    scripted.whole_processes(lines, repeats)


@main.command("conditions")
@click.option("--lines", type=int, default=20_000_000, show_default=True)
@click.option("--repeats", type=int, default=3, show_default=True)
def conditions_command(lines: int, repeats: int) -> None:
    """The command on order lines, with and without --where."""
    scripted.conditions(lines, repeats)


@main.command("in-process")
@only
@click.option("--mlxtend", is_flag=True, help="Time mlxtend too, which needs much memory.")
def in_process_command(names: tuple[str, ...], mlxtend: bool) -> None:
    """fpdist.mine beside pyfim and rusket."""
    in_process.mining(cases.chosen(names), mlxtend)


@main.command("pairs")
@only
def pairs_command(names: tuple[str, ...]) -> None:
    """Rules between two items, beside fastapriori."""
    pairs.rules(cases.chosen(names))


@main.command("sweep")
@only
def sweep_command(names: tuple[str, ...]) -> None:
    """fpdist.mine beside pyfim on many shapes of data, to find cliffs."""
    sweep.sweep(names)


@main.command("options")
def options_command() -> None:
    """Closed itemsets, refusals, top-k, segments and long CSV. Needs the public data."""
    options.compare()


@main.command("order-lines")
@click.option("--millions", type=int, default=20, show_default=True)
def order_lines_command(millions: int) -> None:
    """Order lines on Spark, as CSV and Parquet, beside the same baskets as arrays."""
    order_lines.on_spark(millions)


@main.command("features")
@click.argument("interfaces", nargs=-1, type=click.Choice(["in_process", "estimator", "command"]))
def features_command(interfaces: tuple[str, ...]) -> None:
    """How each feature's time and memory grow at ten times the size."""
    for interface in interfaces or ("in_process", "estimator", "command"):
        getattr(features, interface)()


@main.command("questions")
@click.argument("interfaces", nargs=-1, type=click.Choice(list(questions.INTERFACES)))
def questions_command(interfaces: tuple[str, ...]) -> None:
    """Significance, evaluate, compare, related, recommend and the report, at two sizes."""
    questions.growth(interfaces)


@main.command("scale")
@click.option("--millions", type=int, multiple=True, default=(1, 10), show_default=True)
@click.option("--shapes/--no-shapes", default=True, help="Also run inputs of awkward shapes.")
def scale_command(millions: tuple[int, ...], shapes: bool) -> None:
    """Large inputs under a 2 GB heap."""
    scale.under_limits(millions, shapes)


@main.command("trust")
@click.argument("engine", type=click.Choice(list(engines.ENGINES)))
@click.option("--millions", type=int, multiple=True, default=(1, 10), show_default=True)
def trust_command(engine: str, millions: tuple[int, ...]) -> None:
    """Significance, evaluate and the hit rate, beside mining and recommending."""
    trust.costs(engine, millions)


@main.command("customers")
@click.argument("engine", type=click.Choice(list(engines.ENGINES)))
@click.option("--baskets", type=int, default=200_000, show_default=True)
@click.option("--worker-memory-mb", type=int, default=1024, show_default=True)
@click.option("--repeats", type=int, default=1, show_default=True)
def customers_command(engine: str, baskets: int, worker_memory_mb: int, repeats: int) -> None:
    """Significance by customer beside that by basket, on so many baskets and ten times as many."""
    customers.costs(engine, baskets, worker_memory_mb, repeats)


@main.command()
@click.option("--mllib-count", type=int, default=1000, show_default=True)
def levels(mllib_count: int) -> None:
    """Three levels, beside pyfim and MLlib with the ancestors added. Needs the public data."""
    business.levels(mllib_count)


@main.command()
def values() -> None:
    """The command with and without --value-col. Needs the public data."""
    business.values()


@main.command("business")
@click.argument("engine", type=click.Choice(list(engines.ENGINES)))
def business_command(engine: str) -> None:
    """How levels, across and values grow at ten times the size."""
    business.growth(engine)


@main.command()
def rules() -> None:
    """What the rule stage shuffles. Needs the public data."""
    scale.rule_shuffles()


@main.command()
def groups() -> None:
    """The balance of the groups, and the volume of the shuffle."""
    scale.balance(cases.chosen(())[-2:])
    scale.shuffle(cases.chosen(())[-1])


if __name__ == "__main__":
    main()
