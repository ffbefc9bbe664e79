import os
from pathlib import Path

import psutil
import pytest

from golfsim.common import machine

V1 = "4:memory:/jobs/7\n2:cpu,cpuacct:/jobs/7\n1:cpuset:/\n0::/\n"
V2 = "0::/jobs/7\n"
PERIOD = {"cpu/jobs/7/cpu.cfs_period_us": 100_000, "cpu/cpu.cfs_period_us": 100_000}


@pytest.fixture
def groups(monkeypatch):
    def make(own, limits):
        for name, content in ({"own": own.strip()} | limits).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(f"{content}\n")

    monkeypatch.setattr(machine, "_OWN_GROUPS", Path("own"))
    monkeypatch.setattr(machine, "_GROUPS", Path())
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    return make


@pytest.mark.parametrize(
    ("own", "limits"),
    [
        (V2, {"jobs/7/memory.max": "max", "jobs/memory.max": 12345}),
        (V1, {"memory/jobs/7/memory.limit_in_bytes": 12345, "memory/memory.limit_in_bytes": 2**63}),
        (V1, {"memory/memory.limit_in_bytes": 12345}),  # Inside a container.
    ],
)
def test_a_limit_on_memory_counts(groups, own, limits):
    groups(own, limits)
    assert machine.available_memory() == 12345


@pytest.mark.parametrize(
    ("own", "limits", "cores"),
    [
        (V2, {"jobs/7/cpu.max": "max 100000", "jobs/cpu.max": "250000 100000"}, 3),
        (V2, {"jobs/7/cpu.max": "10000 100000"}, 1),
        (V2, {"jobs/7/cpu.max": "max 100000"}, 64),
        (V1, PERIOD | {"cpu/jobs/7/cpu.cfs_quota_us": 400_000, "cpu/cpu.cfs_quota_us": -1}, 4),
        (V1, PERIOD | {"cpu/cpu.cfs_quota_us": 200_000}, 2),
        (V1, PERIOD | {"cpu/cpu.cfs_quota_us": -1}, 64),
        ("nonsense", {}, 64),
    ],
)
def test_a_quota_of_processor_time_counts(groups, own, limits, cores):
    groups(own, limits)
    assert machine.usable_cores() == cores


def test_what_a_container_has_used_is_not_free_but_its_cached_files_are(groups):
    used = {"jobs/memory.current": 900, "jobs/memory.stat": "anon 600\ninactive_file 300"}
    groups(V2, used | {"jobs/memory.max": 1000})
    assert machine.available_memory() == 400


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="this system has no such limit")
def test_a_limit_on_the_address_space_counts(monkeypatch):
    most = psutil.Process().memory_info().vms + 10**8
    monkeypatch.setattr(psutil.Process, "rlimit", lambda self, kind: (most, most))
    assert machine.available_memory() <= 10**8
