"""Dask, with a real scheduler and worker processes on the loopback interface."""

import json
import os
import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import golfsim
from golfsim.api import run
from golfsim.deals.deal_list import format_deal_list
from golfsim.deals.decks import Deck
from golfsim.deals.pysol import pysol_deal
from golfsim.errors import InputError, PlayerError
from golfsim.execution import cluster_worker
from golfsim.execution.recording import play_task
from golfsim.execution.tasks import Job, plan
from golfsim.game.rules import Variant
from golfsim.kernels.cache import PACKAGE
from golfsim.store.series import Series
from tests.helpers import PLUGIN, Stub, assert_same, chunk_files, start, wait_until

LONG = {"deck": "pysol", "deals": "200k", "rules": "wrap"}


@pytest.fixture
def dask(tmp_path):
    """A scheduler, and a way to add workers that cannot see the test's files."""
    from distributed import Client

    with ExitStack() as stack:
        elsewhere = tmp_path / "elsewhere"
        elsewhere.mkdir()

        def launch(*arguments, **environment):
            flags = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            flags += ("--scheduler-file", "scheduler.json")
            environment = os.environ | environment
            process = start(*arguments, *flags, module="dask", cwd=elsewhere, env=environment)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def add_worker(**environment):
            known = set(client.nthreads())
            process = launch("worker", "--nthreads", 1, "--no-nanny", **environment)
            wait_until(lambda: set(client.nthreads()) - known)
            return process

        scheduler, file = launch("scheduler", "--port", 0), elsewhere / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        client = stack.enter_context(Client(address, set_as_default=False, timeout=5))
        yield SimpleNamespace(
            address=address, client=client, scheduler=scheduler, add_worker=add_worker
        )


@pytest.mark.slow
def test_a_cluster_gives_the_local_rows_with_plug_ins_and_a_worker_killed(dask, cli):
    @golfsim.heuristic
    def from_a_cell(play):
        return play.rank

    doomed, _ = dask.add_worker(), dask.add_worker()
    Path("helper.py").write_text("def twice(x):\n    return 2 * x\n")
    source = PLUGIN.replace("weight * play.height", "helper.twice(play.height)")
    Path("mine.py").write_text("import helper\n" + source)
    asked = LONG | {"players": ["random", "mine.py:mine", from_a_cell]}
    with ThreadPoolExecutor(1) as background:
        running = background.submit(run, scheduler=dask.client, out="a", **asked)
        wait_until(lambda: chunk_files("a") or running.done())
        doomed.kill()
        was_mid_run = not running.done()
        running.result()
    assert was_mid_run
    run(out="local", **asked)
    assert_same("a", "local")

    Path("deals.txt").write_text(format_deal_list(bytes(pysol_deal(1) + pysol_deal(2))))
    flags = ("run", "--deals-file", "deals.txt", "--start", 2, "--player", "random")
    cli(*flags, "--out", "b", "--scheduler", dask.address), cli(*flags, "--out", "c")
    assert_same("b", "c")

    Path("bad.py").write_text(PLUGIN.replace("weight * play.height", "1 // (play.height - 1)"))
    with pytest.raises(PlayerError, match="ZeroDivisionError"):
        run(deals=100, rules="wrap", players="bad.py:mine", scheduler=dask.client, out="d")
    assert not Path("d").exists()


@pytest.mark.slow
def test_a_worker_with_another_engine_is_refused_whenever_it_joins(dask):
    other = shutil.copytree(PACKAGE, Path("other/golfsim").resolve())
    with (other / "game" / "scoring.py").open("a") as file:
        file.write("# Edited.\n")
    with ThreadPoolExecutor(1) as background:
        running = background.submit(run, deals=10, scheduler=dask.address, out="a")
        wait_until(Path("a/manifest.json").exists)
        dask.add_worker(PYTHONPATH=str(other.parent))
        with pytest.raises(InputError, match="joined late has golfsim engine"):
            running.result()
    with pytest.raises(InputError, match=r"worker at tcp://127.0.0.1:\d+ has golfsim engine"):
        run(deals=10, scheduler=dask.address, out="a")
    assert not Path("a").exists()


@pytest.mark.slow
def test_losing_the_scheduler_keeps_the_work_done(dask):
    dask.add_worker()
    with ThreadPoolExecutor(1) as background:
        running = background.submit(run, scheduler=dask.address, out="a", **LONG)
        wait_until(lambda: chunk_files("a") or running.done())
        dask.scheduler.kill()
        with pytest.raises(InputError, match="Lost touch"):
            running.result()
    assert len(golfsim.load("a").games()) >= 2**15


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "tpc://127.0.0.1:{port}"])
def test_an_unreachable_scheduler_is_a_clear_error(cli, address):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = address.format(port=silent.getsockname()[1])
        result = cli("run", "--deals", 10, "--scheduler", address, exit_code=2)
    assert "Cannot reach a Dask scheduler" in result.stderr
    assert not Path("results").exists()


def test_without_dask_the_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "`cluster` extra" in cli("run", "--scheduler", "127.0.0.1:1", exit_code=2).stderr


def test_a_task_carries_only_its_own_listed_deals():
    deck = Deck("file", 1, bytes(card for deal in range(1, 21) for card in pysol_deal(deal)))
    job = Job(Series(Variant("wrap"), "stub", "stub@1"), Stub(), 4, True)
    for task in plan(deck, {job: [range(3, 21)]}):
        assert len(task.deck.listed) == 52 * len(task.deals)
        assert play_task(task) == play_task(replace(task, deck=deck))


@pytest.mark.parametrize(
    "file", ["game/rules.py", "solver/known/matching.py", "players/built_in/learned/weights.npz"]
)
def test_the_engine_version_covers_all_that_a_result_depends_on(file, tmp_path, monkeypatch):
    copy = shutil.copytree(PACKAGE, tmp_path / "golfsim")
    version = cluster_worker.engine_version()
    monkeypatch.setattr(cluster_worker, "PACKAGE", copy)
    assert cluster_worker.engine_version.__wrapped__() == version
    (copy / file).write_bytes((copy / file).read_bytes() + b"\n")
    assert cluster_worker.engine_version.__wrapped__() != version
