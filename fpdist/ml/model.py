"""FPGrowthModel: the mined itemsets, and what follows from them."""

import json
import time
from typing import TYPE_CHECKING, Any

from pyspark import ml
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame

from fpdist.engine.spark import compat
from fpdist.engine.spark.folder import spark_folder
from fpdist.errors import UsageError, camel_case, explained
from fpdist.ml.frames import Frames
from fpdist.ml.params import FPGrowthParams, add_setters
from fpdist.ml.scoring import scored
from fpdist.model.manifest import Manifest
from fpdist.model.model import RULE_OPTIONS, Model
from fpdist.model.publish import publishing
from fpdist.model.reader import read_metadata, read_model
from fpdist.model.tables import Tables
from fpdist.model.writer import write_model
from fpdist.rules.recommend import check_k


class FPGrowthModel(ml.Model, FPGrowthParams, MLReadable["FPGrowthModel"], MLWritable):
    """Made by `FPGrowth.fit` or `load`. Rules follow the rule Params without mining again."""

    __module__ = "fpdist"  # the name under which a saved Pipeline finds the class again

    def __init__(self, model: Model, frames: Frames) -> None:
        super().__init__()
        self._latest, self._frames = model, frames

    @property
    def freqItemsets(self) -> DataFrame:
        """Any segment columns, then items and freq."""
        with explained(camel_case):
            schema = self._latest.schema().no_itemsets().schema
            return self._frames.large(
                self._latest.itemset_batches(), schema.remove(len(schema) - 1)
            )

    @property
    def associationRules(self) -> DataFrame:
        """Any segment columns, antecedent, consequent, confidence, lift, support, any measures."""
        with explained(camel_case):
            model = self._model
            return self._frames.large(model.rule_batches(), model.schema().no_rules().schema)

    @property
    def segments(self) -> DataFrame | None:
        """The segment columns, baskets and min_count; None if the model has no segments."""
        model = self._latest
        return self._frames.small(model.schema().segments()) if self._frames.segments else None

    @property
    def manifest(self) -> Manifest:
        """What was read, left out and found: baskets, min_count, itemsets and more."""
        return self._latest.manifest

    def recommend(self, dataset: DataFrame, k: int = 10) -> DataFrame:
        """Add `recommendations`: at most k structs of item, confidence, lift and antecedent."""
        with explained(camel_case):
            check_k(k)
            return scored(
                self._model, self._frames, dataset, self.getItemsCol(), "recommendations", k
            )

    def unpersist(self) -> "FPGrowthModel":
        """Release what is cached. The model still works, by computing again."""
        self._latest.unpersist()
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
            columns = self.getItemsCol(), self.getPredictionCol()
            return scored(self._model, self._frames, dataset, *columns, None)

    @property
    def _model(self) -> Model:
        """Under the rule Params as they are now."""
        self._latest = self._latest.with_rule_options(self._values())
        return self._latest

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


add_setters(FPGrowthModel, RULE_OPTIONS)
COLUMN_PARAMS = ("itemsCol", "predictionCol")  # the others are in run.json


class _Writer(MLWriter):
    def __init__(self, model: FPGrowthModel) -> None:
        super().__init__()
        self._instance = model

    def save(self, path: str) -> None:
        """Unlike Spark's own writer, this removes an old model only once the new one is whole."""
        with explained(camel_case):
            folder = spark_folder(self._instance._frames.spark, str(path))
            if compat.is_classic(folder.spark):
                with publishing(folder.files, str(path), overwrite=self.shouldOverwrite) as staged:
                    self.saveImpl(staged)
            elif folder.list(""):
                raise UsageError(
                    f"{path} already exists, and Spark Connect cannot replace a folder safely. "
                    "Save to a new one."
                )
            else:
                self.saveImpl(str(path))

    def saveImpl(self, path: str) -> None:
        model, spark = self._instance, self._instance._frames.spark
        metadata = {
            "class": f"{model.__module__}.{type(model).__name__}",
            "timestamp": round(time.time() * 1000),
            "sparkVersion": spark.version,
            "uid": model.uid,
            "paramMap": {name: model.getOrDefault(name) for name in COLUMN_PARAMS},
            "defaultParamMap": {},
        }
        write_model(model._model, spark_folder(spark, path), metadata=json.dumps(metadata))


class _Reader(MLReader[FPGrowthModel]):
    def load(self, path: str) -> FPGrowthModel:
        with explained(camel_case):
            folder = spark_folder(self.sparkSession, str(path))
            loaded = read_model(folder)
            metadata = read_metadata(Tables(folder, loaded.manifest.files))
        model = FPGrowthModel(loaded, Frames.of(folder.spark, loaded))
        if metadata:
            params = metadata["paramMap"]
            model._resetUid(metadata["uid"])
            model._set(**{name: params[name] for name in COLUMN_PARAMS if name in params})
        model._adopt(loaded.settings)
        return model
