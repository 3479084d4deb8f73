"""PrefixSpan, which stands in for MLlib's."""

from typing import TYPE_CHECKING, Any

from pyspark.ml.param import Param, Params
from pyspark.sql import DataFrame
from pyspark.sql import types as T

from fpdist.columns import ANTECEDENT, CONSEQUENT
from fpdist.engine.spark.compat import spark_schema
from fpdist.errors import camel_case, explained
from fpdist.inputs.frame_columns import concrete, field
from fpdist.inputs.sequences.frames import TIMES, from_frame
from fpdist.inputs.sequences.recipe import SequenceRecipe
from fpdist.ml.frames import item_table
from fpdist.ml.params import add_setters, declare_params
from fpdist.model.sequences import CountedSequences
from fpdist.settings import Parameter
from fpdist.settings.sequences import DEFAULT_MIN_SUPPORT, SEQUENCE, SequenceSettings
from fpdist.store.kinds import PATTERNS, RULES

_PARAMETERS = dict(SequenceSettings.parameters())
del _PARAMETERS["max_length"]  # MLlib calls it maxPatternLength
_PARAMETERS_OF_SPARK = [
    Parameter("max_pattern_length", 10, int, "The most items in a pattern."),
    Parameter(
        "sequence_col", SEQUENCE, str, "The column of sequences: arrays of steps, which are arrays."
    ),
    Parameter(
        "time_col",
        None,
        str,
        f"The column with an array of times, one for each step. By default {TIMES!r}, if there is "
        "such a column. Without times, a step's time is its position.",
    ),
    Parameter(
        "item_info", None, object, "The item table: a DataFrame, a catalog table's name or a path."
    ),
    Parameter(
        "max_local_proj_d_b_size",
        32_000_000,
        int,
        "Taken as MLlib takes it, and not used: `worker_memory_mb` sizes the work.",
    ),
]
_ALL = [*_PARAMETERS.values(), *_PARAMETERS_OF_SPARK]


class PrefixSpan(Params):
    """Sequential patterns, with the interface of `pyspark.ml.fpm.PrefixSpan` and more Params.

    >>> patterns = PrefixSpan(minSupport=0.01).findFrequentSequentialPatterns(sequences)

    `explainParams()` lists the Params.
    """

    __module__ = "fpdist"

    def __init__(self, **params: Any) -> None:
        super().__init__()
        defaults = {camel_case(each.name): each.default for each in _ALL}
        defaults["minSupport"] = DEFAULT_MIN_SUPPORT
        self._setDefault(**{name: value for name, value in defaults.items() if value is not None})
        self.setParams(**params)

    def setParams(self, **params: Any) -> "PrefixSpan":
        for name in params:
            if not isinstance(getattr(self, name, None), Param):
                raise TypeError(f"PrefixSpan has no parameter {name!r}")
        return self._set(**params)

    def findFrequentSequentialPatterns(self, dataset: DataFrame) -> DataFrame:
        """Any segment columns, and then `sequence` and `freq`, as in MLlib."""
        return self._find(dataset, PATTERNS)

    def findSequentialRules(self, dataset: DataFrame) -> DataFrame:
        """Each rule's antecedent and consequent, with its measures, median_gap and reverse_freq."""
        return self._find(dataset, RULES)

    def _find(self, dataset: DataFrame, name: str) -> DataFrame:
        with explained(_spelling):
            settings = self._settings()
            # Times must rise with the steps, so patterns without gaps are the same without them.
            uses_times = (name == RULES or settings.spans) and TIMES in dataset.columns
            recipe = SequenceRecipe(
                sequence_col=self.getSequenceCol(),
                time_col=self.getTimeCol() or (TIMES if uses_times else None),
                segment_cols=settings.segment_cols,
            )
            given = field(dataset, self.getSequenceCol(), "sequence_col").dataType
            sequences, pattern_type = from_frame(dataset, recipe), _pattern_type(given)
            item_info = item_table(dataset.sparkSession, self.getItemInfo())
            counted = CountedSequences.of(sequences, settings, item_info=item_info)
            table = counted.mine_once(rules=name == RULES).tables[name]
        fields = spark_schema(table.schema).fields
        for each in fields[len(settings.segment_cols) :]:
            each.nullable = False
            if each.name in (SEQUENCE, ANTECEDENT, CONSEQUENT) and not settings.levels:
                each.dataType = (
                    pattern_type.elementType if each.name == CONSEQUENT else pattern_type
                )
        batches: Any = table.batches
        if name == PATTERNS:  # MLlib has no support, which is the last column
            fields.pop()
            batches = batches.map(lambda batch: batch.select(range(batch.num_columns - 1)))
        frame: DataFrame = batches.to_frame(T.StructType(fields))
        return frame

    def _settings(self) -> SequenceSettings:
        """Of the Params that were set, so the default minSupport yields to minCount or topK."""
        given = (name for name in _PARAMETERS if self.isSet(camel_case(name)))
        values = {name: self.getOrDefault(camel_case(name)) for name in given}
        if values.get("min_support") == 0:  # which MLlib allows
            values |= {"min_support": None, "min_count": values.get("min_count") or 1}
        return SequenceSettings(**values, max_length=self.getMaxPatternLength())

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def _pattern_type(sequences: T.DataType) -> T.ArrayType:
    """MLlib's patterns have the type of its sequences."""
    assert isinstance(sequences, T.ArrayType)
    step = sequences.elementType
    step = step if isinstance(step, T.ArrayType) else T.ArrayType(step)
    return T.ArrayType(
        T.ArrayType(concrete(step.elementType), step.containsNull), sequences.containsNull
    )


def _spelling(option: str) -> str:
    return "maxPatternLength" if option == "max_length" else camel_case(option)


declare_params(PrefixSpan, _ALL)
add_setters(PrefixSpan, (each.name for each in _ALL))
