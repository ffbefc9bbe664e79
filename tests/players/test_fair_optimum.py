import pickle
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from golfsim import InputError, load_player, odds
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.position import line_of
from golfsim.game.rules import VARIANTS, Variant
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.fair_optimum import control_deals, fair_optimum
from golfsim.solver.golf_odds.states import STOCK_SIZE
from tests.helpers import DATA

LAYOUT, GAMES = 52 - STOCK_SIZE, 1024


def test_controls_reshuffle_the_stock_alone_and_evenly():
    block = Deck().block(1, 1)
    same, other = (games.ranks for games in control_deals(block, 0, GAMES))
    stock = block.ranks[0, LAYOUT:]
    assert len(same) == len(other) == GAMES
    assert (same[:, :LAYOUT] == block.ranks[0, :LAYOUT]).all()
    assert (np.sort(same[:, LAYOUT:]) == np.sort(stock)).all()
    ranks, counts = np.unique(stock, return_counts=True)
    seen = (same[:, LAYOUT:, None] == ranks).sum(axis=0)
    expected = np.broadcast_to(counts * GAMES / STOCK_SIZE, seen.shape)
    assert chisquare(seen.ravel(), expected.ravel()).pvalue > 0.001


def test_controls_belong_to_the_deal_whatever_its_block_or_stock_order():
    def controls(block, index):
        return np.array([games.ranks for games in control_deals(block, index, GAMES)])

    wide, alone = Deck().block(1, 3), Deck().block(3, 1)
    backwards = np.hstack([alone.ranks[:, :LAYOUT], alone.ranks[:, : LAYOUT - 1 : -1]])
    assert (controls(wide, 2) == controls(alone, 0)).all()
    assert (controls(Block.from_ranks(backwards, first=3), 0) == controls(alone, 0)).all()
    assert (controls(Deck().only([3]).block(1, 1), 0) == controls(alone, 0)).all()
    assert (controls(wide, 1)[1] != controls(wide, 2)[1]).any(axis=1).all()


def test_the_identity_covers_the_control_player():
    assert expert.identity in pickle.loads(pickle.dumps(fair_optimum)).identity


def test_a_row_holds_the_exact_chance_and_controls_on_either_side_of_it():
    row = fair_optimum.engine(Variant()).play(Deck("pysol").block(18, 1))
    assert row.win_probability == pytest.approx([0.585568], abs=1e-5)
    assert 0.3 < row.expert_same_layout[0] < 0.585568 < row.perfect_same_layout[0]
    assert 0.03 < row.expert_other_deals[0] < 0.12
    assert 0.2 < row.perfect_other_deals[0] < 0.32


def test_a_run_stores_a_probability_for_each_deal(cli):
    deals = ("--deck", "pysol", "--start", 77, "--deals", 2, "--rules", "dead-ends")
    assert "fair-optimum" in cli("run", *deals, "--player", "fair-optimum", "--out", "out").stdout
    rows = pd.read_parquet("out/odds").set_index("deal")
    assert list(rows.index) == [77, 78]
    assert rows.win_probability[78] == pytest.approx(0.005045, abs=1e-5)


FOR_STROKES = fair_optimum(objective="strokes")


def test_each_objective_has_its_own_name_and_identity():
    assert (fair_optimum.name, fair_optimum.identity) == (
        "fair-optimum",
        "fair-optimum@1/expert@1/perfect@1",
    )
    for player in (
        load_player("fair-optimum", objective="strokes"),
        load_player(FOR_STROKES.spec()[0]),
        pickle.loads(pickle.dumps(FOR_STROKES)),
    ):
        assert (player.name, player.kind) == ("fair-optimum(objective=strokes)", FOR_STROKES.kind)
        assert player.identity == FOR_STROKES.identity != fair_optimum.identity
    assert load_player("fair-optimum(objective=win)", objective="strokes").name == "fair-optimum"
    for wrong in ("objective=luck", "objective=3", "samples=3"):
        with pytest.raises(InputError, match="Choose from"):
            load_player(f"fair-optimum({wrong})")


def strokes_rows():
    rows = pd.read_csv(DATA / "odds.csv").query("objective == 'strokes'")
    return list(rows[["deal", "rules", "draw", "value"]].itertuples(index=False, name=None))


@pytest.mark.slow
@pytest.mark.parametrize(("number", "rules", "draw", "value"), strokes_rows())
def test_a_row_for_strokes_agrees_with_an_independent_program(number, rules, draw, value):
    row = FOR_STROKES.engine(Variant(rules, draw)).play(Deck("pysol").block(number, 1))
    assert row.expected_strokes == pytest.approx([value], abs=2e-5)
    assert row.perfect_strokes_same_layout[0] < value < row.expert_strokes_same_layout[0]


def endgame(number, stock):
    start = Deck(seed=5).position(number)
    return replace(start, columns=tuple(c[:2] for c in start.columns), stock=start.stock[:stock])


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_its_games_average_the_exact_strokes_over_every_order_of_the_stock(variant):
    for number in (1, 2):
        start = endgame(number, 4)
        games = [replace(start, stock=order) for order in permutations(start.stock)]
        ends = [line_of(each, FOR_STROKES.moves(each, variant), variant)[-1] for each in games]
        exact = odds(start, variant, objective="strokes").expected_strokes
        assert np.mean([end.cards_left for end in ends]) == pytest.approx(exact, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_looking_ahead_changes_no_move(variant, monkeypatch):
    starts = [endgame(number, 9) for number in range(1, 6)]
    games = [FOR_STROKES.moves(start, variant) for start in starts]
    monkeypatch.setattr("golfsim.players.built_in.fair_optimum._POSITIONS_A_SOLVE", 0)
    assert games == [FOR_STROKES.moves(start, variant) for start in starts]
