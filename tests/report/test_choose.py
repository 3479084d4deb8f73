from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fpdist
from fpdist.arrays.rules import RuleArray
from fpdist.engine.threads import ThreadDataset
from fpdist.present.report.choose import RULES_PER_SIDE, SIDES
from fpdist.present.report.leaders import Leaders
from fpdist.present.report.tables import mined_rules


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.integers(0, 2)), max_size=120),
    st.integers(1, 5),
    st.integers(1, 12),
    st.integers(1, 120),
    st.sampled_from([1, 4]),
)
def test_one_pass_keeps_what_sorting_everything_would(entries, depth, total, step, width):
    groups, *keys = np.array(entries, int).reshape(-1, 3).T
    keys = [*keys, np.arange(len(entries)) * 7 % 127]
    groups %= width
    leaders, kept = Leaders(width, depth, total), np.zeros(0, int)
    for start in range(0, len(entries), step):
        new = np.arange(len(entries))[start : start + step]
        rows = np.concatenate([kept, leaders.passing(new, groups[new], keys[:2])[0]])
        kept = leaders.rank(rows, groups[rows], keys).rows

    ranks, seen = {}, Counter()
    for row in sorted(range(len(entries)), key=lambda row: [-key[row] for key in keys]):
        ranks[row] = seen[groups[row]]
        seen[groups[row]] += 1
    expected = [row for row in sorted(ranks, key=ranks.get) if ranks[row] < depth][:total]
    assert kept.tolist() == expected


@pytest.fixture(scope="module", params=[1, 3], ids=["whole", "segments"])
def model(request):
    """A few common items with most of the rules, and many rare ones."""
    random = np.random.default_rng(5)
    chances = np.r_[np.full(7, 0.6), np.full(40, 0.03)]
    baskets = [np.flatnonzero(random.random(47) < chances).tolist() for _ in range(900)]
    table = pa.table({"items": baskets, "shop": random.integers(request.param, size=900)})
    segments = ["shop"] if request.param > 1 else []
    return fpdist.mine(table, min_count=4, min_confidence=0.1, segment_cols=segments)._model


def extra_baskets(rule):
    return rule["freq"] - rule["antecedent_freq"] * rule["consequent_freq"] / rule["baskets"]


def best_by_item(model, table, sides, depth):
    scores = {}
    for rule in table.to_pylist():
        for side in sides:
            for item in rule[side]:
                scores.setdefault(model.dictionary.value[item], []).append(extra_baskets(rule))
    return {item: np.round(sorted(found)[-depth:], 9).tolist() for item, found in scores.items()}


def test_every_item_has_its_best_rules_as_far_as_there_is_room(model):
    everything = mined_rules(model, 10**6).choice.rules
    assert len(everything) == sum(model.rules().map(len).collect()) > 5000

    tight = mined_rules(model, 70).choice.rules
    assert len(tight) == 70
    assert best_by_item(model, tight, SIDES, 1) == best_by_item(model, everything, SIDES, 1)

    roomy = mined_rules(model, 450).choice.rules
    for side in SIDES:
        found = best_by_item(model, roomy, [side], RULES_PER_SIDE)
        assert found == best_by_item(model, everything, [side], RULES_PER_SIDE)
    for measure in [
        extra_baskets,
        lambda rule: rule["freq"] / rule["antecedent_freq"],
        lambda rule: rule["freq"] / rule["baskets"],
        lambda rule: rule["freq"] / (rule["freq"] - extra_baskets(rule)),
    ]:
        best = [sorted(map(measure, table.to_pylist()))[-3:] for table in (roomy, everything)]
        assert best[0] == best[1]


def test_all_the_rules_are_counted(model):
    everything = mined_rules(model, 10**6).choice.rules.to_pylist()
    choice = mined_rules(model, 5).choice
    for counts, side in zip(choice.per_item, SIDES, strict=True):
        expected = Counter(item for rule in everything for item in rule[side])
        assert {item: count for item, count in enumerate(counts) if count} == expected
    segments = Counter(model.dictionary.segment[rule["consequent"][0]] for rule in everything)
    assert dict(enumerate(choice.per_segment)) == segments


@pytest.mark.parametrize("limit", [1, 30, 400])
def test_the_choice_does_not_depend_on_the_partitions(model, limit, monkeypatch):
    expected = mined_rules(model, limit).choice
    rules = RuleArray.concat(model.rules().collect())
    shuffled = np.random.default_rng(limit).permutation(len(rules))
    blocks = [rules.take(rows) for rows in np.array_split(shuffled, 21)]
    scattered = ThreadDataset.of(
        [*(blocks[part::7] for part in range(7)), [RuleArray.concat([])], []]
    )
    monkeypatch.setattr(type(model), "rules", lambda _: scattered)
    monkeypatch.setattr(ThreadDataset, "cores", 48)  # enough to merge in two steps
    found = mined_rules(model, limit).choice
    assert found.rules.equals(expected.rules)
    assert np.array_equal(found.per_item, expected.per_item)
