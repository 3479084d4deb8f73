import random
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fpdist
from fpdist.engine.threads import ThreadDataset
from fpdist.fpgrowth.workload import Workload
from tests import oracle
from tests.mining import mine

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")


def check(rows, **options):
    result = mine(rows, **options)
    itemsets, rules = oracle.expected(rows, **options)
    assert oracle.as_found(result.itemsets.to_pylist(), result.rules.to_pylist()) == (
        itemsets,
        rules,
    )
    assert result._model.manifest.itemsets == len(itemsets)
    return result, rules


@settings(max_examples=400)
@given(oracle.cases())
def test_any_combination_of_options(case):
    rows, options = case
    result, rules = check(rows, **options)
    segmented = result.segments is not None
    for basket, store, _ in rows[:3]:
        found = result.recommend(basket, 4, **({"segment": store} if segmented else {}))
        best = oracle.recommendations(rules, basket or [], store)[:4]
        assert [(r["item"], r["confidence"], r["lift"]) for r in found] == best
        assert all(set(r["antecedent"]) <= set(basket) for r in found)


@settings(max_examples=60)
@given(oracle.cases(), st.sampled_from([1, 2e-6, 8e-7]))
def test_counts_that_are_partitioned(case, table_share):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("fpdist.rules.pipeline.TABLE_SHARE", table_share)  # for longer suffixes
        patch.setattr("fpdist.rules.pipeline.REPLICATED_SHARE", 0)
        patch.setattr(ThreadDataset, "cores", 3)
        check(case[0], **case[1])


@settings(max_examples=100)
@given(oracle.cases())
def test_items_that_several_groups_share(case):
    estimate = Workload.of

    def all_heavy(*arguments):
        workload = estimate(*arguments)
        workload.search[:] = workload.base * 1e6
        return workload

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workload, "of", all_heavy)
        check(case[0], **case[1] | {"num_partitions": 5})


@pytest.mark.usefixtures("tiny_blocks")
@settings(max_examples=40)
@given(oracle.cases(), st.booleans())
def test_results_that_fill_many_blocks_buffers_and_files(case, partitioned):
    rows, options = case
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        if partitioned:
            patch.setattr("fpdist.rules.pipeline.REPLICATED_SHARE", 0)
        check(rows, **options)[0].save(f"{folder}/result")
        loaded = fpdist.load(f"{folder}/result")
    found = oracle.as_found(loaded.itemsets.to_pylist(), loaded.rules.to_pylist())
    assert found == oracle.expected(rows, **options)


@pytest.mark.parametrize("target", ["frequent", "closed", "maximal"])
@pytest.mark.parametrize("seed", range(4))
def test_long_baskets_with_more_items_than_a_mask_has_bits(seed, target):
    rng = random.Random(seed)
    rows = [
        ([*rng.sample(range(150), 45), *rng.sample(range(150, 156), 4)], None, 1) for _ in range(24)
    ]
    options = {
        "min_count": 6,
        "target": target,
        "num_partitions": 1 + 3 * seed,
        "min_confidence": 0.9,
    }
    check(rows, **options | ({"include_items": [150, 151]} if seed % 2 else {}))


@pytest.mark.parametrize("target", ["closed", "maximal"])
def test_condensed_itemsets_of_baskets_too_long_to_list(target):
    rng = random.Random(1)
    baskets = [frozenset(rng.sample(range(400), 320)) for _ in range(9)]
    meets = {frozenset.intersection(*some) for some in oracle.subsets(baskets, shortest=3)}
    if target == "maximal":
        meets = {items for items in meets if not any(items < other for other in meets)}
    found = fpdist.mine(baskets, min_count=3, target=target).itemsets.to_pylist()
    assert {tuple(row["items"]): row["freq"] for row in found} == {
        tuple(sorted(items)): sum(items <= basket for basket in baskets) for items in meets
    }
