"""Runs with outcomes of a test's own choosing."""

import numpy as np

from golfsim.analysis.results import Results
from golfsim.deals.block import Outcomes
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind
from golfsim.store.run import Run
from golfsim.store.series import Series


class Sample(Run):
    """A run that holds the traditional scores of each series, from deal `start`."""

    def __init__(self, scores, *, start=1, seed=0, folder=None, rows=True, asked=0, chunk=1000):
        self.scores = {named(key): np.asarray(values, np.int8) for key, values in scores.items()}
        self.deck, self.seed, self.folder = "golfsim", seed, folder
        self.start, self.rows, self.asked, self.chunk = start, rows, asked, chunk

    @property
    def series(self):
        return list(self.scores)

    def requested(self, series):
        return [range(self.start, self.start + max(self.asked, len(self.scores[series])))]

    def completed(self, series):
        return list(filter(None, [range(self.start, self.start + len(self.scores[series]))]))

    def with_games(self, series):
        return self.completed(series) if self.rows else []

    def tally(self, series):
        return np.bincount(self.scores[series] + 16, minlength=52)

    def games(self, series, deals):
        assert self.rows
        for whole in deals:
            for first in whole[:: self.chunk]:
                part = range(first, min(first + self.chunk, whole.stop))
                yield part, outcomes(self.scores[series][first - self.start :][: len(part)])

    def odds(self, series):
        deals, luck = np.array(self.completed(series)[0]), self.scores[series] / 200
        return {
            "deal": deals,
            "win_probability": luck + 0.01 * (deals % 2),
            "control_same_layout": luck,
            "control_other_deals": np.full(len(deals), 0.2),
        }


def named(key):
    """A series from a player's name, or from its name and rules."""
    if isinstance(key, Series):
        return key
    player, rules, draw = (*key, "any")[:3] if isinstance(key, tuple) else (key, "strict", "any")
    kind = Kind.ODDS if player == "fair-optimum" else Kind.GAMES
    return Series(Variant(rules, draw), player, f"{player}@1", player == "perfect", kind)


def outcomes(scores):
    return Outcomes(np.maximum(scores, 0), np.maximum(-scores, 0))


def scores_around(mean, deals, seed=0):
    """Scores that share their luck with every other call, as players on the same deals do."""
    luck = np.random.default_rng(99).normal(0, 5, deals)
    return np.rint(mean + luck + np.random.default_rng(seed).normal(0, 3, deals)).clip(-16, 35)


def results_of(scores, **options):
    return Results(Sample(scores, **options))
