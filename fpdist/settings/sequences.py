"""Every parameter of mining sequences, declared once for all the ways in."""

from dataclasses import dataclass, replace
from typing import Any

from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEM, SUPPORT
from fpdist.errors import UsageError
from fpdist.settings import Settings
from fpdist.settings.declare import Declared, count, declare, same_as
from fpdist.settings.durations import Span, as_span, check_fits, length_of

DEFAULT_MIN_SUPPORT = 0.1  # as in MLlib
# The columns that results of sequences have, beside those of `fpdist.columns`.
SEQUENCE, SEQUENCES, CONFIDENCE, LIFT = "sequence", "sequences", "confidence", "lift"
MEDIAN_GAP, REVERSE_FREQ = "median_gap", "reverse_freq"
# What the times of an input can be. The miner holds real ones as microseconds.
REAL_TIMES, NUMBERS, POSITIONS = "real", "numbers", "positions"
SPANS = ("min_gap", "max_gap", "window")
RESULT_COLUMNS = {
    *(SEQUENCE, FREQ, SUPPORT, ANTECEDENT, CONSEQUENT, CONFIDENCE, LIFT, MEDIAN_GAP, REVERSE_FREQ),
    *(ITEM, SEQUENCES, "min_count"),
}
# The parameters by which items are counted, as they are for itemsets.
_OF_ITEMS = (
    *("min_count", "top_k", "exclude_items", "include_items", "consequent_items"),
    *("item_key", "name_cols", "levels", "segment_cols", "worker_memory_mb"),
)
_SPAN: dict[str, Any] = {
    "allowed": "a duration such as 90s, 30m, 12h or 7d, or a number from 0 up",
    "check": lambda value: as_span(value) is not None,
}


@dataclass(frozen=True)
class SequenceSettings(Declared):
    min_support: float | None = same_as(
        Settings,
        "min_support",
        help="The least share of sequences that must hold a pattern. In Python it is "
        f"{DEFAULT_MIN_SUPPORT} unless `min_count` or `top_k` is given.",
        allowed="above 0 and at most 1. For a minimum count of sequences, use `min_count`",
    )
    min_count: int | None = count(None, "The least number of sequences that must hold a pattern.")
    top_k: int | None = count(None, "Keep the K most frequent patterns, and ties with the K-th.")
    target: str = declare(
        "frequent",
        str,
        "Which patterns to report: frequent or closed.",
        allowed="frequent or closed",
        check=("frequent", "closed").__contains__,
    )
    min_length: int = count(1, "The fewest items in a pattern.")
    max_length: int | None = count(None, "The most items in a pattern.")
    max_step_size: int | None = count(None, "The most items in a step of a pattern. 1 gives paths.")

    min_gap: str | float | None = declare(
        None,
        object,
        "The least time between neighbouring steps: a duration such as 90s, 30m, 12h or 7d, or a "
        "number where times are numbers or positions.",
        **_SPAN,
    )
    max_gap: str | float | None = declare(
        None,
        object,
        "The most time between neighbouring steps: a duration such as 7d, or a number.",
        **_SPAN,
    )
    window: str | float | None = declare(
        None, object, "The most time from the first step to the last, like `min_gap`.", **_SPAN
    )

    exclude_items: tuple[Any, ...] = same_as(
        Settings, "exclude_items", help="Items to drop from every sequence."
    )
    include_items: tuple[Any, ...] = same_as(
        Settings, "include_items", help="Report only patterns with one of these items."
    )
    min_confidence: float = same_as(Settings, "min_confidence", default=0.1)
    consequent_items: tuple[Any, ...] = same_as(
        Settings, "consequent_items", help="The only items that a rule's last step may hold."
    )

    item_key: str | None = same_as(Settings, "item_key")
    name_cols: tuple[str, ...] = same_as(Settings, "name_cols")
    levels: tuple[str, ...] = same_as(
        Settings, "levels", help="One column of `item_info` to mine in place of the items."
    )
    segment_cols: tuple[str, ...] = same_as(Settings, "segment_cols")

    max_patterns: int = count(100_000_000, "Stop with an error past this many patterns.")
    num_partitions: int | None = count(
        None, "The number of groups of prefixes. By default it follows the data and the cluster."
    )
    worker_memory_mb: int = same_as(Settings, "worker_memory_mb")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, span in self.spans.items():
            object.__setattr__(self, name, as_span(span))
        if self.target == "closed" and (self.spans or self.max_step_size):
            raise UsageError(
                f"`target` cannot be closed with `{[*self.spans, 'max_step_size'][0]}`, which "
                "changes what it means for one pattern to contain another. Leave one of them out."
            )
        if self.max_length and self.max_length < self.min_length:
            raise UsageError("`min_length` is above `max_length`, so no pattern could be found.")
        if len(self.levels) > 1:
            raise UsageError("`levels` names several columns, but sequences are mined at one.")
        for name in self.segment_cols:
            if name.lower() in RESULT_COLUMNS:
                raise UsageError(f"`segment_cols` names {name!r}, as the result does. Rename it.")
        for name in self.spans.keys() - {"min_gap"} if self.min_gap else ():
            least, most = self.spans["min_gap"], self.spans[name]
            if type(least) is type(most) and length_of(least) > length_of(most):
                raise UsageError(f"`min_gap` is above `{name}`, so no step could follow another.")

    @property
    def spans(self) -> dict[str, Span]:
        """Those of the gaps and the window that are given."""
        return {name: getattr(self, name) for name in SPANS if getattr(self, name) is not None}

    def check_spans(self, real_times: bool) -> None:
        """Durations go with dates and times, and bare numbers with numbers and positions."""
        for name, span in self.spans.items():
            check_fits(name, span, real_times)

    @property
    def of_items(self) -> Settings:
        """For counting the items, which takes each sequence for one basket."""
        is_default = self.min_support is None and not (self.min_count or self.top_k)
        min_support = DEFAULT_MIN_SUPPORT if is_default else self.min_support
        return Settings(min_support=min_support, **{n: getattr(self, n) for n in _OF_ITEMS})

    def with_items_of(self, settings: Settings) -> "SequenceSettings":
        """With the items and columns as `settings` spells them."""
        return replace(self, **{name: getattr(settings, name) for name in _OF_ITEMS})

    @property
    def keeps_subsequences(self) -> bool:
        """Whether all that a reported pattern contains is reported too."""
        narrowed = self.max_gap is not None or self.include_items or self.min_length > 1
        return self.target == "frequent" and not narrowed
