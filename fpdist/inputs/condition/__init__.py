"""The `where` condition: Spark SQL, parsed by sqlglot and evaluated by Arrow where it can be."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import pyarrow as pa

from fpdist.errors import UsageError
from fpdist.inputs.cells import Values
from fpdist.inputs.layout import list_columns
from fpdist.inputs.options import Source

if TYPE_CHECKING:
    from fpdist.inputs.table import Table

Evaluate: TypeAlias = Callable[[pa.Table], Values]


@dataclass(frozen=True)
class Condition:
    text: str
    columns: Sequence[str]
    """Those of the table that it mentions."""
    table_columns: Sequence[str]
    unknown: Sequence[str]
    """Names that are no columns. Spark may still know them, like _metadata."""
    parts: Sequence[Evaluate] | None
    """What AND joins, unless Arrow cannot evaluate it all."""
    converts: bool
    """Whether it reads some text as numbers or dates, which Spark would do less carefully."""
    for_the_source: Sequence[str]
    """Conditions that every row which meets it also meets, and that need no conversion."""
    inputs: Mapping[str, Evaluate]
    over_inputs: str
    """The text, with a name from `inputs` in the place of each column."""

    @property
    def runs_on_arrow(self) -> bool:
        return self.parts is not None

    def filter(self, rows: pa.Table) -> pa.Table:
        """Each part sees only the rows that those before it have kept."""
        for part in self.parts or ():
            rows = rows.filter(part(rows))
        return rows

    def refuse_unknown_columns(self) -> None:
        if self.unknown:
            raise not_valid(f"There is no column {self.unknown[0]!r}.", self.table_columns)


def parse_condition(
    source: Source, table: "Table", tidy: Callable[[pa.Table], pa.Table] = lambda rows: rows
) -> Condition:
    from fpdist.inputs.condition.compiler import compile_condition  # sqlglot is slow to import

    return compile_condition(source, table, tidy)


def runs_on_arrow(source: Source, table: "Table | None") -> bool:
    """False only if Spark could do better. Without a table, every column is text."""
    from fpdist.inputs.condition.compiler import columns_of_text

    with suppress(UsageError):
        condition = parse_condition(source, table or columns_of_text(str(source.where)))
        return condition.runs_on_arrow or bool(condition.unknown)
    return True


def not_valid(cause: str, columns: Sequence[str]) -> UsageError:
    return UsageError(
        f"`where` is not a valid condition: {cause} {list_columns(columns)} Text goes in single "
        "quotes, and a column's name with spaces in backticks."
    )
