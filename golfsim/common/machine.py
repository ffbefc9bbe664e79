"""The memory and cores that this process may use, within a container's or a job's limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available_memory() -> int:
    """Free memory, or the least that any limit on this process leaves."""
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    for folder in _control_groups("memory"):
        used = sum(_numbers(folder, "memory.current", "memory.usage_in_bytes")) - _cached(folder)
        limits += [most - used for most in _numbers(folder, "memory.max", "memory.limit_in_bytes")]
    most = psutil.Process().rlimit(psutil.RLIMIT_AS)[0] if hasattr(psutil, "RLIMIT_AS") else -1
    if most >= 0:  # As `ulimit -v` sets it.
        limits.append(most - psutil.Process().memory_info().vms)
    return max(min(limits), 0)


def usable_cores() -> int:
    """The cores that this process may run on, or as many as its quota of CPU time keeps busy."""
    affinity = getattr(os, "sched_getaffinity", None)
    limits = [len(affinity(0)) if affinity else os.cpu_count() or 1]
    for folder in _control_groups("cpu"):
        match _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    return min(limits)


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's Linux cgroups, of either version, and of those above them.

    A container sees its own group at the top, whatever path it is listed under.
    """
    with suppress(OSError, ValueError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top, group = _GROUPS / (controllers and controller), Path(path.lstrip("/"))
                yield from (top / each for each in (group, *group.parents))


def _cached(folder: Path) -> int:
    """The bytes of files that count as used, but that the system gives up when asked."""
    with suppress(OSError):
        sizes = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
        names = ("inactive_file", "active_file")
        return sum(int(sizes.get(f"total_{name}", sizes.get(name, 0))) for name in names)
    return 0


def _numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in whichever of some files exist. No limit is written as `max`, or as -1."""
    words = []
    for name in names:
        with suppress(OSError):
            words += (folder / name).read_text().split()
    return [int(word) for word in words if word.isdecimal()]
