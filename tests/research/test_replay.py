from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golfsim.analysis.results import load
from golfsim.api import run
from golfsim.deals.decks import deal
from golfsim.errors import InputError, InputNotice
from golfsim.game.position import Position
from golfsim.game.rules import DRAW
from golfsim.research.replays.replay import replay, replay_each
from tests.strategies import positions, variants

# Taking the left 5 strands the other: only the right one uncovers the 6 between them.
TRAP = Position.from_ranks([[5], [6, 5], [], [], [], [], []], 4, [13])


def fewest_strokes(position, variant):
    after = (position.after(move, variant) for move in position.legal_moves(variant))
    return min((fewest_strokes(each, variant) for each in after), default=position.cards_left)


def test_the_losing_move_is_marked():
    game = replay(TRAP, "first")
    assert (game.moves, game.outcome, game.perfect) == ([0, DRAW], (2, 0), (0, 1))
    assert game.costly_steps == [game.losing_step]
    assert game.losing_step == (1, TRAP, 0, 2, 2, 1)
    for shown in (repr(game), game._repr_html_()):
        assert "cost 2 strokes; better: play 5(2)" in shown
        assert "Move 1 lost the game." in shown
        assert "first (fair) loses with 2 strokes." in shown


def test_names_stay_text_in_a_notebook():
    assert "&lt;i&gt;" in replace(replay(TRAP, "first"), player="<i>")._repr_html_()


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


def test_every_row_of_a_run_replays(results):
    rows = results.games()
    assert len(rows) == 12
    for row in rows.itertuples():
        game = replay(row.deal, row.player, rules=row.rules, run=results.folder)
        assert game.outcome == (row.strokes, row.stock_left)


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
        with pytest.warns(InputNotice, match="Running the code"):
            assert replay(row.deal, run=results.folder).outcome == (row.strokes, row.stock_left)
    with pytest.warns(InputNotice, match="differs from the run's"):
        replay(1, f"{plugin}:low", run=results.folder)


def test_results_in_memory_replay_their_own_games():
    results = run(deals=20, seed=5, rules="strict,wrap", player="random,careless(miss=0.3)")
    for row in results.games(deals=range(7, 9)).itertuples():
        game = replay(row.deal, row.player, row.rules, run=results)
        assert game.outcome == (row.strokes, row.stock_left)
    chosen = results.select("careless(miss = .3)", "wrap")
    assert replay(7, run=chosen).moves == replay(7, "careless(miss=0.3)", "wrap", seed=5).moves
    with pytest.raises(InputError, match="own players are: random, careless"):
        replay(7, "nobody", run=results)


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
