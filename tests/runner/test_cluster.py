"""Dask, with a real scheduler and worker processes on the loopback interface."""

import json
import os
import pickle
import platform
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import cloudpickle
import pytest

import golfsim
from golfsim.common.errors import InputError, PlayerError
from golfsim.compiler.digest import PACKAGE
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import numbered_lines
from golfsim.game.deals.plain_shuffles import pysol_deal
from golfsim.game.rules import Variant
from golfsim.results.store.series import Series
from golfsim.runner import cluster
from golfsim.runner import cluster as cluster_worker
from golfsim.runner.api import run
from golfsim.runner.tasks import Job, plan, play_task
from tests.helpers import PLUGIN, Stub, assert_same, chunk_files, snapshot, start, wait_until

LONG = {"deck": "pysol-ms", "deals": "200k", "rules": "wrap"}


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

    Path("deals.txt").write_text(numbered_lines([1, 2], bytes(pysol_deal(1) + pysol_deal(2))))
    flags = ("run", "--deals-file", "deals.txt", "--start", 2, "--player", "random")
    cli(*flags, "--out", "b", "--scheduler", dask.address), cli(*flags, "--out", "c")
    assert_same("b", "c")

    shutil.copy(PACKAGE / "players/learned/shipped/golf.strict.any.json", "mine.json")
    flags = ("run", "--deals", 50, "--rules", "strict", "--player", "mine.json")
    cli(*flags, "--out", "e", "--scheduler", dask.address), cli(*flags, "--out", "f")
    assert_same("e", "f")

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


@pytest.mark.slow
def test_a_worker_that_plays_differently_is_refused_and_one_that_lives_on_sees_edits(
    dask, monkeypatch
):
    Path("aid.py").write_text("SIGN = 1")
    weight = 'int(os.getenv("GOLF_WEIGHT")) * getattr(aid, "SI" + "GN") *'
    Path("mine.py").write_text("import aid, os\n" + PLUGIN.replace("weight *", weight))
    monkeypatch.setenv("GOLF_WEIGHT", "2")
    asked = {"deals": 100, "rules": "wrap", "players": "mine.py:mine", "game": "6x6"}
    dask.add_worker()
    for sign in (1, -1):
        Path("aid.py").write_text(f"SIGN = {sign}")
        run(scheduler=dask.client, out=f"far{sign}", **asked), run(out=f"near{sign}", **asked)
        assert_same(f"far{sign}", f"near{sign}")
    dask.add_worker(GOLF_WEIGHT="-2")
    before = snapshot("far-1")
    with pytest.raises(InputError, match=r"worker at tcp.* differently from this machine"):
        run(scheduler=dask.client, out="far-1", **asked | {"deals": 200})
    assert snapshot("far-1") == before


def test_each_task_carries_the_check_for_workers_that_join_late():
    series = Series(Variant("wrap"), "stub", "stub@1")
    plugin = cluster_worker.Probed.of(series, Stub())
    for run_id, player in enumerate([Stub("other"), Stub()]):
        payload = pickle.dumps((run_id, [plugin._replace(player=player)], None))
        assert ("differently" in cluster_worker.serve(payload)) == (player.name == "other")


def other_pythons():
    folders = [*Path.home().glob(".pyenv/versions/3.1*/bin"), *map(Path, os.get_exec_path())]
    names = {f"python3.{minor}" for minor in range(10, 20)} - {f"python3.{sys.version_info[1]}"}
    found = (folder / name for folder in folders for name in sorted(names))
    return [path for path in found if os.access(path, os.X_OK) and "shims" not in path.parts]


def test_another_python_is_sent_no_bytecode_and_unpickles_no_task():
    sent = cloudpickle.dumps(cluster.guarded_call(b"not even a pickle"))
    function, source, names = pickle.loads(sent)
    assert b"cloudpickle" not in sent
    assert "has Python 3." in function(source, names | {"python": "2.7"})
    program = "import pickle, sys; f, *a = pickle.load(sys.stdin.buffer); print(f(*a))"
    for python in other_pythons():
        said = subprocess.check_output([python, "-c", program], input=sent).decode()
        assert f"has Python {python.name.removeprefix('python')}, and this machine" in said


@pytest.mark.parametrize("who", ["scheduler", "worker at tcp://127.0.0.1:1"])
def test_a_scheduler_or_worker_on_another_python_is_refused_before_anything_is_sent(who):
    here, there = ({"host": {"python": each}} for each in (platform.python_version(), "3.9.1"))
    versions = {"scheduler": there if who == "scheduler" else here}
    versions["workers"] = {"tcp://127.0.0.1:1": here if who == "scheduler" else there}
    client = SimpleNamespace(status="running", get_versions=lambda: versions, get_executor=dict)
    with pytest.raises(InputError, match=f"{who} has Python 3.9, and"):
        cluster.Cluster(client, {})


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["", "tcp://", "http://"])
def test_a_dashboard_is_not_taken_for_a_scheduler(cli, scheme):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=0, processes=False, **loopback) as local:
        address = f"{scheme}127.0.0.1:{local.scheduler.http_server.port}"
        assert "dashboard" in cli("run", "--deals", 10, "--scheduler", address, exit_code=2).stderr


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
    "file",
    ["game/rules.py", "solver/matching.py", "players/learned/shipped/golf.wrap.any.json"],
)
def test_the_engine_version_covers_all_that_a_result_depends_on(file, tmp_path, monkeypatch):
    copy = shutil.copytree(PACKAGE, tmp_path / "golfsim")
    version = cluster_worker.engine_version()
    monkeypatch.setattr(cluster_worker, "PACKAGE", copy)
    assert cluster_worker.engine_version.__wrapped__() == version
    (copy / file).write_bytes((copy / file).read_bytes() + b"\n")
    assert cluster_worker.engine_version.__wrapped__() != version
