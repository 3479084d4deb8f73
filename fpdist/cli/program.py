"""The group of commands, and what they all do with a failure."""

from pkgutil import resolve_name
from typing import Any

import click

from fpdist.cli.commands.report import report
from fpdist.cli.commands.tree import tree
from fpdist.cli.failure import EXIT_CODES_HELP, reported
from fpdist.store.kinds import KINDS, Kind
from fpdist.version import __version__


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        with reported(context):
            return super().invoke(context)


def _command_of(kind: Kind) -> Any:
    """The command that writes a kind of result: `related` is `related` in commands/related.py."""
    return resolve_name(f"fpdist.cli.commands.{kind.command}:{kind.command}")


@click.group(
    cls=_Commands,
    commands=[*map(_command_of, KINDS), report, tree],
    epilog=EXIT_CODES_HELP,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="fpdist")
def main() -> None:
    """Frequent itemsets and association rules by parallel FP-growth, on Spark or in process."""
