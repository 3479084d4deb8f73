"""A value that is computed when it is first needed."""

from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Lazy(Generic[T]):
    """Call it for the value. It is pickled as the value, so the function need not pickle."""

    def __init__(self, compute: Callable[[], T]) -> None:
        self._compute = cache(compute)

    @staticmethod
    def of(value: T) -> "Lazy[T]":
        """One that is known already."""
        return Lazy(lambda: value)

    def __call__(self) -> T:
        return self._compute()

    def __reduce__(self) -> tuple[Any, ...]:
        return Lazy.of, (self(),)
