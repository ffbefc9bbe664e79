"""What a player's games look like: runs, progress, stranded cards, and the move that lost."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from golfsim.common.statistics.intervals import Estimate, mean_interval
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.game.deals.block import Block
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.position import Position, line_of
from golfsim.game.rules import DRAW, Variant
from golfsim.players.built_in.perfect import verdicts_of
from golfsim.players.player import Player
from golfsim.runner.request import Selection
from golfsim.solver.memory import TooHard
from golfsim.solver.solve import is_winnable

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


Rows: TypeAlias = list[dict[str, Any]]


def fatal_move(position: Position, moves: list[int], variant: Variant) -> int | None:
    """The number, from 1, of the move after which a winnable position no longer is."""
    if _after(position, moves, variant).cards_left == 0:
        return None

    def is_lost_after(count: int) -> bool:
        return not is_winnable(_after(position, moves[:count], variant), variant)

    # No move makes a lost position winnable, so a few calls of the solver find the place.
    return bisect_left(range(len(moves)), True, lo=1, key=is_lost_after)


def _after(position: Position, moves: list[int], variant: Variant) -> Position:
    """Where legal moves lead. `Position.after` for each would take longer than the solver does."""
    if position.game.pairs or not moves:
        return line_of(position, moves, variant)[-1]
    columns, stock = [list(column) for column in position.columns], list(position.stock)
    taken = [stock.pop(0) if move == DRAW else columns[move].pop() for move in moves]
    left = tuple(map(tuple, columns))
    return replace(position, columns=left, foundation=taken[-1], stock=tuple(stock))


def fatal_moves(
    players: Sequence[Player], variant: Variant, batch: Selection
) -> tuple[list[Rows], list[int]]:
    """The rows of each winnable deal, one for each player; and the deals too hard to solve."""
    verdicts, numbers = verdicts_of(variant, batch.block()), batch.numbers()
    found, unsolved = [], numbers[verdicts.unknown].tolist()
    if deals := numbers[verdicts.won].tolist():
        block = batch.deck.only(deals).block(1, len(deals))
        games = {player.name: player.recorded_moves(variant, block) for player in players}
        for index, deal in enumerate(deals):
            lines = {
                name: rows[index][rows[index] != NO_MOVE].tolist() for name, rows in games.items()
            }
            try:
                found.append(_rows(deal, block.position(index), lines, variant))
            except TooHard:
                unsolved.append(deal)
    return found, unsolved


def _rows(deal: int, position: Position, lines: dict[str, list[int]], variant: Variant) -> Rows:
    rows = []
    for player, moves in lines.items():
        number = fatal_move(position, moves, variant)
        draws = None if number is None else moves[: number - 1].count(DRAW)
        rows.append({"player": player, "deal": deal, "number": number, "draws": draws})
    return rows
