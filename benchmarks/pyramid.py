"""Relaxed Pyramid: the solver against a plain search, and `tallest` against a loop by hand."""

import numpy as np
from measure import best_seconds, is_quick, print_table
from pairs_by_hand import hashed_search, tallest_strokes

import golfsim
from golfsim.game.deals.decks import Deck

GAME = golfsim.load_game("relaxed-pyramid")


def compared(name: str, by_hand: object, deals: int, answers: str) -> list[str]:
    block = Deck("pysol", game=GAME).block(1, deals)
    play, found = golfsim.load_player(name).engine(golfsim.Variant(game=GAME)).play, []
    by_hand(block.ranks[:1])
    theirs = best_seconds(lambda: found.append(by_hand(block.ranks)), 1 if answers == "won" else 5)
    assert np.array_equal(getattr(play(block), answers), found[0])
    ours = best_seconds(lambda: play(block))
    rates = (f"{deals / each:,.0f}" for each in (ours, theirs))
    return [f"`{name}`", f"{deals:,}", *rates, f"{theirs / ours:,.2f}"]


if __name__ == "__main__":
    deals = 10 if is_quick(__doc__) else 200
    rows = [
        compared("winnable", lambda rows: list(map(hashed_search, rows)), deals, "won"),
        compared("tallest", tallest_strokes, 500 * deals, "strokes"),
    ]
    print_table(("Player", "Deals", "Deals a second", "By hand", "Ratio"), rows)
