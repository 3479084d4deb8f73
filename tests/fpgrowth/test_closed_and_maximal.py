"""Itemsets too long for brute force, against the intersections of the baskets."""

import random
from collections import Counter

import pytest

import fpdist
from fpdist.fpgrowth.partition import Workload
from tests.mining import mine

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")


def by_intersection(rows, min_count, target):
    """An itemset is closed if it is all that some baskets have in common."""
    weights = Counter()
    for items, _, weight in rows:
        weights[sum(1 << item for item in set(items))] += weight
    counts = {}
    for basket, weight in weights.items():
        before = {basket: 0}
        for bits, count in counts.items():
            before[bits & basket] = max(before.get(bits & basket, 0), count)
        counts |= {bits: count + weight for bits, count in before.items() if bits}
    wanted = []
    for bits in sorted((b for b, n in counts.items() if n >= min_count), key=int.bit_count)[::-1]:
        if target == "closed" or not any(bits & other == bits for other in wanted):
            wanted.append(bits)
    return {
        tuple(item for item in range(bits.bit_length()) if bits >> item & 1): counts[bits]
        for bits in wanted
    }


def found(rows, **options):
    table = mine(rows, **options).itemsets.to_pylist()
    itemsets = {(row.get("store"), tuple(row["items"])): row["freq"] for row in table}
    assert len(itemsets) == len(table)
    return itemsets


def some(rng, items, share):
    return [item for item in items if rng.random() < share]


def few_and_long(rng):
    share = rng.choice([0.5, 0.8, 0.97])
    return [some(rng, range(rng.choice([70, 130, 300])), share) for _ in range(8)]


def dense_head_and_long_tail(rng):
    return [some(rng, range(4), 0.7) + some(rng, range(4, 110), 0.04) for _ in range(140)]


def copies_with_noise(rng):
    originals = [some(rng, range(200), 0.6) for _ in range(4)]
    return [rng.choice(originals) + some(rng, range(200, 280), 0.02) for _ in range(90)]


def windows(rng):
    return [list(range(start, start + rng.randint(60, 90))) for start in range(0, 100, 3)]


@pytest.fixture(params=[False, True], ids=["own items", "shared items"])
def partitions(request, monkeypatch):
    """Three groups, which either have items of their own or each take a part of every item."""
    estimate = Workload.of

    def all_heavy(*arguments):
        workload = estimate(*arguments)
        workload.search[:] = workload.base * 1e6
        return workload

    if request.param:
        monkeypatch.setattr(Workload, "of", all_heavy)
        monkeypatch.setattr("fpdist.fpgrowth.partition.PIECES", 10_000)
    return 3


@pytest.mark.parametrize("target", ["closed", "maximal"])
@pytest.mark.parametrize(
    "shape", [few_and_long, dense_head_and_long_tail, copies_with_noise, windows]
)
def test_more_items_than_a_mask_has_bits(shape, target, partitions):
    for seed in range(6):
        rng = random.Random(seed)
        stores, heaviest = rng.choice([[None], ["a", "b"]]), rng.choice([1, 4])
        rows = [(items, s, rng.randint(1, heaviest)) for s in stores for items in shape(rng)]
        min_count = rng.randint(1, 4) * heaviest
        itemsets = {
            (store, items): count
            for store in stores
            for items, count in by_intersection(
                [row for row in rows if row[1] == store], min_count, target
            ).items()
        }
        options = {"min_count": min_count, "target": target, "num_partitions": partitions}
        assert found(rows, **options) == itemsets

        included, lengths = rng.sample(range(70), 2), sorted(len(items) for _, items in itemsets)
        shortest, longest = lengths[len(lengths) // 4], lengths[len(lengths) * 3 // 4]
        options |= {"include_items": included, "min_length": shortest, "max_length": longest}
        assert found(rows, **options) == {
            (store, items): count
            for (store, items), count in itemsets.items()
            if set(items) & set(included) and shortest <= len(items) <= longest
        }


@pytest.mark.parametrize(("items", "share"), [(55, 0.97), (64, 0.97), (80, 0.97), (400, 0.995)])
@pytest.mark.parametrize("options", [{}, {"include_items": [5]}, {"consequent_items": [7, 9]}])
def test_one_maximal_itemset_above_countless_closed_ones(items, share, options, partitions):
    rng = random.Random(items)
    rows = [(some(rng, range(items), share), s, rng.randint(1, 3)) for s in "ab" * 200]
    full = Counter()
    for basket, store, weight in rows:
        full[store, tuple(range(items))] += weight * (len(basket) == items)
    assert found(rows, min_count=3, target="maximal", num_partitions=partitions, **options) == full


@pytest.mark.parametrize("first", [10, 1000], ids=["overlapping", "apart"])
def test_a_long_maximal_itemset_among_short_baskets(first, partitions):
    rng = random.Random(first)
    long = tuple(range(first, first + 80))
    short = [{int(300 ** rng.random()) for _ in range(6)} for _ in range(700)]
    baskets = short + [set(some(rng, long, 0.97)) for _ in range(200)]
    result = fpdist.mine(baskets, min_count=10, target="maximal", num_partitions=partitions)
    itemsets = {tuple(row["items"]): row["freq"] for row in result.itemsets.to_pylist()}
    assert itemsets.pop(long) == sum(basket.issuperset(long) for basket in baskets)

    # Any other has an item that is not one of the 80, so the short baskets alone decide.
    rows = [(basket, None, 1) for basket in short]
    assert itemsets == {
        items: count
        for items, count in by_intersection(rows, 10, "maximal").items()
        if not set(items) <= set(long)
    }
