"""The memory and cores that this process may use."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

_OWN_GROUP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def available_memory() -> int:
    """Free memory, or the limit that a container or job scheduler sets on Linux if that is less."""
    limits = [int(psutil.virtual_memory().available)]
    with suppress(OSError):
        group = Path(_OWN_GROUP.read_text().rpartition("0::/")[2].strip())
        for each in (group, *group.parents):
            with suppress(OSError, ValueError):
                limits.append(int((_GROUPS / each / "memory.max").read_text()))
    return min(limits)


def usable_cores() -> int:
    """The cores that this process may use, which under a job scheduler is not all of them."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
