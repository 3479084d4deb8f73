"""The threads are checked against brute force, and Spark against the threads."""

import random

import pyarrow as pa
import pytest

from tests.rules.conftest import InProcess, OnSpark

pytestmark = [pytest.mark.slow, pytest.mark.portable]


def sales(seed, together):
    rng = random.Random(seed)
    baskets = [rng.sample(range(1, 9), rng.randint(1, 4)) for _ in range(900)]
    baskets = [
        [*items, 9] if 1 in items and rng.random() < together else items for items in baskets
    ]
    return pa.table(
        {
            "items": baskets,
            "paid": [[item / 4 for item in items] for items in baskets],
            "shopper": [rng.choice([None, rng.randrange(900)]) for _ in baskets],
            "store": [rng.choice(["north", None]) for _ in baskets],
        }
    )


def answers(engine):
    before, after = sales(1, 0.95), sales(2, 0.1)
    options = {
        "item_info": pa.table({"sku": list("123456789"), "kind": list("aabbccddd")}),
        "levels": ["sku", "kind"],
        "segment_cols": ["store"],
        "value_col": "paid",
        "customer_col": "shopper",
        "min_count": 10,
        "min_confidence": 0.3,
    }
    engine.fit(before, significance=0.05, **options)
    itemsets = [{n: v for n, v in row.items() if n != "support"} for row in engine.itemsets()]
    tables = [itemsets, engine.rules(), engine.evaluate(after), engine.related(2)]
    tables += [*engine.compare(before, after, **options), [engine.hit_rate(after, k=2, fill=True)]]

    def rounded(row):
        return repr({name: round(v, 9) if isinstance(v, float) else v for name, v in row.items()})

    return [sorted(map(rounded, table)) for table in tables]


def test_every_question_has_one_answer(spark):
    expected = answers(InProcess())
    assert all(expected)
    assert answers(OnSpark(spark)) == expected
