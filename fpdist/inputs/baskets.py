"""What the reader hands to the miner."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from fpdist.engine.dataset import Dataset


@dataclass(frozen=True)
class Baskets:
    batches: Dataset[pa.RecordBatch]
    """A row per basket, under the names in `fpdist.columns`. Items may be dictionary-encoded."""
    schema: pa.Schema
    """That of the batches, with plain types."""
    segment_cols: tuple[str, ...]
    """As the input spells them, like `weight_col` and `key_cols`."""
    weight_col: str | None
    key_cols: tuple[str, ...]
    """The columns that identify a basket, if they were to be kept."""
    names: pa.Table | None
    """The columns item and name, with a row per item."""
    description: dict[str, Any]
    """What is read and how, for run.json. It holds no secrets."""
    files: tuple[str, ...] = ()
    """Those that are read: absolute paths in process, and URIs on Spark."""
    value_col: str | None = None
    customer_col: str | None = None
    doubts_trailing_zeros: bool = False
    """Whether the items 12 and 12.0 may be one, so that to find both is an error."""
