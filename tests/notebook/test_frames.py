import datetime
import io

import pandas
import pyarrow as pa
import pytest

import fpdist
from fpdist import UsageError


def test_tuples_join_group_and_export(result):
    rules, itemsets = result.to_pandas(), result.to_pandas("itemsets")
    assert list(rules["antecedent"]) == list(map(tuple, result.rules["antecedent"].to_pylist()))
    joined = rules.merge(itemsets, left_on="antecedent", right_on="items")
    assert len(joined) == len(rules) == 6
    assert list(joined["support_x"] / joined["support_y"]) == pytest.approx(joined["confidence"])
    assert rules.groupby("consequent").size().to_dict() == {(1,): 2, (2,): 2, (3,): 1, (4,): 1}
    assert "(1, 2, 5)" in set(pandas.read_csv(io.StringIO(itemsets.to_csv()))["items"])


def test_names_follow_the_items_of_every_table(result, comparison, baskets, tiny_blocks):
    names = {1: "<b>gin</b>", 2: "tonic, dry", 3: "tea", 4: "4", 5: "5"}
    tables = ["rules", "itemsets", result.evaluate(baskets)]
    frames = [*map(result.to_pandas, tables), *map(comparison.to_pandas, tables[:2])]
    for frame in frames:
        assert len(frame)
        for column in {"items", "antecedent", "consequent"} & set(frame):
            expected = [tuple(map(names.get, items)) for items in frame[column]]
            assert list(frame[f"{column}_names"]) == expected
    related = result.to_pandas(result.related(1))
    assert list(related["related_name"]) == [names[item] for item in related["related"]]
    offers = result.to_pandas(result.recommend_all([[2], []], 1, fill=True, flat=True))
    assert list(offers["item_name"]) == ["<b>gin</b>", "tonic, dry"]
    assert list(offers["antecedent"]) == [(2,), ()]


@pytest.mark.parametrize(
    "pair",
    [(2**60 + 1, 2**60 + 2), ((1, "a"), (2, "b")), (datetime.date(2020, 1, 1), datetime.date.max)],
)
def test_items_keep_their_type(pair):
    result = fpdist.mine([list(pair)], min_length=2)
    assert list(result.to_pandas("itemsets")["items"]) == [pair]
    assert list(result.to_pandas(result.related())["item"]) == list(pair)


def test_no_rules_come_with_the_cause(baskets, naming):
    result = fpdist.mine(baskets, **naming)
    with pytest.warns(UserWarning, match="No two items .* With min_support"):
        frame = result.to_pandas()
    assert len(frame) == 0
    assert list(frame)[:3] == ["antecedent", "antecedent_names", "consequent"]
    with pytest.raises(UsageError, match="'rules', 'itemsets'"):
        result.to_pandas("rule")


@pytest.mark.parametrize("fill", [False, True])
def test_recommend_all_is_recommend_for_each_basket(result, baskets, fill, tiny_blocks):
    some = [*baskets[::9], [], None, [77]]
    table = result.recommend_all(pa.table({"id": range(len(some)), "items": some}), 2, fill=fill)
    assert table["id"].to_pylist() == list(range(len(some)))
    expected = [result.recommend(basket, 2, fill=fill) for basket in some]
    assert table["recommendations"].to_pylist() == expected
    assert len(result.to_pandas(table)) == len(some)


def test_recommend_all_reads_order_lines_as_they_were_mined():
    lines = pandas.DataFrame(
        {"order": [1, 1, 2, 2, 3], "shop": list("xxyyx"), "item": ["A", "b", "a", "c", "a"]}
    )
    layout = {"basket_col": "order", "item_col": "item", "ignore_case": True}
    result = fpdist.mine(lines, **layout, segment_cols="shop", min_count=1, min_confidence=0.5)
    new = pandas.DataFrame({"order": [7, 8, 9], "shop": list("xyz"), "item": "A"})
    rows = result.recommend_all(new, flat=True).sort_by("order")
    assert rows.select(["order", "shop", "rank", "item"]).to_pydict() == {
        **{"order": [7, 8], "shop": ["x", "y"], "rank": [1, 1], "item": ["b", "c"]}
    }
    assert result.recommend_all(new, where='shop = "z"')["order"].to_pylist() == [9]
    with pytest.raises(UsageError, match="use recommend_all"):
        result.recommend(new, segment="x")
    with pytest.raises(UsageError, match="no reading option 'top'"):
        result.recommend_all(new, top=3)


def test_one_table_is_compared_by_two_conditions(baskets, comparison):
    later = [*baskets, *[[1]] * 150, *[[4, 5]] * 40]
    weeks = [1] * len(baskets) + [2] * len(later) + [3] * 99
    table = pa.table({"week": weeks, "items": baskets + later + [[3, 5]] * 99})
    options = {"min_count": 5, "min_confidence": 0.5, "where": "week < 3"}
    divided = fpdist.compare(table, where_before="week = 1", where_after="week > 1", **options)
    assert sorted(map(str, divided.rules.to_pylist())) == sorted(
        map(str, comparison.rules.to_pylist())
    )
    with pytest.raises(UsageError, match="two sets of baskets"):
        fpdist.compare(table, where_before="week = 1")


def test_baskets_without_values_can_be_evaluated():
    result = fpdist.mine(pa.table({"items": [[1, 2]], "paid": [[3.0, 4.0]]}), value_col="paid")
    later = pa.table({"items": [[1, 2], [1]]})
    with pytest.warns(UserWarning, match="evaluated without values"):
        assert "value" not in result.evaluate(later).column_names
    with pytest.raises(UsageError, match="value_col"):
        result.evaluate(later, value_col="paid")
    assert sorted(result.evaluate(later, value_col=None)["confidence"].to_pylist()) == [0.5, 1]
