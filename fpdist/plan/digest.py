"""What the driver learns of the rules: how many there are, and the best few."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.batch.rules import Rules
from fpdist.batch.tables import ANTECEDENT, Form

BEST_RULES = 10


class Digest(NamedTuple):
    found: int
    best: pa.Table
    """By lift, then confidence, then support."""

    @classmethod
    def of(cls, form: Form, rules: Rules) -> "Digest":
        return cls(len(rules), pa.table(form.rule_batch(rules.best(BEST_RULES, form.catalog))))

    @classmethod
    def total(cls, form: Form, parts: list["Digest"]) -> "Digest":
        table = pa.concat_tables([part.best for part in parts] or [pa.table(form.no_rules())])
        keys = {name: table[name] for name in ("lift", "confidence", "support")}
        keys["brevity"] = pc.negate(pc.list_value_length(table[ANTECEDENT]))
        order = pc.sort_indices(pa.table(keys), [(name, "descending") for name in keys])
        return cls(sum(part.found for part in parts), table.take(order[:BEST_RULES]))
