import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.fair_optimum import control_deals, fair_optimum
from golfsim.solver.golf_odds.states import STOCK_SIZE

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
