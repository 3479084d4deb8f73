"""How a parameter is declared: its default, its help, the values it allows, and its traits.

A group of parameters is a frozen dataclass that derives from `Declared`, and whose fields are made
by the functions here.
"""

import difflib
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import Flag, auto
from functools import cache
from typing import Any, TypeVar

from fpdist.errors import UsageError

Group = TypeVar("Group", bound="Declared")


class Trait(Flag):
    """What kind of option a parameter is. Other modules ask for a trait, and list no names."""

    NONE = 0
    RULE_FILTER = auto()
    """It drops rules, and leaves the itemsets as they are."""
    CHANGEABLE = auto()
    """A mined model can take another value of it without mining again."""
    NEEDS_BASKETS = auto()
    """Its rules are counted in the baskets again, which a loaded model lacks."""
    BASKET_COLUMN = auto()
    """It names columns of the baskets."""
    ITEM_TABLE_COLUMN = auto()
    """It names columns of the item table, `item_info`."""
    ITEM_LIST = auto()
    """It lists items."""
    CONSTRAINT = auto()
    """It narrows which items a reported itemset may hold together."""


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any
    kind: type
    """The type of the value, or of each value if `many`. Items, of any type, are `object`."""
    help: str
    many: bool = False
    allowed: str = ""
    """Ends the sentence "It must be ...", for a value that fails its type or its `check`."""
    check: Callable[[Any], bool] = lambda value: True
    traits: Trait = Trait.NONE

    def clean(self, value: Any) -> Any:
        """The value in its declared type, or an error that says what is allowed."""
        if value is None:
            return self.default
        if not self.many:
            return self._clean_one(value)
        is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        values = tuple(map(self._clean_one, value if is_list else [value]))
        return tuple(dict.fromkeys(values)) if self.kind is str else values

    def _clean_one(self, value: Any) -> Any:
        if hasattr(value, "item"):  # a NumPy scalar
            value = value.item()
        if self.kind in (int, float):
            is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
            fits = is_number and (self.kind is float or value % 1 == 0)
            value = self.kind(value) if fits else value
        else:
            fits = isinstance(value, self.kind) and value is not None
        if not (fits and self.check(value)):
            raise UsageError(f"`{self.name}` is {value!r}, but must be {self.allowed}.")
        return value


@dataclass(frozen=True)
class Declared:
    """Parameters, checked as they are set. None, like leaving one out, means its default.

    A subclass checks how its parameters go together in `__post_init__`, after calling this one.
    """

    def __post_init__(self) -> None:
        for name, parameter in self.parameters().items():
            object.__setattr__(self, name, parameter.clean(getattr(self, name)))

    @classmethod
    def of(cls: type[Group], values: Mapping[str, Any], other_names: Iterable[str] = ()) -> Group:
        """A mistyped name may also have meant one of the caller's `other_names`."""
        for name in values.keys() - cls.parameters().keys():
            near = difflib.get_close_matches(name, {*cls.parameters(), *other_names}, n=1)
            hint = f"Did you mean `{near[0]}`?" if near else "The function's help() lists them."
            raise UsageError(f"There is no parameter {name!r}. {hint}")
        return cls(**values)

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        return {f.name: Parameter(f.name, f.default, **f.metadata) for f in fields(cls)}

    @classmethod
    def options(cls, trait: Trait) -> tuple[str, ...]:
        """The names of the parameters with this trait, in the order of their declarations."""
        return tuple(name for name, p in cls.parameters().items() if trait in p.traits)

    def given(self, trait: Trait) -> tuple[str, ...]:
        """The names of the parameters with this trait that are not at their defaults."""
        declared = self.parameters()
        return tuple(n for n in self.options(trait) if getattr(self, n) != declared[n].default)


def declare(default: Any, kind: type, help: str, **rest: Any) -> Any:
    """A field. The `rest` are the other fields of `Parameter`."""
    return field(default=default, metadata={"kind": kind, "help": help, **rest})


def same_as(group: type[Declared], name: str, **changes: Any) -> Any:
    """A field that is declared as in another group, but for the changes, such as its `help`."""
    declaration = vars(group.parameters()[name]) | changes
    del declaration["name"]
    return declare(**declaration)


def count(default: int | None, help: str, least: int = 1, traits: Trait = Trait.NONE) -> Any:
    return declare(
        default,
        int,
        help,
        allowed=f"a whole number from {least} to 2^60",
        check=lambda number: least <= number <= 2**60,
        traits=traits,
    )


def share(default: float | None, help: str, traits: Trait = Trait.NONE) -> Any:
    return declare(
        default, float, help, allowed="from 0 to 1", check=lambda p: 0 <= p <= 1, traits=traits
    )


def items(help: str, traits: Trait = Trait.NONE) -> Any:
    return declare(
        (), object, help, many=True, allowed="a list of items", traits=traits | Trait.ITEM_LIST
    )


def column(help: str, traits: Trait) -> Any:
    return declare(None, str, help, allowed="a column's name", traits=traits)


def columns(help: str, traits: Trait) -> Any:
    return declare((), str, help, many=True, allowed="a column's name", traits=traits)
