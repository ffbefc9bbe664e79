"""Rebuild the shipped weights, all but Golf's for wins. Every run gives the same.

    python experiments/train_shipped.py win [GAME]...
    python experiments/train_shipped.py strokes [GAME, or an end rule of Golf]...

It takes over an hour of one core. If the weights change, so must both players' versions.
"""

import sys

import golfsim
from golfsim import Variant
from golfsim.game.definitions import load_game
from golfsim.game.scoring import STROKES, WIN, Objective
from golfsim.players.learned.network import Trained, shipped_path
from golfsim.studies.training.learner import Learner

SEED = 7_000_000_007
FOR_WINS = {
    "tripeaks": "5M",
    "escalator": "1M",
    "thieves": "600k",
    "double-golf": "60k",
    "pyramid": "300k",
    "relaxed-pyramid": "500k",
    "classic-pyramid": "600k",
}
POLISHED, FINE_STEP = {"tripeaks": 4_000_000}, 6e-4  # More games, with smaller steps.

FOR_STROKES = {  # The games, and the first step.
    "strict": (8_000_000, 2e-3),
    "no-wrap": (1_000_000, 1e-3),
    "dead-ends": (1_000_000, 1e-3),
    "wrap": (1_000_000, 1e-3),
    "tripeaks": (800_000, FINE_STEP),
    "escalator": (300_000, 1e-3),
    "thieves": (1_500_000, 1e-3),
    "double-golf": (50_000, 1e-3),
    "pyramid": (80_000, 1e-3),
    "relaxed-pyramid": (80_000, 1e-3),
    "classic-pyramid": (150_000, 1e-3),
}
LIKE_STRICT = ("no-wrap", "dead-ends")  # These start from its weights, and the rest from wins'.


def continued(start: Trained, variant: Variant, aim: Objective, games: int, step: float) -> Trained:
    learner = Learner(variant, SEED + 1, aim, start)
    while learner.games < games:
        learner.learn(step * (1 - learner.games / games))
    return learner.trained()


def for_wins(game: str) -> Trained:
    training = golfsim.train(game, budget=FOR_WINS[game], seed=SEED, workers=1, progress=True)
    print(training, flush=True)
    games = POLISHED.get(game, 0)
    return continued(training.player.trained, training.variant, WIN, games, FINE_STEP)


def for_strokes(name: str) -> Trained:
    variant = Variant(game=load_game(name)) if name in FOR_WINS else Variant(name)
    start = shipped_path(Variant(), STROKES) if name in LIKE_STRICT else shipped_path(variant)
    return continued(Trained.read(start), variant, STROKES, *FOR_STROKES[name])


RECIPES = {"win": (for_wins, FOR_WINS), "strokes": (for_strokes, FOR_STROKES)}

if __name__ == "__main__":
    for objective in sys.argv[1:2] or RECIPES:
        recipe, every = RECIPES[objective]
        for trained in map(recipe, sys.argv[2:] or every):
            path = shipped_path(trained.variant, trained.objective)
            path.write_text(trained.text, encoding="utf-8", newline="\n")
            print(path, flush=True)
