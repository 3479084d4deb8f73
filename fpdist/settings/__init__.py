"""Every mining parameter, declared once, in the part that it governs.

`Settings` is all four parts in one value, with flat keywords. The estimator's Params, the command's
options, the keywords of `fpdist.mine` and the reference page derive from it. A function that needs
only one part asks for that part's class.
"""

from dataclasses import dataclass

from fpdist.columns import ADJUSTED_LIFT, ANTECEDENT, CONSEQUENT, CUSTOMERS, ITEM, ITEMS
from fpdist.errors import UsageError
from fpdist.measures import ALWAYS, MEASURES, SHORTHANDS, VALUES
from fpdist.settings.declare import Parameter, Trait
from fpdist.settings.items import ItemSettings
from fpdist.settings.resources import ResourceSettings
from fpdist.settings.rules import RuleSettings
from fpdist.settings.search import DEFAULT_MIN_SUPPORT, TARGETS, SearchSettings

__all__ = [
    "DEFAULT_MIN_SUPPORT",
    "ITEM_OPTIONS",
    "PARAMETERS",
    "TARGETS",
    "ItemSettings",
    "Parameter",
    "ResourceSettings",
    "RuleSettings",
    "SearchSettings",
    "Settings",
    "Trait",
]


@dataclass(frozen=True)
class Settings(ResourceSettings, ItemSettings, RuleSettings, SearchSettings):
    """What to mine. The fields come in the reverse order of these classes, so the search leads."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.target != "frequent" and (len(self.levels) > 1 or self.across):
            raise UsageError(
                f"`target` cannot be {self.target} with several `levels` or with `across`, which "
                "rule out the supersets that it would be judged by. Leave `target` out."
            )
        if not self.value_col and (of_values := set(self.measures) & set(VALUES)):
            raise UsageError(f"The measure {min(of_values)} needs `value_col`.")
        if not self.customer_col and self.min_customers:
            raise UsageError("`min_customers` needs `customer_col`, the column with the customers.")
        if not self.customer_col and CUSTOMERS in self.measures:
            raise UsageError(f"The measure {CUSTOMERS} needs `customer_col`.")
        taken = {ITEMS, ITEM, "min_count", ANTECEDENT, CONSEQUENT, *MEASURES, *self.basket_measures}
        for name in self.segment_cols:
            if name.lower() in taken:
                raise UsageError(
                    f"`segment_cols` names {name!r}, which is a column of the result. Rename it."
                )

    @property
    def measure_columns(self) -> tuple[str, ...]:
        """The measures that a table of rules shows."""
        named = (name for given in self.measures for name in SHORTHANDS.get(given, [given]))
        return tuple(dict.fromkeys([*ALWAYS, *named, *self._measures_of_columns]))

    @property
    def basket_measures(self) -> tuple[str, ...]:
        """The measures for which the rules are counted in the baskets again, shown or not."""
        by_size = self.significance or self.value_col or ADJUSTED_LIFT in self.measures
        return (*([ADJUSTED_LIFT] if by_size else []), *self._measures_of_columns)

    @property
    def _measures_of_columns(self) -> tuple[str, ...]:
        """Those that come with naming a column, without being asked for."""
        return (*(VALUES if self.value_col else ()), *([CUSTOMERS] if self.customer_col else []))


PARAMETERS = Settings.parameters()
ITEM_OPTIONS = Settings.options(Trait.ITEM_LIST)
