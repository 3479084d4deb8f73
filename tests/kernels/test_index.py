from dataclasses import replace

import numpy as np
import pytest

import fpdist
from fpdist import DataError
from fpdist.arrays.families import Families
from fpdist.arrays.itemsets import ItemsetArray, ItemsetIndex
from fpdist.engine.threads import ThreadDataset
from fpdist.rules.pipeline import association_rules


def test_sets_with_equal_hashes_are_told_apart(monkeypatch):
    def few_hashes(sets, less_each=False):
        sums = sets.sums(sets.items)
        sums = np.repeat(sums, sets.lengths) - sets.items if less_each else sums
        return ((sums % 3 << 40) + sums % 2).astype(np.uint64)

    monkeypatch.setattr(ItemsetArray, "hashes", few_hashes)
    index = ItemsetIndex(ItemsetArray.of(np.ones(50, int), np.arange(50)))
    pairs = np.random.default_rng(1).integers(50, size=(500, 2))
    sought = ItemsetArray.of(np.full(500, 2), pairs.ravel())
    assert index.rows_less_each(sought, present=True).tolist() == pairs[:, ::-1].ravel().tolist()


def test_a_loaded_result_that_lacks_a_subset_is_refused_whatever_the_hashes(monkeypatch, tmp_path):
    fpdist.mine([[0, 1, 2]]).save(tmp_path / "result", rules=False)
    model = fpdist.load(tmp_path / "result")._model
    without_one_pair = ItemsetArray.of(np.array([2, 2, 3]), np.array([0, 1, 0, 2, 0, 1, 2]))
    families = ThreadDataset.of([[Families.of(without_one_pair, False)]])

    hashes = ItemsetArray.hashes
    present, missing = hashes(ItemsetArray.of(np.array([2, 2]), np.array([0, 1, 1, 2])))

    def with_a_collision(sets, less_each=False):
        return np.where(hashes(sets, less_each) == missing, present, hashes(sets, less_each))

    monkeypatch.setattr(ItemsetArray, "hashes", with_a_collision)
    damaged = replace(model.itemsets(), families=families)
    with pytest.raises(DataError, match="lacks some of its itemsets"):
        association_rules(damaged, None, model.dictionary, model.settings).blocks.collect()
