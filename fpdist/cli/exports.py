"""A result's tables as CSV for a spreadsheet, as JSON Lines, and in the catalog."""

import csv
import io
import re
from collections.abc import Iterable

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, BinaryType, DataType, MapType, StringType, StructType

from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.errors import UsageError
from fpdist.inputs.spark.columns import column

SPREADSHEET_ROWS = 1_048_575
_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"
_AMBIGUOUS = r'[,{}"]|^\s|\s$|^$'


def export_file(frame: DataFrame, files: HadoopFiles, path: str) -> None:
    """Write one file, of the kind that its name ends in. The executors write its parts."""
    parts = f"{path}-parts"
    if path.endswith(".csv"):
        head = _header(frame.columns)
        cells = frame.select(
            *(_cell(column(f.name), f.dataType).alias(f.name) for f in frame.schema)
        )
        cells.write.csv(
            parts, escape='"', ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False
        )
    else:
        head = b""
        frame.write.json(parts, ignoreNullFields=False)
    names = [name for name in files.list(parts) if name.startswith("part-")]
    names.sort(key=lambda name: int(name.split("-")[1]))
    files.concatenate(path, head, (f"{parts}/{name}" for name in names))
    files.delete(parts)


def check_table(spark: SparkSession, name: str, columns: Iterable[str], overwrite: bool) -> None:
    """Refuse, before any work is done, a table that could not or should not be written."""
    database = name.rpartition(".")[0]
    try:
        exists = spark.catalog.tableExists(name)
        if database and not spark.catalog.databaseExists(database):
            raise UsageError(f"The database {database} of `export_table` does not exist.")
    except (AnalysisException, ParseException):
        raise UsageError(f"`export_table` gives {name}, which is not a table's name.") from None
    if exists and not set(columns) <= set(spark.table(name).columns):
        raise UsageError(
            f"The table {name} exists and is not one that fpdist wrote. It is never replaced, so "
            "give another `export_table`."
        )
    if exists and not overwrite:
        raise UsageError(f"The table {name} already exists. Replace it with `overwrite`.")


def _header(names: list[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(re.sub(_FORMULA, "'", name) for name in names)
    return line.getvalue().encode("utf-8-sig")  # without the mark, Excel does not assume UTF-8


def _cell(value: Column, kind: DataType) -> Column:
    """Lists become {milk, "x,y"}: the brace keeps a spreadsheet from reading 007 or =1+1."""
    if isinstance(kind, ArrayType):
        items = F.transform(value, lambda item: _quoted(item.cast(StringType())))
        return F.concat(F.lit("{"), F.array_join(items, ", "), F.lit("}"))
    if isinstance(kind, StringType | BinaryType | MapType | StructType):
        return F.regexp_replace(value.cast(StringType()), _FORMULA, "'")
    return value


def _quoted(item: Column) -> Column:
    quoted = F.concat(F.lit('"'), F.regexp_replace(item, '"', '""'), F.lit('"'))
    return F.when(item.rlike(_AMBIGUOUS), quoted).otherwise(item)
