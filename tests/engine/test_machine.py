import random

import pytest

from fpdist.engine import machine, top
from fpdist.engine.threads import ThreadDataset
from fpdist.engine.uris import is_remote, scheme_of

MIB = 1 << 20
VERSION_2 = {
    "self": "0::/pods/ours\n",
    "pods/cpu.max": "250000 100000",
    "pods/ours/cpu.max": "max 100000",
    "pods/memory.max": "max",
    "pods/ours/memory.max": f"{50 * MIB}\n",
    "pods/ours/memory.stat": f"anon {20 * MIB}\nfile {29 * MIB}\n",
}
VERSION_1 = {  # as in Docker, which mounts the container's own group as the root
    "self": "4:memory:/docker/ours\n2:cpu,cpuacct:/docker/ours\n1:name=systemd:/\n",
    "cpu/cpu.cfs_quota_us": "250000",
    "cpu/cpu.cfs_period_us": "100000",
    "memory/memory.limit_in_bytes": f"{50 * MIB}",
    "memory/memory.stat": f"cache {29 * MIB}\ntotal_rss {20 * MIB}\n",
}


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIPS", tmp_path / "self")
    monkeypatch.setattr(machine, "_cpu_quota", machine._cpu_quota.__wrapped__)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    return write


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limits_apply(cgroups, files):
    cgroups(files)
    assert machine.usable_cores() == 3
    assert (machine.total_memory(), machine.free_memory()) == (50 * MIB, 30 * MIB)


@pytest.mark.parametrize("files", [{}, VERSION_1 | {"cpu/cpu.cfs_quota_us": "-1"}])
def test_without_a_quota_all_cores_are_usable(cgroups, files):
    cgroups(files)
    assert machine.usable_cores() == 64


def test_uris_are_told_from_paths():
    paths = ["S3A://bucket/key", "hdfs:/data", "file:///data", "C:/data", "data/a://b", "at:noon"]
    assert list(map(scheme_of, paths)) == ["s3a", "hdfs", "file", None, None, None]
    assert list(filter(is_remote, paths)) == paths[:2]


def test_the_best_rows_are_found_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(top, "WAITING_ROWS", 10)
    numbers, held = random.Random(1).sample(range(900), 900), []

    def best(blocks):
        held.append(sum(map(len, blocks)))
        return sorted(number for block in blocks for number in block)[:4]

    blocks = [numbers[start : start + 9] for start in range(0, 900, 9)]
    assert top.top(ThreadDataset.of([blocks[:70], [], blocks[70:]]), best) == [0, 1, 2, 3]
    assert max(held) < 30
