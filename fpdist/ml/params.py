"""Spark ML Params, with their getters and setters, made from the declared parameters."""

from collections.abc import Callable, Iterable
from typing import Any

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasPredictionCol

from fpdist.errors import camel_case, spell
from fpdist.settings import DEFAULT_MIN_SUPPORT, PARAMETERS, Settings


class FPGrowthParams(HasPredictionCol):
    itemsCol: Param[str] = Param(
        Params._dummy(), "itemsCol", "The column of baskets: an array.", TypeConverters.toString
    )

    def __init__(self) -> None:
        super().__init__()
        defaults = {camel_case(name): p.default for name, p in PARAMETERS.items()}
        defaults |= {"minSupport": DEFAULT_MIN_SUPPORT, "itemsCol": "items"}
        self._setDefault(**{name: value for name, value in defaults.items() if value is not None})

    def getItemsCol(self) -> str:
        return self.getOrDefault(self.itemsCol)

    def _values(self) -> dict[str, Any]:
        """Only those that were set: a minSupport that was not does not always apply."""
        return {
            n: self.getOrDefault(camel_case(n)) for n in PARAMETERS if self.isSet(camel_case(n))
        }

    def _adopt(self, settings: Settings) -> None:
        given = {name: getattr(settings, name) for name in PARAMETERS}
        self._set(**{camel_case(n): v for n, v in given.items() if v != PARAMETERS[n].default})


def _accessor(verb: str, name: str) -> str:
    return verb + name[0].upper() + name[1:]


def _declare(name: str, doc: str, convert: Callable[[Any], Any]) -> None:
    def get(self: Params) -> Any:
        return self.getOrDefault(name) if self.isDefined(name) else None

    get.__doc__ = doc
    setattr(FPGrowthParams, name, Param(Params._dummy(), name, doc, convert))
    setattr(FPGrowthParams, _accessor("get", name), get)


def add_setters(cls: type, names: Iterable[str]) -> None:
    def setter(name: str) -> Callable[[Params, Any], Params]:
        return lambda self, value: self._set(**{name: value})

    for name in map(camel_case, [*names, "items_col", "prediction_col"]):
        setattr(cls, _accessor("set", name), setter(name))


def _listed(value: Any) -> list[Any]:
    return (
        list(value)
        if isinstance(value, Iterable) and not isinstance(value, str | bytes)
        else [value]
    )


# As in MLlib, a value's type is checked when it is set, and its range by `fit`.
_CONVERTERS: dict[type, Callable[[Any], Any]] = {
    float: TypeConverters.toFloat,
    int: TypeConverters.toInt,
    bool: TypeConverters.toBoolean,
    str: TypeConverters.toString,
}
for _parameter in PARAMETERS.values():
    _convert = _listed if _parameter.many else _CONVERTERS[_parameter.kind]
    _declare(camel_case(_parameter.name), spell(_parameter.help, camel_case), _convert)
