"""How one table becomes baskets. The plan chains the steps, and the engine runs them."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.inputs import cells, flags
from fpdist.inputs.checks import basket_lines, tables
from fpdist.inputs.column_names import find_column, named_like_a_customer
from fpdist.inputs.grouping import Exchange
from fpdist.inputs.inheritance import as_record
from fpdist.inputs.layouts.attributes import Attributes
from fpdist.inputs.layouts.maker import BasketMaker
from fpdist.inputs.layouts.roles import PADDED, assign_roles
from fpdist.inputs.recipe import ATTRIBUTES, BASKETS, LONG, ONE_HOT, Recipe
from fpdist.inputs.rows import Needs, Rows
from fpdist.inputs.sources.table import Table


class Plan:
    def __init__(self, table: Table, recipe: Recipe, keep_key: bool) -> None:
        """Give the columns their parts."""
        recipe.check_layout()
        rows = Rows(table, recipe)
        roles = assign_roles(rows)
        if roles.layout == ONE_HOT and (packed := table.as_one_hot(roles.items)) is not table:
            table, rows = packed, Rows(packed, recipe)
            roles = assign_roles(rows)
        may_be_absent = roles.layout in (ONE_HOT, ATTRIBUTES, PADDED)
        named = [*roles.beside, *rows.compared, *rows.filled_down, *rows.basket_fields]
        table.require(rows.sources_of([*named, *([] if may_be_absent else roles.items)]))
        self._bins = {find_column(roles.items, n, "bins"): b for n, b in recipe.bins.items()}

        self.table, self.recipe, self.rows, self.roles = table, recipe, rows, roles
        self.maker = BasketMaker.of(rows, roles, keep_key)
        self._found: dict[str, Any] = {}
        is_long = roles.layout == LONG
        self._needs = Needs(
            items=() if roles.layout == ATTRIBUTES else roles.items,
            coded=roles.items if is_long else (),
            key=roles.key if is_long else (),
            ids=[*(roles.key if is_long else ()), *filter(None, [roles.customer])],
        )

    def schema(self) -> pa.Schema:
        maker = self.maker
        baskets = maker(self.rows.schema(maker.columns).empty_table())
        baskets = maker.merge(baskets) if self.roles.layout == LONG else baskets
        return pa.schema((field.name, cells.plain_type(field.type)) for field in baskets.schema)

    def batches(self) -> Dataset[pa.RecordBatch]:
        """The baskets. Attributes get their cuts here, which `record` then has."""
        maker = self.maker
        blocks = self.rows.scan(maker.columns, self._needs)
        if self.roles.layout == ATTRIBUTES:
            maker = replace(maker, read_items=self._attributes(blocks))
        baskets = blocks.map(maker)
        if self.roles.layout == LONG:
            by_key = Exchange.of(baskets, maker.key, self.table.height())
            baskets = by_key(baskets).map(maker.merge)
        return baskets.flat_map(pa.Table.to_batches)

    def record(self) -> dict[str, Any]:
        """The recipe for run.json, with what was found out. Ask for `batches` first."""
        roles, recipe = self.roles, replace(self.recipe, cleaning=self.maker.cleaning.in_order)
        if roles.layout == LONG:
            recipe = replace(recipe, basket_cols=roles.key, item_col=roles.items[0])
        elif recipe.items_col is not None:
            recipe = replace(recipe, items_col=roles.items[0])
        found = {**self.table.details, **self._found}
        if roles.customer is None:
            found["customer_like_col"] = named_like_a_customer(self.table.names)
        found["vectors"] = roles.layout == ONE_HOT and self.table.is_vectors(roles.items)
        return as_record(recipe, found)

    @property
    def doubts_trailing_zeros(self) -> bool:
        recipe, layout = self.recipe, self.roles.layout
        is_typed = layout == BASKETS and not (self.table.is_text or self.maker.is_split)
        is_unsaid = recipe.trailing_zero is None and self._looks_at_first_rows
        return is_unsaid and layout in (LONG, BASKETS, PADDED) and not is_typed

    def check_flags(self) -> None:
        """Refuse first rows that are not one-hot, if they are to be."""
        if self.roles.layout == ONE_HOT and not self.table.is_vectors(self.roles.items):
            flags.amounts(self.rows.sample(self.roles.items, self._needs))

    def check_first_rows(self) -> None:
        """Refuse what looks like another layout, and values that do not fit.

        If the baskets have ids, it also has the maker check those of all later rows.
        """
        if not self._looks_at_first_rows:
            return
        roles, maker, is_checked = self.roles, self.maker, self.recipe.is_checked
        if roles.layout == LONG:
            self._refuse_sparse_fields()
        sample = self.rows.sample(maker.columns, self._needs)
        has_id = is_checked and len(roles.ids) == 1 and cells.is_texts(sample[roles.ids[0]].type)
        if has_id:
            tables.IdCheck(roles.ids[0], has_codes=False).refuse_totals(sample[roles.ids[0]])
        if is_checked and roles.layout == ONE_HOT and not self.table.is_vectors(roles.items):
            tables.refuse_other_columns(cells.select(sample, roles.items))
        if is_checked and roles.layout == PADDED and not maker.is_split:
            _refuse_other_tables(cells.select(sample, roles.items))

        items = cells.whole(maker.items(sample))
        flat = items if roles.layout == LONG else items.flatten()
        if is_checked and roles.layout in (BASKETS, PADDED):
            tables.refuse_markers(items)
        if self.doubts_trailing_zeros and cells.is_texts(flat.type):
            tables.refuse_twins(flat)
        for read_amounts in filter(None, [maker.read_weights, maker.read_values]):
            read_amounts(sample)
        if has_id and roles.layout != ATTRIBUTES:
            self.maker = replace(maker, id_check=tables.IdCheck.of(roles.ids[0], sample, items))

    @property
    def _looks_at_first_rows(self) -> bool:
        """To fetch those of a DataFrame takes a job."""
        return self.recipe.is_checked or (self.table.is_text and not self.recipe.trust_layout)

    def _refuse_sparse_fields(self) -> None:
        rows, roles = self.rows, self.roles
        if set(roles.key) != rows.sources_of(roles.key):
            return
        fields = rows.compared | rows.sources_of([*roles.segments, *filter(None, [roles.weight])])
        fields -= {*rows.basket_fields, *roles.key, *rows.sources_of(roles.items)}
        first = rows.unfiltered_sample(self.maker.columns, self._needs)
        tables.refuse_sparse_fields(
            first, roles.key, [n for n in first.column_names if n in fields]
        )

    def _attributes(self, blocks: Dataset[pa.Table]) -> Attributes:
        """Unless the cuts are given, this reads the rows once more."""
        columns, recipe, cuts = self.roles.items, self.recipe, self.recipe.attributes
        if cuts is None:
            from fpdist.inputs.layouts.cuts import choose_cuts  # few runs need it

            cuts = choose_cuts(
                blocks,
                columns,
                self._bins,
                weight=self.maker.read_weights,
                decimal=recipe.decimal,
                keeps_all=bool(recipe.columns),
            )
            self._found["unique_columns"] = [name for name in columns if name not in cuts]
        self._found["attributes"] = {n: None if c is None else list(c) for n, c in cuts.items()}
        return Attributes(cuts, recipe.decimal)


def _refuse_other_tables(padded: pa.Table) -> None:
    """The cells of a table get the checks of a file with a basket a line."""
    texts = [cells.plain(column).cast(pa.string()).fill_null("") for column in padded.columns]
    rows = list(map(list, zip(*(text.to_pylist() for text in texts), strict=True)))
    basket_lines.refuse_table(rows)
    if len(texts) == 1:
        basket_lines.refuse_joined(rows)
