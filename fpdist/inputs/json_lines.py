"""JSON: an object or a list of items on each line, or one list of objects."""

import re
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField

from fpdist.errors import DataError
from fpdist.inputs.layout import ITEMS
from fpdist.inputs.lines import FILE, LINE, Lines
from fpdist.inputs.listing import Listing
from fpdist.inputs.spark_cells import column, fail, trimmed, trimmed_items

_CORRUPT = "_corrupt_record"
_WHOLE_FILE = r"(?s).+"
# }{ outside strings. Spark would read the first object and drop the rest.
_SECOND_OBJECT = r'\A(?:"(?:[^"\\]++|\\.)*+"|[^"}]++|\}(?!\s*\{))*+\}'


def read_json(listing: Listing) -> DataFrame:
    """Read through `Lines`, so that encodings and skipped lines work as in other text."""
    source, lines = listing.source, Lines(listing)
    head = "\n".join(lines.head(listing.files[0], filled=1)[lines.skip :])
    is_document = source.is_set("multiLine") or re.match(r"\s*\[\s*\{", head)
    texts = lines.frame(lines.skip, _WHOLE_FILE if is_document else None)
    line = F.col(LINE)
    glued = fail("A line of %s has more than one JSON object: %s", F.col(FILE), line)
    is_glued = line.rlike(r"\}\s*\{") & line.rlike(_SECOND_OBJECT)
    texts = texts.where(F.when(is_glued, glued).otherwise(line.rlike(r"\S")))
    if not is_document and head.lstrip().startswith("["):
        texts = texts.withColumn(LINE, F.concat(F.lit(f'{{"{ITEMS}":'), LINE, F.lit("}")))

    # PySpark can infer a schema from strings only by way of Python workers.
    jvm: Any = listing.spark._jvm
    strings = getattr(texts.select(LINE)._jdf, "as")(jvm.org.apache.spark.sql.Encoders.STRING())
    reader: Any = listing.spark.read.options(**source.options)
    inferred = DataFrame(reader._jreader.json(strings), listing.spark)
    if _CORRUPT in inferred.columns:
        (corrupt,) = inferred.select(_CORRUPT).dropna().head(1)[0]
        raise DataError(
            f"A line of {source.path} is not a JSON object: {corrupt[:300]}\nThere must be one "
            "on each line. For a file that is one JSON document, set the `option` multiLine=true."
        )
    if not inferred.columns:
        raise DataError(f"{source.path} is empty: it has no JSON object with a field.")

    records = F.from_json(LINE, ArrayType(inferred.schema), {**source.options, "mode": "FAILFAST"})
    folders = [column(name) for name in lines.partition_cols if name not in inferred.columns]
    rows = texts.select(F.inline(records), *folders)
    return rows.select(*(_trim(field).alias(field.name) for field in rows.schema.fields))


def _trim(field: StructField) -> Column:
    if field.dataType == ArrayType(StringType()):
        return trimmed_items(column(field.name))
    return trimmed(column(field.name)) if field.dataType == StringType() else column(field.name)
