"""What is counted in recorded games: a player's habits, its fatal moves, and a baseline's choices.

To price the choices, follow the baseline's game. At each move that the player would not make, let
the player finish the game twice: once from its own move, and once from the baseline's. The
difference is that choice's worth. The second game of one choice is the first game of the next, so
on every deal the worths add up exactly to the gap between the two players (the performance
difference lemma).
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from golfsim.common.statistics.intervals import Estimate, mean_interval
from golfsim.engines.move_facts import FACTS, write_facts
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.game.deals.block import Block
from golfsim.game.games import Game
from golfsim.game.layout import tableau_of
from golfsim.game.position import Position, line_of
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Objective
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


def scores_of(game: Game, recorded: Moves, scoring: str) -> Numbers:
    strokes = strokes_of(game, recorded)
    if scoring == "strokes" or game.pairs:
        return strokes
    return strokes - game.stock + np.count_nonzero(recorded == DRAW, axis=1)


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
    line = line_of(position, moves, variant)
    if line[-1].cards_left == 0:
        return None
    # No move makes a lost position winnable, so a few calls of the solver find the place.
    return bisect_left(line, True, 1, len(moves), key=lambda at: not is_winnable(at, variant))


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


KINDS = (
    "holds back a last card",
    "holds back a covering card",
    "plays rather than draw",
    "finds a longer run",
    "settles for a shorter run",
    "digs at a taller place",
    "digs at a shorter place",
    "plays another rank",
    "picks a taller twin",
    "picks a shorter twin",
    "picks a twin just as tall",
)
"""What the baseline does, where the player would not. A choice is of the first kind that fits.

A twin is a card of the same rank as the one that the player would take.
"""

_EXAMPLES = 3
_TALLIED = ("first", "times", "gain", "strokes")


def differences(
    player: Player, variant: Variant, aim: Objective, block: Block, own: Moves, theirs: Moves
) -> Iterator[pd.DataFrame]:
    """The first choice of each game on which the two differ, then the second, and so on.

    Each has its game's `row`, the move's `number`, its `kind`, the player's `gain` by the
    objective, and the `strokes` that it saves, by the objective's scoring.
    """
    game, numbers = variant.game, np.arange(own.shape[1])
    while len(rows := np.flatnonzero((own != theirs).any(axis=1))):
        at = (own[rows] != theirs[rows]).argmax(axis=1)
        opening = theirs.copy()
        opening[rows] = np.where(numbers <= at[:, None], theirs[rows], NO_MOVE)
        taught = player.recorded_moves(variant, block, opening)
        before, after = (scores_of(game, each[rows], aim.scoring) for each in (own, taught))
        yield pd.DataFrame(
            {
                "row": rows,
                "number": at + 1,
                "kind": _kinds(variant, block, rows, at, own, theirs),
                "gain": aim.worth(after) - aim.worth(before),
                "strokes": before - after,
            }
        )
        own = taught


def _kinds(
    variant: Variant, block: Block, rows: Numbers, at: Numbers, own: Moves, theirs: Moves
) -> Numbers:
    game, layout = block.game, block.game.layout
    is_past = np.arange(own.shape[1]) < at[:, None]
    differing = Block.from_ranks(block.ranks[rows], game=game)

    def play_of(moves: Moves) -> tuple[Numbers, Numbers, Numbers]:
        """The rank and height of the card played, and the length of the run that it starts."""
        moves = moves[rows]
        facts = np.empty((len(FACTS), moves.size), np.int16)
        lengths = write_facts(variant, differing, moves, facts, 0)
        found = dict(zip(FACTS, facts[:, lengths.cumsum() - lengths + at], strict=True))
        run = np.logical_and.accumulate(is_past | (moves > DRAW), 1).sum(1) - at
        return found["rank"], found["height"], run

    (own_rank, own_height, own_run), (rank, height, run) = play_of(own), play_of(theirs)
    # A run that uncovers hidden cards, or that is the whole game, is a result and not a choice.
    sees_runs = bool(game.stock) and not layout.face_down
    tests = [
        (run == 0) & (own_height <= 1),
        run == 0,
        own_run == 0,
        sees_runs & (run > own_run),
        sees_runs & (run < own_run),
        (not sees_runs) & (height > own_height),
        (not sees_runs) & (height < own_height),
        rank != own_rank,
        height > own_height,
        height < own_height,
    ]
    return np.select(tests, range(len(tests)), len(tests))


class ChoiceTally:
    """The differences of many games, added up."""

    def __init__(self) -> None:
        self.counts: dict[tuple[int, str], Counts] = {}
        self.first_numbers: Counts = Counter()
        self._turning: list[pd.DataFrame] = []

    def add(self, rounds: list[pd.DataFrame], deals: Numbers) -> None:
        totals = np.zeros((4, len(KINDS), len(deals)), np.int64)
        for index, found in enumerate(rounds):
            ones = np.ones(len(found), np.int64)
            gains = [ones * (index == 0), ones, found["gain"], found["strokes"]]
            totals[:, found["kind"], found["row"]] += np.array(gains)
        for name, of_kinds in zip(_TALLIED, totals, strict=True):
            for kind, values in enumerate(of_kinds):
                self.counts.setdefault((kind, name), Counter()).update(counts_of(values))
        for first in rounds[:1]:
            self.first_numbers += counts_of(first["number"].to_numpy())
            turning = _first_few(first[first["gain"] != 0])
            self._turning.append(turning.assign(deal=deals[turning["row"]]))

    def table(self, aim: Objective, cards: int, widest: int) -> pd.DataFrame:
        """A row for each kind that was met, the most valuable first. Scores span `widest`."""
        rows: list[dict[str, Any]] = []
        for kind, words in enumerate(KINDS):
            first, times, gains, strokes = (self.counts[kind, name] for name in _TALLIED)
            if max(times):
                # One game can gain a win several times. Allow for one more than was ever seen.
                worth = mean_of(gains, min(*gains, 0) - 1, max(*gains, 0) + 1)
                saved = mean_of(strokes, min(*strokes, -widest), max(*strokes, widest))
                rows.append(
                    {"kind": words, "deals": times.total()}
                    | mean_of(first, 0, 1).columns("first")
                    | mean_of(times, 0, max(*times, cards)).columns("times")
                    | (worth if aim.is_chance else saved).columns("worth")
                    | saved.columns("strokes_saved")
                )
        rows.sort(key=lambda row: (-row["worth"], -row["strokes_saved"]))
        return pd.DataFrame(rows)

    def examples(self) -> pd.DataFrame:
        """Deals where the first difference alone has a `gain`: a win is 1, or a stroke saved."""
        columns = ["kind", "deal", "number", "gain"]
        if not self._turning:
            return pd.DataFrame(columns=columns)
        found = _first_few(pd.concat(self._turning))
        found = found.sort_values("kind", kind="stable", ignore_index=True)
        return found.assign(kind=found["kind"].map(KINDS.__getitem__))[columns]


def _first_few(choices: pd.DataFrame) -> pd.DataFrame:
    """Of each kind, some that gained and some that lost."""
    return choices.groupby([choices["kind"].to_numpy(), choices["gain"].to_numpy() > 0]).head(
        _EXAMPLES
    )
