import math
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules, fpgrowth
from scipy import stats

import fpdist
from fpdist.measures import MEASURES, Counts


def measure(name, *counts):
    return MEASURES[name].of(Counts(*(np.array([count]) for count in counts)))[0]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_agree_with_mlxtend():
    rng = random.Random(1)
    sheet = pd.DataFrame({name: [rng.random() < 0.6 for _ in range(40)] for name in "abcd"})
    sheet["e"] = sheet["a"] & sheet["b"]
    theirs = association_rules(fpgrowth(sheet, 0.1, use_colnames=True), min_threshold=0)
    ours = fpdist.mine(
        sheet,
        layout="one-hot",
        min_support=0.1,
        min_confidence=0,
        max_consequent_length=4,
        measures="all",
    ).rules
    by_sides = {
        (frozenset(r["antecedent"]), frozenset(r["consequent"])): r for r in ours.to_pylist()
    }
    assert len(by_sides) == len(theirs) > 100
    names = [
        "confidence",
        "lift",
        "support",
        "leverage",
        "conviction",
        "jaccard",
        "certainty",
        "kulczynski",
    ]
    for rule in theirs.to_dict("records"):
        found = by_sides[rule["antecedents"], rule["consequents"]]
        assert [found[name] for name in [*names, "zhang"]] == pytest.approx(
            [rule[name] for name in [*names, "zhangs_metric"]], abs=1e-9
        )


@given(st.tuples(*[st.integers(1, 30) | st.integers(1, 300_000)] * 4))
def test_agree_with_scipy(cells):
    both, only_a, only_c, neither = cells
    table, counts = (
        [cells[:2], cells[2:]],
        (both, both + only_a, both + only_c, both + only_a + only_c + neither),
    )
    fisher = stats.fisher_exact(table, alternative="greater")
    assert measure("p_value", *counts) == pytest.approx(fisher.pvalue, rel=1e-6, abs=1e-290)
    assert measure("odds_ratio", *counts) == pytest.approx(fisher.statistic)
    assert measure("chi_squared", *counts) == pytest.approx(
        stats.chi2_contingency(table, correction=False).statistic
    )


def test_cosine_and_imbalance():
    assert (measure("cosine", 3, 4, 9, 20), measure("imbalance", 3, 4, 9, 20)) == (0.5, 0.5)


def test_edges_where_a_side_is_in_every_basket():
    always_c = {name: measure(name, 2, 2, 5, 5) for name in MEASURES}
    assert math.isnan(always_c["odds_ratio"])
    assert always_c["conviction"] == math.inf
    assert [always_c[name] for name in ("certainty", "chi_squared", "zhang", "p_value")] == [
        0,
        0,
        0,
        1,
    ]
    assert [measure(name, 2, 5, 2, 5) for name in ("zhang", "p_value")] == [0, 1]
