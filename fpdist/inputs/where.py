"""The `where` condition, on typed columns and on the columns of a text file."""

import re
from collections.abc import Collection, Sequence

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame

from fpdist.errors import UsageError
from fpdist.inputs.layout import fold, list_columns
from fpdist.inputs.spark_cells import as_number, column

# A string, which is passed over, or a name that is not a function's.
_TOKEN = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?P<quoted>(?:[^`]|``)+)`|\b(?P<bare>\w+)\b(?!\s*\()"""
)
_COMPARED = r"\s*(?:[<>=!]+|(?:not\s+)?(?:between|in\s*\())\s*"
_OPERATOR = rf"(?:{_COMPARED}|\s*[-+*/%]\s*)"
_TEXT_AFTER = re.compile(
    rf"""{_COMPARED}['"]|\s*(?:\|\||::)|\s+(?:not\s+)?(?:[ir]?like|regexp|is|as)\b""", re.I
)
# A function's first argument is text, unless the function only passes it on or is arithmetic.
_TEXT_BEFORE = re.compile(
    r"""(?:['"]\s*[<>=!]+|\|\||\b(?!(?:and|or|not|in|when|if|coalesce|nvl|ifnull|nullif|greatest"""
    r"""|least|abs|round|floor|ceil)\b)\w+\()\s*$""",
    re.I,
)
_NUMBER_AFTER = re.compile(rf"{_OPERATOR}[-+]?\.?\d", re.I)
_NUMBER_BEFORE = re.compile(rf"(?<![\w`])\d+\.?{_OPERATOR}$", re.I)
_ARITHMETIC = re.compile(r"\s*[-+*/%]")


def filter_rows(frame: DataFrame, condition: str, columns: Sequence[str]) -> DataFrame:
    try:
        kept = frame.where(condition)
        kept.schema  # noqa: B018 (a check that does not wait for the job)
    except AnalysisException as error:
        cause = re.split(r" Did you mean| SQLSTATE|;|\n", str(error).strip())[0].replace("`", "'")
        raise UsageError(
            f"`where` is not a valid condition: {cause} {list_columns(columns)} Text goes in "
            "single quotes, and a column's name with spaces in backticks."
        ) from None
    return kept


def mentioned(condition: str, columns: Sequence[str]) -> list[str]:
    names = {fold(_name(token)) for token in _TOKEN.finditer(condition)}
    return [name for name in columns if name and fold(name) in names]


def filter_text_rows(
    frame: DataFrame,
    condition: str,
    columns: Sequence[str],
    texts: Collection[str],
    numeric: Collection[str],
) -> DataFrame:
    """Filter by columns that are all `texts`, though the `numeric` ones begin with numbers.

    Spark would compare '0.5' > 0 as integers and '10' > '9' as text. So each mention of a column
    is read as a number or as text by what stands beside it, and failing that by its first values.
    """
    by_name = {fold(name): name for name in texts}
    numbers: dict[str, Column] = {}

    def retype(token: re.Match[str]) -> str:
        name = by_name.get(fold(_name(token))) if not token[0].isdigit() else None
        before, after = condition[: token.start()], condition[token.end() :]
        if name is None or _TEXT_AFTER.match(after):
            return token[0]
        beside_number = _NUMBER_AFTER.match(after) or _NUMBER_BEFORE.search(before)
        as_text = name not in numeric or _TEXT_BEFORE.search(before)
        if as_text and not (beside_number or _ARITHMETIC.match(after)):
            return token[0]
        alias = f"_number_{len(numbers)}"
        advice = "`where` uses it as one. Compare it with quoted text, or use try_cast."
        numbers[alias] = as_number(column(name), name, advice)
        return alias

    retyped = _TOKEN.sub(retype, condition)
    if numbers:
        frame = frame.withColumns(numbers)
    return filter_rows(frame, retyped, columns).drop(*numbers)


def _name(token: re.Match[str]) -> str:
    return token["bare"] or (token["quoted"] or "").replace("``", "`")
