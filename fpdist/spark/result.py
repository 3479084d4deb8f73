"""Findings as DataFrames, and to and from a result folder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fpdist.arrays.baskets import ITEMS
from fpdist.batch.count import FREQ
from fpdist.batch.score import check_k
from fpdist.batch.tables import ANTECEDENT, CONSEQUENT
from fpdist.engine.dataset import Blocks
from fpdist.engine.spark import compat as platform
from fpdist.engine.spark.dataset import SparkBlocks
from fpdist.measures import MEASURES
from fpdist.model import manifest as stored_as
from fpdist.model.manifest import Manifest
from fpdist.plan import saving, stored
from fpdist.plan.digest import Digest
from fpdist.plan.findings import Findings
from fpdist.plan.job import Stopwatch
from fpdist.settings import Settings
from fpdist.spark import scoring
from fpdist.spark.folder import SparkFolder

RECOMMENDATIONS = "recommendations"


@dataclass(frozen=True)
class SparkResult:
    spark: SparkSession
    findings: Findings
    items_type: T.ArrayType
    segment_fields: list[T.StructField]
    names: DataFrame | None = None
    metadata: dict[str, Any] | None = None
    """What Spark ML saved with a model."""
    stored_itemsets: DataFrame | None = None
    on_stage: Callable[[str], None] | None = None

    @classmethod
    def read(cls, spark: SparkSession, path: str) -> "SparkResult":
        folder = SparkFolder(spark, path)
        findings, table, metadata = stored.reopen(folder)
        itemsets = folder.frame(table)
        segments = itemsets.schema.fields[: len(findings.settings.segment_cols)]
        kind = cast(T.ArrayType, itemsets.schema[ITEMS].dataType)
        named = folder.frame(stored_as.NAMES) if folder.exists(stored_as.NAMES) else None
        ours = table == stored_as.ITEMSETS  # MLlib's have no support, and items in any order
        return cls(spark, findings, kind, segments, named, metadata, itemsets if ours else None)

    @property
    def settings(self) -> Settings:
        return self.findings.settings

    @property
    def manifest(self) -> Manifest:
        return self.findings.manifest

    def with_rule_options(self, values: dict[str, Any]) -> "SparkResult":
        findings = self.findings.with_rule_options(values)
        return self if findings is self.findings else replace(self, findings=findings)

    def itemsets(self, support: bool = True) -> DataFrame:
        if self.stored_itemsets is not None:
            return self.stored_itemsets if support else self.stored_itemsets.drop("support")
        columns = [(ITEMS, self.items_type), (FREQ, T.LongType()), ("support", T.DoubleType())]
        return self._frame(self.findings.itemset_batches(), columns if support else columns[:2])

    def rules(self) -> DataFrame:
        columns: list[tuple[str, T.DataType]] = [
            (ANTECEDENT, self.items_type),
            (CONSEQUENT, self.items_type),
        ]
        for name in self.settings.measure_columns:
            columns.append((name, T.LongType() if MEASURES[name].whole else T.DoubleType()))
        return self._frame(self.findings.rule_batches(), columns)

    def segments(self) -> DataFrame:
        table = self.findings.form().segments()
        rows = list(zip(*(values.to_pylist() for values in table.columns), strict=True))
        counts = [T.StructField(name, T.LongType(), False) for name in table.column_names[-2:]]
        return self.spark.createDataFrame(rows, T.StructType([*self.segment_fields, *counts]))

    def predict(self, frame: DataFrame, items_col: str, name: str) -> DataFrame:
        return self._scored(frame, items_col, name, None)

    def recommend(self, frame: DataFrame, k: int, items_col: str = ITEMS) -> DataFrame:
        check_k(k)
        return self._scored(frame, items_col, RECOMMENDATIONS, k)

    def write(
        self,
        path: str,
        *,
        rules: bool = True,
        names: DataFrame | None = None,
        input: dict[str, Any] | None = None,
        metadata: str | None = None,
    ) -> tuple[Manifest, Digest | None]:
        """Write the result folder at a path that does not exist yet, run.json last."""
        folder, clock = SparkFolder(self.spark, path), Stopwatch(self.on_stage)
        digest = clock.run("write", lambda: self._write_large_tables(folder, rules))
        for name, table in saving.small_tables(self.findings, digest).items():
            folder.write_table(name, table)
        if (given := self.names if names is None else names) is not None:
            folder.write_frame(stored_as.NAMES, given)
        if metadata:
            folder.write_text(stored.METADATA, metadata, in_folder=True)
        run = saving.manifest_of(self.findings, digest)
        run = replace(run, input=input or run.input, seconds=run.seconds | clock.seconds)
        folder.write_text(stored_as.MANIFEST, run.to_json())
        return run, digest

    def _write_large_tables(self, folder: SparkFolder, rules: bool) -> Digest | None:
        if local := folder.on_the_workers_disk():
            return saving.write_on_this_machine(self.findings, rules, local)
        digest = self.findings.digest() if rules else None
        large = saving.large_tables(self.findings, digest)
        if not platform.is_classic(self.spark):
            for name in large:
                frame = self.rules() if name == stored_as.RULES else self.itemsets()
                folder.write_frame(name, frame)
        elif large:
            folder.write_files(large)
        return digest

    def _frame(self, batches: Blocks, columns: list[tuple[str, T.DataType]]) -> DataFrame:
        fields = [T.StructField(name, kind, nullable=name == "lift") for name, kind in columns]
        schema = T.StructType([*self.segment_fields, *fields])
        named = schema.names
        batches = batches.each(lambda batch: [batch.select(named)])
        return cast(SparkBlocks, batches).to_frame(schema)

    def _scored(self, frame: DataFrame, items_col: str, name: str, k: int | None) -> DataFrame:
        inputs = scoring.inputs(frame, items_col, self.items_type, self.segment_fields)
        fold = bool(self.manifest.input.get("ignore_case")) and isinstance(
            self.items_type.elementType, T.StringType
        )
        if fold:
            inputs[0] = F.transform(inputs[0], lambda item: F.lower(item))
        return scoring.scored(frame, inputs, name, self.findings.scorer, self.items_type, k)
