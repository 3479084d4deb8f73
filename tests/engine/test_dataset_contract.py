"""What `Dataset` promises, on both engines."""

import uuid

import pytest

from fpdist import DataError
from fpdist.engine.dataset import Routed
from fpdist.errors import explained


def by_partition(dataset):
    listed = dataset.map_partitions_with_index(lambda index, blocks: [(index, list(blocks))])
    return {index: blocks for index, blocks in listed.collect() if blocks}


def test_maps_keep_the_partitions_and_their_order(dataset_of):
    dataset = dataset_of([[3, 1, 2], [], [4, 5]])
    mapped = dataset.map(lambda n: 10 * n).filter(lambda n: n != 40).flat_map(lambda n: [n, n + 1])
    assert sorted(by_partition(mapped).values()) == [[30, 31, 10, 11, 20, 21], [50, 51]]
    assert dataset.cores >= 1


def test_a_shuffle_delivers_by_number_and_in_order(dataset_of):
    routed = dataset_of([[7, 2, 9], [4, 1]]).map(lambda n: Routed(n % 2 * 3, n, order=n << 40))
    assert by_partition(routed.shuffle(5)) == {0: [2, 4], 3: [1, 7, 9]}
    unordered = by_partition(routed.shuffle(5, ordered=False))
    assert {index: sorted(blocks) for index, blocks in unordered.items()} == {
        0: [2, 4],
        3: [1, 7, 9],
    }


def test_cogroup_gives_a_partition_both_sides_even_if_one_is_empty(dataset_of):
    left = dataset_of([[Routed(0, "b", 2)], [Routed(0, "a", 1), Routed(1, "c")]])
    right = dataset_of([[Routed(0, "x"), Routed(2, "y")]])
    paired = left.cogroup(right, 3, lambda index, *sides: [(index, *map("".join, sides))])
    assert sorted(paired.collect()) == [(0, "ab", "x"), (1, "c", ""), (2, "", "y")]


def test_every_replica_is_built_of_all_the_blocks(dataset_of):
    def build(own, others):
        return sorted(own), sorted(others)

    dataset = dataset_of([[1, 2], [3]])
    replicas = by_partition(dataset.replicate(dataset_of([[8], [9]]), 2, build))
    assert replicas == {0: [([1, 2, 3], [8, 9])], 1: [([1, 2, 3], [8, 9])]}
    assert dataset.replicate(None, 1, build).collect() == [([1, 2, 3], [])]


def test_the_tasks_of_a_union_are_told_apart(dataset_of):
    union = dataset_of([[1], [2]]).union(dataset_of([[1, 3]]))
    assert sorted(by_partition(union).values()) == [[1], [1, 3], [2]]


def test_tasks_read_a_broadcast(dataset_of):
    dataset = dataset_of([["a"], ["b"]])
    shared = dataset.broadcast({"a": 1, "b": 2})
    assert sorted(dataset.map(lambda key: shared.value[key]).collect()) == [1, 2]


def test_what_is_persisted_is_computed_once_and_outlives_unpersist(dataset_of):
    persisted = dataset_of([[1], [2]]).map(lambda n: (n, uuid.uuid4())).persist()
    assert sorted(persisted.collect()) == sorted(persisted.collect())
    persisted.unpersist()
    assert sorted(n for n, _ in persisted.collect()) == [1, 2]


def test_summaries_come_from_the_run_that_is_persisted(dataset_of):
    def task(_, blocks):
        run = uuid.uuid4()
        for block in blocks:
            yield block, run
        return run

    persisted, summaries = dataset_of([[1, 2], [3]]).persist_with_summaries(task)
    blocks = sorted(persisted.collect())
    assert [block for block, _ in blocks] == [1, 2, 3]
    assert sorted(summaries) == sorted({run for _, run in blocks})


def test_our_error_in_a_task_reaches_the_caller_as_itself(dataset_of):
    def fail(block):
        raise DataError(f"Block {block} is bad.")

    with pytest.raises(DataError, match="Block 2 is bad"), explained(str):
        dataset_of([[], [2]]).map(fail).collect()
