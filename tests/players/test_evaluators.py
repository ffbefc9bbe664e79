import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from numba.core import event

import golfsim
from golfsim import DRAW, PlayerError, Position, Variant, check_player, evaluator, view_of
from golfsim.compiler.calls import column_of, leaves
from golfsim.compiler.tracer.tracing import stand_in, trace
from golfsim.engines.lane_view import longest_stock
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.run_choice import WIDTH, Scoring, ending, lane_scorer, trace_scorer
from golfsim.engines.run_search import plain_runs
from golfsim.game.deals.decks import Deck
from golfsim.game.definitions import game_of
from golfsim.game.games import GAMES
from golfsim.game.rule_tables import RuleTables
from golfsim.game.rules import VARIANTS
from tests.engines.odd_games import ODD_GAMES
from tests.strategies import games, positions, variants

WRAP = Variant("wrap")


@evaluator(limits={"luck": (0, 9)})
def coarse(view, luck=2, by_rank=(0.5, -1.0)):
    """Scores that often tie, and often prefer a short run."""
    kept = by_rank[view.foundation % 2] * view.in_columns(view.foundation)
    return view.random() % (luck + 1) + kept - view.cards_left // 3 + view.unseen(5)


def every_run(position, variant, moves=()):
    yield moves, position
    for play in position.plays(variant):
        yield from every_run(position.after(play, variant), variant, (*moves, play))


@given(positions(max_height=2, max_stock=3), variants)
def test_the_move_is_the_first_of_the_best_run(position, variant):
    def merit(run):
        moves, end = run
        is_scored = end.stock and end.cards_left
        score = coarse.parts[0].function(view_of(end, variant)) if is_scored else 0
        return not end.cards_left, score, len(moves), [-move for move in moves]

    runs = every_run(position, variant)
    allowed = [run for run in runs if not (variant.must_play and run[1].plays(variant))]
    expected = [*max(allowed, key=merit)[0], DRAW][: bool(position.legal_moves(variant))]
    assert coarse.moves(position, variant)[:1] == expected


def test_it_is_not_asked_when_a_run_wins_or_the_stock_is_empty():
    silent = evaluator(lambda view: 1 / 0)
    winning = Position.from_ranks([[6], [5, 4], *[[]] * 5], 5, [9])
    assert silent.moves(winning, WRAP) == [1, 1, 0]
    last = Position.from_ranks([[6], [3, 4], [9], *[[]] * 4], 5, [])
    assert silent.moves(last, WRAP) == [1, 1]


def assert_compiled_plays_as_python(player, variant, deals, paths=("vector",)):
    deck = Deck(seed=5, game=variant.game)
    engine, block = player.engine(variant), deck.block(1, deals)
    assert engine.path in paths
    assert np.array_equal(engine.play(block), player.play_in_python(variant, block))
    record = player.recorded_moves(variant, deck.block(1, deals))
    for number, row in enumerate(record, 1):
        moves = player.moves(deck.position(number), variant, deck.player_key(number))
        assert row[row != NO_MOVE].tolist() == moves


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_compiled_it_makes_the_moves_of_plain_python(variant):
    assert_compiled_plays_as_python(coarse(luck=len(variant.rules) % 3), variant, 15)


@pytest.mark.slow
@pytest.mark.parametrize("game", [GAMES["tripeaks"], *ODD_GAMES], ids=str)
def test_it_does_so_in_other_games(game):
    for draw in ("any", "stuck"):
        variant = Variant("wrap", draw, game)
        assert_compiled_plays_as_python(coarse, variant, 12)


@pytest.mark.slow
def test_a_game_recorded_from_any_opening_goes_on_as_the_player_would():
    block = Deck().block(1, 12)
    opening = golfsim.load_player("shortest").recorded_moves(WRAP, block)
    for index, row in enumerate(opening):
        row[5 * index :] = NO_MOVE
    record = coarse.recorded_moves(WRAP, block, opening)
    for index, (given_moves, row) in enumerate(zip(opening, record, strict=True)):
        position, start = block.position(index), given_moves[given_moves != NO_MOVE].tolist()
        for move in start:
            position = position.after(move, WRAP)
        rest = coarse.moves(position, WRAP, int(block.keys[index]))
        assert row[row != NO_MOVE].tolist() == start + rest


@pytest.mark.slow
@pytest.mark.parametrize("score", [None, float("nan")])
def test_a_score_that_is_no_number_stops_the_run(score):
    with pytest.raises(PlayerError, match=r"(?s)must return a number.*deal 1 "):
        evaluator(lambda view: score).engine(WRAP).play(Deck().block(1, 5))


@pytest.mark.slow
def test_it_works_wherever_a_player_does(cli):
    player, block = coarse(luck=4).named("mine"), Deck().block(1, 50)
    expected = player.engine(WRAP).play(block)
    assert np.array_equal(pickle.loads(pickle.dumps(player)).engine(WRAP).play(block), expected)
    text, files = player.spec()
    for name, source in files.items():
        Path(name).write_text(source)
    assert golfsim.load_player(text).identity == player.identity
    cli("run", "--player", text, "--deals", 50, "--rules", "wrap", "--out", "kept", "--workers", 1)
    assert golfsim.load("kept").games().strokes.tolist() == expected.strokes.tolist()
    assert "mine" in cli("replay", "--run", "kept", "--deal", 3).stdout
    assert len(check_player(player, 2, [WRAP, replace(WRAP, draw="stuck")])) == 2


@pytest.mark.slow
def test_where_the_solver_stands_in_it_makes_the_moves_of_a_search_of_every_run():
    game = game_of({"name": "open", "columns": 13, "height": 2, "stock": 0, "foundation": "none"})
    variant, deck = Variant("no-wrap", game=game), Deck(game=game)
    longest, strokes = golfsim.load_player("longest-run"), []
    for number in range(1, 7):
        view = view_of(deck.position(number), variant)
        unbounded = view._replace(packed_tables=RuleTables(variant))
        unbounded.packed_tables.is_large = False
        expected = list(max(plain_runs(unbounded).values(), key=len))
        assert coarse.moves(deck.position(number), variant) == expected
        assert longest.moves(deck.position(number), variant) == expected
        strokes.append(26 - len(expected))
    for player in (coarse, longest, longest.then(golfsim.load_player("random"))):
        assert player.engine(variant).path == "exact"
        assert player.engine(variant).play(deck.block(1, 6)).strokes.tolist() == strokes
        assert player.play_in_python(variant, deck.block(1, 6)).strokes.tolist() == strokes


@pytest.mark.slow
def test_among_too_many_runs_it_finds_one_that_wins_and_else_follows_its_own_score():
    variant = Variant("wrap", game=golfsim.load_game("16x3"))
    deck = Deck(game=variant.game)
    block, views = deck.block(1, 12), [view_of(deck.position(n), variant) for n in range(1, 13)]
    played = coarse.engine(variant).play(block)
    wins_at_once = np.array([golfsim.longest_run(view) == 48 for view in views])
    assert 0 < wins_at_once.sum() < 12
    assert (played.stock_left[wins_at_once] == 3).all()
    assert np.array_equal(played, coarse.play_in_python(variant, block))

    crowded = next(view for view in views if not plain_runs(view))
    for column in (0, 15):
        kept = plain_runs(crowded, scores=lambda ends, c=column: [-end.height(c) for end in ends])
        assert min(kept, key=lambda end: end.cards_left).height(column) == 0


def test_one_function_is_two_players_as_an_evaluator_and_as_a_heuristic():
    def fewest(seen):
        return -seen.cards_left

    with pytest.raises(golfsim.InputError, match="Two different players are named 'fewest'"):
        golfsim.run(players=[golfsim.heuristic(fewest), evaluator(fewest)], deals=5)


def reads_all(view, weight=0.37, by=3, on=True):
    """A score that changes with anything that a view shows."""
    total = view.random(2) + 5 * view.foundation - by * view.stock_left + on * view.can_draw()
    for place in range(min(view.places, 12)):
        shown = view.card(place) + 2 * view.card(place, 1) + 3 * view.card(place, 3)
        free = 5 * view.exposed(place) + 7 * view.can_play(place) + 11 * view.is_covered(place)
        total += (place + 1) * (shown + free + 13 * view.height(place) + view.size(place))
    for rank in range(15):
        counts = view.in_columns(rank) - 3 * view.unseen(rank)
        total += (rank + 1) * (counts + view.fits(rank, view.foundation))
    return weight * total / view.cards_left


@pytest.mark.slow
@settings(max_examples=12)
@given(games(), variants)
def test_lanes_score_a_view_as_python_does(game, variant):
    variant, views = variant.in_game(game), []
    world = view_of(Deck(game=game).position(1), variant, key=12345).sample()
    while not world.fair_view.is_over():
        views += [world.fair_view, *map(world.fair_view.after, world.fair_view.plays())]
        world = world.step([*world.fair_view.plays(), DRAW][0])
    parameters = [stand_in(0, None), stand_in(1, (-9, 9)), stand_in(2, (0, 1))]
    scores = [lambda seen: trace(reads_all, seen, *parameters)]
    loop = trace_scorer(variant.in_game(longest_stock(game)), scores, parameters)
    scoring = Scoring.of(variant, (0.37, 3, True))
    for index, view in enumerate(views):
        start = column_of(view)
        scoring.numbers[: len(start)] = start
        scoring.ends[:, index % WIDTH] = list(leaves(ending(view)))
        lane_scorer(loop)(scoring.ends, WIDTH, scoring.numbers, scoring.scores)
        expected = reads_all(view) if view.cards_left else np.nan
        np.testing.assert_equal(scoring.scores[index % WIDTH], expected)


@pytest.mark.slow
def test_an_edited_evaluator_compiles_only_its_own_score():
    golfsim.run(deals=40, rules="wrap", players=coarse)
    with event.install_recorder("numba:compile") as compiled:
        golfsim.run(deals=40, rules="wrap", players=evaluator(lambda view, a=1: -view.cards_left))
        golfsim.run(deals=40, rules="wrap", players=evaluator(lambda view: len(view.draws())))
    names = {each.data["dispatcher"].py_func.__name__ for _, each in compiled.buffer}
    assert "_play_games" not in names


@pytest.mark.slow
def test_scores_too_large_for_a_float_are_still_told_apart():
    huge = evaluator(lambda view: 2**60 - view.cards_left)
    assert_compiled_plays_as_python(huge, WRAP, 5, paths=("scalar",))


@pytest.mark.slow
def test_among_too_many_runs_a_replay_keeps_to_the_run_that_was_chosen():
    """From halfway through the run, the search would follow others."""
    variant, caddie = Variant("wrap", game=golfsim.load_game("16x3")), golfsim.load_player("caddie")
    block = Deck(game=variant.game).block(6, 1)
    (row,) = caddie.recorded_moves(variant, block)
    assert caddie.moves(block.position(0), variant) == row[row != NO_MOVE].tolist()


def test_it_is_asked_once_for_each_run_and_not_at_each_move():
    position, ends = Position.from_ranks([[9, 3, 4], *[[]] * 6], 5, [13]), []
    player = evaluator(lambda view: ends.append(view.cards_left) or -view.cards_left)
    assert player.moves(position, WRAP) == [0, 0, DRAW]
    assert ends == [3, 2, 1]
