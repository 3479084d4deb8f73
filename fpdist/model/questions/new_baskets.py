"""Baskets that a model was not mined from must be of its types."""

from fpdist.arrays.values import check_comparable
from fpdist.columns import ITEMS
from fpdist.inputs.baskets import Baskets
from fpdist.model.model import Model


def check_types(model: Model, baskets: Baskets) -> None:
    given = baskets.schema.field(ITEMS).type.value_type
    check_comparable("The baskets' items", given, model.raw_item_type)
    segments = zip(model.settings.segment_cols, model.dictionary.segments.schema, strict=True)
    for name, mined in segments:
        given = baskets.schema.field(mined.name).type
        check_comparable(f"The values of {name!r}", given, mined.type)
