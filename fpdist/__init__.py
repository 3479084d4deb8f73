"""Frequent itemsets and association rules by parallel FP-growth, on Spark or in process."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from fpdist.errors import DataError, FpdistError, LimitError, UsageError
from fpdist.version import __version__

if TYPE_CHECKING:
    from fpdist.api import load
    from fpdist.explain.tree import tree
    from fpdist.inputs.frames import (
        baskets_from_attributes,
        baskets_from_long,
        baskets_from_one_hot,
    )
    from fpdist.inputs.sequences.frames import sequences_from_long
    from fpdist.ml.estimator import FPGrowth
    from fpdist.ml.model import FPGrowthModel
    from fpdist.ml.prefix_span import PrefixSpan
    from fpdist.result import Comparison, Result
    from fpdist.sequence_api import SequenceResult, mine_sequences
    from fpdist.signatures import compare, mine  # those of fpdist.api, with every keyword

# Loaded on first use, so that `mine` never imports PySpark and `--help` imports neither engine.
_HOMES = {
    "Comparison": "fpdist.result",
    "FPGrowth": "fpdist.ml.estimator",
    "FPGrowthModel": "fpdist.ml.model",
    "PrefixSpan": "fpdist.ml.prefix_span",
    "Result": "fpdist.result",
    "SequenceResult": "fpdist.sequence_api",
    "baskets_from_attributes": "fpdist.inputs.frames",
    "baskets_from_long": "fpdist.inputs.frames",
    "baskets_from_one_hot": "fpdist.inputs.frames",
    "compare": "fpdist.api",
    "load": "fpdist.api",
    "mine": "fpdist.api",
    "mine_sequences": "fpdist.sequence_api",
    "sequences_from_long": "fpdist.inputs.sequences.frames",
    "tree": "fpdist.explain.tree",
}

__all__ = [
    "Comparison",
    "DataError",
    "FPGrowth",
    "FPGrowthModel",
    "FpdistError",
    "LimitError",
    "PrefixSpan",
    "Result",
    "SequenceResult",
    "UsageError",
    "__version__",
    "baskets_from_attributes",
    "baskets_from_long",
    "baskets_from_one_hot",
    "compare",
    "load",
    "mine",
    "mine_sequences",
    "sequences_from_long",
    "tree",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'fpdist' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
