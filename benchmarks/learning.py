"""What `train` reaches on new layouts, how fast `odds` estimates, and how fast a batch plays."""

import time

import numpy as np
from measure import best_seconds, is_quick, print_table

import golfsim
from golfsim.common.numbers import brief_text
from golfsim.engines.batch_engine import Positions, column_names
from golfsim.game.deals.decks import Deck

LAYOUTS = {
    "a small level": {"peaks": 1, "height": 4, "face_down": True, "stock": 12, "rules": "wrap"},
    "hidden columns": {
        "columns": [2, 3, 4, 5, 4, 3, 2],
        "face_down": True,
        "stock": 16,
        "rules": "wrap",
    },
}
WRAP = golfsim.Variant("wrap")
FIRST = np.random.default_rng(0).normal(size=(len(column_names(WRAP.game)), 64)) / 20
SECOND = np.random.default_rng(1).normal(size=64) / 20


@golfsim.batch_evaluator
def batched(positions):
    return np.maximum(np.asarray(positions) @ FIRST, 0) @ SECOND - positions.cards_left


@golfsim.evaluator
def singly(view):
    return (
        float(np.maximum(np.asarray(Positions.of([view]))[0] @ FIRST, 0) @ SECOND) - view.cards_left
    )


def trained(name: str, budget: str | None) -> list[str]:
    start = time.process_time()
    training = golfsim.train(LAYOUTS[name], budget=budget, workers=1)
    seconds = time.process_time() - start
    tuned = golfsim.tune("caddie", game=LAYOUTS[name], budget=budget or "300k", workers=1).player
    players = [training.player, "tallest", tuned]
    results = golfsim.run(game=LAYOUTS[name], players=players, deals=100_000, seed=1, workers=1)
    rates = (brief_text(results.win_rate(each), percent=True) for each in results.players)
    return [name, f"{seconds:.0f}", *rates]


def speeds() -> list[list[str]]:
    opening, rates = golfsim.deal(1, game="tripeaks"), []
    found = golfsim.odds(opening, workers=1)
    seconds = best_seconds(lambda: golfsim.odds(opening, workers=1))
    margin = max(each.half_width for each in found.intervals.values())
    for play, deals in ((batched.engine(WRAP).play, 5_000), (singly.engine(WRAP).play, 30)):
        rates.append(deals / best_seconds(lambda p=play, n=deals: p(Deck().block(1, n)), 2))
    return [
        [
            f"`odds` of a TriPeaks opening, {len(found.moves)} moves",
            f"{seconds:.2f} s, ±{margin:.1%}",
        ],
        ["64 hidden units: in batches; singly", f"{rates[0]:,.0f}; {rates[1]:,.0f} games/s"],
        ["Their ratio", f"{rates[0] / rates[1]:.0f}x"],
    ]


if __name__ == "__main__":
    budget = "20k" if is_quick(__doc__) else None
    print_table(("Work", "Figure"), speeds())
    print()
    header = ("Layout", "CPU seconds", "Trained", "`tallest`", "Tuned `caddie`")
    print_table(header, (trained(name, budget) for name in LAYOUTS))
