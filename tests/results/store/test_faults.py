import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import golfsim
from golfsim.common.errors import InputError, PlayerError
from golfsim.game.deals.block import Outcomes
from golfsim.results.store.folder import FolderWriter, open_folder, writing
from golfsim.results.store.store import Store
from golfsim.runner import runner
from golfsim.runner.api import run
from tests.helpers import (
    PLUGIN,
    OddsStub,
    Stub,
    assert_same,
    chunk_files,
    flip_a_byte,
    snapshot,
    start,
    table,
    wait_until,
)

ASKED = {"deals": 500, "rules": "wrap", "workers": 1}
FLAGS = ("--deals", 100, "--rules", "wrap")


def play(out, **changes):
    """Run four chunks, and give the deals that had to be played."""
    player = Stub(speed=64)
    run(players=player, out=out, **ASKED | changes)
    return sorted(player.played)


def truncate(path):
    path.write_bytes(path.read_bytes()[:100])


@pytest.mark.parametrize("damage", [truncate, flip_a_byte, Path.unlink, Path.touch])
def test_a_damaged_chunk_is_named_and_played_again(damage, caplog):
    play("a"), play("whole")
    victim, is_harmless = chunk_files("a")[1], damage is Path.touch
    damage(victim)
    stored = open_folder("a")
    assert stored.tally(stored.series[0]).sum() == 500
    assert (victim.name in caplog.text) != is_harmless
    assert play("a") == ([] if is_harmless else [*range(129, 257)])
    assert_same("a", "whole")


def test_damage_that_keeps_size_and_time_is_caught_when_read_and_mended_by_a_run():
    play("a"), play("whole")
    flip_a_byte(chunk_files("a")[0], keep_time=True)
    with pytest.raises(InputError, match=chunk_files("a")[0].name):
        golfsim.load("a").games()
    assert play("a") == [*range(1, 129)]
    assert_same("a", "whole")


@pytest.mark.parametrize("games", [True, False])
@pytest.mark.parametrize("damage", [truncate, flip_a_byte, Path.unlink])
@pytest.mark.parametrize("name", ["chunks.jsonl", "distribution.parquet"])
def test_damaged_records_or_totals_are_rebuilt_without_playing(name, damage, games):
    play("a", rows=games), play("whole")
    damage(Path("a", name))
    assert play("a", rows=games) == []
    assert_same("a", "whole", ["distribution.parquet"] + ["games"] * games)


def test_a_stray_file_among_the_chunks_is_named_and_left(caplog):
    play("a"), play("other", seed=1)
    stray = Path(shutil.copy(chunk_files("other")[0], "a/games"))
    play("a")
    assert stray.name in caplog.text
    assert stray.exists()
    assert table("a", "distribution.parquet")["count"].sum() == 500


def test_a_crash_before_any_change_to_the_disk_is_survived(monkeypatch):
    asked = {"players": [Stub(speed=4), OddsStub("odds", 4)], **ASKED, "deals": 20}
    copies = []

    def copying(step):
        def copy_then_step(*arguments, **options):
            if Path("whole").exists():
                copies.append(shutil.copytree("whole", f"crash-{len(copies)}"))
            return step(*arguments, **options)

        return copy_then_step

    with monkeypatch.context() as patch:
        for name in ("open", "replace", "unlink"):
            patch.setattr(Path, name, copying(getattr(Path, name)))
        run(out="whole", **asked)
    assert len(copies) > 30
    for copy in copies:
        run(out=copy, **asked)
        assert_same(copy, "whole", ["games", "odds", "distribution.parquet"])


@pytest.mark.parametrize("room", range(7))
def test_a_full_disk_keeps_the_work_done(room, monkeypatch):
    writes = iter(range(room))

    def fsync(descriptor):
        if next(writes, None) is None:
            os.ftruncate(descriptor, 5)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        play("a")
    kept = max(room - 2, 0)  # The first two files describe the run.
    assert Path("a").exists() == bool(kept)
    assert not list(Path("a").glob(".partial*"))
    assert play("a") == [*range(128 * kept + 1, 501)]
    play("whole")
    assert_same("a", "whole")


def test_rows_that_could_not_fit_are_refused_before_the_start(cli, monkeypatch):
    monkeypatch.setattr(FolderWriter, "free_bytes", lambda self: 10**9)
    assert "--no-rows" in cli("run", "--deals", "1B", "--out", "x/a", exit_code=2).stderr
    assert not Path("x").exists()
    with pytest.raises(InputError, match="GB of memory"):
        run(deals="1000B")


def test_an_interrupted_run_is_reported_as_unfinished_and_resumes(cli):
    def interrupt(block):
        if block.first > 256:
            wait_until(lambda: len(chunk_files("a")) == 2)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(players=Stub(speed=64, before=interrupt), out="a", **ASKED)
    assert "unfinished" in cli("report", "a").stderr
    assert table("a", "distribution.parquet")["count"].sum() == len(table("a")) == 256
    assert play("a") == [*range(257, 501)]


def test_a_second_run_on_a_folder_is_refused(cli):
    with writing(Path("a"), Store("golfsim", 0), []) as store:
        store.request([], {})
        assert "Another golfsim" in cli("run", *FLAGS, "--out", "a", exit_code=2).stderr
    cli("run", *FLAGS, "--out", "a")


@pytest.mark.parametrize(
    ("file", "out", "message"),
    [
        ("a/thesis.tex", "a", "holds other files"),
        ("a/manifest.json", "a", "not golfsim's"),
        ("a/b", "a/b", "is a file"),
        ("a/b", "a/b/c", "Cannot write"),
        ("a/b", "a/" + "x" * 300, "too long"),
    ],
)
def test_other_files_are_left_alone(cli, file, out, message):
    Path("a").mkdir()
    Path(file).write_text('{"name": "mine"}')
    assert message in cli("run", *FLAGS, "--out", out, exit_code=2).stderr
    assert [*Path("a").iterdir()] == [Path(file)]
    assert Path(file).read_text() == '{"name": "mine"}'


def test_a_newer_format_is_refused(cli):
    play("a")
    Path("a/manifest.json").write_text(json.dumps({"format": 3}))
    before = snapshot("a")
    for command in ("run --out a", "run a", "report a", "merge a --out b"):
        assert "Upgrade golfsim" in cli(*command.split(), exit_code=2).stderr
    assert snapshot("a") == before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (PLUGIN.replace("def mine", "def mine oops"), "line 4"),
        (PLUGIN.replace("weight * play.height", "1 // (play.height - 1)"), "line 5"),
    ],
)
def test_a_broken_plug_in_leaves_nothing(cli, source, message):
    Path("mine.py").write_text(source)
    result = cli("run", *FLAGS, "--player", "first,mine.py:mine", exit_code=2)
    assert message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["mine.py"]


def fail_late(block):
    if block.first > 256:
        raise PlayerError("It broke.")


def test_a_failed_player_leaves_an_earlier_run_as_it_was():
    play("a"), play("whole")
    with pytest.raises(PlayerError, match=r"^It broke\.$"):
        run(players=Stub("bad", 64, before=fail_late), out="a", **ASKED)
    assert_same("a", "whole")
    assert run(players=Stub("bad", version=2), out="a", **ASKED).finished


def test_a_failure_late_in_a_long_run_keeps_the_work_of_other_players(monkeypatch):
    monkeypatch.setattr(runner, "_WORTH_KEEPING_SECONDS", 0)
    with pytest.raises(PlayerError):
        run(players=[Stub(speed=64), Stub("bad", 16, before=fail_late)], out="a", **ASKED)
    assert set(table("a").player) == {"stub"}


@pytest.mark.parametrize("spoil", [lambda column: column[1:], lambda column: column + 40])
def test_an_engines_impossible_results_are_never_stored(spoil):
    class Broken(Stub):
        def results(self, ranks):
            return Outcomes(*map(spoil, super().results(ranks)))

    with pytest.raises(PlayerError, match="broken"):
        run(players=Broken(), out="a", **ASKED)
    assert not Path("a").exists()


LONG = ("run", "--deck", "pysol-ms", "--deals", "170k", "--rules", "strict,wrap", "--workers", 1)


@pytest.mark.slow
def test_killing_a_run_again_and_again_changes_no_row(cli):
    for files in (0, 1, 3, 6):
        process = start(*LONG, "--out", "a")
        try:
            wait_until(lambda n=files: Path("a").exists() and len(chunk_files("a")) >= n)
            psutil.Process(process.pid).suspend()
            if files:
                assert "Another golfsim" in cli(*LONG, "--out", "a", exit_code=2).stderr
        finally:
            process.kill()
            process.wait()
    assert not golfsim.load("a").finished
    cli(*LONG, "--out", "a"), cli(*LONG, "--out", "whole")
    assert_same("a", "whole")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.slow
def test_ctrl_c_stops_a_run_and_leaves_only_whole_files():
    def heed_ctrl_c():  # A shell's background jobs inherit it ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    flags = ("run", "--deals", "500M", "--rules", "wrap", "--out", "a")
    process = start(*flags, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c)
    try:
        wait_until(lambda: len(chunk_files("a")) >= 2)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert process.returncode == 130
    assert "resumes" in errors
    assert "Traceback" not in errors
    assert not open_folder("a").problems
    assert not list(Path("a").glob(".partial*"))
