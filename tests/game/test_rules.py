from dataclasses import replace

import pytest
from hypothesis import given

from golfsim import ACE, DRAW, KING, InputError, Position, Variant
from golfsim.game.scoring import Outcome
from tests.strategies import positions, variants


def board(*columns, foundation, stock=()):
    return Position.from_ranks([*columns, *[()] * (7 - len(columns))], foundation, stock)


@pytest.mark.parametrize(
    ("rules", "on_king", "on_ace"),
    [
        ("dead-ends", [], []),
        ("strict", [], [2]),
        ("no-wrap", [12], [2]),
        ("wrap", [1, 12], [2, 13]),
    ],
)
def test_what_plays_on_each_rank(rules, on_king, on_ace):
    variant = Variant(rules)
    expected = {on: [on - 1, on + 1] for on in range(2, 13)} | {KING: on_king, ACE: on_ace}
    for on, ranks in expected.items():
        assert [rank for rank in range(1, 14) if variant.fits(rank, on)] == ranks
        assert variant.accepts[on] == sum(1 << rank for rank in ranks)


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("dead-king", "strict"),
        ("queens-on-kings", "no-wrap"),
        ("Relaxed", "wrap"),
        ("putt_putt", "wrap"),
    ],
)
def test_other_names_for_rules(alias, name):
    assert Variant(alias) == Variant(name)


def test_a_misspelt_rule_gets_a_suggestion_and_the_list():
    with pytest.raises(InputError, match=r"Did you mean 'strict'\? Choose from: dead-ends, strict"):
        Variant("strcit")
    with pytest.raises(InputError, match="Did you mean 'stuck'"):
        Variant(draw="stuk")


def test_only_any_allows_a_draw_while_a_play_exists():
    position = board([9, 5], [7], foundation=6, stock=[2])
    assert position.legal_moves(Variant(draw="any")) == [0, 1, DRAW]
    assert position.legal_moves(Variant(draw="stuck")) == [0, 1]
    with pytest.raises(InputError, match="not legal"):
        position.after(DRAW, Variant(draw="stuck"))


def test_a_win_ends_the_game_and_keeps_its_stock():
    won = board([5], foundation=6, stock=[2, 3]).after(0, Variant())
    assert won.legal_moves(Variant()) == []
    assert won.outcome == (0, 2)
    assert won.outcome.traditional == -2


@pytest.mark.parametrize(
    ("strokes", "tier"),
    [(0, "hole-in-one"), (1, "birdie"), (5, "birdie"), (6, "par"), (10, "par"), (11, "bogey"),
     (20, "bogey"), (21, "double bogey"), (35, "double bogey")],
)  # fmt: skip
def test_tiers(strokes, tier):
    assert Outcome(strokes, 0).tier == tier
    assert Outcome(strokes, 0).traditional == strokes


@given(positions(), variants)
def test_each_move_takes_exactly_one_card(position, variant):
    for move in position.legal_moves(variant):
        after = position.after(move, variant)
        assert sorted([*after.cards, position.foundation]) == sorted(position.cards)


def test_impossible_positions_are_refused():
    with pytest.raises(InputError, match="at most 5"):
        board([1, 2, 3, 4, 5, 6], foundation=9)
    with pytest.raises(InputError, match="four cards of rank 7"):
        board([7, 7, 7, 7], foundation=7)
    with pytest.raises(InputError, match="Ranks run from"):
        board([14], foundation=7)
    position = board([2], foundation=7)
    with pytest.raises(InputError, match="at most 16"):
        replace(position, stock=position.columns[0] * 17)
