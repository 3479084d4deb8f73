"""From any table to baskets: give columns their parts, check the first rows, chain the steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.threads import ThreadDataset
from fpdist.errors import UsageError
from fpdist.inputs import cells, checks, layouts, long, looks
from fpdist.inputs.arrange import Arranger, Tidy
from fpdist.inputs.attributes import Attributes
from fpdist.inputs.condition import Condition, parse_condition
from fpdist.inputs.items import DROP_ZERO, LOWER, NORMALIZE, TRIM, Cleaning
from fpdist.inputs.layout import ATTRIBUTES, BASKETS, LONG, ONE_HOT, PADDED, Parts, find_column
from fpdist.inputs.line_values import line_values
from fpdist.inputs.options import Source
from fpdist.inputs.profile import choose_cuts
from fpdist.inputs.table import Table


class Plan:
    """How a table becomes baskets. Making it raises what the first rows show to be wrong."""

    def __init__(
        self, table: Table, source: Source, parts: Parts, like: Mapping[str, Any] | None = None
    ) -> None:
        """`like` describes a model's input, whose cleaning and cuts then hold."""
        self.table, self.layout, self.source = table, parts.layout, source
        self.roles = roles = table.roles(parts)
        self.details = dict(table.details)
        """What was found out on the way, for the record of the run."""
        self._cuts = (like or {}).get("attributes")
        _refuse_nested(table, roles.segments, "segment_cols")
        _refuse_nested(table, roles.key if roles.layout == LONG else (), "basket_col")
        read_items = layouts.item_reader(table, roles, parts.layout, source.item_sep)
        is_joined = layouts.is_joined(table, roles, source.item_sep)
        self.cleaning = _cleaning(source, parts, table.is_text or is_joined, like)
        of_cells = self.cleaning.of_cells() if table.is_text else Cleaning()

        self._condition: Condition | None = None
        if source.where:
            self._condition = parse_condition(source, table, Tidy(of_cells, source.missing))
            if not table.has_hidden_columns:
                self._condition.refuse_unknown_columns()
        compared = set(self._condition.columns if self._condition else ())
        self._tidy = Tidy(
            of_cells,
            source.missing,
            frozenset() if roles.layout == ATTRIBUTES else frozenset(roles.items) - compared,
        )
        self._carried = {*roles.items, *roles.ids, *roles.segments, *roles.basket_fields}
        self._carried |= {*filter(None, [roles.weight]), *(roles.key if parts.keep_key else ())}
        self.values = None
        if parts.value_col is not None:
            split = read_items if is_joined else None
            self.values = line_values(parts.value_col, table, roles, source, split)
            self._carried |= set(self.values.columns)
        if roles.layout in (ONE_HOT, ATTRIBUTES) and table.is_text:  # to tell a blank row
            self._carried |= set(table.names)
        self._columns = self._carried | compared

        self._arranger = Arranger(
            roles,
            read_items,
            self.cleaning,
            self._tidy,
            source.decimal,
            parts.keep_key,
            self.values.read if self.values else None,
        )
        if parts.layout.is_checked or (table.is_text and not parts.layout.trust_layout):
            self._check_first_rows(compared, source.trailing_zero is None, is_joined)

    def schema(self) -> pa.Schema:
        baskets = self._arranger(self._tidy(self.table.schema(self._carried).empty_table()))
        baskets = self._arranger.merge(baskets) if self.roles.layout == LONG else baskets
        return pa.schema((field.name, cells.plain_type(field.type)) for field in baskets.schema)

    def batches(self) -> Dataset[pa.RecordBatch]:
        condition, columns = self._condition, self._columns
        is_as_stored = not (self.roles.basket_fields or self._tidy.missing)
        if condition and is_as_stored and self.table.push_down(condition):
            condition, columns = None, self._carried
        if condition:
            condition.refuse_unknown_columns()
        coded = self.roles.items if self.roles.layout == LONG else ()
        return self._chain(self.table.scan(columns, coded), condition, self.table.height)

    def try_first_rows(self) -> None:
        """Take the first rows all the way, as far as that needs no Spark."""
        condition = self._condition
        for name in self.layout.bins:
            find_column(self.roles.items, name, "bins")
        self._cuts = self._cuts or {}  # they depend on all the rows
        if not condition or condition.runs_on_arrow:
            rows = ThreadDataset.of([[self.table.sample(self._columns)]])
            self._chain(rows, condition, lambda: 0).collect()

    def _chain(
        self, rows: Dataset[pa.Table], condition: Condition | None, height: Callable[[], float]
    ) -> Dataset[pa.RecordBatch]:
        roles, arranger = self.roles, self._arranger
        lines = height() if roles.layout == LONG else 0
        # Spark shuffles a piece of each block to each bucket, so there they had better be large.
        size = 24 << 20 if roles.layout == LONG and not rows.shares_memory else 4 << 20
        rows = rows.map_partitions(partial(cells.gathered, size=size)).map(self._tidy)
        if roles.basket_fields:
            rows = long.Exchange.of(rows, roles.key, 2 * lines)(rows)
            rows = rows.map(partial(long.fill, key=roles.key, fields=roles.basket_fields))
        if condition and condition.runs_on_arrow:
            rows = rows.map(condition.filter)
        elif condition:
            rows = self._filter_on_spark(rows, condition)
        rows = rows.filter(len)
        if roles.layout == ATTRIBUTES:
            arranger = replace(arranger, read_items=self._attributes(rows))
        baskets = rows.map(arranger)
        if roles.layout == LONG:
            baskets = long.Exchange.of(baskets, arranger.key, lines)(baskets).map(arranger.merge)
        return baskets.flat_map(pa.Table.to_batches)

    def _attributes(self, rows: Dataset[pa.Table]) -> Attributes:
        """Unless the cuts are given, this reads the rows once more."""
        columns, layout, cuts = self.roles.items, self.layout, self._cuts
        if cuts is None:
            cuts = choose_cuts(
                rows,
                columns,
                {find_column(columns, name, "bins"): bins for name, bins in layout.bins.items()},
                weight=None if self.roles.weight is None else self._arranger.weights,
                decimal=self.source.decimal,
                keeps_all=bool(layout.columns),
            )
            self.details["unique_columns"] = [name for name in columns if name not in cuts]
        self.details["attributes"] = {n: None if c is None else list(c) for n, c in cuts.items()}
        return Attributes(cuts, self.source.decimal)

    def _filter_on_spark(self, rows: Dataset[pa.Table], condition: Condition) -> Dataset[pa.Table]:
        if rows.shares_memory:
            raise UsageError(
                "`where` is a condition that only Spark can evaluate. Run the command fpdist mine "
                "on Spark, or write it with what docs/inputs.md lists under Conditions."
            )
        from fpdist.inputs.spark.where import filter_rows

        return filter_rows(rows, self.table.schema(self._columns), condition)

    def _check_first_rows(self, compared: set[str], refuses_twins: bool, is_joined: bool) -> None:
        roles, arranger, condition = self.roles, self._arranger, self._condition
        is_checked = self.layout.is_checked
        sample = self._tidy(self.table.sample(self._columns))
        if roles.layout == LONG:
            fields = [*compared, *roles.segments, *filter(None, [roles.weight])]
            known = {*roles.basket_fields, *roles.key, *roles.items}
            sparse = [name for name in self.table.names if name in fields and name not in known]
            checks.refuse_sparse_fields(sample, roles.key, sparse)
        if condition:
            is_known = condition.runs_on_arrow and not roles.basket_fields
            if is_known or roles.layout != LONG:  # the rows that are left out may hold anything
                sample = condition.filter(sample) if is_known else sample[:0]
        if is_checked and roles.layout == ONE_HOT and not self.table.is_vectors(roles.items):
            checks.refuse_other_columns(cells.select(sample, roles.items))
        if is_checked and roles.layout == PADDED and not is_joined:
            texts = [
                cells.plain(c).cast(pa.string()) for c in cells.select(sample, roles.items).columns
            ]
            rows = zip(*(text.fill_null("").to_pylist() for text in texts), strict=True)
            looks.refuse_table(list(map(list, rows)))
            looks.refuse_joined(
                [[cell] for cell in texts[0].drop_null().to_pylist()] * (len(texts) == 1)
            )

        has_id = is_checked and len(roles.ids) == 1 and cells.is_texts(sample[roles.ids[0]].type)
        if has_id:
            checks.Strays(roles.ids[0], False).refuse_totals(sample[roles.ids[0]])
        items = cells.one_array(arranger.items(sample))
        flat = items if roles.layout == LONG else items.flatten()
        if is_checked and roles.layout in (BASKETS, PADDED):
            checks.refuse_markers(items)
        if has_id and roles.layout != ATTRIBUTES:
            arranger = replace(arranger, strays=checks.Strays.of(roles.ids[0], sample, items))
        is_typed_array = roles.layout == BASKETS and not (self.table.is_text or is_joined)
        refuses_twins &= roles.layout in (LONG, BASKETS, PADDED)
        if refuses_twins and cells.is_texts(flat.type) and not is_typed_array:
            arranger = replace(arranger, seen=cells.plain(flat).drop_null().unique())
            checks.refuse_twins(cells.encoded(flat), arranger.seen)
        self._arranger = arranger


def _refuse_nested(table: Table, columns: Sequence[str], option: str) -> None:
    for name in columns:
        if pa.types.is_nested(kind := table.schema([name]).field(name).type):
            raise UsageError(
                f"`{option}` names {name!r}, of the type {cells.spelled(kind)}, but that must be a "
                "plain value, such as text, a number or a date."
            )


def _cleaning(
    source: Source, parts: Parts, is_text: bool, like: Mapping[str, Any] | None
) -> Cleaning:
    steps = {TRIM} if is_text else set()
    steps |= {DROP_ZERO} if source.trailing_zero == "drop" else set()
    if like is None:
        steps |= {NORMALIZE} if is_text else set()
        return Cleaning(frozenset(steps | ({LOWER} if parts.layout.ignore_case else set())))
    theirs = Cleaning.of(like)
    # The attributes layout cuts its columns itself, before they are items.
    return Cleaning(theirs.steps | steps, () if parts.layout.kind == ATTRIBUTES else theirs.cuts)
