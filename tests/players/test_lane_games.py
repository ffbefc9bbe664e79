"""The vector path plays every game, at every width, with any values of a player's parameters."""

import csv
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from golfsim import InputError, PlayerError, Variant, heuristic, load_player
from golfsim.engines import vector_engine
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import load_game
from golfsim.game.games import FAMILY, GAMES, UNLIMITED, Game, Pairs
from golfsim.game.layout import Layout
from tests.helpers import DATA, WIDTHS
from tests.strategies import pair_games

WRAP, BLOCK = Variant("wrap"), Deck(seed=4).block(1, 16)
UNEVEN = Layout((1, 2, 7, 4, 13), ((),) * 5)
ODD_GAMES = [
    Game("hidden", replace(UNEVEN, face_down=True), stock=9, jokers=3, foundation="none"),
]
PAIRS_IN_COLUMNS = [
    Game("open", UNEVEN, stock=20, foundation="ace", pairs=Pairs(UNLIMITED, "all")),
    Game("shut", replace(UNEVEN, face_down=True), stock=24, pairs=Pairs(2, "tableau")),
]
OTHER_GAMES = [
    *FAMILY,
    Game("one", Layout.columns(1, 1), stock=1),
    Game("uneven", UNEVEN, stock=17, decks=2),
]


@pytest.fixture
def long_traces(monkeypatch):
    """For a player that reads all that there is, in every place."""
    monkeypatch.setattr("golfsim.compiler.tracer.tracing.MAX_WORK", 10**6)
    monkeypatch.setattr("golfsim.compiler.tracer.tracing.MAX_SECONDS", 60)


def assert_plays_as_python(player, variant=WRAP, block=BLOCK, path="vector"):
    engine = player.engine(variant)
    assert engine.path == path, engine.reason
    assert np.array_equal(engine.play(block), player.play_in_python(variant, block))


def sees_everything(play):
    view, other = play.fair_view, play.random(1) % (play.places + 2) - 1
    score = 7 * play.height + play.rank + play.beneath() + 3 * play.beneath(2) + play.foundation
    score += view.card(other) + 2 * view.card(other, play.rank % 4) + 5 * play.exposed(other)
    score += view.height(other) + 3 * view.is_covered(other) + 7 * view.can_play(other)
    score += 3 * play.unseen(other) + 5 * play.in_columns(play.rank) + play.unseen(play.rank + 1)
    score += 6 * play.fits(play.rank, on=other) + 2 * play.fits(other, on=play.rank)
    return None if score % 11 == 0 else (score + play.stock_left * play.column) % 17


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [*ODD_GAMES, *sorted(OTHER_GAMES, key=str)],
    ids=str,
)
def test_lanes_see_and_play_any_game_as_python_does(game, long_traces):
    game = load_game(game)
    block = Deck(game=game).block(1, 12)
    for player in (heuristic(sees_everything), load_player("tallest")):
        for variant in (Variant("wrap", "any", game), Variant("dead-ends", "stuck", game)):
            assert_plays_as_python(player, variant, block)


def sees_pairs(play):
    view, talon = play.fair_view, play.places - 2 + play.random(2) % 2
    score = view.card(talon, play.random(3) % 5 - 1) + 3 * view.size(talon) + view.size(play.column)
    score += 5 * view.lifted + 7 * view.refills + 2 * view.can_draw() + play.cards_left
    score += sum(place + 1 for place in play.goes_with()) + 3 * view.has_draw
    return score % 2


def assert_pairs_play_as_python(player, game, deals):
    block = Deck(game=game).block(1, deals)
    for draw in ("any", "stuck"):
        assert_plays_as_python(player, Variant(draw=draw, game=game), block)


def test_lanes_play_pyramid():
    assert_pairs_play_as_python(load_player("tallest"), GAMES["pyramid"], 3)


@pytest.mark.slow
@settings(max_examples=6)
@given(pair_games(most_stock=14, hidden=True) | st.sampled_from(PAIRS_IN_COLUMNS))
@example(GAMES["pyramid"])
@example(PAIRS_IN_COLUMNS[0])
@example(PAIRS_IN_COLUMNS[1])
def test_lanes_see_and_play_any_game_of_pairs_as_python_does(long_traces, game):
    game = replace(game, pairs=game.pairs._replace(cover_pairs=False))
    assert_pairs_play_as_python(heuristic(sees_pairs).then(heuristic(sees_everything)), game, 10)
    assert_pairs_play_as_python(load_player("tallest"), game, 10)


@pytest.mark.slow
def test_lanes_leave_pairs_with_a_covering_card_to_the_scalar_path():
    variant = Variant(game=replace(GAMES["pyramid"], pairs=Pairs(cover_pairs=True)))
    block = Deck(game=variant.game).block(1, 8)
    assert_plays_as_python(load_player("tallest"), variant, block, "scalar")


@pytest.mark.slow
def test_first_and_tallest_match_the_familys_reference():
    groups = defaultdict(list)
    with (DATA / "family-heuristics.csv").open() as file:
        for row in csv.DictReader(file):
            groups[row["game"], row["rules"]].append(row)
    assert len(groups) >= 7
    for (name, rules), rows in groups.items():
        deck = Deck("pysol", game=load_game(name))
        for player in ("first", "tallest"):
            engine = load_player(player).engine(Variant(rules, game=deck.game))
            found = [engine.play(deck.block(int(row["deal"]), 1)).strokes[0] for row in rows]
            assert (engine.path, found) == ("vector", [int(row[player]) for row in rows])


@pytest.mark.parametrize(
    ("player", "game"),
    [("follow-on+tallest", "tripeaks"), ("careless", "black-hole"), ("depth", "double-golf")],
)
def test_a_tip_with_no_meaning_in_a_game_says_so(player, game):
    with pytest.raises(InputError, match=f"no meaning in {game}"):
        load_player(player).engine(Variant(game=GAMES[game]))


def weighs(play, whole=3, real=0.5, by_height=(1, 0, 2, 5, 3), is_shy=False):
    score = whole * play.unseen(play.rank) + by_height[play.height - 1] + real * play.rank
    return None if is_shy and play.height == 1 else score


@pytest.mark.slow
@pytest.mark.parametrize("player", [load_player("tallest"), heuristic(weighs)], ids=str)
def test_every_width_plays_the_same_games(player):
    play = player.then(load_player("random")).engine(WRAP).play
    narrow, wide = (play(Block.from_ranks(Deck().block(1, 999).ranks, width=n)) for n in WIDTHS)
    assert np.array_equal(narrow, wide)


@pytest.mark.slow
@pytest.mark.parametrize("groups", [1, 2, 3])
@pytest.mark.parametrize("width", WIDTHS)
def test_groups_played_in_pairs_keep_their_own_cards_and_luck(width, groups):
    ranks = Deck(seed=4).block(1, groups * width - 1).ranks
    player, block = load_player("random"), Block.from_ranks(ranks, seed=4, width=width)
    play = player.engine(WRAP).play
    assert play.__self__.loop.leaves_room
    in_python = [play.__self__.in_python(block, index) for index in range(block.count)]
    assert list(zip(*play(block), strict=True)) == in_python


def test_one_kernel_serves_all_values(monkeypatch):
    player = heuristic(weighs)
    assert_plays_as_python(player)
    monkeypatch.setattr(vector_engine, "specialised", None)
    monkeypatch.setattr("golfsim.players.back_ends.trace_game", None)
    for values in (
        {"whole": -1000, "real": 1e300},
        {"whole": 0, "real": -1e-300, "is_shy": True},
        {"real": 0.0, "by_height": (999, -7, 0, 1000, 4)},
    ):
        assert_plays_as_python(player(**values))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("whole", "path"), [(1001, "vector"), (-(10**12), "vector"), (2**62, "scalar")]
)
def test_a_whole_number_of_any_size_is_exact(whole, path):
    player = heuristic(lambda play, whole=1: (whole * play.rank + play.height) % 7)
    assert_plays_as_python(player(whole=whole), path=path)


@pytest.mark.slow
def test_a_value_that_cannot_be_an_input_is_built_in():
    player = heuristic(lambda play, shift=20: (play.rank << shift) % 11)
    assert_plays_as_python(player)
    assert_plays_as_python(player(shift=21))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("score", "error"),
    [
        (lambda play, x: 1 / x, "ZeroDivisionError"),
        (lambda play, x: math.sqrt(x - 0.5), "ValueError"),
        (lambda play, x: math.inf * x, "must be a number"),
        (lambda play, x: [1, 2][2 - 2 * bool(x)], "IndexError"),
    ],
)
def test_a_rare_fault_is_pythons_to_report(score, error):
    player = heuristic(lambda play: score(play, abs(play.cards_left - 1) + play.stock_left))
    engine = player.engine(Variant("strict"))
    assert engine.path == "vector"
    with pytest.raises(PlayerError, match=error):
        engine.play(Deck().block(1, 20_000))


@pytest.mark.slow
def test_a_game_that_lanes_cannot_finish_is_played_by_python():
    assert_plays_as_python(heuristic(lambda play: round(play.rank * 9e10) % 7))


@pytest.mark.slow
def test_a_default_outside_its_limits_is_played_as_it_is():
    @heuristic(limits={"calm": (1, 3)})
    def late(play, calm=0):
        return play.height + 9 * play.column * (calm == 0 and play.cards_left < 4 < play.stock_left)

    # So few games tell 0 from the other values that the sample deals do not.
    assert_plays_as_python(late, block=Deck().block(1, 600))
