"""Catalog tables. Spark drops a table before it overwrites it, so ours are swapped by renaming."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from pyspark.errors import AnalysisException, ParseException
from pyspark.sql import DataFrame, SparkSession

from fpdist.errors import UsageError

NEW, OLD = "_fpdist_new", "_fpdist_old"


class CatalogTable:
    def __init__(self, spark: SparkSession, name: str) -> None:
        self.spark, self.name = spark, name

    def check(self, columns: Iterable[str], overwrite: bool) -> None:
        """Refuse, before any work is done, a table that could not or should not be written."""
        name, catalog = self.name, self.spark.catalog
        database = name.rpartition(".")[0]
        try:
            if database and not catalog.databaseExists(database):
                raise UsageError(f"The database {database} of `export_table` does not exist.")
            self._undo_interrupted_swap()
            exists = catalog.tableExists(name)
        except (AnalysisException, ParseException):
            raise UsageError(f"`export_table` gives {name}, which is not a table's name.") from None
        if exists and not set(columns) <= set(self.spark.table(name).columns):
            raise UsageError(
                f"The table {name} exists and is not one that fpdist wrote. It is never replaced, "
                "so give another `export_table`."
            )
        if exists and not overwrite:
            raise UsageError(f"The table {name} already exists. Replace it with `overwrite`.")

    @contextmanager
    def staged(self, frame: DataFrame) -> Iterator[None]:
        """Write the rows under another name. They become the table if the body succeeds."""
        try:
            frame.write.saveAsTable(self.name + NEW, mode="overwrite")
            yield
            self._drop(OLD)
            if self._exists(""):
                self._rename("", OLD)
            self._rename(NEW, "")
        except BaseException:
            with suppress(Exception):  # what cannot be tidied now, the next run tidies
                self._undo_interrupted_swap()
                self._drop(NEW)
            raise
        self._drop(OLD)

    def _undo_interrupted_swap(self) -> None:
        if self._exists(OLD) and not self._exists(""):
            self._rename(OLD, "")

    def _exists(self, suffix: str) -> bool:
        return self.spark.catalog.tableExists(self.name + suffix)

    def _rename(self, suffix: str, to: str) -> None:
        self.spark.sql(f"ALTER TABLE {self.name}{suffix} RENAME TO {self.name}{to}")

    def _drop(self, suffix: str) -> None:
        self.spark.sql(f"DROP TABLE IF EXISTS {self.name}{suffix}")
