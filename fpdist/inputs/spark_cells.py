"""Column expressions for reading cells, which work on classic Spark and on Spark Connect."""

import json
from collections.abc import Sequence

from pyspark.sql import Column
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DecimalType, StringType

from fpdist.errors import DataError
from fpdist.inputs.layout import NUMBER

# Unlike a double, it holds both long ids and prices exactly.
_EXACT = DecimalType(38, 18)


def column(name: str) -> Column:
    """The column of exactly this name, whatever dots or backticks it has."""
    return F.col("`" + name.replace("`", "``") + "`")


def fail(message: str, *values: Column) -> Column:
    """Raise a DataError in the scan itself. The values fill the message's %s."""
    opening, closing = DataError.tags()
    shown = (F.substring(value.cast(StringType()), 1, 300) for value in values)
    return F.raise_error(F.format_string(opening + message + closing, *shown))


def trimmed(text: Column) -> Column:
    """The text without its outer spaces, or null if that leaves nothing."""
    return F.when(F.trim(text) != "", F.trim(text))


def trimmed_items(texts: Column) -> Column:
    return F.array_remove(F.transform(texts, lambda text: F.trim(text)), "")


def as_number(text: Column, name: str, advice: str) -> Column:
    """The number that a text spells. Null stays null, and any other text is an error."""
    spelled = F.trim(text)
    not_a_number = fail(
        f"The column '%s' holds '%s', which is not a number. {advice}", F.lit(name), text
    )
    return F.when(spelled.rlike(NUMBER), spelled.cast(_EXACT)).when(text.isNotNull(), not_a_number)


def text_array(values: Sequence[str | None]) -> Column:
    """A constant array that is one node of the plan, however long it is."""
    return F.from_json(F.lit(json.dumps(list(values))), ArrayType(StringType()))
