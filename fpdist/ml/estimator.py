"""FPGrowth, the estimator."""

from typing import TYPE_CHECKING, Any

from pyspark.ml import Estimator
from pyspark.ml.param import Param
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from fpdist.errors import camel_case, explained
from fpdist.ml.frames import fit
from fpdist.ml.model import FPGrowthModel
from fpdist.ml.params import FPGrowthParams, add_setters
from fpdist.settings import PARAMETERS, Settings


class FPGrowth(
    Estimator[FPGrowthModel],
    FPGrowthParams,
    DefaultParamsReadable["FPGrowth"],
    DefaultParamsWritable,
):
    """Parallel FP-growth, with the interface of `pyspark.ml.fpm.FPGrowth` and more Params.

    >>> model = FPGrowth(minSupport=0.01, minConfidence=0.5).fit(baskets)

    `explainParams()` lists the Params.
    """

    __module__ = "fpdist"  # the name under which a saved Pipeline finds the class again

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params: Any) -> "FPGrowth":
        for name in params:
            if not isinstance(getattr(self, name, None), Param):
                raise TypeError(f"FPGrowth has no parameter {name!r}")
        return self._set(**params)

    def _fit(self, dataset: DataFrame) -> FPGrowthModel:
        with explained(camel_case):
            fitted = fit(dataset, Settings(**self._values()), self.getItemsCol())
        model = FPGrowthModel(*fitted)
        model._resetUid(self.uid)
        return self._copyValues(model)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


add_setters(FPGrowth, PARAMETERS)
