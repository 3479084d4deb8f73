"""Which itemsets the search looks for. To change any of these, the baskets are mined again."""

from dataclasses import dataclass
from typing import Any

from fpdist.errors import UsageError
from fpdist.settings.declare import Declared, Trait, count, declare, items

DEFAULT_MIN_SUPPORT = 0.3
TARGETS = ("frequent", "closed", "maximal")


@dataclass(frozen=True)
class SearchSettings(Declared):
    min_support: float | None = declare(
        None,
        float,
        "The least share of baskets that must hold an itemset. "
        f"In Python it is {DEFAULT_MIN_SUPPORT} unless `min_count` or `top_k` is given.",
        allowed="above 0 and at most 1. For a minimum count of baskets, use `min_count`",
        check=lambda share: 0 < share <= 1,
    )
    min_count: int | None = count(None, "The least number of baskets that must hold an itemset.")
    top_k: int | None = count(None, "Keep the K most frequent itemsets, and ties with the K-th.")
    target: str = declare(
        "frequent",
        str,
        "Which itemsets to report: frequent, closed or maximal.",
        allowed="frequent, closed or maximal",
        check=TARGETS.__contains__,
    )
    min_length: int = count(1, "The fewest items in an itemset.")
    max_length: int | None = count(None, "The most items in an itemset.")
    exclude_items: tuple[Any, ...] = items("Items to drop from every basket.")
    include_items: tuple[Any, ...] = items(
        "Report only itemsets with one of these items.", Trait.CONSTRAINT
    )

    # The shape of a rule is the search's concern: it skips the itemsets that could make none.
    antecedent_items: tuple[Any, ...] = items(
        "The only items that an antecedent may hold.", Trait.CONSTRAINT
    )
    consequent_items: tuple[Any, ...] = items(
        "The only items that a consequent may hold.", Trait.CONSTRAINT
    )
    max_consequent_length: int = count(1, "The most items in a rule's consequent.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top_k and self.target == "maximal":
            raise UsageError(
                "`top_k` cannot choose among maximal itemsets, since what is maximal depends on "
                "the threshold. Give `min_support` or `min_count`, or set `target` to closed."
            )
        if self.max_length and self.max_length < self.min_length:
            raise UsageError("`min_length` is above `max_length`, so nothing could be found.")

    @property
    def support_floor(self) -> float:
        """The minimum support that applies."""
        if self.min_support is None:
            return 0.0 if self.min_count or self.top_k else DEFAULT_MIN_SUPPORT
        return self.min_support

    @property
    def restricts_sides(self) -> bool:
        """Whether some items may stand on only one side of a rule, or on neither."""
        return bool(self.antecedent_items or self.consequent_items)

    @property
    def is_constrained(self) -> bool:
        """Whether itemsets that rules draw counts from may go unreported."""
        return bool(self.include_items) or self.restricts_sides or self.min_length > 2

    @property
    def keeps_subsets(self) -> bool:
        """Whether every subset of a reported itemset is reported too, single items aside."""
        return self.target == "frequent" and not self.is_constrained
