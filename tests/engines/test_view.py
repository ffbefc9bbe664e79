import inspect
import random
from collections import namedtuple
from dataclasses import replace

import numba
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from golfsim import DRAW, Card, Position, Variant, deal, load_player, longest_run, run_ends, view_of
from golfsim.compiler import records
from golfsim.compiler.nibbles import added, holding, nibble, packed_row
from golfsim.engines.run_search import (
    CARDS_LEFT,
    LAST_MOVE,
    PARENT,
    plain_runs,
    search_runs,
    solved_length,
)
from golfsim.game.games import FAMILY, GAMES, GOLF
from golfsim.game.rules import VARIANTS
from golfsim.players.contract import reshuffled
from tests.engines.odd_games import ODD_GAMES
from tests.strategies import games, played_into, positions, variants

EVERY_GAME = [*FAMILY.values(), *ODD_GAMES]


def readings(view):
    numbers = [view.cards_left, view.stock_left, view.foundation, view.random(3), view.places]
    numbers.extend(view.plays())
    for chance, then in view.draws() + view.turns():
        numbers.extend([int(1000 * chance), then.foundation, then.packed_unseen])
    world = view.sample(2)
    numbers.extend([world.packed_stock[0], len(view.covers(4))])
    numbers.extend([int(view.can_draw()), int(view.has_play())])
    for index in range(-1, 62):
        numbers.extend([view.height(index), view.unseen(index), view.in_columns(index)])
        numbers.extend([view.card(index), view.card(2, index), view.exposed(index)])
        numbers.extend([int(view.fits(index, on=view.foundation)), int(view.is_covered(index))])
    return numbers


compiled_readings = numba.njit(readings)


@given(st.lists(st.integers(0, 14), min_size=1, max_size=60), st.integers(1, 15), st.data())
def test_a_packed_row_acts_as_a_list(numbers, other, data):
    row, index = packed_row(numbers), data.draw(st.integers(0, len(numbers) - 1))
    assert nibble(row, index) == numbers[index]
    expected = sum(1 << at for at, each in enumerate(numbers) if each in (3, other))
    assert holding(row, 3, other) == expected
    numbers[index] += 1
    assert added(row, index, 1) == packed_row(numbers)


@pytest.mark.parametrize(
    "some_games",
    [st.sampled_from(EVERY_GAME), pytest.param(games(), marks=pytest.mark.slow)],
    ids=["set", "any"],
)
@given(data=st.data())
def test_a_view_shows_what_a_person_sees(some_games, data):
    position, variant = data.draw(played_into(some_games))
    view, face_up, game = view_of(position, variant, key=99), [], variant.game
    assert view.is_over() == (not position.legal_moves(variant))
    assert view.places == game.layout.places
    assert view.plays() == position.plays(variant)
    assert not position.cards_left or view.can_draw() == (DRAW in position.legal_moves(variant))
    for place, column in enumerate(position.columns):
        ranks = [card.rank for card in reversed(column[position.face_down(place) :])]
        face_up += ranks
        assert [view.card(place, depth) for depth in range(14)] == (ranks + [0] * 14)[:14]
        assert view.is_covered(place) == position.is_covered(place)
        assert view.exposed(place) == (0 if position.is_covered(place) else view.card(place))
        assert view.height(place) == position.height(place)
        above = [each for each in game.layout.covered_by[place] if position.columns[each]]
        assert view.covered_by(place) == sorted(above)
        assert all(place in view.covers(each) for each in above)
    for rank in range(16):
        assert view.unseen(rank) == sum(card.rank == rank for card in position.unseen)
        assert view.in_columns(rank) == face_up.count(rank)
        for on in (0, 1, 2, 13, 14, 15, view.foundation):
            are_cards = rank in game.ranks and on in game.ranks
            assert view.fits(rank, on) == (are_cards and variant.fits(rank, on))
    for move in position.legal_moves(variant)[-2:]:
        if move == DRAW or not game.layout.face_down:
            after = view.after_draw(position.stock[0].rank) if move == DRAW else view.after(move)
            assert readings(after) == readings(view_of(position.after(move, variant), variant, 99))
    assert view_of(reshuffled(position, random.Random(1)), variant, key=99) == view


@pytest.mark.slow
@pytest.mark.parametrize("some_games", [[GOLF], ODD_GAMES])
@given(data=st.data())
def test_a_view_reads_the_same_compiled(some_games, data):
    view = view_of(*data.draw(played_into(st.sampled_from(some_games))))
    assert compiled_readings(view) == readings(view)


def test_a_supposed_play_turns_no_card_up():
    position = deal(1, game="tripeaks")
    pair = ((Card(5),), (Card(6),))
    columns = (
        *[(Card(1 + slot % 3),) for slot in range(9)],
        (Card(7),),
        *[()] * 8,
        *pair,
        *[()] * 8,
    )
    position = replace(position, columns=columns, foundation=Card(4), stock=())
    variant = Variant(game=position.game)
    assert position.after(18, variant).after(19, variant).plays(variant) == [9]
    end = view_of(position, variant).after(18).after(19)
    assert (end.plays(), end.height(9), end.card(9), end.unseen(7)) == ([], 3, 0, 1)
    chances = {then.exposed(9): chance for chance, then in end.turns()}
    assert chances == {1: 2 / 5, 2: 1 / 5, 3: 1 / 5, 7: 1 / 5}
    assert view_of(position, variant).turns() == end.draws() == []
    with pytest.raises(ValueError, match="needs a stock"):
        end.after_draw(7)


@pytest.mark.parametrize(
    "name",
    ["tallest", *(pytest.param(x, marks=pytest.mark.slow) for x in ("longest-run", "expert"))],
)
def test_an_empty_waste_takes_nothing_so_a_player_draws(name):
    start = deal(3)
    waiting = replace(start, foundation=Card(0), stock=(start.foundation, *start.stock))
    player = load_player(name)
    assert player.moves(waiting, VARIANTS[3]) == [DRAW, *player.moves(start, VARIANTS[3])]


def every_run_end(position, variant):
    ends = {(tuple(map(len, position.columns)), position.foundation.rank)}
    return ends.union(
        *(every_run_end(position.after(play, variant), variant) for play in position.plays(variant))
    )


def test_a_view_is_packed_as_its_file_says():
    view = view_of(Position.from_ranks([[9, 5], [12], [], [], [], [], []], 6, []), Variant())
    assert (view.packed_sizes, view.packed_exposed) == ((0x12,), (0xC5,))
    assert (view.packed_cards[:2], view.packed_in_columns) == ((0x590, 0xC0), 0x1001000100000)


def test_runs_are_listed_shortest_first_and_then_from_the_left():
    view = view_of(Position.from_ranks([[4, 5], [7], [], [], [], [], []], 6, []), Variant())
    assert list(plain_runs(view).values()) == [(), (0,), (1,), (0, 0)]


@pytest.mark.slow
def test_the_table_of_runs_is_as_its_file_says():
    view = view_of(Position.from_ranks([[4, 5], [7], [], [], [], [], []], 6, []), Variant())
    runs, count = numba.njit(lambda view: search_runs(view))(view)
    expected = [[0, DRAW, 3], [0, 0, 2], [0, 1, 2], [1, 0, 1]]
    assert runs[:count, [PARENT, LAST_MOVE, CARDS_LEFT]].tolist() == expected


@pytest.mark.slow
@given(positions(max_height=2), variants)
def test_run_search_finds_each_end_once(position, variant):
    view, expected = view_of(position, variant), every_run_end(position, variant)
    found = [(tuple(map(end.height, range(7))), end.foundation) for end in run_ends(view)]
    assert sorted(found) == sorted(expected)
    assert longest_run(view) == position.cards_left - min(sum(heights) for heights, _ in expected)


@pytest.mark.slow
@given(played_into(st.sampled_from([GAMES["black-hole"], *ODD_GAMES])))
def test_run_search_agrees_with_its_twin_in_other_games(case):
    view = view_of(*case)
    if expected := plain_runs(view):
        assert run_ends(view) == list(expected)
        assert longest_run(view) == solved_length(view) == max(map(len, expected.values()))


@pytest.mark.slow
def test_where_runs_are_too_many_the_longest_is_exact_and_no_part_is_listed():
    position = deal(3, game="black-hole")
    view = view_of(position, Variant(game=position.game))
    assert longest_run(view) == 51
    with pytest.raises(ValueError, match="too many runs"):
        run_ends(view)


def test_sampled_worlds_are_equally_likely_and_show_the_same_view():
    view = view_of(deal(1, game="tripeaks"), Variant(game=GAMES["tripeaks"]))
    worlds = [view.sample(stream) for stream in range(3000)]
    assert {world.fair_view for world in worlds} == {view}
    expected = [view.unseen(rank) / 41 * len(worlds) for rank in range(1, 14)]
    for ranks in (
        [world.step(DRAW).fair_view.foundation for world in worlds],
        [nibble(world.packed_faces, 0) for world in worlds],
    ):
        assert chisquare([ranks.count(rank) for rank in range(1, 14)], expected).pvalue > 0.001


@pytest.mark.slow
def test_a_views_property_hides_no_field_of_another_named_tuple():
    assert numba.njit(lambda other: other.places)(namedtuple("Other", "a places")(0.5, 3)) == 3


def test_compiled_methods_that_share_a_name_share_its_arguments():
    for name, owners in records._methods.items():
        assert len({tuple(inspect.signature(x).parameters) for x in owners.values()}) == 1, name
