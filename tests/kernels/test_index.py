import numpy as np

from fpdist.arrays.itemsets import ItemsetArray, ItemsetIndex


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
