from dataclasses import replace

import numba
from hypothesis import given

from golfsim import DRAW, longest_run, run_ends, view_of
from tests.strategies import positions, variants


def readings(view):
    numbers = [view.cards_left, view.stock_left, view.foundation, view.random(3)]
    numbers.extend(view.plays())
    numbers.extend([int(view.can_draw()), int(view.has_play())])
    for index in range(-1, 15):
        numbers.extend(
            [view.height(index), view.unseen(index), view.card(index), view.card(2, index)]
        )
        numbers.append(int(view.fits(index, on=view.foundation)))
    return numbers


compiled_readings = numba.njit(readings)


@given(positions(), variants)
def test_a_view_shows_what_the_position_holds(position, variant):
    view = view_of(position, variant, key=99)
    assert view.plays() == position.plays(variant)
    assert not position.cards_left or view.can_draw() == (DRAW in position.legal_moves(variant))
    for index, column in enumerate(position.columns):
        ranks = [card.rank for card in reversed(column)]
        assert [view.card(index, depth) for depth in range(6)] == ranks + [0] * (6 - len(ranks))
    for rank in range(1, 14):
        assert view.unseen(rank) == sum(card.rank == rank for card in position.stock)
        assert all(view.fits(rank, on) == variant.fits(rank, on) for on in range(1, 14))
    for move in position.legal_moves(variant):
        after = view.after_draw(position.stock[0].rank) if move == DRAW else view.after(move)
        assert readings(after) == readings(view_of(position.after(move, variant), variant, 99))
    assert compiled_readings(view) == readings(view)


@given(positions(), variants)
def test_a_view_does_not_hold_the_order_of_the_stock(position, variant):
    reordered = replace(position, stock=tuple(sorted(position.stock)))
    assert view_of(reordered, variant) == view_of(position, variant)


def every_run_end(position, variant):
    ends = {(tuple(map(len, position.columns)), position.foundation.rank)}
    return ends.union(
        *(every_run_end(position.after(play, variant), variant) for play in position.plays(variant))
    )


@given(positions(max_height=2), variants)
def test_run_search_finds_each_end_once(position, variant):
    view, expected = view_of(position, variant), every_run_end(position, variant)
    found = [(tuple(map(end.height, range(7))), end.foundation) for end in run_ends(view)]
    assert sorted(found) == sorted(expected)
    assert longest_run(view) == position.cards_left - min(sum(heights) for heights, _ in expected)
