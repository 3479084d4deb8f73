import random
import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fpdist
from fpdist.errors import camel_case
from fpdist.model.advice import trials
from fpdist.model.advice.causes import why_few_rules
from tests.oracle import baskets_of

CHANCE = random.Random(1)
ITEMS = [f"item{number}" for number in range(30)]
BASKETS = [CHANCE.choices(ITEMS, range(1, 31), k=CHANCE.randint(1, 5)) for _ in range(1500)]
BASKETS += [["gin", "tonic"]] * 30 + [["gin"]] * 30 + [["tonic"]] * 30
TABLE = pa.table({"items": BASKETS, "store": [n % 7 // 3 for n in range(len(BASKETS))]})
ITEM_INFO = pa.table({"item": ITEMS, "kind": [f"kind{n // 3}" for n in range(30)]})


def advice_on(result):
    return why_few_rules(result._model, len(result.rules))


def followed(advice):
    """The options that the advice offers, and the rules that it promises."""
    offer, promised = re.search(r"With (.*), there (?:is|are) at least ([\d,]+)", advice).groups()
    changes = {name: float(value) for name, value in re.findall(r"`(\w+)` ([\d.]+)", offer)}
    return changes | dict.fromkeys(re.findall(r"no `(\w+)`", offer)), int(promised.replace(",", ""))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "No two items are together in 477 of the 1,590 baskets"),
        ({"min_count": 10}, "No rule reaches a confidence of 0.8"),
        ({"min_count": 20, "min_confidence": 0.5}, "Only 2 rules reach a confidence of 0.5"),
        ({"top_k": 1, "min_length": 2, "min_confidence": 0}, "Few combinations"),
        ({"min_count": 10**6, "min_support": 0.9}, "No two items are together"),
        ({"min_count": 10, "min_lift": 99}, "No rule passes `min_lift` 99"),
        ({"min_count": 10, "max_p_value": 1e-99}, "No rule passes `max_p_value`"),
        ({"min_count": 10, "significance": 0.05}, "No rule reaches a confidence"),
        ({"min_count": 35, "significance": 0.05}, "No rule passes `significance`"),
        ({"significance": 0.05}, "No two items"),
        ({"min_count": 10, "max_length": 1}, "`max_length` is 1"),
        ({"top_k": 5}, "The 5 most frequent itemsets"),
        ({"target": "maximal"}, "No two items"),
        ({"target": "closed", "min_count": 10, "prune_redundant": True}, "No rule reaches"),
        ({"min_length": 3, "min_count": 50}, "No 3 items"),
        ({"consequent_items": ["gin"], "min_count": 50}, "that `consequent_items` allows"),
        ({"segment_cols": ["store"]}, "in any segment"),
        ({"levels": ["item", "kind"], "item_info": ITEM_INFO}, "No two items"),
        ({"across": "kind", "item_info": ITEM_INFO}, "that `across` allows"),
    ],
)
def test_names_the_cause_and_thresholds_that_give_rules(options, cause):
    result = fpdist.mine(TABLE, **options)
    advice = advice_on(result)
    assert cause in advice
    changes, promised = followed(advice)
    assert len(fpdist.mine(TABLE, **options | changes).rules) >= promised > len(result.rules)


@settings(max_examples=40)
@given(
    st.lists(st.sets(st.integers(0, 6), max_size=5).map(sorted), min_size=1, max_size=25),
    st.fixed_dictionaries(
        {},
        optional={
            "min_support": st.sampled_from([0.1, 0.5, 1.0]),
            "min_count": st.integers(1, 9),
            "min_confidence": st.sampled_from([0.5, 1.0]),
            "min_lift": st.sampled_from([1.0, 3.0]),
            "max_length": st.integers(2, 3),
            "max_consequent_length": st.integers(1, 3),
            "prune_redundant": st.booleans(),
            "target": st.sampled_from(["closed", "maximal"]),
        },
    ),
)
def test_every_promise_holds(baskets, options):
    options |= {"layout": "baskets"}
    result = fpdist.mine(baskets, **options)
    advice = advice_on(result)
    assert advice or len(result.rules)
    if advice and "at least" in advice:
        changes, promised = followed(advice)
        assert len(fpdist.mine(baskets, **options | changes).rules) >= promised > len(result.rules)


def test_a_sample_of_a_large_result_is_enough(monkeypatch):
    monkeypatch.setattr(trials, "SAMPLE_ITEMS", 200)
    monkeypatch.setattr(trials, "MANY", 300)
    result = fpdist.mine(TABLE, min_count=5)
    with trials.sampled(result._model) as sample:
        assert len(trials.rules_of(sample)) <= 100 < len(result.itemsets) / 4
    changes, promised = followed(why_few_rules(result._model, 0))
    assert len(result.with_rules(**changes).rules) >= promised >= 20


def test_a_mistyped_item_is_the_cause():
    with pytest.warns(UserWarning, match="not in the data"):
        result = fpdist.mine(TABLE, min_count=10, consequent_items=["Tonnic"])
    assert advice_on(result) == (
        "`consequent_items` lists 'Tonnic', which no basket has. Did you mean 'tonic'?"
    )


def test_causes_without_a_threshold(tmp_path):
    assert advice_on(fpdist.mine(TABLE, min_count=10, min_confidence=0.1)) is None
    assert advice_on(fpdist.mine(baskets_of("ab*2"))) is None
    assert "No basket has two items" in advice_on(fpdist.mine(baskets_of("a b c")))
    assert "gives no rule either" in advice_on(fpdist.mine(baskets_of("ab cd ef gh")))
    fpdist.mine(TABLE).save(tmp_path / "saved")
    assert "Mine again with a lower" in advice_on(fpdist.load(tmp_path / "saved"))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"min_count": 10}, {"segment_cols": ["store"]}])
def test_spark_gives_the_same_advice(spark, options):
    frame = spark.createDataFrame(TABLE.to_pylist(), "items array<string>, store long")
    model = fpdist.FPGrowth(**{camel_case(n): v for n, v in options.items()}).fit(frame)
    assert why_few_rules(model._model, 0) == advice_on(fpdist.mine(TABLE, **options))
