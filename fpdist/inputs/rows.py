"""A table's rows as a recipe has them read: tidied, filled, filtered, and with its formulas."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.threads import ThreadDataset
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.cleaning import Cleaning, Tidy, without_trailing_zero
from fpdist.inputs.column_names import ColumnIndex
from fpdist.inputs.conversion import Converter
from fpdist.inputs.filling import fill_baskets, fill_down
from fpdist.inputs.grouping import Exchange
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sources.opening import NeedsSpark
from fpdist.inputs.sources.table import Table

if TYPE_CHECKING:
    from fpdist.inputs.sql.compiler import Compiler
    from fpdist.inputs.sql.expression import Expression

_KEPT = "whether the row is kept"


@dataclass(frozen=True)
class Needs:
    """How some of the columns are to be read."""

    items: Collection[str] = ()
    """These are cleaned later, as items."""
    coded: Collection[str] = ()
    """These may come dictionary-encoded."""
    key: Sequence[str] = ()
    """What the rows are going to be grouped by, if anything."""
    ids: Collection[str] = ()
    """In these, the text 1.0 is 1, as where pandas has written a column with gaps."""


_NO_NEEDS = Needs()


class Rows:
    """Its columns are the table's, and then the formulas that `column` has been given."""

    def __init__(self, table: Table, recipe: Recipe) -> None:
        self.table, self.recipe = table, recipe
        self.index = ColumnIndex(table.names)
        self.converter = Converter.of(recipe, table.details.get("sep"))
        self._formulas: dict[str, Expression] = {}
        self._types: dict[str, pa.DataType] = {}
        self.filled_down = self._own(recipe.fill_down, "fill_down")
        self.basket_fields = self._own(recipe.basket_fields, "basket_field")
        if self.filled_down and not table.has_order:
            raise UsageError(
                "`fill_down` needs rows in an order, as in a file. Those of a DataFrame, a table "
                "or a database have none. Fill the column first."
            )
        self._conditions = self._compile_where() if recipe.where else []

    def column(self, given: str, option: str, is_amount: bool = False) -> str:
        """The column that an option gives. One of that very name wins over a formula."""
        name = given if self.index.matches(given) else self.table.aliases.get(given, given)
        if self.index.matches(name) or name.replace(" ", "").replace("_", "").isalnum():
            return self.index.find(name, option)
        if name not in self._formulas:
            self._formulas[name] = self._compiler.formula(name, option, is_amount)
        return name

    def sources_of(self, columns: Iterable[str]) -> set[str]:
        """The table's own columns that these are, or are computed from."""
        formulas = self._formulas
        return {
            own
            for name in columns
            for own in (formulas[name].columns if name in formulas else [name])
        }

    @property
    def compared(self) -> set[str]:
        """The columns that `where` looks at."""
        return {name for condition in self._conditions for name in condition.columns}

    def schema(self, columns: Collection[str]) -> pa.Schema:
        own = self.table.schema([name for name in columns if name not in self._formulas])
        wanted = set(columns)
        computed = [
            (name, self._type_of_formula(name)) for name in self._formulas if name in wanted
        ]
        return pa.schema([*(field for field in own if field.name in wanted), *computed])

    def type_of(self, column: str) -> pa.DataType:
        return cells.plain_type(self.schema([column]).field(0).type)

    def labels(self, columns: Collection[str]) -> pa.Array:
        """The columns' names as items, in the order in which `scan` gives them."""
        labels, wanted = self.table.labels(columns), set(columns)
        computed = [name for name in self._formulas if name in wanted]
        return (
            pa.concat_arrays([labels.cast(pa.string()), pa.array(computed)]) if computed else labels
        )

    def unfiltered_sample(self, columns: Collection[str], needs: Needs = _NO_NEEDS) -> pa.Table:
        """The first rows of the table's own columns, before `where`."""
        first = self.table.sample(self._to_read(columns, needs))
        return pa.concat_tables([*self._prepare(needs)([first])] or [first])

    def sample(self, columns: Collection[str], needs: Needs = _NO_NEEDS) -> pa.Table:
        """The first rows that are kept. There are none if it takes Spark to tell."""
        expressions = [*self._conditions, *(f for n, f in self._formulas.items() if n in columns)]
        empty = self.schema(columns).empty_table()
        if any(expression.needs_spark for expression in expressions):
            return empty
        first = ThreadDataset.of([[self.unfiltered_sample(columns, needs)]])
        found = self._chain(first, columns, needs, lambda: 0).collect()
        return found[0] if found else empty

    def scan(self, columns: Collection[str], needs: Needs = _NO_NEEDS) -> Dataset[pa.Table]:
        """All the rows that are kept. No block is empty."""
        read, prepare = self._to_read(columns, needs), self._prepare(needs)
        # Text that is only compared repeats, and is then evaluated once for each value.
        coded = {*needs.coded, *(self.compared - self.sources_of(columns) - set(needs.key))}
        blocks = self.table.scan(read, coded, prepare if self.filled_down else None)
        is_grouped_on_spark = needs.key and not blocks.shares_memory
        # Spark shuffles a piece of each block to each bucket, so there they had better be large.
        size = 24 << 20 if is_grouped_on_spark else 4 << 20
        if not self.filled_down:
            blocks = blocks.map_partitions(lambda some: prepare(cells.gathered(some, size)))
        return self._chain(blocks, columns, needs, self.table.height)

    def refuse_what_needs_spark(self) -> None:
        """For a run in this process."""
        for expression in [*self._conditions, *self._formulas.values()]:
            if expression.needs_spark:
                raise NeedsSpark(
                    f"the expression {expression.text[:200]}",
                    "Or use the functions that docs/inputs.md lists under Expressions.",
                )

    def _own(self, names: Sequence[str], option: str) -> tuple[str, ...]:
        found = (self.index.find(self.table.aliases.get(name, name), option) for name in names)
        return tuple(dict.fromkeys(found))

    @cached_property
    def _compiler(self) -> "Compiler":
        from fpdist.inputs.sql.compiler import Compiler  # sqlglot and DuckDB are slow to import
        from fpdist.inputs.sql.terms import Context

        table = self.table
        return Compiler(
            self.index, table.schema, Context(self.converter, table.is_text, table.zone)
        )

    def _compile_where(self) -> "list[Expression]":
        condition = self._compiler.condition(str(self.recipe.where))
        if self._is_as_stored:
            for comparison in condition.for_the_source:
                self.table.skip_by(comparison)
        parts: list[Expression] = []
        for part in condition.parts:
            # A DataFrame applies what only Spark can evaluate, and knows more names, as _metadata.
            is_plain = self._is_as_stored and not part.stages and not any(p.stages for p in parts)
            if not (part.needs_spark and is_plain and self._source_applies(part)):
                self._compiler.refuse_unknown_columns(part)
                parts.append(part)
        return parts

    def _source_applies(self, part: "Expression") -> bool:
        if self.table.zone is None:
            return False
        from fpdist.inputs.sql.on_spark import explained

        with explained(part):
            return self.table.filter_by(part.text)

    @property
    def _is_as_stored(self) -> bool:
        return not (self.filled_down or self.basket_fields or self.recipe.missing)

    def _to_read(self, columns: Collection[str], needs: Needs) -> set[str]:
        needed = {*columns, *self.filled_down, *self.basket_fields, *needs.key}
        return self.sources_of(needed) | self.compared

    def _prepare(self, needs: Needs) -> Callable[[Iterable[pa.Table]], Iterable[pa.Table]]:
        """The steps that come before all else, for the blocks of a file."""
        cleaning = Cleaning.for_input(self.recipe, self.table.is_text)
        looked_at = self.compared | self.sources_of(self._formulas) | set(self.filled_down)
        tidy = Tidy(
            cleaning.of_cells() if self.table.is_text else Cleaning(),
            self.recipe.missing,
            untouched=frozenset(needs.items) - looked_at,
        )
        filled = self.filled_down
        return lambda blocks: fill_down(map(tidy, blocks), filled) if filled else map(tidy, blocks)

    def _chain(
        self,
        blocks: Dataset[pa.Table],
        columns: Collection[str],
        needs: Needs,
        height: Callable[[], float],
    ) -> Dataset[pa.Table]:
        """The steps that follow, in their order."""
        present = self._to_read(columns, needs)
        merges_zeros = self.table.is_text and self.recipe.trailing_zero != "keep"
        if self.basket_fields:
            blocks = self._with_formulas(blocks, present, needs.key)
            present |= set(needs.key)
            if merges_zeros:
                blocks = blocks.map(partial(_without_zeros, needs.key))
            blocks = Exchange.of(blocks, needs.key, 2 * height())(blocks)
            blocks = blocks.map(partial(fill_baskets, key=needs.key, fields=self.basket_fields))
        for condition in self._conditions:
            blocks = self._with(blocks, present, condition, _KEPT).map(_kept)
        blocks = self._with_formulas(blocks.filter(len), present, columns)
        blocks = blocks.map(partial(cells.select, names=frozenset(columns)))
        return blocks.map(partial(_without_zeros, needs.ids)) if merges_zeros else blocks

    def _with_formulas(
        self, blocks: Dataset[pa.Table], present: set[str], wanted: Collection[str]
    ) -> Dataset[pa.Table]:
        for name, formula in self._formulas.items():
            if name in wanted and name not in present:
                blocks = self._with(blocks, present, formula, name)
                present = present | {name}
        return blocks

    def _with(
        self, blocks: Dataset[pa.Table], present: set[str], expression: "Expression", name: str
    ) -> Dataset[pa.Table]:
        """The blocks, which have the `present` columns, with an expression's values added."""
        if not expression.needs_spark:
            return blocks.map(lambda block: block.append_column(name, expression(block)))
        if blocks.shares_memory:
            self.refuse_what_needs_spark()
        from fpdist.inputs.sql.on_spark import with_column

        return with_column(blocks, self.schema(present), expression, name)[0]

    def _type_of_formula(self, name: str) -> pa.DataType:
        if name not in self._types:
            formula = self._formulas[name]
            schema = self.table.schema(formula.columns)
            if not formula.needs_spark:
                self._types[name] = formula(schema.empty_table()).type
            else:
                blocks = self.table.scan(formula.columns)
                if blocks.shares_memory:
                    self.refuse_what_needs_spark()
                from fpdist.inputs.sql.on_spark import with_column

                self._types[name] = with_column(blocks, schema, formula, name)[1]
        return self._types[name]


def _kept(block: pa.Table) -> pa.Table:
    is_kept, rest = block[_KEPT], block.remove_column(block.num_columns - 1)
    return rest if cells.whole(is_kept).true_count == len(block) else rest.filter(is_kept)


def _without_zeros(columns: Collection[str], block: pa.Table) -> pa.Table:
    for name in columns:
        if name in block.column_names and cells.is_texts(block[name].type):
            values = without_trailing_zero(cells.plain(block[name]))
            block = block.set_column(block.column_names.index(name), name, values)
    return block
