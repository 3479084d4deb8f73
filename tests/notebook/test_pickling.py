import pickle

import pyarrow as pa
import pytest

import fpdist


def rows(table):
    return sorted(map(str, table.to_pylist()))


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"target": "closed"},
        {"target": "maximal"},
        {"value_col": "price", "significance": 0.5},
        {"levels": ["item", "kind"], "item_info": {"item": [1, 2, 3, 4], "kind": list("wxyz")}},
    ],
)
def test_a_result_comes_back_whole(baskets, options, saved, tmp_path):
    table = pa.table({"items": baskets, "price": [[2.5] * len(basket) for basket in baskets]})
    result = fpdist.mine(table, items_col="items", min_count=5, min_confidence=0.5, **options)
    if saved:
        result.save(tmp_path / "result")
        result = fpdist.load(tmp_path / "result")
    offered, shown = result.recommend([4]), repr(result)
    again = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
    assert rows(again.itemsets) == rows(result.itemsets)
    assert rows(again.rules) == rows(result.rules) != []
    assert again.recommend([4]) == offered != []
    assert repr(again) == shown
    assert rows(again.evaluate(table)) == rows(result.evaluate(table))


def test_a_fitted_result_keeps_its_baskets(result):
    again = pickle.loads(pickle.dumps(result))
    significant = again.with_rules(significance=0.05, min_confidence=0.1).rules
    assert rows(significant) == rows(result.with_rules(significance=0.05, min_confidence=0.1).rules)
    assert len(significant)
    assert again.names == result.names


def test_a_comparison_comes_back_whole(comparison):
    again = pickle.loads(pickle.dumps(comparison))
    assert again.rules == comparison.rules
    assert again._repr_html_() == comparison._repr_html_()
