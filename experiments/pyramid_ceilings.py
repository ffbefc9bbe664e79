"""Count the deals of Pyramid that can be won, under the rules for which rates are published.

`rebuild.py pyramid-ceilings` does, in about half an hour of one core, if its file is not there.
"""

import csv
from pathlib import Path

import numpy as np

import golfsim
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck

DEALS, AT_ONCE = 1_000_000, 10_000
COUNTS = Path(__file__).parents[1] / "results" / "pyramid-ceilings.csv"

Rules = tuple[str, int | str, bool]  # The goal, the passes, and whether covers pair.

# Percent of 100M deals, from solitairewinrates.com/Pyramid.html; and kinder rules, listed earlier.
# A deal that cannot be won under those cannot be won under these, so it need not be solved again.
PUBLISHED: dict[Rules, tuple[float, Rules | None]] = {
    ("tableau", "unlimited", True): (83.152, None),
    ("tableau", "unlimited", False): (66.865, ("tableau", "unlimited", True)),
    ("tableau", 1, True): (22.773, ("tableau", "unlimited", True)),
    ("all", 1, True): (15.916, ("tableau", 1, True)),
    ("tableau", 1, False): (9.019, ("tableau", 1, True)),
    ("all", 1, False): (6.796, ("tableau", 1, False)),
}


def winnable(rules: Rules, ranks: np.ndarray) -> np.ndarray:
    keys = dict(zip(("goal", "passes", "cover_pairs"), rules, strict=True))
    game = golfsim.load_game({"peaks": 1, "height": 7, "pairs": 13, **keys})
    engine = golfsim.load_player("winnable").engine(golfsim.Variant(game=game))
    return ranks[engine.play(Block.from_ranks(ranks, game=game)).won]


def count() -> None:
    wins = dict.fromkeys(PUBLISHED, 0)
    for first in range(1, DEALS + 1, AT_ONCE):
        won = {None: Deck(game=golfsim.load_game("pyramid")).block(first, AT_ONCE).ranks}
        for rules, (_, kinder) in PUBLISHED.items():
            won[rules] = winnable(rules, won[kinder])
            wins[rules] += len(won[rules])
        print(f"{first + AT_ONCE - 1:,} deals", flush=True)
    with COUNTS.open("w", newline="") as file:
        rows = [(*rules, DEALS, wins[rules], PUBLISHED[rules][0]) for rules in PUBLISHED]
        heading = ("goal", "passes", "cover_pairs", "deals", "wins", "published_percent")
        csv.writer(file, lineterminator="\n").writerows([heading, *rows])
