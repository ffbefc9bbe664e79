"""`caddie` scores as its card says, and wins what the manual promises."""

import pytest

import golfsim
from golfsim import Position, Variant, load_player, view_of


def test_a_position_scores_what_the_card_says():
    position = Position.from_ranks([[7, 8, 2], [7], [2], [], [], [], []], 10, [6, 6, 3, 3, 3, 1])
    part = load_player("caddie").parts[0]
    buried, links, variety = 3, 1, 2
    sevens, eights, twos = -2, -2, -1  # With 1, 1 and 2 to spare.
    expected = -2 * buried + 2 * links + variety + sevens + eights + twos
    assert part.function(view_of(position, Variant("wrap")), *part.arguments) == expected
    # Nothing goes on a King under strict rules, so the Queen is one short.
    position = Position.from_ranks([[12], [], [], [], [], [], []], 5, [13])
    assert part.function(view_of(position, Variant("strict")), *part.arguments) == 1 - 12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "least", "deals"), [("wrap", 0.35, "10k"), ("strict", 0.03, "100k")]
)
def test_it_wins_enough_on_deals_that_did_not_choose_it(rules, least, deals):
    results = golfsim.run(players="caddie", rules=rules, deals=deals, seed=2, rows=False)
    assert results.win_rate().low > least


def test_a_joker_is_a_spare():
    part, thieves = load_player("caddie").parts[0], golfsim.load_game("thieves")
    position = Position.from_ranks([[7], *[[]] * 6], 2, [14, 14], thieves)
    variety, thin = 1, -2  # Two jokers for one Seven leave one to spare.
    assert (
        part.function(view_of(position, Variant(game=thieves)), *part.arguments) == variety + thin
    )
