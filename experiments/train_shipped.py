"""Rebuild the weights that ship for the games other than Golf. Every run gives the same.

    python experiments/train_shipped.py [GAME]...

It takes over an hour of one core. If the weights change, so must both players' versions.
"""

import sys

import golfsim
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


def polished(trained: Trained, games: int) -> Trained:
    learner = Learner(trained.variant, SEED + 1, trained)
    while learner.games < games:
        learner.learn(FINE_STEP * (1 - learner.games / games))
    return learner.trained()


if __name__ == "__main__":
    for game in sys.argv[1:] or GAMES:
        training = golfsim.train(game, budget=GAMES[game], seed=SEED, workers=1, progress=True)
        print(training, flush=True)
        trained = polished(training.player.trained, POLISHED.get(game, 0))
        shipped_path(training.variant).write_text(trained.text, encoding="utf-8", newline="\n")
