import html
import json
import pickle
import re
from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import golfsim
from golfsim.common.errors import InputError
from golfsim.common.notices import InputNotice
from golfsim.game.deals.decks import deal
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.players.learned.network import shipped
from golfsim.players.odds.odds import odds
from golfsim.results.analysis.results import load
from golfsim.runner.api import run
from golfsim.studies.replays.replay import replay, replay_each
from golfsim.studies.replays.steps import Step
from tests.players.odds import plain
from tests.players.odds.test_any_game import UNKNOWN
from tests.players.odds.test_estimates import UNLEARNED
from tests.solver.test_odds import close_games, every_order
from tests.strategies import positions, variants

plainly = plain.plainly

# Taking the left 5 strands the other: only the right one uncovers the 6 between them.
TRAP = Position.from_ranks([[5], [6, 5], [], [], [], [], []], 4, [13])


def fewest_strokes(position, variant):
    after = (position.after(move, variant) for move in position.legal_moves(variant))
    return min((fewest_strokes(each, variant) for each in after), default=position.cards_left)


def test_the_losing_move_is_marked(plainly):
    game = replay(TRAP, "first")
    assert (game.moves, game.outcome, game.perfect) == ([0, DRAW], (2, 0), (0, 1))
    assert game.costly_steps == [game.losing_step]
    assert game.losing_step == Step(1, TRAP, 0, TRAP.columns[0][-1], best=2, cost=2, better=1)
    for shown in (repr(game), game._repr_html_()):
        assert "play 5(2) would have saved 2 strokes" in shown
        assert "In hindsight, the win slipped away at move 1. That need not be a mistake" in shown
        assert "first (fair) loses with 2 strokes." in shown
    assert re.findall("<summary>(.*?)</summary>", game._repr_html_()) == ["Before move 1"]


def test_moves_may_be_an_array(plainly):
    assert replay(TRAP, moves=np.array([1, 1, 0])).outcome.won


def test_names_stay_text_in_a_notebook(plainly):
    assert "&lt;i&gt;" in replace(replay(TRAP, "first"), player="<i>")._repr_html_()


@pytest.mark.slow
@given(positions(max_height=2, max_stock=3), variants, st.sampled_from(["first", "perfect"]))
def test_costs_match_a_plain_search(position, variant, player):
    game = replay(position, player, rules=variant.rules, draw=variant.draw)
    assert sum(step.cost for step in game.steps) == game.outcome.strokes - game.perfect.strokes
    assert player != "perfect" or game.outcome == game.perfect
    for step in game.steps:
        assert step.best == fewest_strokes(step.position.after(step.move, variant), variant)
        assert (step.better is None) == (step.cost == 0)
        if step.cost:
            instead = step.position.after(step.better, variant)
            assert fewest_strokes(instead, variant) == step.best - step.cost


@pytest.mark.slow
@settings(max_examples=25)
@given(close_games(14, 10), variants, st.sampled_from(["first", "random"]))
def test_fair_figures_are_the_odds_of_each_position(position, variant, player):
    game = replay(position, player, variant.rules, variant.draw, fair=True)
    for step in game.steps:
        found = odds(step.position, variant.rules, variant.draw)
        assert step.win_probability == pytest.approx(found.moves[step.move], abs=1e-6)
        assert step.regret == pytest.approx(found.value - found.moves[step.move], abs=1e-6)
        if step.best_bet is not None:
            assert found.moves[step.best_bet] == pytest.approx(found.value, abs=1e-6)
        assert step.move == DRAW or step.luck == pytest.approx(0, abs=1e-6)
    start, skill, luck, result = game.fair
    assert start == odds(position, variant.rules, variant.draw).value
    assert (start + skill + luck, result) == (pytest.approx(result, abs=1e-12), game.outcome.won)


@pytest.mark.slow
@settings(max_examples=8)
@given(close_games(9, 4), variants)
def test_luck_averages_nothing_over_the_orders_of_the_stock(position, variant):
    rules = (variant.rules, variant.draw)
    games = [replay(order, "first", *rules, fair=True) for order in every_order(position)]
    assert sum(game.fair.luck for game in games) == pytest.approx(0, abs=1e-9)


@pytest.mark.slow
def test_the_move_that_hindsight_marks_may_be_the_best_bet():
    game = replay(18, deck="pysol", fair=True)
    step = game.losing_step
    assert (step.number, round(step.win_probability, 3), step.regret) == (13, 0.373, 0)
    assert round(odds(step.position).moves[step.better], 3) == 0.333
    for shown in (" ".join(repr(game).split()), game._repr_html_()):
        assert "move 13, though it was the best bet" in shown
        assert "2 moves fell short of the best bet; move 3 gave up the most" in shown
        assert all(figure in shown for figure in ("58.56%", "-11.03%", "-47.53%"))


def test_an_unfinished_game_ends_at_its_chance(plainly):
    board = Position.from_ranks([[9, 5], [], [], [], [], [], []], 13, [4, 8])
    game = replay(board, moves="d", fair=True)
    assert (game.finished, game.fair) == (False, (0.5, 0, 0.5, 1))
    assert repr(game).startswith("Your game stops early: after 1 move, it has 2 cards to clear")


def test_by_strokes_skill_is_what_the_moves_added(plainly):
    game = replay(TRAP, "first", fair=True, objective="strokes")
    step, shown = game.steps[0], " ".join(repr(game).split())
    assert game.fair == (0, 2, 0, 2)
    assert (step.expected_strokes, step.regret, step.best_bet) == (2, 2, 1)
    assert step.win_probability is None and game.to_dict()["steps"][0]["expected_strokes"] == 2
    assert "Expected strokes at the start 0.00 Skill: added by the moves +2.00" in shown
    board = Position.from_ranks([[9, 5], [], [], [], [], [], []], 13, [4, 8])
    assert replay(board, moves="d", fair=True, objective="strokes").fair == (0.5, 0, -0.5, 0)


def test_a_fair_replay_has_more_in_its_steps(plainly):
    usual, fair = replay(TRAP, "first"), replay(TRAP, "first", fair=True)
    assert fair.steps[0] != usual.steps[0] and fair.steps[0].cost == usual.steps[0].cost
    assert (len(fields(fair)), usual.fair, usual.steps[0].regret) == (10, None, None)
    assert pickle.loads(pickle.dumps(fair)).fair == fair.fair == (1, -1, 0, 0)


@pytest.mark.slow
@pytest.mark.parametrize("game", ["black-hole", "all-in-a-row", "tripeaks", "thieves"])
def test_other_games_replay_under_their_own_rules(game):
    found = replay(3, "first", game=game, deck="pysol")
    assert found.variant.rules == found.variant.game.rules
    assert sum(step.cost for step in found.steps) == found.outcome.strokes - found.perfect.strokes
    assert replay(found.position, moves=found.moves).steps == found.steps
    assert max(map(len, found.to_text(boards=True).splitlines())) <= 80
    with pytest.raises(InputError, match=f"of {game}, not golf"):
        replay(found.position, game="golf")


@pytest.mark.slow
def test_a_deal_past_the_solvers_memory_is_reported(monkeypatch):
    monkeypatch.setenv("GOLFSIM_SOLVER_GB", "0.001")
    with pytest.raises(InputError, match="GOLFSIM_SOLVER_GB"):
        replay(1, game="double-golf", moves="d")


@pytest.mark.slow
def test_a_lost_cause_has_no_losing_move():
    game = replay(10, "first", deck="pysol")
    assert (game.perfect.strokes, game.losing_step) == (2, None)
    assert "It could not be won" in repr(game)


def test_a_replay_needs_the_stock_order():
    with pytest.raises(InputError, match="order of the stock"):
        replay(replace(deal(1), stock_order_known=False))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("replayed") / "run"
    return run(deals=6, start=40, seed=9, players="random", rules="strict,wrap", out=out)


@pytest.mark.slow
def test_every_row_of_a_run_replays(results):
    rows = results.games()
    assert len(rows) == 12
    for row in rows.itertuples():
        game = replay(row.deal, row.player, rules=row.rules, run=results.folder)
        assert game.outcome == (row.strokes, row.stock_left)


@pytest.mark.slow
def test_a_run_supplies_what_is_not_given(results):
    def chosen(*players, **options):
        games = replay_each(41, players, run=results.folder, **options)
        return [(game.player, game.variant.rules, game.deck.seed) for game in games]

    assert chosen() == [("random", "strict", 9), ("random", "wrap", 9)]
    assert chosen("perfect", rules=["relaxed"]) == [("perfect", "wrap", 9)]
    assert chosen(rules=["no-wrap"]) == [("random", "no-wrap", 9)]
    with pytest.raises(InputError, match="random under strict rules"):
        replay(41, run=results.folder)
    with pytest.raises(InputError, match="its own deck and seed"):
        replay(41, run=results.folder, seed=1)
    with pytest.warns(InputNotice, match="did not play deal 3"):
        replay(3, rules="wrap", run=results.folder)


@pytest.mark.slow
def test_a_plugin_replays_as_the_run_kept_it(tmp_path):
    plugin = tmp_path / "mine.py"
    plugin.write_text("import golfsim\n@golfsim.heuristic\ndef low(play):\n    return -play.rank\n")
    results = run(deals=5, players=f"{plugin}:low", rules="wrap", out=tmp_path / "run")
    plugin.write_text(plugin.read_text().replace("-play.rank", "play.rank + 1"))
    for row in results.games().itertuples():
        assert replay(row.deal, run=results.folder).outcome == (row.strokes, row.stock_left)
    with pytest.warns(InputNotice, match="differs from the run's"):
        replay(1, f"{plugin}:low", run=results.folder)


@pytest.mark.slow
def test_results_in_memory_replay_their_own_games():
    results = run(deals=20, seed=5, rules="strict,wrap", player="random,careless(miss=0.3)")
    for row in results.games(deals=range(7, 9)).itertuples():
        game = replay(row.deal, row.player, row.rules, run=results)
        assert game.outcome == (row.strokes, row.stock_left)
    chosen = results.select("careless(miss = .3)", "wrap")
    assert replay(7, run=chosen).moves == replay(7, "careless(miss=0.3)", "wrap", seed=5).moves
    with pytest.raises(InputError, match="own players are: random, careless"):
        replay(7, "nobody", run=results)


@pytest.mark.slow
def test_results_of_several_runs_must_be_narrowed_to_one(tmp_path):
    for seed, player in enumerate(["first", "tallest"]):
        run(deals=5, seed=seed, rules="wrap", player=player, out=tmp_path / player)
    both = load(tmp_path.iterdir())
    with pytest.raises(InputError, match="several runs"):
        replay(3, "tallest", run=both)
    assert replay(3, run=both.select("tallest")).deck.seed == 1


def test_a_file_name_is_not_a_deal():
    with pytest.raises(InputError, match="read_board"):
        replay("board.txt")


@pytest.mark.slow
def test_a_label_with_a_comma_can_be_replayed(cli):
    players = [golfsim.load_player("tallest").named("tall, one"), "first"]
    golfsim.run(players=players, deals=5, rules="wrap", out="a")
    said = cli(
        "replay", "--run", "a", "--deal", 1, "--player", "first,tall, one", "--format", "json"
    )
    assert [game["player"] for game in json.loads(said.stdout)] == ["first", "tall, one"]


@pytest.mark.slow
def test_a_real_game_is_judged_though_some_cards_were_never_seen():
    board = golfsim.read_board(UNKNOWN / "3.txt", game="tripeaks")
    game = replay(board, moves="4 3H d 7S d JC d 4H 1 d 9H d 9S d 6D", fair=True)
    assert (game.perfect, game.finished, game.outcome.strokes) == (None, True, 2)
    assert (game.steps[0].best_bet, game.steps[0].regret) == (8, pytest.approx(0.023809, abs=1e-5))
    assert game.fair.start == pytest.approx(0.583333, abs=1e-5)
    assert sum(game.fair[:3]) == pytest.approx(0)
    assert "no hindsight" in str(game)
    with pytest.raises(InputError, match=r"Move 1 turns up a card .* 'd', is not a card"):
        replay(board, moves="4 d", fair=True)
    with pytest.raises(InputError, match="add --fair"):
        replay(board, moves="4 3H")


@pytest.mark.slow
def test_estimates_blame_only_what_is_past_their_error():
    good, poor = (
        replay(2, name, game="tripeaks", fair=True) for name in ("master", "careless(miss=0.5)")
    )
    assert not any(step.best_bet is not None for step in good.steps if not step.exact)
    blamed = [step.regret for step in poor.steps if step.best_bet is not None and not step.exact]
    assert blamed and min(blamed) > 0
    assert sum(poor.fair[:3]) == pytest.approx(poor.fair.result)


def test_a_weak_players_figures_are_not_passed_off_as_the_truth(plainly, monkeypatch):
    monkeypatch.setattr("golfsim.players.odds.odds.SAMPLES", 40)
    game = replay(UNLEARNED, moves="1 d 2", fair=True)
    assert [(step.played_by, step.is_weak) for step in game.steps] == [
        *[("tallest", True)] * 2,
        (None, False),
    ]
    for shown in (" ".join(repr(game).split()), html.unescape(game._repr_html_())):
        assert "By tallest's play" in shown and "golfsim train --game FILE" in shown
        assert "Luck, and any play better than tallest's" in shown and "--weights" in shown
    assert game.to_dict()["caveat"] == game.caveat != ""
    assert replay(TRAP, fair=True).to_dict()["caveat"] is None


@pytest.mark.parametrize("asked", [{"weights": "tallest", "fair": True}, {"weights": "w.json"}])
def test_weights_are_for_a_fair_replay(asked, tmp_path):
    (tmp_path / "w.json").write_text(shipped(Variant()).text)
    with pytest.raises(InputError, match="goes with --fair"):
        replay(TRAP, **asked)


@pytest.mark.slow
def test_weights_judge_your_own_game():
    game = {"columns": 7, "height": 5, "stock": 15, "rules": "wrap"}
    path = golfsim.train(game, budget="20k", out="a,b (2)").path
    usual, taught = (replay(1, game=game, moves="d", fair=True, weights=x) for x in (None, path))
    assert usual.caveat and not taught.caveat and taught.fair.start > usual.fair.start
