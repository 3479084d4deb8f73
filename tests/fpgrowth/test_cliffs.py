"""Shapes on which the work or the memory could explode, though the answer is small or a refusal."""

import random
import sys

import pytest
from hypothesis import given, settings

import fpdist
from fpdist import LimitError
from fpdist.fpgrowth import count, miner
from fpdist.rules import bounds, support
from tests import oracle
from tests.mining import mine
from tests.running import run


def calls(monkeypatch, owner, name):
    """The arguments of each call, from now on."""
    seen, original = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: seen.append(a) or original(*a, **k))
    return seen


@pytest.mark.filterwarnings("ignore:.*not in the data")
@settings(max_examples=150)
@given(oracle.cases())
def test_the_bounds_on_the_rules_hold(case):
    result = mine(case[0], **case[1])
    model = result._model
    fewest = bounds.fewest_rules(model.itemsets(), model.dictionary, model.settings)
    assert fewest <= len(result.rules) <= bounds.most_rules(model.itemsets(), model.settings)


def test_pruning_long_rules_asks_for_no_more_than_they_hold(monkeypatch):
    asked = calls(monkeypatch, support.SupersetIndex, "counts_of")
    result = fpdist.mine([range(300)] * 2, target="closed", prune_redundant=True)
    assert len(result.rules) == 0
    assert 0 < sum(len(itemsets.items) for _, itemsets in asked) <= 3 * 300**2


@pytest.mark.parametrize(
    ("length", "options"),
    [
        (22, {"max_rules": 1000}),
        (20, {"max_consequent_length": 30}),
        (60, {"max_consequent_length": 30, "target": "closed"}),
    ],
)
def test_certain_rules_past_the_limit_are_refused_before_any_is_made(monkeypatch, length, options):
    monkeypatch.delattr("fpdist.model.model.association_rules")
    result = fpdist.mine([range(length)] * 2, **options)
    with pytest.raises(LimitError, match=r"There are more than .* rules"):
        _ = result.rules


def test_a_table_that_cannot_fit_is_refused_but_can_be_saved(monkeypatch, tmp_path):
    monkeypatch.setattr("fpdist.model.memory.SMALL_BYTES", 0)
    monkeypatch.setattr("fpdist.model.memory.free_memory", lambda: 50_000)
    for options in ({}, {"min_lift": 0.5}):
        result = fpdist.mine([range(10)], **options)
        for table in ("itemsets", "rules"):
            with pytest.raises(LimitError, match=f"{table} needs .* Call save"):
                getattr(result, table)
    result.save(tmp_path / "result")
    assert fpdist.load(tmp_path / "result")._model.manifest.rules == 10 * (2**9 - 1)


def test_a_result_too_large_to_keep_at_first_is_still_whole(monkeypatch):
    monkeypatch.setattr("fpdist.fpgrowth.limits.STORED_BY_THREADS", 1)
    rows = [(random.Random(n).sample(range(8), 5), None, 1) for n in range(20)]
    result = mine(rows, min_count=2, max_rules=355, min_confidence=0.5)
    assert result._model.most_rules() > 355
    found = oracle.as_found(result.itemsets.to_pylist(), result.rules.to_pylist())
    assert found == oracle.expected(rows, min_count=2, min_confidence=0.5)


def test_top_k_fetches_only_the_commonest_items(monkeypatch):
    built = calls(monkeypatch, count.ItemDictionary, "of")
    baskets = [[3 + n, 0, 1 + n % 2] for n in range(20_000)]
    assert len(fpdist.mine(baskets, top_k=3).itemsets) == 5
    assert max(len(items) for *_, items in built) < 2100


@pytest.mark.filterwarnings("ignore:.*not in the data")
@pytest.mark.parametrize("target", ["frequent", "closed"])
@pytest.mark.parametrize("seed", range(5))
def test_a_slow_top_k_search_starts_again_from_the_top(monkeypatch, target, seed):
    monkeypatch.setattr("fpdist.fpgrowth.top_k_search.LEAST_AT_ONCE", 1)
    monkeypatch.setattr("fpdist.fpgrowth.top_k_search.PATIENCE", 0)
    restarts, rng = calls(monkeypatch, miner.Miner, "restart"), random.Random(seed)
    rows = [(rng.sample(range(9), 7), rng.choice("abc"), rng.randint(1, 9)) for _ in range(60)]
    options = {"top_k": 12 + 9 * seed, "target": target, "min_confidence": 1}
    found = oracle.as_found(mine(rows, **options).itemsets.to_pylist(), [])[0]
    assert found == oracle.expected(rows, **options)[0]
    assert restarts


@pytest.mark.slow
def test_33_million_itemsets_are_searched_once(monkeypatch, datasets):
    searches = calls(monkeypatch, miner.Miner, "__init__")
    result = fpdist.mine(datasets / "connect.dat.gz", min_support=0.57)
    assert result._model.manifest.itemsets > 33_000_000
    assert len(searches) == len(result.groups)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "use"),
    [
        ("min_support=0.57, max_rules=1000", "rules"),
        ("min_support=0.57, max_rules=1000, min_lift=1.0001", "rules"),
        ("min_support=0.68", "recommend(['1'])"),
        ("min_support=0.68, max_consequent_length=30", "rules"),
        ("min_support=0.52", "itemsets"),
    ],
)
def test_refusals_under_a_cap_of_4_gb(datasets, options, use):
    code = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (4 * 10**9, 4 * 10**9))\n"
        f"import fpdist; fpdist.mine({str(datasets / 'connect.dat.gz')!r}, {options}).{use}"
    )
    assert "fpdist.errors.LimitError" in run(sys.executable, "-c", code, code=1)
