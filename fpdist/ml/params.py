"""Spark ML Params, with their getters and setters, made from the declared parameters."""

from collections.abc import Callable, Iterable
from typing import Any

from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasPredictionCol

from fpdist.errors import camel_case, spell
from fpdist.settings import DEFAULT_MIN_SUPPORT, PARAMETERS, Parameter, Settings

COLUMN_PARAMS = ("items_col", "prediction_col")
"""The Params that only Spark has, spelled as the declared ones are."""

# As in MLlib, a value's type is checked when it is set, and its range by `fit`.
_CONVERTERS: dict[type, Callable[[Any], Any]] = {
    float: TypeConverters.toFloat,
    int: TypeConverters.toInt,
    bool: TypeConverters.toBoolean,
    str: TypeConverters.toString,
    object: TypeConverters.identity,
}


def declare_params(cls: type, parameters: Iterable[Parameter]) -> None:
    """Give a class a Param and a getter for each: minSupport and getMinSupport for min_support."""
    for parameter in parameters:
        name, doc = camel_case(parameter.name), spell(parameter.help, camel_case)
        convert = _listed if parameter.many else _CONVERTERS[parameter.kind]
        setattr(cls, name, Param(Params._dummy(), name, doc, convert))
        setattr(cls, camel_case(f"get_{parameter.name}"), _getter(name, doc))


def add_setters(cls: type, names: Iterable[str]) -> None:
    """Give a class a setter for each: setMinSupport for min_support."""
    for name in names:
        setattr(cls, camel_case(f"set_{name}"), _setter(camel_case(name)))


def _getter(name: str, doc: str) -> Callable[[Params], Any]:
    def get(self: Params) -> Any:
        return self.getOrDefault(name) if self.isDefined(name) else None

    get.__doc__ = doc
    return get


def _setter(name: str) -> Callable[[Params, Any], Params]:
    return lambda self, value: self._set(**{name: value})


def _listed(value: Any) -> list[Any]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if is_list else [value]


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
        names = (name for name in PARAMETERS if self.isSet(camel_case(name)))
        return {name: self.getOrDefault(camel_case(name)) for name in names}

    def _adopt(self, settings: Settings) -> None:
        """Set the Params that these settings do not leave at their defaults."""
        for name, parameter in PARAMETERS.items():
            if (value := getattr(settings, name)) != parameter.default:
                self._set(**{camel_case(name): value})


declare_params(FPGrowthParams, PARAMETERS.values())
