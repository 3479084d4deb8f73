"""Compiling kernels, or loading them from the cache, before a run needs them."""

from fpdist.local.api import mine
from fpdist.settings import Settings


def warm(settings: Settings, rules: bool = True) -> None:
    """Mine two tiny baskets in the way that these settings will."""
    target = "frequent" if settings.keeps_subsets else "closed"
    wants_p = settings.max_p_value is not None or "p_value" in settings.measure_columns
    result = mine([["a", "b"], ["a"]], min_count=1, target=target, measures=["p_value"] * wants_p)
    _ = result.rules if rules else result.itemsets
