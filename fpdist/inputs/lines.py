"""Text files as lines: the first few on the driver, and all of them in a DataFrame.

Spark's CSV reader replaces invalid bytes silently, knows few encodings and cannot read ragged
rows, so text comes through its text reader, which leaves the bytes as they are.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import BinaryType

from fpdist.errors import DataError, UsageError
from fpdist.inputs.listing import Listing
from fpdist.inputs.spark_cells import column, fail

LINE, FILE = "_line", "_file"

_BOM, _REPLACEMENT = "\ufeff", "\ufffd"
_LINE_END = r"\r\n|\r|\n"
_ENCODING_ADVICE = "Give `encoding`: Excel writes windows-1252 for CSV, utf-16 for Unicode text."


class Lines:
    """The lines of a listing's files, after `skip_rows`."""

    def __init__(self, listing: Listing) -> None:
        source = listing.source
        self.listing = listing
        self.skip = source.skip_rows
        self.encoding = source.encoding or source.option("encoding", "charset") or "utf-8"
        try:
            "".encode(self.encoding)  # also fails for codecs that are not for text
            self._codec = codecs.lookup(self.encoding).name.removesuffix("-sig")
        except LookupError:
            raise _unknown_encoding(self.encoding) from None
        self.partition_cols = listing.lines.columns[1:]
        """The columns that come from folders with names such as day=1."""

    def head(self, file: str, filled: int) -> list[str]:
        """A file's first lines: the skipped ones, and at least `filled` more that hold a word."""
        decoder = codecs.getincrementaldecoder(self._codec)()
        text = ""
        with closing(self.listing.chunks(file)) as chunks:
            for chunk in chunks:
                if not text and chunk.startswith(codecs.BOM_UTF8) and self._codec != "utf-8":
                    raise DataError(f"{file} is marked as UTF-8. Leave `encoding` out.")
                try:
                    text += decoder.decode(chunk)
                except UnicodeError as error:
                    raise self._not_text(file, str(error)) from None
                if text.count("\0") * 8 > len(text):
                    raise self._not_text(file, "it is full of zero bytes")
                *lines, _cut = re.split(_LINE_END, text.replace(_BOM, ""))
                if sum(bool(re.search(r"\w", line)) for line in lines[self.skip :]) >= filled:
                    return lines
        return re.split(_LINE_END, text.replace(_BOM, ""))

    def frame(self, skip: int = 0, record: str | None = None) -> DataFrame:
        """LINE, FILE and the partition columns, for each line but a file's first `skip`.

        With the pattern of a `record`, which may span lines, there is a row for each of those.
        """
        file = F.col("_metadata.file_path")
        beside = [file.alias(FILE), *map(column, self.partition_cols)]
        # Only a file that is read whole has line numbers, or lines that are not found by bytes.
        whole = skip or record or "\n".encode(self._codec) != b"\n"
        raw = self.listing.load("text", wholetext=True) if whole else self.listing.lines
        with nullcontext() if self._codec == "utf-8" else _any_charset(self.listing.spark):
            text, invalid = self._decode(F.col("value"))
            around = F.regexp_extract(text, f"(?m)^.*{_REPLACEMENT}.*", 0)
            message = f"%s is not valid %s text, at the line '%s'. {_ENCODING_ADVICE}"
            text = F.when(invalid, fail(message, file, F.lit(self.encoding), around)).otherwise(
                F.replace(text, F.lit(_BOM))
            )
            if whole:
                text = F.regexp_replace(text, r"\r\n?", "\n")
                text = F.regexp_replace(text, rf"\A(?:[^\n]*+\n?){{{skip}}}+", "")
                text = F.explode(F.regexp_extract_all(text, F.lit(record or r"[^\n]+"), 0))
            return raw.select(text.alias(LINE), *beside)

    def _decode(self, raw: Column) -> tuple[Column, Column]:
        """The text, and whether it had invalid bytes: Java reads those as _REPLACEMENT."""
        if self._codec == "utf-8":
            return raw, F.replace(raw, F.lit(_REPLACEMENT)).rlike(_REPLACEMENT)
        text = F.decode(raw.cast(BinaryType()), self._java_charset())
        return text, text.contains(_REPLACEMENT)

    def _java_charset(self) -> str:
        jvm: Any = self.listing.spark._jvm
        for name in (re.sub(r"-([lb]e)$", r"\1", self._codec), self.encoding.replace(" ", "-")):
            if jvm.java.nio.charset.Charset.isSupported(name):
                return name
        raise _unknown_encoding(self.encoding)

    def _not_text(self, file: str, cause: str) -> DataError:
        return DataError(
            f"{file} is not valid {self.encoding} text ({cause}). {_ENCODING_ADVICE} "
            "If it is not text, give `format`."
        )


@contextmanager
def _any_charset(spark: SparkSession) -> Iterator[None]:
    """Let expressions built here decode as in Spark 3: Spark 4 refuses even windows-1252."""
    keys = ["spark.sql.legacy.javaCharsets", "spark.sql.legacy.codingErrorAction"]
    before = {key: spark.conf.get(key, "false") for key in keys}
    for key in keys:
        spark.conf.set(key, "true")
    try:
        yield
    finally:
        for key, value in before.items():
            spark.conf.set(key, str(value))


def _unknown_encoding(name: str) -> UsageError:
    return UsageError(
        f"`encoding` is {name!r}, which is not a known encoding, such as windows-1252 or utf-16."
    )
