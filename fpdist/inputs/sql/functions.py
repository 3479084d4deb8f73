"""The functions of Spark SQL that need no Spark, and what each is in DuckDB.

Spark evaluates any that is not listed, since a function of the same name may mean something else
in DuckDB. tests/inputs/test_functions.py compares every one with Spark.
"""

from collections.abc import Sequence
from dataclasses import dataclass

# The kinds of values. Text that is given where another kind is wanted is converted to it.
NUMBER, INTEGER, TEXT, BOOLEAN = "number", "integer", "text", "boolean"
DAY, INSTANT, TIME, LIST, NULL = "day", "instant", "time of day", "list", "null"
# The kinds of arguments that are more than a value.
ANY = "any"
ALIKE = "alike"  # all the arguments of this kind are brought to one kind
ELEMENT = "element"  # of the kind that the first argument is a list of
LAMBDA = "lambda"  # a function of such an element
PATTERN, REPLACEMENT = "pattern", "replacement"  # a regular expression, and text with $1 in it
DATE_PATTERN = "date pattern"  # as in Java, such as yyyy-MM
UNIT = "unit"  # of time, such as month


@dataclass(frozen=True)
class Function:
    takes: Sequence[str]
    """The kind of each argument. The last holds for any further ones."""
    templates: Sequence[str]
    """In DuckDB. {0} is the first argument, and {all} is all of them."""

    def kind(self, position: int) -> str:
        return self.takes[min(position, len(self.takes) - 1)]

    def template(self, arguments: int) -> str | None:
        """The one for this many arguments."""
        for template in self.templates:
            if "{all}" in template:
                return template
            highest = max((n for n in range(4) if f"{{{n}}}" in template), default=-1)
            if highest + 1 == arguments:
                return template
        return None


FUNCTIONS: dict[str, Function] = {}


def _declare(names: str, takes: Sequence[str], *templates: str) -> None:
    """Without a template, each function has its own name in DuckDB too."""
    for name in names.split():
        FUNCTIONS[name] = Function(takes, templates or [name + "({all})"])


# Choices
_declare("coalesce nvl ifnull", [ALIKE], "coalesce({all})")
_declare("nullif greatest least", [ALIKE])
_declare("if", [BOOLEAN, ALIKE], "CASE WHEN {0} THEN {1} ELSE {2} END")
_declare("nvl2", [ANY, ALIKE], "CASE WHEN {0} IS NOT NULL THEN {1} ELSE {2} END")
_declare("isnull", [ANY], "{0} IS NULL")
_declare("isnotnull", [ANY], "{0} IS NOT NULL")

# Numbers. Where Spark gives null, DuckDB would often stop.
_declare("abs", [NUMBER])
_declare("round", [NUMBER, INTEGER])
_declare("floor", [NUMBER], "CAST(floor({0}) AS BIGINT)")
_declare("ceil ceiling", [NUMBER], "CAST(ceil({0}) AS BIGINT)")
_declare("sign signum", [NUMBER], "CAST(sign({0}) AS DOUBLE)")
_declare("pow power", [NUMBER], "pow({0}, {1})")
_declare("exp", [NUMBER])
_declare("sqrt", [NUMBER], "CASE WHEN {0} < 0 THEN 'NaN'::DOUBLE ELSE sqrt({0}) END")
_declare("ln log", [NUMBER], "CASE WHEN {0} > 0 THEN ln({0}) END")
_declare("log10", [NUMBER], "CASE WHEN {0} > 0 THEN log10({0}) END")
_declare("log2", [NUMBER], "CASE WHEN {0} > 0 THEN log2({0}) END")
_declare("isnan", [NUMBER], "coalesce(isnan(CAST({0} AS DOUBLE)), false)")
_declare("mod", [NUMBER], "{0} % nullif({1}, 0)")
_declare(
    "pmod",
    [NUMBER],
    "CASE WHEN {0} % nullif({1}, 0) < 0 THEN ({0} % {1} + {1}) % {1} ELSE {0} % nullif({1}, 0) END",
)

# Text. DuckDB changes letter case one letter at a time, which misses a final sigma and the sharp s.
LOWER = r"lower(replace(regexp_replace({0}, '(\pL)Σ(\PL|$)', '\1ς\2', 'g'), 'İ', 'i̇'))"
_declare("lower lcase", [TEXT], LOWER)
_declare("upper ucase", [TEXT], "upper(replace({0}, 'ß', 'SS'))")
_declare("length len char_length character_length", [TEXT], "length({0})")
_declare("trim", [TEXT], "trim({0}, ' ')")
_declare("ltrim", [TEXT], "ltrim({0}, ' ')")
_declare("rtrim", [TEXT], "rtrim({0}, ' ')")
_declare("btrim", [TEXT], "trim({0}, ' ')", "trim({0}, {1})")
_declare("concat", [TEXT], "{all}")  # joined by ||, which is null if any part is
_declare("concat_ws contains translate md5", [TEXT])
_declare("startswith", [TEXT], "starts_with({0}, {1})")
_declare("endswith", [TEXT], "ends_with({0}, {1})")
_declare("instr", [TEXT], "strpos({0}, {1})")
_declare("locate", [TEXT], "strpos({1}, {0})")
_declare("replace", [TEXT], "replace({0}, {1}, '')", "replace({0}, {1}, {2})")
_declare("left", [TEXT, INTEGER], "left({0}, CASE WHEN {1} < 0 THEN 0 ELSE {1} END)")
_declare("right", [TEXT, INTEGER], "right({0}, CASE WHEN {1} < 0 THEN 0 ELSE {1} END)")
_START = "CASE WHEN {1} = 0 THEN 1 ELSE {1} END"
_declare(
    "substring substr",
    [TEXT, INTEGER],
    f"substring({{0}}, {_START})",
    f"substring({{0}}, {_START}, CASE WHEN {{2}} < 0 THEN 0 ELSE {{2}} END)",
)
_declare("lpad", [TEXT, INTEGER, TEXT], "lpad({0}, {1}, ' ')", "lpad({0}, {1}, {2})")
_declare("rpad", [TEXT, INTEGER, TEXT], "rpad({0}, {1}, ' ')", "rpad({0}, {1}, {2})")
_declare("split_part", [TEXT, TEXT, INTEGER], "split_part({0}, {1}, {2}) || left({0}, 0)")
_declare("split", [TEXT, PATTERN], "regexp_split_to_array({0}, {1})")
_declare("regexp_like", [TEXT, PATTERN], "regexp_matches({0}, {1})")
_declare("regexp_replace", [TEXT, PATTERN, REPLACEMENT], "regexp_replace({0}, {1}, {2}, 'g')")
for _name in ("regexp_extract", "regexp_extract_all"):
    _declare(_name, [TEXT, PATTERN, ANY], _name + "({0}, {1}, 1)", _name + "({0}, {1}, {2})")

# Dates and times
_declare("year quarter month day dayofyear weekofyear hour minute second", [INSTANT])
_declare("dayofmonth", [INSTANT], "day({0})")
_declare("dayofweek", [INSTANT], "dayofweek({0}) + 1")
_declare("weekday", [INSTANT], "isodow({0}) - 1")
_declare("last_day", [DAY])
_declare("date", [DAY], "{0}")
_declare("to_date", [DAY, DATE_PATTERN], "{0}", "CAST(strptime({0}, {1}) AS DATE)")
_declare("to_timestamp", [INSTANT, DATE_PATTERN], "CAST({0} AS TIMESTAMP)", "strptime({0}, {1})")
_declare("date_format", [INSTANT, DATE_PATTERN], "strftime({0}, {1})")
_declare("datediff date_diff", [DAY], "{0} - {1}")
_declare("date_add dateadd", [DAY, INTEGER], "{0} + {1}")
_declare("date_sub", [DAY, INTEGER], "{0} - {1}")
_declare("add_months", [DAY, INTEGER], "CAST({0} + to_months({1}) AS DATE)")
_declare("trunc", [DAY, UNIT], "CAST(date_trunc({1}, {0}) AS DATE)")
_declare("date_trunc", [UNIT, INSTANT], "CAST(date_trunc({0}, {1}) AS TIMESTAMP)")
_declare("make_date", [INTEGER], "make_date({0}, {1}, {2})")
# Fixed when the expression is read, so that all tasks agree.
CLOCKS = {"current_date": DAY, "curdate": DAY, "current_timestamp": INSTANT, "now": INSTANT}
_declare(" ".join(CLOCKS), [ANY])

# Arrays
_declare("array", [ALIKE], "[{all}]")
_declare("size cardinality", [LIST], "coalesce(len({0}), -1)")
_declare("array_size", [LIST], "len({0})")
_declare(
    "array_contains",
    [LIST, ELEMENT],
    "CASE WHEN list_contains({0}, {1}) THEN true "
    "WHEN list_count({0}) = len({0}) AND {1} IS NOT NULL THEN false END",
)
_declare("element_at try_element_at", [LIST, INTEGER], "{0}[{1}]")
_declare(
    "array_join",
    [LIST, TEXT],
    "CASE WHEN list_count({0}) = 0 THEN '' ELSE list_aggregate({0}, 'string_agg', {1}) END",
)
_declare("array_min", [LIST], "list_min({0})")
_declare("array_max", [LIST], "list_max({0})")
_declare("transform", [LIST, LAMBDA], "list_transform({0}, {1})")
_declare("filter", [LIST, LAMBDA], "list_filter({0}, {1})")
_IS_KNOWN = "list_count(list_transform({0}, {1})) = len({0})"
for _name, _decides, _else in (("exists", "true", "false"), ("forall", "false", "true")):
    _declare(
        _name,
        [LIST, LAMBDA],
        f"CASE WHEN list_contains(list_transform({{0}}, {{1}}), {_decides}) THEN {_decides} "
        f"WHEN {_IS_KNOWN} THEN {_else} END",
    )
