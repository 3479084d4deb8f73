"""Tables of recommendations, in which each basket keeps its key."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import ITEMS, key_column, segment_column
from fpdist.engine.dataset import Broadcast
from fpdist.errors import UsageError
from fpdist.inputs.baskets import Baskets
from fpdist.model.model import Model
from fpdist.model.questions.new_baskets import check_types
from fpdist.rules.recommend import BEST_SELLER, FIELDS, Scorer, check_k
from fpdist.store.kinds import RECOMMENDATIONS

RANK = "rank"


@dataclass(frozen=True)
class Scoring:
    """What a task needs to turn batches of baskets into rows of recommendations."""

    scorer: Broadcast[Scorer]
    top: int
    fill: bool
    schema: pa.Schema
    """Of the baskets, with plain types."""
    key: dict[str, str]
    """The columns that tell a basket: from the user's name for each to the inner one."""

    @classmethod
    def of(cls, model: Model, baskets: Baskets, top: int, fill: bool, flat: bool) -> "Scoring":
        """With `flat`, the key must not clash with the columns of `flat` either."""
        check_k(top)
        check_types(model, baskets)
        key = _key(baskets, flat)
        return cls(model.shared_scorer, top, fill, baskets.schema, key)

    def plain(self, baskets: pa.RecordBatch) -> pa.RecordBatch:
        """The baskets in exactly the schema's types."""
        columns = [baskets[field.name].cast(field.type) for field in self.schema]
        return pa.record_batch(columns, schema=self.schema)

    def nested(self, baskets: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """A row for each basket. No baskets give one empty batch, which has the columns."""
        scorer, baskets = self.scorer.value, self.plain(baskets)
        # They come in runs, since the recommendations can be far larger than their baskets.
        runs: Iterable[pa.Array] = [pa.array([], scorer.column_type(self.top, self.fill))]
        if len(baskets):
            runs = scorer.column(pa.table(baskets), self.top, self.fill)
        done = 0
        for offers in runs:
            some = baskets.slice(done, len(offers))
            done += len(offers)
            columns = [some[name] for name in (*self.key.values(), ITEMS)]
            yield pa.record_batch([*columns, offers], [*self.key, ITEMS, RECOMMENDATIONS])

    def flat(self, baskets: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """A row for each recommendation, after the basket's key or, if it has none, its items."""
        key = list(self.key) or [ITEMS]
        for rows in self.nested(baskets):
            lists = rows[RECOMMENDATIONS]
            basket, offers = pc.list_parent_indices(lists), lists.flatten()
            rank = np.arange(1, len(offers) + 1) - np.asarray(lists.offsets)[basket]
            yield pa.record_batch(
                [*rows.select(key).take(basket).columns, rank.astype(np.int32), *offers.flatten()],
                [*key, RANK, *(field.name for field in offers.type)],
            )


def _key(baskets: Baskets, is_flat: bool) -> dict[str, str]:
    key = {name: key_column(index) for index, name in enumerate(baskets.key_cols)}
    key |= {name: segment_column(index) for index, name in enumerate(baskets.segment_cols)}
    taken = [ITEMS, RECOMMENDATIONS, *([RANK, *FIELDS, BEST_SELLER] if is_flat else [])]
    for name in key:
        if name.lower() in taken:
            raise UsageError(f"The output has a column {name!r} of its own. Rename yours.")
    return key
