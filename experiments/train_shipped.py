"""Rebuild the shipped weights, all but Golf's for wins. Every run gives the same.

    python experiments/train_shipped.py [GAME, or an end rule for Golf's weights for strokes]...

It takes over an hour of one core. If the weights change, so must both players' versions.
"""

import sys

import golfsim
from golfsim.game.scoring import STROKES, WIN, Objective
from golfsim.players.learned.network import Trained, shipped_path
from golfsim.studies.training.learner import Learner

SEED = 7_000_000_007
GAMES = {
    "tripeaks": "5M",
    "escalator": "1M",
    "thieves": "600k",
    "double-golf": "60k",
    "pyramid": "300k",
    "relaxed-pyramid": "500k",
    "classic-pyramid": "600k",
}
POLISHED, FINE_STEP = {"tripeaks": 4_000_000}, 6e-4  # More games, with smaller steps.
FOR_STROKES = {  # The shipped weights that each starts from, its games, and its first step.
    "strict": ("strict", WIN, 8_000_000, 2e-3),
    "no-wrap": ("strict", STROKES, 1_000_000, 1e-3),
    "dead-ends": ("strict", STROKES, 1_000_000, 1e-3),
    "wrap": ("wrap", WIN, 1_000_000, 1e-3),
}


def continued(
    start: Trained, variant: golfsim.Variant, objective: Objective, games: int, step: float
) -> Trained:
    learner = Learner(variant, SEED + 1, objective, start)
    while learner.games < games:
        learner.learn(step * (1 - learner.games / games))
    return learner.trained()


def for_wins(game: str) -> Trained:
    training = golfsim.train(game, budget=GAMES[game], seed=SEED, workers=1, progress=True)
    print(training, flush=True)
    games = POLISHED.get(game, 0)
    return continued(training.player.trained, training.variant, WIN, games, FINE_STEP)


def for_strokes(rules: str) -> Trained:
    near, aim, games, step = FOR_STROKES[rules]
    start = Trained.read(shipped_path(golfsim.Variant(near), aim))
    return continued(start, golfsim.Variant(rules), STROKES, games, step)


if __name__ == "__main__":
    for name in sys.argv[1:] or [*GAMES, *FOR_STROKES]:
        trained = for_strokes(name) if name in FOR_STROKES else for_wins(name)
        path = shipped_path(trained.variant, trained.objective)
        path.write_text(trained.text, encoding="utf-8", newline="\n")
        print(path, flush=True)
