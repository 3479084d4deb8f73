"""Every mining parameter, declared once.

The estimator's Params, the command's options, the keywords of `fpdist.mine` and the reference
page all derive from `Settings`.
"""

import difflib
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from fpdist.errors import UsageError
from fpdist.measures import ALWAYS, FROM_BASKETS, MEASURES, SHORTHANDS, VALUES

DEFAULT_MIN_SUPPORT = 0.3
TARGETS = ("frequent", "closed", "maximal")


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    kind: type
    """The type of the value, or of each value if `many`. Items, of any type, are `object`."""
    help: str
    many: bool = False
    allowed: str = ""
    check: Callable[[Any], bool] = lambda value: True

    def clean(self, value: Any) -> Any:
        """The value in its declared type, or an error that says what is allowed."""
        if value is None:
            return self.default
        if not self.many:
            return self._clean_one(value)
        listed = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        values = tuple(map(self._clean_one, value if listed else [value]))
        return tuple(dict.fromkeys(values)) if self.kind is str else values

    def _clean_one(self, value: Any) -> Any:
        if hasattr(value, "item"):  # a NumPy scalar
            value = value.item()
        if self.kind in (int, float):
            fits = isinstance(value, numbers.Real) and not isinstance(value, bool)
            fits = fits and (self.kind is float or value % 1 == 0)
            value = self.kind(value) if fits else value
        else:
            fits = isinstance(value, self.kind) and value is not None
        if not (fits and self.check(value)):
            raise UsageError(f"`{self.name}` is {value!r}, but must be {self.allowed}.")
        return value


def _declare(default: Any, kind: type, help: str, **rules: Any) -> Any:
    return field(default=default, metadata={"kind": kind, "help": help, **rules})


def _count(default: int | None, help: str, least: int = 1) -> Any:
    allowed = f"a whole number from {least} to 2^60"
    return _declare(default, int, help, allowed=allowed, check=lambda n: least <= n <= 2**60)


def _share(default: float | None, help: str) -> Any:
    return _declare(default, float, help, allowed="from 0 to 1", check=lambda p: 0 <= p <= 1)


def _items(help: str) -> Any:
    return _declare((), object, help, many=True, allowed="a list of items")


def _column(help: str) -> Any:
    return _declare(None, str, help, allowed="a column's name")


def _columns(help: str) -> Any:
    return _declare((), str, help, many=True, allowed="a column's name")


@dataclass(frozen=True)
class Settings:
    """What to mine. None, like leaving a parameter out, means its default."""

    min_support: float | None = _declare(
        None,
        float,
        "The least share of baskets that must hold an itemset. "
        f"In Python it is {DEFAULT_MIN_SUPPORT} unless `min_count` or `top_k` is given.",
        allowed="above 0 and at most 1. For a minimum count of baskets, use `min_count`",
        check=lambda share: 0 < share <= 1,
    )
    min_count: int | None = _count(None, "The least number of baskets that must hold an itemset.")
    top_k: int | None = _count(None, "Keep the K most frequent itemsets, and ties with the K-th.")
    target: str = _declare(
        "frequent",
        str,
        "Which itemsets to report: frequent, closed or maximal.",
        allowed="frequent, closed or maximal",
        check=TARGETS.__contains__,
    )
    min_length: int = _count(1, "The fewest items in an itemset.")
    max_length: int | None = _count(None, "The most items in an itemset.")
    exclude_items: tuple[Any, ...] = _items("Items to drop from every basket.")
    include_items: tuple[Any, ...] = _items("Report only itemsets with one of these items.")

    min_confidence: float = _share(0.8, "The least confidence of a rule.")
    min_lift: float | None = _declare(
        None, float, "The least lift of a rule.", allowed="0 or more", check=lambda lift: lift >= 0
    )
    max_p_value: float | None = _share(None, "The largest p-value of a rule (one-sided Fisher).")
    significance: float | None = _declare(
        None,
        float,
        "Keep only rules that beat chance: without any association, the chance of any rule at all "
        "is at most this, such as 0.05.",
        allowed="above 0 and at most 1",
        check=lambda alpha: 0 < alpha <= 1,
    )
    max_consequent_length: int = _count(1, "The most items in a rule's consequent.")
    antecedent_items: tuple[Any, ...] = _items("The only items that an antecedent may hold.")
    consequent_items: tuple[Any, ...] = _items("The only items that a consequent may hold.")
    prune_redundant: bool = _declare(
        False,
        bool,
        "Drop a rule if part of its antecedent predicts the consequent at least as well.",
        allowed="true or false",
    )
    measures: tuple[str, ...] = _declare(
        (),
        str,
        "More columns for the rules, such as adjusted_lift, leverage, counts or all.",
        many=True,
        allowed="one of " + ", ".join([*MEASURES, *FROM_BASKETS, *SHORTHANDS]),
        check=lambda name: name in {*MEASURES, *FROM_BASKETS, *SHORTHANDS},
    )

    item_key: str | None = _column(
        "The column of `item_info` that holds the items. By default the one named like "
        "`item_col`, else item, else the first."
    )
    name_cols: tuple[str, ...] = _columns("Columns of `item_info` that make an item's name.")
    levels: tuple[str, ...] = _columns(
        "Columns of `item_info` to mine in place of the items. Its key stands for the items."
    )
    across: str | None = _column(
        "A column of `item_info`. Items that share a value of it are never in one itemset."
    )
    value_col: str | None = _column("The column with each order line's value, such as its revenue.")

    segment_cols: tuple[str, ...] = _columns("Mine each value of these columns apart.")
    weight_col: str | None = _column("The column with the times that a basket counts.")
    max_basket_size: int | None = _count(None, "Leave out baskets with more distinct items.")

    max_itemsets: int = _count(100_000_000, "Stop with an error past this many itemsets.")
    max_rules: int = _count(100_000_000, "Stop with an error past this many rules.")
    num_partitions: int | None = _count(
        None, "The number of item groups. By default it follows the data and the cluster."
    )
    worker_memory_mb: int = _count(
        1024, "The memory, in MiB, that the work of one Python worker is sized to fit.", least=512
    )

    def __post_init__(self) -> None:
        for name, parameter in PARAMETERS.items():
            object.__setattr__(self, name, parameter.clean(getattr(self, name)))
        if self.top_k and self.target == "maximal":
            raise UsageError(
                "`top_k` cannot choose among maximal itemsets, since what is maximal depends on "
                "the threshold. Give `min_support` or `min_count`, or set `target` to closed."
            )
        if self.target != "frequent" and (len(self.levels) > 1 or self.across):
            raise UsageError(
                f"`target` cannot be {self.target} with several `levels` or with `across`, which "
                "rule out the supersets that it would be judged by. Leave `target` out."
            )
        if not self.value_col and (valued := set(self.measures) & set(VALUES)):
            raise UsageError(f"The measure {min(valued)} needs `value_col`.")
        taken = {"items", "item", "min_count", "antecedent", "consequent", *MEASURES}
        taken |= set(self.basket_measures)
        for name in self.segment_cols:
            if name.lower() in taken:
                raise UsageError(
                    f"`segment_cols` names {name!r}, which is a column of the result. Rename it."
                )
        if self.max_length and self.max_length < self.min_length:
            raise UsageError("`min_length` is above `max_length`, so nothing could be found.")

    @classmethod
    def of(cls, values: Mapping[str, Any], other_names: Iterable[str] = ()) -> "Settings":
        """A mistyped name may also have meant one of the caller's `other_names`."""
        for name in values.keys() - PARAMETERS.keys():
            near = difflib.get_close_matches(name, {*PARAMETERS, *other_names}, n=1)
            hint = f"Did you mean `{near[0]}`?" if near else "help(fpdist.mine) lists them."
            raise UsageError(f"There is no parameter {name!r}. {hint}")
        return cls(**values)

    @property
    def support_floor(self) -> float:
        """The minimum support that applies."""
        if self.min_support is None:
            return 0.0 if self.min_count or self.top_k else DEFAULT_MIN_SUPPORT
        return self.min_support

    @property
    def measure_columns(self) -> tuple[str, ...]:
        named = (name for given in self.measures for name in SHORTHANDS.get(given, [given]))
        return tuple(dict.fromkeys([*ALWAYS, *named, *(VALUES if self.value_col else ())]))

    @property
    def basket_measures(self) -> tuple[str, ...]:
        """The measures for which the rules are counted in the baskets again, shown or not."""
        if self.value_col:
            return tuple(FROM_BASKETS)
        return ("adjusted_lift",) if self.significance or "adjusted_lift" in self.measures else ()

    @property
    def is_constrained(self) -> bool:
        """Whether itemsets that rules draw counts from may go unreported."""
        lists = self.include_items or self.antecedent_items or self.consequent_items
        return bool(lists) or self.min_length > 2

    @property
    def keeps_subsets(self) -> bool:
        """Whether every subset of a reported itemset is reported too, single items aside."""
        return self.target == "frequent" and not self.is_constrained


PARAMETERS = {f.name: Parameter(f.name, f.default, **f.metadata) for f in fields(Settings)}
ITEM_OPTIONS = [name for name, parameter in PARAMETERS.items() if parameter.kind is object]
