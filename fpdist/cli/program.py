"""The group of commands, and what they all do with a failure."""

from typing import Any

import click

from fpdist.cli.commands.compare import compare
from fpdist.cli.commands.evaluate import evaluate
from fpdist.cli.commands.mine import mine
from fpdist.cli.commands.recommend import recommend
from fpdist.cli.commands.related import related
from fpdist.cli.commands.report import report
from fpdist.cli.commands.tree import tree
from fpdist.cli.failure import EXIT_CODES_HELP, reported
from fpdist.version import __version__


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        with reported(context):
            return super().invoke(context)


@click.group(
    cls=_Commands,
    commands=[mine, evaluate, compare, recommend, related, report, tree],
    epilog=EXIT_CODES_HELP,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="fpdist")
def main() -> None:
    """Frequent itemsets and association rules by parallel FP-growth, on Spark or in process."""
