"""Pyramid: its rules, and all that works for the rest of the family."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import golfsim
from benchmarks.pairs_by_hand import tallest_strokes
from golfsim import DRAW, Variant
from golfsim.engines.view import dealt_world
from golfsim.engines.viewing import legal_moves, opening_view, view_of
from golfsim.game.deals.decks import Deck
from golfsim.game.position import line_of
from golfsim.players.back_ends import SCALAR
from tests.strategies import pair_games, pair_positions

RELAXED = Variant(game=golfsim.load_game("relaxed-pyramid"))
TINY = {"covered_by": [[2, 3], [], []], "pairs": 13, "stock": 3, "passes": 2}
ENDGAME = """\
6D
7S KH
Waste: 2C 9H
Stock: 4S JD
Pass: 2
"""


def tiny(ranks, **keys):
    game = golfsim.load_game(TINY | keys)
    position = golfsim.Position.from_ranks([[x] for x in ranks[:3]], ranks[3], ranks[4:], game)
    return position, Variant(game=game)


def test_a_king_goes_alone_and_a_pair_in_two_plays():
    position, variant = tiny([5, 13, 6, 2, 7, 1, 1])
    assert position.legal_moves(variant) == [1, 2, 4, DRAW]
    assert position.after(1, variant).cards_left == 6
    lifted = position.after(2, variant)
    assert (lifted.legal_moves(variant), lifted.cards_left) == ([4], 7)
    assert [card.rank for card in lifted.after(4, variant).cards] == [5, 13, 2, 1, 1]


@pytest.mark.parametrize("cover_pairs", [False, True])
def test_a_card_pairs_with_its_last_cover_only_if_the_game_says_so(cover_pairs):
    position, variant = tiny([6, 7, 13, 1, 1, 1, 1], cover_pairs=cover_pairs)
    assert 1 not in position.plays(variant)
    assert position.after(2, variant).plays(variant) == ([1] if cover_pairs else [])


@pytest.mark.parametrize(("passes", "draws"), [(1, 3), (2, 8), (3, 13), ("unlimited", 3)])
def test_the_waste_is_dealt_again_in_its_order_while_passes_remain(passes, draws):
    position, variant = tiny([1, 1, 1, 2, 3, 4, 5], passes=passes)
    line = line_of(position, [DRAW] * draws, variant)
    assert not line[-1].legal_moves(variant)
    assert [card.rank for card in line[-1].pile(3)] == [2, 3, 4, 5]


@pytest.mark.slow
@settings(max_examples=150)
@given(pair_games(20, 20, hidden=True), st.integers(1, 99), st.randoms())
def test_a_world_of_pairs_steps_as_a_position_does(game, number, chance):
    variant, position = Variant(game=game), Deck(game=game).position(number)
    ranks = [card.rank for card in position.cards + position.set_aside]
    world = dealt_world(opening_view(variant), ranks, 0)
    while legal := position.legal_moves(variant):
        view, expected = world.fair_view, view_of(position, variant)
        assert view._replace(packed_cards=()) == expected._replace(packed_cards=())
        assert legal_moves(view) == legal
        move = chance.choice(legal)
        position, world = position.after(move, variant), world.step(move)
    assert world.fair_view.is_over() and world.outcome() == position.outcome


def test_a_fair_player_knows_the_stock_only_after_it_has_turned_it():
    position = golfsim.deal(1, game="pyramid")
    variant, stock = Variant(game=position.game), [card.rank for card in position.stock]
    first, second = (view_of(line_of(position, [DRAW] * n, variant)[-1], variant) for n in (0, 25))
    assert [first.card(29, depth) for depth in range(23)] == [stock[0]] + [0] * 22
    assert [second.card(29, depth) for depth in range(23)] == stock


@given(pair_positions(pair_games(12, 8)), st.sampled_from(["text", "screen", "json"]))
def test_every_board_that_is_written_reads_back(start, style):
    position, _ = start
    if position.lifted is None and position.cards_left:
        text = golfsim.format_board(position, style)
        assert golfsim.parse_board(text, game=position.game, notify=len) == position


@golfsim.evaluator
def fewest(view):
    return -view.cards_left - 0.1 * view.size(view.places - 2)


@golfsim.heuristic
def many_partners(play):
    return len(play.goes_with()) + len(play.fair_view.partners(0)) + play.fair_view.refills


@golfsim.planner
def rightmost(view):
    return view.plays()[-1] if view.has_play() else DRAW


@pytest.mark.slow
@pytest.mark.parametrize(
    "player",
    [
        "tallest",
        *(
            pytest.param(each, marks=pytest.mark.slow, id=getattr(each, "name", each))
            for each in (
                "kings-first+layout-pairs+save-partners+turn-first+random",
                fewest,
                many_partners,
                rightmost,
            )
        ),
    ],
)
def test_compiled_players_play_as_python_does(player):
    player, block = golfsim.load_player(player), Deck(game=RELAXED.game).block(1, 12)
    engine, expected = player.engine(RELAXED), player.play_in_python(RELAXED, block)
    assert engine.path == ("vector" if player.decorator == "heuristic" else "scalar"), engine.reason
    assert np.array_equal(engine.play(block), expected)
    assert np.array_equal(SCALAR.prepare(player, RELAXED).play(block), expected)


@pytest.mark.slow
def test_tallest_plays_as_a_loop_written_by_hand():
    block = Deck("pysol", game=RELAXED.game).block(1, 2000)
    played = golfsim.load_player("tallest").engine(RELAXED).play(block)
    assert np.array_equal(played.strokes, tallest_strokes(block.ranks))


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--game pyramid --rules wrap", "pairs"),
        ("--game pyramid --player king-ace", "king-ace"),
        ("--game pyramid --player caddie", "caddie"),
        ("--game golf --player kings-first", "pairs"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(cli, arguments, reason):
    assert reason in cli("run", "--deals", 5, *arguments.split(), exit_code=2).stderr


@pytest.mark.slow
def test_a_board_in_mid_game_is_solved_and_replayed_in_cards(cli):
    Path("small.json").write_text(json.dumps(TINY))
    Path("board.txt").write_text(ENDGAME + "Set aside: " + " ".join(map(str, aside())))
    asked = "board.txt", "--game", "small.json", "--format", "json"
    solved = json.loads(cli("solve", *asked).stdout)
    assert solved["strokes"] == 2 and "KH" in solved["moves"]
    replayed = json.loads(cli("replay", *asked, "--moves", "KH 9H 4S 2C JD").stdout)
    assert (replayed["strokes"], replayed["finished"]) == (2, True)


def aside():
    named = {"6D", "7S", "KH", "2C", "9H", "4S", "JD"}
    return [card for card in RELAXED.game.pack if str(card) not in named]


@pytest.mark.slow
def test_a_run_is_stored_compared_and_drawn(cli):
    cli(
        "run",
        "--game",
        "relaxed-pyramid",
        "--deals",
        300,
        "--player",
        "tallest,winnable",
        "--out",
        "o",
    )
    results = golfsim.load("o")
    assert results.win_rate("tallest").value < results.win_rate("winnable").value
    assert "winnable" in cli("compare", "o", "--baseline", "tallest").stdout
    cli("plot", "o", "--kind", "distribution,win-rates")
    assert len(list(Path("o").glob("*.png"))) == 2
    moves = golfsim.moves("tallest", 3, game="relaxed-pyramid")
    assert set(moves["deal"]) == {1, 2, 3}


@pytest.mark.slow
def test_odds_are_those_of_an_expectimax_on_positions():
    def chance(here, variant):
        if here.waits:
            return sum(share * chance(then, variant) for share, then in here.turns())
        later = (chance(here.after(move, variant), variant) for move in here.legal_moves(variant))
        return max(later, default=here.cards_left == 0)

    position = golfsim.deal(1, deck="pysol", game="classic-pyramid")
    variant = Variant(game=position.game)
    line = line_of(position, golfsim.solve(position).moves, variant)
    late = next(each for each in line if len(each.unseen) <= 3 and each.lifted is None)
    found = golfsim.odds(late)
    assert found.exact and found.value == pytest.approx(float(chance(late.as_seen(), variant)))


@pytest.mark.slow
def test_expert_is_fair_and_far_better_than_tallest():
    results = golfsim.run(game="relaxed-pyramid", deals=400, players="tallest,expert,winnable")
    games = {name: results.games(name) for name in results.players}
    assert results.win_rate("expert").low > results.win_rate("tallest").high
    assert games["winnable"]["won"][games["expert"]["strokes"] == 0].all()
    golfsim.check_player("expert", game="relaxed-pyramid", deals=1)


def test_a_draw_turns_a_card_up_whether_or_not_the_board_names_it():
    start = golfsim.deal(3, game="pyramid")
    assert start.turns_up(DRAW) and start.as_seen().turns_up(DRAW)
    assert not replace(start, pass_number=2).turns_up(DRAW)
