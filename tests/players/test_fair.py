"""Compiling a player once, keeping it on disk, and never serving a stale one."""

import functools
import math
import os
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event

import golfsim
from golfsim import DRAW, InputError, Variant, planner
from golfsim.compiler import jit
from golfsim.compiler.dependencies import Dependencies, is_self_contained
from golfsim.game.deals.decks import Deck

WRAP, BLOCK = Variant("wrap"), Deck().block(1, 30)
SOURCE = """
import golfsim
TABLE = [{}, 1]

@golfsim.planner
def mine(view, weights=(1.0, 0.0), lean=0):
    best, most = golfsim.DRAW, -99.0
    for column in range(view.places):
        value = weights[column % 2] * TABLE[0] * view.height(column) + lean * column
        if view.can_play(column) and value > most:
            best, most = column, value
    return best
"""


def compiles_to_play(player):
    with event.install_recorder("numba:compile") as compiles:
        engine = player.engine(WRAP)
        games = engine.play(BLOCK)
    assert engine.path == "scalar"
    assert np.array_equal(games, player.play_in_python(WRAP, BLOCK))
    return bool(compiles.buffer)


@pytest.mark.slow
def test_a_player_compiles_once_for_all_values_and_processes_until_it_is_edited(monkeypatch):
    def as_a_new_process(weight):
        Path("mine.py").write_text(SOURCE.format(weight))
        monkeypatch.setattr(jit, "_compiled", {})
        player = golfsim.load_player("mine.py:mine")
        player.refresh()
        return player

    monkeypatch.setenv("GOLFSIM_CACHE_DIR", str(Path("cache").absolute()))
    player = as_a_new_process(1)
    assert compiles_to_play(player)
    assert not compiles_to_play(player(weights=(-2.5, 3), lean=2))
    assert not compiles_to_play(as_a_new_process(1)(lean=-1))
    assert compiles_to_play(as_a_new_process(-1))


JITTED = numba.njit(lambda: 1)
LARGE, SMALL = np.zeros(200_000), np.zeros(9)


@pytest.mark.parametrize(
    ("function", "is_kept"),
    [
        (lambda view: golfsim.longest_run(view) + math.pi + SMALL[0], True),
        (lambda view: JITTED(), False),
        (lambda view: sys.maxsize, False),
        (lambda view: LARGE[0], False),
    ],
)
def test_a_kernel_is_kept_only_if_all_that_it_freezes_is_in_its_name(function, is_kept):
    assert is_self_contained(Dependencies(function)) == is_kept


@functools.cache
def end_from_file():
    return int(Path("end.txt").read_text())


@planner
def from_one_end(view):
    plays = view.plays()
    return plays[end_from_file()] if plays else DRAW


@pytest.mark.slow
def test_a_refreshed_player_reads_its_file_again():
    Path("end.txt").write_text("-1")
    first = golfsim.load_player("first").play_in_python(WRAP, BLOCK)
    assert not np.array_equal(from_one_end.engine(WRAP).play(BLOCK), first)
    Path("end.txt").write_text("0")
    from_one_end.refresh()
    assert np.array_equal(from_one_end.engine(WRAP).play(BLOCK), first)


@pytest.mark.slow
def test_a_refreshed_heuristic_is_traced_again(monkeypatch):
    player = golfsim.heuristic(lambda play: int(os.getenv("SIGN")) * play.height)
    for sign, twin in (("1", "tallest"), ("-1", "shortest")):
        monkeypatch.setenv("SIGN", sign)
        player.refresh()
        expected = golfsim.load_player(twin).play_in_python(WRAP, BLOCK)
        assert np.array_equal(player.engine(WRAP).play(BLOCK), expected)


def test_calling_a_player_on_a_view_says_what_to_do():
    view = golfsim.view_of(golfsim.deal(1), WRAP)
    for player in (from_one_end, golfsim.load_player("perfect")):
        with pytest.raises(InputError, match=r"takes no View.*player\.moves"):
            player(view)


def test_a_long_compile_is_announced_once(monkeypatch, capsys):
    def add(number):
        return number + 1

    monkeypatch.setattr(jit.compile_notice, "patience", 0)
    jit.compile_notice.start_again()
    numba.njit(add)(1)
    assert capsys.readouterr().err == ""
    add.__module__ = "golfsim.kernels"
    numba.njit(add)(1)
    numba.njit(add)(1.5)
    assert capsys.readouterr().err == f"{jit.NOTICE}\n"


def test_an_untested_numba_does_not_compile_a_users_player(monkeypatch):
    monkeypatch.setattr("golfsim.compiler.numba_internals.NEWEST_TESTED", (0, 1))
    with pytest.raises(InputError, match=r"does not work with numba.*pip install"):
        planner(lambda view: DRAW).engine(WRAP)
