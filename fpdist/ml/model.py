"""FPGrowthModel: the mined itemsets, and what follows from them."""

import json
import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from pyspark import ml
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame, SparkSession

from fpdist.answers import OWN_COLUMNS, Answers
from fpdist.engine.files import Files
from fpdist.engine.folder import Folder
from fpdist.engine.spark import compat
from fpdist.engine.spark.folder import spark_folder
from fpdist.engine.uris import scheme_of
from fpdist.errors import UsageError, camel_case, explained
from fpdist.inputs.baskets import Baskets
from fpdist.ml.frames import Frames, baskets_in
from fpdist.ml.params import COLUMN_PARAMS, FPGrowthParams, add_setters
from fpdist.ml.scoring import scored
from fpdist.model.loading import read_model
from fpdist.model.loading.mllib import read_metadata
from fpdist.model.model import Model
from fpdist.model.options import RULE_OPTIONS
from fpdist.model.saving import write_model
from fpdist.present.pages import Path
from fpdist.present.report import DEFAULT_RULES
from fpdist.rules.recommend import check_k
from fpdist.store.findings import LargeTable
from fpdist.store.manifest import current
from fpdist.store.publish import publishing
from fpdist.store.read import ResultFiles

if TYPE_CHECKING:
    from fpdist.present.report.page import Page


class FPGrowthModel(
    ml.Model, FPGrowthParams, MLReadable["FPGrowthModel"], MLWritable, Answers[DataFrame]
):
    """Made by `FPGrowth.fit` or `load`. Rules follow the rule Params without mining again.

    The methods that take new baskets also take weightCol, valueCol and customerCol, for baskets
    that have these under other names than the fitted ones had.
    """

    __module__ = "fpdist"  # the name under which a saved Pipeline finds the class again

    def __init__(self, model: Model, frames: Frames) -> None:
        super().__init__()
        self._latest, self._frames = model, frames

    @property
    def freqItemsets(self) -> DataFrame:
        """Any segment columns, then items and freq."""
        with explained(camel_case):
            model, schema = self._latest, self._latest.schema().no_itemsets().schema
            schema = schema.remove(schema.get_field_index("support"))
            return self._frames.large(model.itemset_batches(), schema, self._segment_columns)

    @property
    def associationRules(self) -> DataFrame:
        """Any segment columns, antecedent, consequent, confidence, lift, support, any measures."""
        with explained(camel_case):
            model = self._model
            schema = model.schema().no_rules().schema
            return self._frames.large(model.rule_batches(), schema, self._segment_columns)

    def recommend(self, dataset: DataFrame, k: int = 10, fill: bool = False) -> DataFrame:
        """Add `recommendations`: at most k structs of item, confidence, lift and antecedent.

        With `fill`, best sellers top them up, and a field `best_seller` marks those.
        """
        with explained(camel_case):
            check_k(k)
            columns = self.getItemsCol(), "recommendations"
            return scored(self._model, dataset, *columns, k, fill)

    def evaluate(self, dataset: DataFrame, **columns: str | None) -> DataFrame:
        """A row for each rule, with its counts and measures on these baskets."""
        return self._evaluate(dataset, _own_columns(columns))

    def hitRate(
        self, dataset: DataFrame, k: int = 5, fill: bool = False, **columns: str | None
    ) -> dict[str, Any]:
        """How often a hidden item is among the k recommendations for the rest of its basket."""
        return self._hit_rate(dataset, k, fill, _own_columns(columns))

    def advice(self) -> str | None:
        """If there are no rules or very few: why, and thresholds that give more."""
        return self._advice()

    def report(
        self,
        path: Path | None = None,
        *,
        rules: int = DEFAULT_RULES,
        evaluateOn: DataFrame | None = None,
        **columns: str | None,
    ) -> "Page":
        """The report, which shows itself in a notebook. With a path, it is written there too.

        It holds at most this many `rules`. With other baskets to `evaluateOn`, it has their
        figures beside the mined ones. A path without a scheme is on the driver's disk.
        """
        return self._report(path, rules, evaluateOn, _own_columns(columns))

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
        return f"FPGrowthModel: uid={self.uid}, numTrainingRecords={self._latest.manifest.baskets}"

    def _repr_html_(self) -> str:
        return self._shown().html()

    def _transform(self, dataset: DataFrame) -> DataFrame:
        with explained(camel_case):
            columns = self.getItemsCol(), self.getPredictionCol()
            return scored(self._model, dataset, *columns, None)

    @property
    def _segment_columns(self) -> int:
        return len(self._latest.settings.segment_cols)

    # What `Answers` leaves to an interface

    @property
    def _model(self) -> Model:
        """Under the rule Params as they are now."""
        self._latest = self._latest.with_rule_options(self._values())
        return self._latest

    @staticmethod
    def _spelling(option: str) -> str:
        return camel_case(option)

    def _working(self, doing: str) -> AbstractContextManager[Any]:
        return explained(camel_case)  # Spark shows its own progress

    def _read(self, data: Any, reading: Mapping[str, Any], columns: Mapping[str, Any]) -> Baskets:
        return baskets_in(data, self.getItemsCol(), columns, self.manifest.input)

    def _large(self, table: LargeTable) -> DataFrame:
        return self._frames.of(table)

    def _small(self, table: pa.Table) -> DataFrame:
        return self._frames.small(table)

    def _files_for(self, path: Path | None) -> Files | None:
        return files_for(self._frames.spark, path)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


add_setters(FPGrowthModel, [*RULE_OPTIONS, *COLUMN_PARAMS])
_IN_METADATA = tuple(map(camel_case, COLUMN_PARAMS))  # the other Params are in run.json


def _own_columns(keywords: Mapping[str, str | None]) -> dict[str, str | None]:
    names = {camel_case(name): name for name in OWN_COLUMNS}
    for unknown in keywords.keys() - names.keys():
        raise TypeError(f"There is no keyword {unknown!r}. There are {', '.join(names)}.")
    return {names[keyword]: value for keyword, value in keywords.items()}


def files_for(spark: SparkSession, path: Path | None) -> Files | None:
    """Hadoop's for a URI. None stands for the driver's disk."""
    if path is None or not scheme_of(path):
        return None
    if not compat.is_classic(spark):
        raise UsageError(f"Spark Connect cannot write one file to {path}. Give a local `path`.")
    return spark_folder(spark, str(path)).files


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
                    self._write(folder.at(staged))
            elif folder.list(""):
                raise UsageError(
                    f"{path} already exists, and Spark Connect cannot replace a folder safely. "
                    "Save to a new one."
                )
            else:
                self.saveImpl(str(path))

    def saveImpl(self, path: str) -> None:
        self._write(spark_folder(self._instance._frames.spark, path))

    def _write(self, folder: Folder) -> None:
        model, spark = self._instance, self._instance._frames.spark
        metadata = {
            "class": f"{model.__module__}.{type(model).__name__}",
            "timestamp": round(time.time() * 1000),
            "sparkVersion": spark.version,
            "uid": model.uid,
            "paramMap": {name: model.getOrDefault(name) for name in _IN_METADATA},
            "defaultParamMap": {},
        }
        write_model(model._model, folder, metadata=json.dumps(metadata))


class _Reader(MLReader[FPGrowthModel]):
    def load(self, path: str) -> FPGrowthModel:
        with explained(camel_case):
            folder = spark_folder(self.sparkSession, str(path))
            loaded = read_model(folder)
            metadata = read_metadata(ResultFiles(current(folder), loaded.manifest.files))
        model = FPGrowthModel(loaded, Frames(folder.spark))
        if metadata:
            params = metadata["paramMap"]
            model._resetUid(metadata["uid"])
            model._set(**{name: params[name] for name in _IN_METADATA if name in params})
        model._adopt(loaded.manifest.settings)
        return model
