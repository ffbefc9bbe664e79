import numpy as np
import pandas as pd
import pytest

import golfsim
from golfsim import InputError, Variant
from golfsim.engines.move_facts import FACTS, write_facts
from golfsim.game.deals.decks import Deck
from golfsim.game.games import GAMES


def rows_by_hand(position, moves, variant):
    for number, move in enumerate(moves, start=1):
        after = position.after(move, variant)
        height = 0 if move not in range(len(position.columns)) else position.height(move)
        choices = len(position.plays(variant))
        yield [
            number,
            move,
            position.card_of(move).rank,
            height,
            choices,
            after.cards_left,
            len(after.stock),
        ]
        position = after


@pytest.mark.parametrize("game", GAMES.values(), ids=str)
def test_the_facts_of_each_move_are_those_of_the_readable_game(game):
    variant, block = Variant(game=game), Deck(game=game).block(1, 12)
    recorded = np.full((block.count, game.most_moves), -2, np.int8)
    expected, luck = [], np.random.default_rng(0)
    for index, row in enumerate(recorded):
        position, moves = block.position(index), []
        while legal := position.legal_moves(variant):
            moves.append(int(luck.choice(legal[:2])))
            position = position.after(moves[-1], variant)
        row[: len(moves)] = moves
        expected += rows_by_hand(block.position(index), moves, variant)
    facts = np.empty((len(FACTS), recorded.size), np.int16)
    lengths = write_facts(variant, block, recorded, facts, 0)
    assert facts[:, : lengths.sum()].T.tolist() == expected


@pytest.mark.parametrize(
    ("player", "options"),
    [
        ("random", {"rules": "wrap", "seed": 4, "start": 100, "deals": 4200}),
        ("random", {"rules": "strict", "draw": "stuck", "deck": "pysol", "deals": 50}),
        ("perfect", {"rules": "wrap", "deals": 3}),
        pytest.param("random", {"game": "tripeaks", "deals": 50}, marks=pytest.mark.slow),
    ],
)
def test_the_moves_end_as_the_games_of_a_run_do(player, options):
    ends = golfsim.moves(player, **options).groupby("deal").last().reset_index()
    games = golfsim.run(players=player, workers=1, **options).games()
    assert (
        ends[["deal", "cards_left", "stock_left"]].values.tolist()
        == games[["deal", "strokes", "stock_left"]].values.tolist()
    )


def test_listed_deals_keep_their_numbers_and_their_luck():
    numbers, deck, variant = [900, 3, 4], Deck(seed=7), Variant("wrap")
    table, player = (
        golfsim.moves("random", numbers, seed=7, rules="wrap"),
        golfsim.load_player("random"),
    )
    expected = [
        [number, *row]
        for number in numbers
        for position in [deck.position(number)]
        for row in rows_by_hand(
            position, player.moves(position, variant, deck.player_key(number)), variant
        )
    ]
    assert table.values.tolist() == expected


def test_batches_join_up_to_the_whole():
    batches = list(golfsim.move_batches("random", 25, batch=10))
    assert len(batches) == 3
    pd.testing.assert_frame_equal(
        pd.concat(batches, ignore_index=True), golfsim.moves("random", 25)
    )


def test_too_many_rows_are_refused_with_the_way_to_take_them():
    with pytest.raises(InputError, match="move_batches"):
        golfsim.moves("random", 10**11)
    with pytest.raises(InputError, match="smaller `batch`"):
        golfsim.move_batches("random", 10**11, batch=10**11)
    assert next(golfsim.move_batches("random", 10**11, batch=2))["deal"].max() == 2
