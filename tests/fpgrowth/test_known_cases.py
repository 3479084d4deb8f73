"""Small cases with known answers, each a kind of fault that other miners have had."""

import math
import random

import pyarrow as pa
import pytest

import fpdist
from fpdist import LimitError, UsageError
from tests.oracle import baskets_of

HAN = "facdgimp abcflmo bfhjo bcksp afcelpmn"
HARRINGTON = "rzhjp zyxwvuts z rxnos yrxzqtp yzxeqstm"


def mine(text, **options):
    return fpdist.mine(baskets_of(text), **options)


def itemsets(text, **options):
    rows = mine(text, **options).itemsets.to_pylist()
    return {"".join(row["items"]): row["freq"] for row in rows}


def rules(text, **options):
    rows = mine(text, **options).rules.to_pylist()
    return {"".join(row["antecedent"]) + ">" + "".join(row["consequent"]): row for row in rows}


@pytest.mark.parametrize(
    ("text", "above_three", "at_three", "closed", "maximal"),
    [
        (
            HAN,
            {"c": 4, "f": 4},
            "a b m p ac af am cf cm cp fm acf acm afm cfm acfm",
            "b c f cp acfm",
            "b cp acfm",
        ),
        (
            HARRINGTON,
            {"z": 5, "x": 4},
            "r s t y sx tx ty tz xy xz yz txy txz tyz xyz txyz",
            "r x z sx txyz",
            "r sx txyz",
        ),
    ],
)
def test_textbook_examples(text, above_three, at_three, closed, maximal):
    assert itemsets(text, min_count=3) == above_three | dict.fromkeys(at_three.split(), 3)
    assert set(itemsets(text, min_count=3, target="closed")) == set(closed.split())
    assert set(itemsets(text, min_count=3, target="maximal")) == set(maximal.split())
    assert len(rules(text, min_count=3)) == 23
    assert len(rules(text, min_count=3, max_consequent_length=9)) == 37


def test_threshold_met_exactly():
    assert itemsets("ab*7 c*18", min_support=0.28) == {"a": 7, "b": 7, "c": 18, "ab": 7}


def test_confidence_met_exactly():
    found = rules("ab*4 a c", min_count=1, min_confidence=0.8)
    assert {name: row["confidence"] for name, row in found.items()} == {"a>b": 0.8, "b>a": 1.0}


def test_item_repeated_in_a_basket():
    assert itemsets("aab ab b", min_count=1) == {"a": 2, "b": 3, "ab": 2}


def test_item_in_every_basket():
    assert itemsets("ab ac a", min_count=1) == {"a": 3, "b": 1, "c": 1, "ab": 1, "ac": 1}


def test_support_of_a_rule():
    assert rules("ab ab a b", min_count=1, min_confidence=0.5)["a>b"]["support"] == 0.5


@pytest.mark.parametrize("seed", range(3))
def test_order_of_rows_and_items(seed):
    rng = random.Random(seed)
    words = ["".join(rng.sample(word, len(word))) for word in rng.sample(HAN.split(), 5)]
    assert rules(" ".join(words), min_count=2) == rules(HAN, min_count=2)


@pytest.mark.parametrize(
    ("baskets", "cause"),
    [
        (baskets_of("ab cd ef"), "No two items are together"),
        (baskets_of("a b c"), "No basket has two items"),
        ([[]], "No basket has two items"),
        ([], "no basket to mine"),
        ([None], "no basket to mine"),
    ],
)
def test_nothing_frequent(baskets, cause):
    result = fpdist.mine(baskets, min_support=0.9)
    assert (len(result.itemsets), len(result.rules), result.recommend(["a"])) == (0, 0, [])
    assert result.itemsets.schema.types == [pa.list_(pa.string()), pa.int64(), pa.float64()]
    assert result.rules.schema.types == [pa.list_(pa.string())] * 2 + [pa.float64()] * 3
    assert cause in repr(result)


@pytest.mark.parametrize("support", [0, -1, 5, math.nan])
def test_support_out_of_range(support):
    with pytest.raises(UsageError, match=r"above 0 and at most 1.*minimum count"):
        mine("ab", min_support=support)


def test_maximal_and_closed():
    assert set(itemsets("ab ac c", min_count=1, target="maximal")) == {"ab", "ac"}
    assert itemsets("ab ac c", min_count=1, target="closed") == {"a": 2, "c": 2, "ab": 1, "ac": 1}


def test_longer_consequents():
    assert len(rules("abc abc a", min_count=2, min_confidence=0.6)) == 9
    assert len(rules("abc abc a", min_count=2, min_confidence=0.6, max_consequent_length=2)) == 12


def test_redundant_rules():
    every = rules("abe abe be c", min_count=1, min_confidence=0.5)
    pruned = rules("abe abe be c", min_count=1, min_confidence=0.5, prune_redundant=True)
    assert len(every) == 9
    assert every.keys() - pruned.keys() == {"ab>e", "ae>b", "be>a"}


def test_conviction_at_confidence_one(tmp_path):
    mine("ab ab c", min_count=1, measures="conviction").save(tmp_path / "result")
    assert fpdist.load(tmp_path / "result").rules["conviction"].to_pylist() == [math.inf] * 2


def test_explosion():
    basket = [list(range(28))]
    with pytest.raises(
        LimitError, match=r"100,000,000 itemsets.*min_support.*max_length.*closed.*top_k"
    ):
        fpdist.mine(basket, min_count=1)
    assert len(fpdist.mine(basket, min_count=1, max_length=2).itemsets) == 406
    assert len(fpdist.mine(basket, min_count=1, target="closed").itemsets) == 1
    assert repr(fpdist.mine(basket, min_count=1, max_itemsets=2**28)).startswith("<268,435,455 ")


def test_limits_are_exact():
    assert len(mine(HAN, min_count=3, max_itemsets=18, max_rules=23).rules) == 23
    with pytest.raises(LimitError, match="more than 17 itemsets"):
        mine(HAN, min_count=3, max_itemsets=17)
    with pytest.raises(LimitError, match=r"more than 22 rules.*min_confidence"):
        _ = mine(HAN, min_count=3, max_rules=22).rules


def test_a_result_near_its_limit_is_whole_however_it_is_divided(monkeypatch):
    monkeypatch.setattr("fpdist.fpgrowth.limits.LEAST_SHARE", 1)
    whole = itemsets(HAN, min_count=1)
    assert itemsets(HAN, min_count=1, max_itemsets=len(whole), num_partitions=200) == whole
    assert len(rules(HAN, min_count=3, max_rules=23)) == 23


def test_a_refusal_names_the_segment():
    table = pa.table({"items": [list(range(40)), [1], [1]], "store": ["kiosk", "mall", "mall"]})
    with pytest.raises(LimitError, match=r"segment 'kiosk', which has 1 basket.*min_count"):
        fpdist.mine(table, min_support=0.5, segment_cols="store")


def test_top_k_keeps_ties_and_refuses_maximal():
    assert len(itemsets(HAN, top_k=3)) == 18
    assert itemsets(HAN, top_k=2) == {"c": 4, "f": 4}
    assert mine(HAN, top_k=2).min_count == 4
    with pytest.raises(UsageError, match="top_k cannot choose among maximal"):
        mine(HAN, top_k=2, target="maximal")


def test_a_listed_item_that_is_not_in_the_data():
    with pytest.warns(
        UserWarning, match="consequent_items lists items that are not in the data: 'Z'.$"
    ):
        found = rules(HAN, min_count=3, consequent_items=["p", "Z", "d"], min_confidence=0.7)
    assert set(found) == {"c>p"}


def test_counts_pass_two_to_the_31():
    table = pa.table({"items": [["a", "b"], ["a"]], "times": [3 * 10**9, 10**9]})
    result = fpdist.mine(
        table, weight_col="times", min_support=0.5, min_confidence=0.7, target="closed"
    )
    assert sorted(result.itemsets["freq"].to_pylist()) == [3 * 10**9, 4 * 10**9]
    assert sorted(result.rules["confidence"].to_pylist()) == [0.75, 1.0]


@pytest.mark.parametrize("weight", [None, -1, 0.5, math.nan, math.inf])
def test_wrong_weights(weight):
    with pytest.raises(fpdist.DataError, match="weight_col"):
        fpdist.mine(pa.table({"items": [["a"], ["b"]], "w": [1.0, weight]}), weight_col="w")


def test_scoring():
    result = mine("ac*2 bc*2", min_count=2, min_confidence=1)
    assert [found["item"] for found in result.recommend(["a", "b"])] == ["c"]
    for basket in (["a", "c"], None, [], [None], ["unknown"]):
        assert result.recommend(basket) == []
