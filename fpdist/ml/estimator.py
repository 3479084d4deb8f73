"""FPGrowth, the estimator."""

from typing import TYPE_CHECKING, Any

from pyspark.ml import Estimator
from pyspark.ml.param import Param, Params
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWritable,
    DefaultParamsWriter,
    MLWriter,
)
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType

from fpdist.engine.spark.folder import spark_folder
from fpdist.errors import camel_case, explained
from fpdist.inputs.frame_columns import concrete, items_field
from fpdist.ml.frames import Frames, baskets_in, item_table
from fpdist.ml.model import FPGrowthModel, files_for
from fpdist.ml.params import COLUMN_PARAMS, FPGrowthParams, add_setters
from fpdist.model.fit import fit
from fpdist.model.options import basket_columns
from fpdist.model.questions.compare import compare
from fpdist.present.notebook import display
from fpdist.present.pages import Path, report_on
from fpdist.present.report import DEFAULT_RULES
from fpdist.settings import PARAMETERS, Settings
from fpdist.store.findings import Findings
from fpdist.store.kinds import ITEM_INFO
from fpdist.store.read import ResultFiles

if TYPE_CHECKING:
    from fpdist.present.report.page import Page


class FrameComparison:
    """What `FPGrowth.compare` finds: the DataFrames `itemsets` and `rules`."""

    def __init__(self, findings: Findings, frames: Frames) -> None:
        self._findings, self._spark = findings, frames.spark
        self.itemsets = frames.of(findings.tables["itemsets"])
        self.rules = frames.of(findings.tables["rules"])

    def report(self, path: Path | None = None, *, rules: int = DEFAULT_RULES) -> "Page":
        """The report, which shows itself in a notebook. With a path, it is written there too."""
        with explained(camel_case):
            return report_on(lambda: self._findings, path, rules, files_for(self._spark, path))

    def _repr_html_(self) -> str:
        return display.of_comparison(self._findings, camel_case).html()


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

    itemInfo: Param[Any] = Param(
        Params._dummy(),
        "itemInfo",
        "The item table: a DataFrame, a catalog table's name or a path.",
    )

    itemInfoOptions: Param[Any] = Param(
        Params._dummy(),
        "itemInfoOptions",
        "A dict of reading options for the item table, such as its sheet.",
    )

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params: Any) -> "FPGrowth":
        for name in params:
            if not isinstance(getattr(self, name, None), Param):
                raise TypeError(f"FPGrowth has no parameter {name!r}")
        return self._set(**params)

    def compare(self, before: DataFrame, after: DataFrame) -> FrameComparison:
        """The itemsets whose support differs, and rules whose confidence does, beyond chance."""
        with explained(camel_case):
            settings, frames = Settings(**self._values()), Frames(before.sparkSession)
            first = baskets_in(before, self.getItemsCol(), basket_columns(settings))
            second = baskets_in(
                after, self.getItemsCol(), basket_columns(settings), first.description
            )
            item_info = item_table(frames.spark, self.getItemInfo(), self.getItemInfoOptions())
            changes = compare(first, second, settings, item_info=item_info)
            return FrameComparison(changes, frames)

    def setItemInfo(self, value: Any) -> "FPGrowth":
        return self._set(itemInfo=value)

    def getItemInfo(self) -> Any:
        return self.getOrDefault(self.itemInfo) if self.isDefined(self.itemInfo) else None

    def setItemInfoOptions(self, value: Any) -> "FPGrowth":
        return self._set(itemInfoOptions=value)

    def getItemInfoOptions(self) -> Any:
        is_set = self.isDefined(self.itemInfoOptions)
        return self.getOrDefault(self.itemInfoOptions) if is_set else None

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> DefaultParamsReader["FPGrowth"]:
        return _Reader(cls)

    def _fit(self, dataset: DataFrame) -> FPGrowthModel:
        with explained(camel_case):
            settings, spark = Settings(**self._values()), dataset.sparkSession
            baskets = baskets_in(dataset, self.getItemsCol(), basket_columns(settings))
            mined = fit(
                baskets,
                settings,
                item_info=item_table(spark, self.getItemInfo(), self.getItemInfoOptions()),
            )
        _, kind = items_field(dataset, self.getItemsCol())
        kind = ArrayType(concrete(kind.elementType), kind.containsNull)
        model = FPGrowthModel(mined, Frames(spark, None if settings.levels else kind))
        model._resetUid(self.uid)
        return self._copyValues(model)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


add_setters(FPGrowth, [*PARAMETERS, *COLUMN_PARAMS])


class _Writer(MLWriter):
    """Spark saves Params as JSON, so an item table that has no name or path goes beside them."""

    def __init__(self, estimator: FPGrowth) -> None:
        super().__init__()
        self._estimator = estimator

    def saveImpl(self, path: str) -> None:
        estimator, spark, rows = self._estimator, self.sparkSession, None
        if not isinstance(estimator.getItemInfo(), str | None):
            rows = item_table(spark, estimator.getItemInfo())
            estimator = estimator.copy()
            estimator.clear(estimator.itemInfo)
        DefaultParamsWriter(estimator).session(spark).saveImpl(path)
        if rows is not None:
            spark_folder(spark, path).write_table(ITEM_INFO, "00000", rows)


class _Reader(DefaultParamsReader[FPGrowth]):
    def load(self, path: str) -> FPGrowth:
        estimator = super().load(path)
        rows = ResultFiles(spark_folder(self.sparkSession, path), {}).small(ITEM_INFO)
        return estimator if rows is None else estimator.setItemInfo(rows)
