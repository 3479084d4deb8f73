"""Baskets that a model was not mined from: their types, and making them ready to count in."""

from fpdist.arrays.values import check_comparable
from fpdist.columns import ITEMS
from fpdist.fpgrowth.count import Counted, count
from fpdist.inputs.baskets import Baskets
from fpdist.model.fit import have_one_size
from fpdist.model.model import Model
from fpdist.settings import Settings

_NO_ITEM_IS_THIS_FREQUENT = 2**60


def check_types(model: Model, baskets: Baskets) -> None:
    given = baskets.schema.field(ITEMS).type.value_type
    check_comparable("The baskets' items", given, model.raw_item_type)
    segments = zip(model.settings.segment_cols, model.dictionary.segments.schema, strict=True)
    for name, mined in segments:
        given = baskets.schema.field(mined.name).type
        check_comparable(f"The values of {name!r}", given, mined.type)


def encoded(model: Model, baskets: Baskets, settings: Settings) -> Counted:
    """As mining's first step leaves them. It finds no items: the model's are the ones to count."""
    encoding = Settings(
        min_count=_NO_ITEM_IS_THIS_FREQUENT,
        max_basket_size=settings.max_basket_size,
        worker_memory_mb=settings.worker_memory_mb,
        value_col=settings.value_col,
        customer_col=settings.customer_col,
    )
    return count(baskets.batches, baskets.schema, encoding, model.taxonomy, have_one_size(baskets))
