"""The reading options of sequences: those of any table, and the columns that make a sequence."""

from dataclasses import dataclass, field, fields
from typing import Any, cast

from fpdist.errors import UsageError
from fpdist.inputs.recipe import OPTIONS, Recipe, Scope


def _column(help: str, default: Any = None) -> Any:
    return field(default=default, metadata={"scope": Scope.LAYOUT, "help": help, "kind": str})


@dataclass(frozen=True)
class SequenceRecipe(Recipe):
    customer_col: str | None = _column(
        "With a row per event, the column that tells whose it is: a customer, a visit or a case."
    )
    time_col: str | None = _column(
        "The column of times: dates, times or numbers. Beside `sequence_col`, it holds an array "
        "with a time for each step."
    )
    item_col: str | None = _column(
        "With a row per event, the column that holds its item, or an array of items."
    )
    basket_cols: tuple[str, ...] = _column(
        "With a row per event, a column that identifies a basket. All the lines of a basket take "
        "its earliest time.",
        default=(),
    )
    sequence_col: str | None = _column(
        "With a row per sequence, the column with its array of steps. By default 'sequence', or "
        "the only array."
    )

    @classmethod
    def of(cls, path: str = "", /, **keywords: Any) -> "SequenceRecipe":
        return cast(SequenceRecipe, super().of(path, **keywords))

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.time_col, int):  # a position, in a file without a header
            object.__setattr__(self, "time_col", str(self.time_col))
        if not self.has_events:
            return
        if self.sequence_col is not None:
            raise UsageError(
                "`sequence_col` is for a row per sequence, and `customer_col`, `item_col` and "
                "`basket_col` are for a row per event. Give one kind."
            )
        needed = ("customer_col", "time_col", "item_col")
        for name in (name for name in needed if getattr(self, name) is None):
            raise UsageError(
                f"A row per event needs `customer_col`, `time_col` and `item_col`. Give `{name}`."
            )

    @property
    def has_events(self) -> bool:
        """Whether a row is an event, and not a whole sequence."""
        return bool(self.basket_cols) or (self.customer_col, self.item_col) != (None, None)

    @property
    def columns_by_option(self) -> dict[str, tuple[str, ...]]:
        own = {"time_col": self.time_col, "sequence_col": self.sequence_col}
        return super().columns_by_option | {name: (c,) for name, c in own.items() if c is not None}


_FIELDS = {each.name: each for each in fields(SequenceRecipe)}
COLUMN_OPTIONS = [
    _FIELDS[name]
    for name in ("customer_col", "time_col", "item_col", "basket_cols", "sequence_col")
]
SHARED_OPTIONS = [
    each for each in OPTIONS if each.metadata["scope"] != Scope.LAYOUT or each.name == "fill_down"
]
"""These mean what they do for baskets."""
READING_OPTIONS = [*COLUMN_OPTIONS, *SHARED_OPTIONS]
