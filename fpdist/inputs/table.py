"""What every kind of source is read into."""

from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame

from fpdist.inputs.layout import Layout, Roles


@dataclass(frozen=True)
class Request:
    """The parts that the user has given to columns."""

    layout: Layout
    segment_cols: tuple[str, ...]
    weight_col: str | None


@dataclass(frozen=True)
class Table:
    frame: DataFrame
    """The rows that meet the source's condition."""
    roles: Roles
    details: dict[str, Any] = field(default_factory=dict)
    """What was found out about the source, for the record of the run."""
    names: DataFrame | None = None
    """The names of items that the source itself gives."""
