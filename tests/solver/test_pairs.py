import csv
from functools import cache
from itertools import groupby

import pytest
from hypothesis import given, settings

import golfsim
from benchmarks.pairs_by_hand import hashed_search
from golfsim.game.deals.decks import Deck
from golfsim.game.position import line_of
from golfsim.solver import memory
from golfsim.solver.solve import is_winnable
from tests.helpers import DATA
from tests.strategies import pair_games, pair_positions

pytestmark = pytest.mark.slow  # Each compiles the solver of pairs.

with (DATA / "pyramid-perfect.csv").open() as file:
    REFERENCE = {
        rules: [int(row["strokes"]) for row in rows]
        for rules, rows in groupby(csv.DictReader(file), lambda row: tuple(row.values())[:3])
    }


@pytest.mark.parametrize("rules", REFERENCE, ids=" ".join)
def test_the_reference_agrees(rules):
    passes, goal, cover_pairs = rules
    keys = {
        "passes": int(passes) or "unlimited",
        "goal": goal,
        "cover_pairs": cover_pairs == "true",
    }
    game = golfsim.load_game({"peaks": 1, "height": 7, "pairs": 13, **keys})
    variant, block = golfsim.Variant(game=game), Deck("pysol", game=game).block(1, 20)
    perfect, winnable = (golfsim.load_player(x).engine(variant) for x in ("perfect", "winnable"))
    assert perfect.play(block).strokes.tolist() == REFERENCE[rules]
    assert winnable.play(block).won.tolist() == [each == 0 for each in REFERENCE[rules]]


@settings(max_examples=250)
@given(pair_positions(pair_games()))
def test_the_solver_agrees_with_a_search_of_every_move(start):
    position, variant = start

    @cache
    def best(here):
        later = (best(here.after(move, variant)) for move in here.legal_moves(variant))
        return min(later, default=here.cards_left)

    solution = golfsim.solve(position, variant)
    end = line_of(position, solution.moves, variant)[-1]
    assert solution.strokes == end.cards_left == best(position)
    assert not end.legal_moves(variant)
    assert is_winnable(position, variant) == (best(position) == 0)


def test_a_plain_hashed_search_wins_the_same_deals():
    game = golfsim.load_game("relaxed-pyramid")
    block = Deck("pysol", game=game).block(1, 14)
    won = golfsim.load_player("winnable").engine(golfsim.Variant(game=game)).play(block).won
    assert [hashed_search(row) for row in block.ranks] == won.tolist()
    assert 0 < won.sum() < 14


def test_a_deal_that_passes_the_memory_limit_is_named_and_never_guessed(monkeypatch):
    monkeypatch.setenv(memory.SETTING, "0.001")
    with pytest.raises(golfsim.InputError, match=r"[Dd]eal \d+.* cannot be solved in the 0.001 GB"):
        golfsim.run(game="pyramid", players="perfect", deals=300, workers=1)
