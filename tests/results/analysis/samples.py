"""Runs with outcomes of a test's own choosing."""

import numpy as np

from golfsim.game.deals.block import Outcomes, Wins
from golfsim.game.games import GOLF
from golfsim.game.rules import Variant
from golfsim.game.scoring import Kind
from golfsim.results.analysis.results import Results
from golfsim.results.store.series import Series
from golfsim.results.store.store import Entry, Store


class Sample(Store):
    """A run that holds the traditional scores of each series, from deal `start`."""

    def __init__(
        self, scores, *, start=1, seed=0, folder=None, rows=True, asked=0, chunk=1000, game=GOLF
    ):
        self.scores = {
            named(key, game): np.asarray(values, np.int8) for key, values in scores.items()
        }
        self.deck, self.seed, self.folder = "golfsim", seed, folder
        self.game = game
        self.start, self.has_rows, self.chunk = start, rows, chunk
        self.entries = {
            series: Entry(series, [range(start, start + max(asked, len(own)))], [], "", "")
            for series, own in self.scores.items()
        }

    def completed(self, series):
        return list(filter(None, [range(self.start, self.start + len(self.scores[series]))]))

    def with_games(self, series):
        return self.completed(series) if self.has_rows and series.kind.is_played else []

    def tally(self, series):
        scores, game = self.scores[series].astype(int), self.game
        if series.kind is Kind.WINS:
            return np.bincount(scores > 0, minlength=2)
        return np.bincount(scores + game.stock, minlength=game.stock + game.layout.cards + 1)

    def rows(self, series, deals):
        assert self.has_rows or not deals
        for whole in deals:
            for first in whole[:: self.chunk]:
                part = range(first, min(first + self.chunk, whole.stop))
                scores = self.scores[series][first - self.start :][: len(part)]
                if series.kind is Kind.ODDS:
                    yield part, odds(np.array(part), scores / 200)
                else:
                    games = outcomes(scores) if series.kind.has_scores else Wins(scores <= 0)
                    yield part, games._asdict()


def odds(deals, luck):
    return {
        "win_probability": luck + 0.01 * (deals % 2),
        "control_same_layout": luck,
        "control_other_deals": np.full(len(deals), 0.2),
    }


def named(key, game=GOLF):
    """A series from a player's name, or from its name and rules."""
    if isinstance(key, Series):
        return key
    player, rules, draw = (*key, "any")[:3] if isinstance(key, tuple) else (key, None, "any")
    kind = {"fair-optimum": Kind.ODDS, "winnable": Kind.WINS}.get(player, Kind.GAMES)
    clairvoyant = player in ("perfect", "winnable")
    rules = rules or (None if game.pairs else "strict")
    return Series(Variant(rules, draw, game), player, f"{player}@1", clairvoyant, kind)


def member(rules="wrap", label="dig", defaults=(), **parameters):
    """A series of a sweep, named as a run names it: without the parameters at their defaults."""

    def call(values):
        return f"({', '.join(f'{name}={value!r}' for name, value in values)})" * bool(values)

    name = label + call([each for each in parameters.items() if each not in defaults])
    return Series(Variant(rules), name, "7ff6f23ae3cd" + call(parameters.items()))


def outcomes(scores):
    return Outcomes(np.maximum(scores, 0), np.maximum(-scores, 0))


def scores_around(mean, deals, seed=0):
    """Scores that share their luck with every other call, as players on the same deals do."""
    luck = np.random.default_rng(99).normal(0, 5, deals)
    return np.rint(mean + luck + np.random.default_rng(seed).normal(0, 3, deals)).clip(-16, 35)


def results_of(scores, **options):
    return Results(Sample(scores, **options))
