"""The cores and the memory that this process may use: the machine's, within a container's limits.

A container is limited through control groups (cgroups) of version 1 or 2. The limits of the
process's own group apply, and so do those of every group above it.
"""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIPS = Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _cpu_quota()))


def total_memory() -> int:
    """In bytes."""
    import psutil  # here, since most runs never ask

    return min([psutil.virtual_memory().total, *(limit for limit, _ in _memory_limits())])


def free_memory() -> int:
    """In bytes: the least that the machine, the container and the process's own limits leave."""
    import psutil

    free = [psutil.virtual_memory().available]
    free += [limit - used for limit, used in _memory_limits()]
    if sys.platform == "linux":
        process = psutil.Process()
        taken = process.memory_info()
        for kind, used in [(psutil.RLIMIT_AS, taken.vms), (psutil.RLIMIT_DATA, taken.data)]:
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free.append(limit - used)
    return max(min(free), 0)


@cache
def _cpu_quota() -> float:
    """In cores. A group may use `quota` microseconds of processor time in every `period`."""
    cores = math.inf
    for group in _groups("cpu"):
        version_1 = _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        match _words(group / "cpu.max") or version_1:
            case [quota, period] if quota.isdecimal():  # else it is "max" or -1
                cores = min(cores, int(quota) / int(period))
    return cores


def _memory_limits() -> Iterator[tuple[int, int]]:
    """Each group's limit, and what it uses. Cached files do not count, as they make way."""
    for group in _groups("memory"):
        match _words(group / "memory.max") or _words(group / "memory.limit_in_bytes"):
            case [limit] if limit.isdecimal():
                words = _words(group / "memory.stat")
                usage = dict(zip(words[::2], words[1::2], strict=False))
                yield int(limit), int(usage.get("anon") or usage.get("total_rss") or 0)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of those above it. Some may not be mounted."""
    for line in _text(MEMBERSHIPS).splitlines():
        _, controllers, group = line.split(":", 2)
        # Version 2 names no controllers, and has one tree for all of them.
        if not controllers or controller in controllers.split(","):
            tree = CGROUPS / controller if controllers else CGROUPS
            own = PurePosixPath(group.lstrip("/"))
            yield from (tree / folder for folder in (own, *own.parents))


def _words(file: Path) -> list[str]:
    return _text(file).split()


def _text(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
