"""DataFrames in any layout, as a row per basket with an array column `items`.

Everything here is lazy: a bad value is an error of the job that reads it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from fpdist.inputs import layout as layouts
from fpdist.inputs.layout import ITEMS, ROWS_WITHOUT_KEY, Layout, Roles
from fpdist.inputs.spark_cells import as_number, column, fail, text_array

_NESTED = (T.ArrayType, T.MapType, T.StructType, T.UserDefinedType)
_TEXT = (T.StringType, T.CharType, T.VarcharType)

CellRule = Callable[[Column, Column], Column]
"""From a one-hot cell and its column's name to that name if the item is present, else null."""


def baskets_from_long(
    frame: DataFrame,
    basket_col: str | Sequence[str],
    item_col: str,
    *,
    segment_cols: str | Sequence[str] = (),
    weight_col: str | None = None,
    ignore_case: bool = False,
) -> DataFrame:
    """Group a row per item into a row per basket: its key, segment, weight and `items`.

    Several basket columns make a compound key. Rows with a null in the key are left out.
    """
    key = layouts.as_names(basket_col)
    layout = Layout(layouts.LONG, basket_cols=key, item_col=item_col, ignore_case=ignore_case)
    roles = roles_in(frame, layout, segment_cols, weight_col)
    return arrange(frame, roles, ignore_case=ignore_case, keep_key=True)


def baskets_from_one_hot(
    frame: DataFrame,
    index_col: str | int | None = None,
    *,
    segment_cols: str | Sequence[str] = (),
    weight_col: str | None = None,
    ignore_case: bool = False,
) -> DataFrame:
    """Turn a column per item into `items`, beside the index, segment and weight columns.

    True, yes and numbers above 0 mean present. False, no, 0, empty and null mean absent.
    """
    layout = Layout(layouts.ONE_HOT, index_col=index_col, ignore_case=ignore_case)
    roles = roles_in(frame, layout, segment_cols, weight_col)
    return arrange(frame, roles, ignore_case=ignore_case, keep_key=True)


def roles_in(
    frame: DataFrame, layout: Layout, segment_cols: Sequence[str], weight_col: str | None
) -> Roles:
    fields = frame.schema.fields
    arrays = [field.name for field in fields if isinstance(field.dataType, T.ArrayType)]
    return layout.roles([field.name for field in fields], arrays, segment_cols, weight_col)


def arrange(frame: DataFrame, roles: Roles, *, ignore_case: bool, keep_key: bool) -> DataFrame:
    """The table of baskets. Without `keep_key`, a long table also gives ROWS_WITHOUT_KEY."""
    types = {field.name: field.dataType for field in frame.schema.fields}
    carried = roles.carried(keep_key)
    if roles.weight is not None and isinstance(types[roles.weight], _TEXT):
        advice = "`weight_col` must hold the whole number of times that a basket counts."
        frame = frame.withColumn(
            roles.weight, as_number(column(roles.weight), roles.weight, advice)
        )
    if roles.layout == layouts.ONE_HOT:
        return _from_one_hot(frame, roles, carried, ignore_case)

    (name,) = roles.items
    items, kind = column(name), types[name]
    if roles.layout == layouts.LONG:
        if isinstance(kind, _NESTED):
            raise layouts.not_items(name, kind.simpleString())
        item = F.lower(items) if ignore_case and isinstance(kind, _TEXT) else items
        keys = [
            F.nanvl(column(k), F.lit(None)) if _is_float(types[k]) else column(k) for k in roles.key
        ]
        return _from_long(frame, roles, item, keys, keep_key)
    if not isinstance(kind, T.ArrayType) or isinstance(kind.elementType, _NESTED):
        raise layouts.not_baskets(name, kind.simpleString())
    if ignore_case and isinstance(kind.elementType, _TEXT):
        items = F.transform(items, lambda item: F.lower(item))
    return frame.select(*map(column, carried), items.alias(ITEMS))


def _from_long(
    frame: DataFrame, roles: Roles, item: Column, keys: list[Column], keep_key: bool
) -> DataFrame:
    has_key = keys[0].isNotNull()
    for key in keys[1:]:
        has_key &= key.isNotNull()
    if keep_key:
        frame = frame.where(has_key)
    # Rows without a key are grouped only to be counted: their items are not collected.
    results = [F.when(has_key, F.collect_list(F.when(has_key, item))).alias(ITEMS)]
    if not keep_key:
        results.append(F.when(has_key, 0).otherwise(F.count(F.lit(1))).alias(ROWS_WITHOUT_KEY))
    grouping = list(dict.fromkeys(roles.key + roles.segments))
    if roles.weight is not None and roles.weight not in grouping:
        weight = column(roles.weight)
        least, most = F.min(weight), F.max(weight)
        basket = F.concat_ws(", ", *(key.cast(T.StringType()) for key in keys))
        shown = (F.regexp_replace(w.cast("string"), r"\.0+$", "") for w in (least, most))
        results.append(
            F.when(~has_key, 1)
            .when(least != most, fail(layouts.TWO_WEIGHTS, basket, *shown))
            .when(F.count(weight) == F.count(F.lit(1)), least)  # else null, which is refused
            .alias(roles.weight)
        )
    baskets = frame.groupBy(*map(column, grouping)).agg(*results)
    counted = [] if keep_key else [ROWS_WITHOUT_KEY]
    return baskets.select(*map(column, [*roles.carried(keep_key), ITEMS, *counted]))


def _from_one_hot(
    frame: DataFrame, roles: Roles, carried: list[str], ignore_case: bool
) -> DataFrame:
    fields = frame.schema.fields
    items = set(roles.items)
    positions: dict[CellRule, list[int]] = defaultdict(list)
    for position, field in enumerate(fields):
        if field.name in items:
            positions[_rule_for(field)].append(position)
    parts = []
    for rule, group in positions.items():
        # One SQL text, since a call to the JVM for each of thousands of columns takes seconds.
        cells = F.expr(f"array({', '.join(f'c{position}' for position in group)})")
        names = [fields[position].name for position in group]
        parts.append(present_items(cells, [n.lower() if ignore_case else n for n in names], rule))
    # By position, because Spark cannot tell the columns Milk and milk apart.
    numbered = frame.toDF(*(f"c{position}" for position in range(len(fields))))
    beside = [F.col(f"c{frame.columns.index(name)}").alias(name) for name in carried]
    return numbered.select(*beside, F.concat(*parts).alias(ITEMS))


def present_items(cells: Column, names: Sequence[str | None], rule: CellRule) -> Column:
    """The names of the one-hot cells that say present."""
    return F.array_compact(F.zip_with(cells, text_array(names), rule))


def text_rule(cell: Column, name: Column) -> Column:
    word = F.lower(F.trim(cell))
    return (
        F.when(name.isNull() | cell.isNull() | cell.isin("0", ""), None)  # most cells, cheaply
        .when(word.isin(*layouts.ABSENT), None)
        .when(word.isin(*layouts.PRESENT), name)
        .when(word.rlike(layouts.NUMBER), _number_rule(word, name))
        .otherwise(fail(layouts.NOT_ONE_HOT, name, cell))
    )


def _number_rule(cell: Column, name: Column) -> Column:
    number = F.nanvl(cell.cast(T.DoubleType()), F.lit(0.0))  # NaN is pandas's empty cell
    return F.when(number > 0, name).when(number < 0, fail(layouts.NOT_ONE_HOT, name, cell))


def _boolean_rule(cell: Column, name: Column) -> Column:
    return F.when(cell, name)


def _rule_for(field: T.StructField) -> CellRule:
    if isinstance(field.dataType, T.BooleanType):
        return _boolean_rule
    if isinstance(field.dataType, T.NumericType):
        return _number_rule
    if isinstance(field.dataType, (*_TEXT, T.NullType)):
        return text_rule
    raise layouts.not_one_hot(field.name, field.dataType.simpleString())


def _is_float(kind: T.DataType) -> bool:
    return isinstance(kind, T.FloatType | T.DoubleType)
