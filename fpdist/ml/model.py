"""FPGrowthModel: the mined itemsets, and what follows from them."""

import json
import time
from typing import TYPE_CHECKING, Any

from pyspark.ml import Model
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame

from fpdist.engine.spark import compat as platform
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.errors import UsageError, camel_case, explained
from fpdist.ml.params import FPGrowthParams, add_setters
from fpdist.model.manifest import Manifest
from fpdist.model.publish import publishing
from fpdist.plan.findings import RULE_OPTIONS
from fpdist.spark.folder import SparkFolder
from fpdist.spark.result import SparkResult


class FPGrowthModel(Model, FPGrowthParams, MLReadable["FPGrowthModel"], MLWritable):
    """Made by `FPGrowth.fit` or `load`. Rules follow the rule Params without mining again."""

    __module__ = "fpdist"  # the name under which a saved Pipeline finds the class again

    def __init__(self, result: SparkResult) -> None:
        super().__init__()
        self._latest = result

    @property
    def freqItemsets(self) -> DataFrame:
        """Any segment columns, then items and freq."""
        with explained(camel_case):
            return self._latest.itemsets(support=False)

    @property
    def associationRules(self) -> DataFrame:
        """Any segment columns, antecedent, consequent, confidence, lift, support, any measures."""
        with explained(camel_case):
            return self._result.rules()

    @property
    def segments(self) -> DataFrame | None:
        """The segment columns, baskets and min_count; None if the model has no segments."""
        return self._latest.segments() if self._latest.settings.segment_cols else None

    @property
    def manifest(self) -> Manifest:
        """What was read, left out and found: baskets, min_count, itemsets and more."""
        return self._latest.manifest

    def recommend(self, dataset: DataFrame, k: int = 10) -> DataFrame:
        """Add `recommendations`: at most k structs of item, confidence, lift and antecedent."""
        with explained(camel_case):
            return self._result.recommend(dataset, k, self.getItemsCol())

    def unpersist(self) -> "FPGrowthModel":
        """Release what is cached. The model still works, by computing again."""
        self._latest.findings.release()
        return self

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader["FPGrowthModel"]:
        return _Reader()

    def __repr__(self) -> str:
        return f"FPGrowthModel: uid={self.uid}, numTrainingRecords={self.manifest.baskets}"

    def _transform(self, dataset: DataFrame) -> DataFrame:
        with explained(camel_case):
            return self._result.predict(dataset, self.getItemsCol(), self.getPredictionCol())

    @property
    def _result(self) -> SparkResult:
        self._latest = self._latest.with_rule_options(self._values())
        return self._latest

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


add_setters(FPGrowthModel, RULE_OPTIONS)
COLUMN_PARAMS = ("itemsCol", "predictionCol")  # the others are in run.json


class _Writer(MLWriter):
    def __init__(self, model: FPGrowthModel) -> None:
        super().__init__()
        self._model = model

    def save(self, path: str) -> None:
        """Unlike Spark's own writer, this removes an old model only once the new one is whole."""
        with explained(camel_case):
            result = self._model._result
            if platform.is_classic(result.spark):
                with publishing(
                    HadoopFiles(result.spark), str(path), overwrite=self.shouldOverwrite
                ) as staged:
                    self.saveImpl(staged)
            elif SparkFolder(result.spark, str(path)).exists(""):
                raise UsageError(
                    f"{path} already exists, and Spark Connect cannot replace a folder safely. "
                    "Save to a new one."
                )
            else:
                self.saveImpl(str(path))

    def saveImpl(self, path: str) -> None:
        model = self._model
        metadata = {
            "class": f"{model.__module__}.{type(model).__name__}",
            "timestamp": round(time.time() * 1000),
            "sparkVersion": model._result.spark.version,
            "uid": model.uid,
            "paramMap": {name: model.getOrDefault(name) for name in COLUMN_PARAMS},
            "defaultParamMap": {},
        }
        model._result.write(
            path, rules=model._result.findings.has_rules, metadata=json.dumps(metadata)
        )


class _Reader(MLReader[FPGrowthModel]):
    def load(self, path: str) -> FPGrowthModel:
        with explained(camel_case):
            result = SparkResult.read(self.sparkSession, str(path))
        model = FPGrowthModel(result)
        if saved := result.metadata:
            model._resetUid(saved["uid"])
            model._set(
                **{
                    name: value
                    for name, value in saved["paramMap"].items()
                    if name in COLUMN_PARAMS
                }
            )
        model._adopt(result.settings)
        return model
