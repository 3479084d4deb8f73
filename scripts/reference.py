"""Write the tables of docs/reference.md from the declarations: python scripts/reference.py."""

from collections.abc import Iterable
from pathlib import Path

from fpdist.cli.options.shared import flag
from fpdist.errors import camel_case
from fpdist.measures import FROM_BASKETS, MEASURES
from fpdist.settings import PARAMETERS

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"


def table(heading: str, rows: Iterable[Iterable[str]]) -> str:
    lines = [heading, "|---" * (heading.count("|") - 1) + "|"]
    return "\n".join([*lines, *(f"| {' | '.join(cells)} |" for cells in rows)])


def tables() -> list[str]:
    parameters = (
        (
            f"`{name}`<br>`{camel_case(name)}`<br>`{flag(name)}`",
            "" if parameter.default in (None, ()) else f"`{parameter.default}`",
            parameter.help,
        )
        for name, parameter in PARAMETERS.items()
    )
    measures = ((f"`{name}`", m.formula, m.range, m.edges) for name, m in MEASURES.items())
    return [
        table("| parameter | default | meaning |", parameters),
        table("| measure | formula | range | notable values |", measures),
        table("| measure | from the baskets |", ((f"`{n}`", f) for n, f in FROM_BASKETS.items())),
    ]


def updated(page: str) -> str:
    fresh = {text.partition("\n")[0]: text for text in tables()}
    return "\n\n".join(fresh.get(part.partition("\n")[0], part) for part in page.split("\n\n"))


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
