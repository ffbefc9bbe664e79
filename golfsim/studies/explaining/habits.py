"""What a player's won and lost games look like: runs, progress and the cards left stranded."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from golfsim.common.statistics.intervals import Estimate, mean_interval
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.game.deals.block import Block
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.rules import DRAW

Numbers: TypeAlias = NDArray[Any]
Counts: TypeAlias = Counter[int]  # Of the games with each value. They add up.

LONG_RUN = 10
"""Runs of this many cards or more are counted together."""


class Habit(NamedTuple):
    """A number that each game has: a measure, at some length, draw, rank or depth."""

    games: str  # "won" or "lost".
    measure: str
    at: int
    most: int  # The greatest that it could be.


def counts_of(values: Numbers) -> Counts:
    least = int(values.min(initial=0))
    found = np.bincount(values - least).tolist()
    return Counter({least + index: count for index, count in enumerate(found) if count})


def mean_of(counts: Counts, least: int, greatest: int) -> Estimate:
    """The mean of one number a game, given the least and greatest that it could be."""
    values = sorted(counts)
    return mean_interval(values, [counts[value] for value in values], bounds=(least, greatest))


def strokes_of(game: Game, recorded: Moves) -> Numbers:
    return game.most_strokes - np.count_nonzero(_clearing(game, recorded) > DRAW, axis=1)


def _clearing(game: Game, recorded: Moves) -> Moves:
    """Without the plays from the waste and the stock, where those need not be cleared."""
    if game.clears_all or not game.pairs:
        return recorded
    return np.where(recorded < game.layout.places, recorded, NO_MOVE)


def habits_of(block: Block, recorded: Moves) -> dict[Habit, Counts]:
    won = strokes_of(block.game, recorded) == 0
    found = {}
    for measure, at, most, values in _pace(block.game, recorded):
        is_the_end = (measure, at) == ("cards_left_after_draws", block.game.most_draws)
        if block.game.stock:  # With none, every won game is one run of all the cards.
            found[Habit("won", measure, at, 0 if is_the_end else most)] = counts_of(values[won])
        found[Habit("lost", measure, at, most)] = counts_of(values[~won])
    for measure, at, most, values in _stranded(block, recorded):
        found[Habit("lost", measure, at, most)] = counts_of(values[~won])
    return found


def _plays_by(labels: Numbers, size: int, recorded: Moves) -> Numbers:
    """A row for each game that counts its plays by their labels, which are below `size`."""
    cells = (labels + size * np.arange(len(recorded))[:, None])[recorded > DRAW]
    return np.bincount(cells, minlength=size * len(recorded)).reshape(-1, size)


def _pace(game: Game, recorded: Moves) -> Iterator[tuple[str, int, int, Numbers]]:
    cards, turns = game.most_strokes, game.most_draws + 1
    runs = _plays_by(np.cumsum(recorded == DRAW, axis=1), turns, _clearing(game, recorded))
    yield "longest_run", 0, cards, runs.max(axis=1)
    if not game.stock:
        return
    for length in range(1, min(LONG_RUN, cards) + 1):
        count = (np.minimum(runs, LONG_RUN) == length).sum(axis=1)
        yield "runs_of_length", length, min(turns, cards // length), count
    for draws, left in enumerate((cards - runs.cumsum(axis=1)).T):
        yield "cards_left_after_draws", draws, cards, left


def _stranded(block: Block, recorded: Moves) -> Iterator[tuple[str, int, int, Numbers]]:
    game, layout = block.game, block.game.layout
    tableau = tableau_of(layout)
    plays = _plays_by(recorded, game.places, recorded)[:, : layout.places]
    ends = np.add(layout.starts, layout.sizes) - plays
    is_left = np.arange(layout.cards) < ends[:, tableau.places]
    ranks = np.where(is_left, block.ranks[:, : layout.cards], 0)
    for rank in game.ranks:
        held = sum(card.rank == rank for card in game.pack)
        yield "stranded_of_rank", rank, held, (ranks == rank).sum(axis=1)
    for depth in range(max(tableau.depths) + 1):
        layer = is_left[:, np.equal(tableau.depths, depth)]
        yield "stranded_at_depth", depth, layer.shape[1], layer.sum(axis=1)
