"""FPGrowthModel: the mined itemsets, and what follows from them."""

import json
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pyspark import ml
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import DataFrame, SparkSession

from fpdist.engine.files import Files
from fpdist.engine.folder import Folder
from fpdist.engine.spark import compat
from fpdist.engine.spark.folder import spark_folder
from fpdist.errors import UsageError, camel_case, explained, spell
from fpdist.inputs.baskets import Baskets
from fpdist.ml.frames import Frames, baskets_in
from fpdist.ml.params import FPGrowthParams, add_setters
from fpdist.ml.scoring import scored
from fpdist.model import questions
from fpdist.model.advice import why_few_rules
from fpdist.model.loading import read_metadata, read_model
from fpdist.model.manifest import Manifest
from fpdist.model.model import RULE_OPTIONS, Model
from fpdist.model.saving import write_model
from fpdist.present.notebook.display import count_rules
from fpdist.present.pages import Path, report_on
from fpdist.present.report import DEFAULT_RULES
from fpdist.rules.recommend import check_k
from fpdist.store.findings import Findings
from fpdist.store.manifest import current
from fpdist.store.publish import publishing
from fpdist.store.read import ResultFiles

if TYPE_CHECKING:
    from fpdist.present.report.page import Page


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

    @property
    def segments(self) -> DataFrame | None:
        """The segment columns, baskets and min_count; None if the model has no segments."""
        model = self._latest
        return self._frames.small(model.schema().segments()) if self._segment_columns else None

    @property
    def manifest(self) -> Manifest:
        """What was read, left out and found: baskets, min_count, itemsets and more."""
        return self._latest.manifest

    def recommend(self, dataset: DataFrame, k: int = 10, fill: bool = False) -> DataFrame:
        """Add `recommendations`: at most k structs of item, confidence, lift and antecedent.

        With `fill`, best sellers top them up, and a field `best_seller` marks those.
        """
        with explained(camel_case):
            check_k(k)
            columns = self.getItemsCol(), "recommendations"
            return scored(self._model, dataset, *columns, k, fill)

    def evaluate(self, dataset: DataFrame) -> DataFrame:
        """A row for each rule, with its counts and measures on these baskets."""
        with explained(camel_case):
            findings = questions.evaluate(self._model, self._new_baskets(dataset), k=None)
            return self._frames.of(findings.tables["rules"])

    def hitRate(self, dataset: DataFrame, k: int = 5, fill: bool = False) -> dict[str, Any]:
        """How often a hidden item is among the k recommendations for the rest of its basket."""
        with explained(camel_case):
            return questions.hit_rate(self._model, self._new_baskets(dataset), k, fill)

    def related(self, k: int = 5, by: str = "cosine") -> DataFrame:
        """Each item's k best partners by a measure, whatever the confidence."""
        with explained(camel_case):
            return self._frames.of(questions.related(self._latest, k, by).tables["related"])

    def advice(self) -> str | None:
        """If there are no rules or very few: why, and thresholds that give more."""
        with explained(camel_case):
            advice = why_few_rules(self._model, count_rules(self._model)[0])
        return advice and spell(advice, camel_case)

    def report(
        self,
        path: Path | None = None,
        *,
        rules: int = DEFAULT_RULES,
        evaluateOn: DataFrame | None = None,
    ) -> "Page":
        """The report, which shows itself in a notebook. With a path, it is written there too.

        It holds at most this many `rules`. With other baskets to `evaluateOn`, it has their
        figures beside the mined ones. A path without a scheme is on the driver's disk.
        """

        def subject() -> Model | Findings:
            if evaluateOn is None:
                return self._model
            return questions.evaluate(self._model, self._new_baskets(evaluateOn))

        with explained(camel_case):
            return report_on(subject, path, rules, files_for(self._frames.spark, path))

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
            return scored(self._model, dataset, *columns, None)

    def _new_baskets(self, dataset: DataFrame) -> Baskets:
        """With values if they have the column that was mined."""
        settings = self._latest.settings
        if (settings.value_col or "").lower() not in map(str.lower, dataset.columns):
            settings = replace(settings, value_col=None, measures=())
        return baskets_in(dataset, self.getItemsCol(), settings, self._latest.manifest.input)

    @property
    def _segment_columns(self) -> int:
        return len(self._latest.settings.segment_cols)

    @property
    def _model(self) -> Model:
        """Under the rule Params as they are now."""
        self._latest = self._latest.with_rule_options(self._values())
        return self._latest

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


add_setters(FPGrowthModel, RULE_OPTIONS)
COLUMN_PARAMS = ("itemsCol", "predictionCol")  # the others are in run.json


def files_for(spark: SparkSession, path: Path | None) -> Files | None:
    """Hadoop's for a URI. None stands for the driver's disk."""
    if "://" not in str(path):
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
            "paramMap": {name: model.getOrDefault(name) for name in COLUMN_PARAMS},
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
            model._set(**{name: params[name] for name in COLUMN_PARAMS if name in params})
        model._adopt(loaded.manifest.settings)
        return model
