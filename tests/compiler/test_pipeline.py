"""What the compiler leaves out must never be missed."""

import sys

import numpy as np
import pytest

import golfsim
from golfsim.compiler.jit import inlined, kernel, subroutine
from golfsim.compiler.records import jitable


@inlined
def second_row(table):
    return table[1]


@subroutine
def total(row):
    found = 0
    for each in range(len(row)):
        found += row[each]
    return found


@inlined
def doubled_total(table):
    return total(2 * second_row(table))


@kernel
def only_reads(table):
    return total(table[1])


@kernel
def makes_arrays(table):
    return doubled_total(table) + total(second_row(table))


@kernel
def returns_a_part(table):
    return second_row(table)


@pytest.mark.parametrize(
    ("function", "expected"), [(only_reads, 12), (makes_arrays, 36), (returns_a_part, [3, 4, 5])]
)
def test_an_argument_is_neither_kept_nor_let_go(function, expected):
    table = np.arange(6).reshape(2, 3).copy()
    function(table)
    before = sys.getrefcount(table)
    for _ in range(5):
        assert np.array_equal(function(table), expected)
    assert sys.getrefcount(table) == before


def test_a_returned_part_keeps_its_whole_alive():
    table = np.arange(6).reshape(2, 3).copy()
    before, part = sys.getrefcount(table), returns_a_part(table)
    assert sys.getrefcount(table) > before
    assert part.tolist() == [3, 4, 5]


def test_python_can_call_a_subroutine():
    assert total(np.arange(4)) == 6


@jitable
def cannot_compile(view):
    return view.no_such_field


@kernel
def by_layout(view):
    tables = view.packed_tables
    if tables.pairs:
        return cannot_compile(view)
    return 1 if view.packed_tables.overlaps else 2


def test_a_branch_that_a_game_never_takes_is_not_compiled():
    def view(game):
        return golfsim.view_of(golfsim.deal(1, game=game), golfsim.Variant(game=game))

    assert [by_layout(view(game)) for game in ("tripeaks", "golf")] == [1, 2]
    with pytest.raises(Exception, match="no_such_field"):
        by_layout(view("pyramid"))
