"""From the text of a condition to its parts, and to what Spark needs to evaluate it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import pyarrow as pa
import sqlglot
from sqlglot import exp

from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.condition import Condition, Evaluate, not_valid
from fpdist.inputs.condition.expressions import Expressions, Node
from fpdist.inputs.condition.terms import BOOLEAN, INSTANT, NUMBER, Typing, apply
from fpdist.inputs.items import normal_form
from fpdist.inputs.layout import fold, list_columns
from fpdist.inputs.memory.frames import MemoryTable
from fpdist.inputs.options import Source
from fpdist.inputs.table import Table

_SIMPLE = (exp.Predicate, exp.Connector, exp.Not, exp.Paren, exp.Column, exp.Identifier)
_CONSTANT = (exp.Literal, exp.Null, exp.Boolean)
# Spellings that Spark compares rightly as they are.
_PLAIN = {NUMBER: r"^[0-9]{1,9}$", INSTANT: r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}


def compile_condition(
    source: Source, table: Table, tidy: Callable[[pa.Table], pa.Table]
) -> Condition:
    text = normal_form(str(source.where)) if table.is_text else str(source.where)
    tree = _parse(text, table)
    mentions = {node: _find(node.parts[0].name, table) for node in _columns(tree)}
    columns = list(dict.fromkeys(filter(None, mentions.values())))
    typing = Typing(source, table, columns, tidy)
    expressions = Expressions(typing, mentions)

    parts, for_the_source = [], []
    for node in _conjuncts(tree):
        before = len(typing.conversions)
        term = expressions.term(node)
        if term.kind not in (BOOLEAN, None) and not typing.holds_booleans(term):
            raise not_valid(f"{node.sql('spark')} is not true or false.", table.names)
        part = typing.convert(term, BOOLEAN).evaluate
        name, *others = {mentions[column] for column in _columns(node)} or [None]
        if part and name and not others and cells.is_texts(table.schema([name]).field(name).type):
            part = partial(_for_each_text, name, part)
        parts.append(part)
        kinds = set(typing.conversions[before:])
        for_the_source += _for_the_source(node, kinds) if parts[-1] else []

    # Spark gets each column, or its converted values, under a name that is sure to be found.
    inputs: dict[str, Evaluate] = {}
    over_inputs = text
    for name, (start, end), evaluate in sorted(typing.inputs(), key=lambda found: -found[1][0]):
        alias = re.sub(r"\W", "_", name) + f"_{len(inputs)}"
        inputs[alias] = evaluate
        over_inputs = f"{over_inputs[:start]}`{alias}`{over_inputs[end:]}"
    return Condition(
        text=text,
        columns=columns,
        table_columns=table.names,
        unknown=[node.parts[0].name for node, name in mentions.items() if name is None],
        parts=_if_they_run(parts, table.schema(columns).empty_table()),
        converts=bool(typing.conversions),
        for_the_source=for_the_source,
        inputs=inputs,
        over_inputs=over_inputs,
    )


def compile_number(text: str, source: Source, table: Table) -> tuple[list[str], Evaluate]:
    """The columns of `value_col` as an expression, and how to compute it."""

    def invalid(cause: str) -> UsageError:
        return UsageError(
            f"`value_col` is {text!r}, which is neither a column nor a formula such as "
            f"Quantity * `Unit Price`. {cause} {list_columns(table.names)}"
        )

    try:
        tree = _parse(text, table)
    except UsageError:
        raise invalid("It cannot be read as SQL.") from None
    found = {node: _find(node.parts[0].name, table) for node in _columns(tree)}
    if unknown := [node.parts[0].name for node, name in found.items() if name is None]:
        raise invalid(f"There is no column {unknown[0]!r}.")
    columns = list(dict.fromkeys(filter(None, found.values())))
    typing = Typing(source, table, columns, lambda rows: rows, is_exact=False)
    number = typing.convert(Expressions(typing, found).term(tree), NUMBER)
    evaluate = apply(NUMBER, cells.as_doubles, number).evaluate
    if evaluate is None or not _if_they_run([evaluate], table.schema(columns).empty_table()):
        raise invalid("It must give a number, by the functions that need no Spark.")
    return columns, evaluate


def columns_of_text(condition: str) -> Table:
    """An empty table with the columns that a condition mentions, as a text file would have them."""
    nothing = MemoryTable([], [], 0, pa.array)
    kinds = {}
    for node in _columns(_parse(condition, nothing)):
        is_list = (
            isinstance(node.parent, exp.ArrayContains | exp.ArraySize) and node.arg_key == "this"
        )
        kinds[fold(node.parts[0].name)] = pa.list_(pa.string()) if is_list else pa.string()
    return MemoryTable(list(kinds), [], 0, lambda n: pa.array([], list(kinds.values())[n]))


def _parse(text: str, table: Table) -> Node:
    try:
        trees = sqlglot.parse(text, read="spark")
    except sqlglot.errors.ParseError as error:
        near = f" near {error.errors[0]['highlight']!r}" if error.errors else ""
        raise not_valid(f"It cannot be read as SQL{near}.", table.names) from None
    except sqlglot.errors.SqlglotError:
        raise not_valid("A quote does not close.", table.names) from None
    if len(trees) != 1 or not isinstance(trees[0], exp.Condition | exp.Paren):
        raise not_valid("It must be one expression of SQL, such as Quantity > 0.", table.names)
    return trees[0]


def _columns(tree: Node) -> Iterator[exp.Column]:
    return (node for node in tree.find_all(exp.Column) if not node.find_ancestor(exp.Select))


def _find(name: str, table: Table) -> str | None:
    found = [c for c in table.names if c == name] or [
        c for c in table.names if fold(c) == fold(name)
    ]
    if len(found) > 1:
        raise not_valid(f"{len(found)} columns have the name {name!r}.", table.names)
    return found[0] if found else None


def _conjuncts(tree: Node) -> list[Node]:
    return list(tree.unnest().flatten()) if isinstance(tree.unnest(), exp.And) else [tree.unnest()]


def _for_the_source(node: Node, conversions: set[str]) -> list[str]:
    """A simple comparison, for Spark to skip folders and row groups by."""
    nodes = list(node.walk())
    if not all(isinstance(each, (*_SIMPLE, *_CONSTANT)) for each in nodes):
        return []
    if not conversions:
        return [node.sql("spark")]
    pattern = _PLAIN.get(conversions.pop()) if len(conversions) == 1 else None
    columns = {each.sql("spark") for each in nodes if isinstance(each, exp.Column)}
    literals = [each.name for each in nodes if isinstance(each, exp.Literal)]
    if not pattern or len(columns) != 1 or not all(re.match(pattern, text) for text in literals):
        return []
    if pattern == _PLAIN[NUMBER] and any(each.is_string for each in nodes):
        return []
    return [f"IF({columns.pop()} RLIKE '{pattern}', {node.sql('spark')}, true)"]


def _for_each_text(name: str, part: Evaluate, rows: pa.Table) -> pa.Array:
    """What depends on one column is evaluated once for each of its values."""
    coded = cells.plain(rows[name]).dictionary_encode(null_encoding="encode")
    return part(pa.table({name: coded.dictionary})).take(coded.indices)


def _if_they_run(parts: list[Evaluate | None], empty: pa.Table) -> list[Evaluate] | None:
    known = list(filter(None, parts))
    with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid, pa.ArrowTypeError):
        for part in known:
            part(empty)
        return known if len(known) == len(parts) else None
    return None
