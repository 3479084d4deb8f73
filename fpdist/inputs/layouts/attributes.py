"""The attributes layout: each cell is an item, column=value, and numbers fall into ranges."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.bins import Cuts
from fpdist.inputs.cells import Values
from fpdist.inputs.column_names import fold
from fpdist.inputs.conversion import Converter
from fpdist.inputs.ranges import in_ranges


@dataclass(frozen=True)
class Attributes:
    cuts: Mapping[str, Cuts | None]
    """The columns, spelled as in the items, each with its cuts if it has ranges."""
    decimal: str | None = None

    def __call__(self, columns: pa.Table) -> pa.Array:
        """A basket for each row. A column that the table lacks gives no items."""
        positions = {fold(name): n for n, name in enumerate(columns.column_names)}
        positions |= {name: n for n, name in enumerate(columns.column_names)}
        codes, items, count = [np.full(len(columns), -1, np.int32)], [pa.array([], pa.string())], 0
        for name, cuts in self.cuts.items():
            if (n := positions.get(name, positions.get(fold(name)))) is not None:
                coded = self._values(name, columns[n], cuts)
                codes.append(np.asarray(pc.add(coded.indices, np.int32(count)).fill_null(-1)))
                items.append(pc.binary_join_element_wise(name, coded.dictionary, "="))
                count += len(coded.dictionary)
        by_row = np.stack(codes, axis=1)
        flat = pa.DictionaryArray.from_arrays(by_row[by_row >= 0], pa.concat_arrays(items))
        return cells.lists_of(np.count_nonzero(by_row >= 0, axis=1), flat)

    def _values(self, name: str, values: Values, cuts: Cuts | None) -> pa.DictionaryArray:
        if cuts is None:
            return cells.recoded(values, as_texts)
        if cells.is_number(cells.plain_type(values.type)):
            return in_ranges(cells.as_doubles(cells.plain(values)), cuts)

        def cut(distinct: pa.Array) -> pa.Array:
            """A word among the numbers, such as unknown, stays as it is."""
            texts = as_texts(distinct)
            numbers = Converter(f"The column {name!r}", self.decimal).doubles(texts, lenient=True)
            return pc.coalesce(cells.plain(in_ranges(numbers, cuts)), texts)

        return cells.recoded(values, cut)


def check_type(name: str, kind: pa.DataType) -> None:
    kind = cells.plain_type(kind)
    if pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        raise UsageError(
            f"The column {name!r} has the type {cells.spelled(kind)}, but an attribute must be a "
            "plain value, such as text or a number. Name it in `ignore_col`."
        )


def as_texts(values: pa.Array) -> pa.Array:
    """Values as they would be typed, and null for an empty one."""
    if pa.types.is_timestamp(values.type):  # the same in any unit
        texts = pc.replace_substring_regex(values.cast(pa.string()), r"\.0*(Z?)$", r"\1")
    else:
        texts = values.cast(pa.string())
    is_empty = pc.or_kleene(values.is_null(nan_is_null=True), pc.equal(texts, ""))
    return pc.if_else(is_empty, cells.NO_TEXT, texts)
