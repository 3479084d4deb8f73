"""Rows of attributes as baskets, for a model to score them where they are."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from fpdist.inputs import cells
from fpdist.inputs.cleaning import Cleaning, Tidy
from fpdist.inputs.column_names import fold
from fpdist.inputs.layouts.attributes import Attributes
from fpdist.inputs.layouts.roles import no_attributes


def known_attributes(columns: Sequence[str], like: Mapping[str, Any]) -> tuple[str, ...]:
    """Those of the columns that were mined, as the record `like` says."""
    known = set(map(fold, like["attributes"]))
    if found := tuple(name for name in columns if fold(name) in known):
        return found
    raise no_attributes(like["attributes"], columns)


def attribute_baskets(like: Mapping[str, Any], rows: pa.StructArray) -> pa.Array:
    cleaning = Cleaning(Cleaning.of(like).steps)
    tidy = Tidy(cleaning.of_cells(), tuple(like.get("missing", ())))
    table = cells.table_of(rows.flatten(), [field.name for field in rows.type])
    return cleaning.baskets(Attributes(like["attributes"], like.get("decimal"))(tidy(table)))
