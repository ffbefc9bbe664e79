"""What is counted in recorded games: a player's results and habits, and a baseline's choices.

To price the choices, follow the baseline's game. At each move that the player would not make, let
the player finish the game twice: once from its own move, and once from the baseline's. The
difference is that choice's worth. The second game of one choice is the first game of the next, so
on every deal the worths add up exactly to the gap between the two players (the performance
difference lemma).
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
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
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import STROKES, WIN, Objective
from golfsim.players.player import Player
from golfsim.runner.request import Selection

Numbers: TypeAlias = NDArray[Any]
Counts: TypeAlias = Counter[int]  # Of the games with each value. They add up.

LONG_RUN = 10
"""Runs of this many cards or more are counted together."""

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
_OF_A_KIND = ("first", "times", "gain", "strokes")


class Habit(NamedTuple):
    """A number that each game has: a measure, at some length, draw, rank or depth."""

    player: str
    games: str  # "won" or "lost".
    measure: str
    at: int
    most: int  # The greatest that it could be.


class Tally:
    """The games of a player, and then of any baseline. Threads may `count` while one `add`s."""

    def __init__(self, players: Sequence[Player], variant: Variant, aim: Objective) -> None:
        self._players, self._variant, self._aim = players, variant, aim
        self._counts: dict[Hashable, Counts] = defaultdict(Counter)
        self._examples: list[pd.DataFrame] = []

    def count(self, batch: Selection) -> tuple[dict[Hashable, Counts], pd.DataFrame]:
        """The counts of each number that a game has, and some examples of choices."""
        players, variant, aim, block = self._players, self._variant, self._aim, batch.block()
        games = [player.recorded_moves(variant, block) for player in players]
        own, theirs = (aim.worth(strokes_of(variant.game, games[x], aim.scoring)) for x in (0, -1))
        choices = _differences(players[0], variant, aim, block, games[0], games[-1])
        firsts = choices[choices["first"]]
        numbers: dict[Hashable, Numbers] = {"gap": theirs - own, "first": firsts["number"].values}
        for player, recorded in zip(players, games, strict=True):
            numbers.update(_habits(player.name, block, recorded))
            for each in (WIN, STROKES, aim):
                numbers[player, each] = each.value(strokes_of(variant.game, recorded, each.scoring))
        cells = choices["kind"] * len(batch) + choices["row"]
        for name in _OF_A_KIND:
            totals = np.bincount(cells, choices[name], len(KINDS) * len(batch)).astype(np.int64)
            for kind, values in zip(KINDS, totals.reshape(len(KINDS), -1), strict=True):
                numbers[kind, name] = values
        turning = firsts.assign(deal=batch.numbers()[firsts["row"]])[firsts["gain"] != 0]
        return {key: _counted(values) for key, values in numbers.items()}, _first_few(turning)

    def add(self, counts: dict[Hashable, Counts], examples: pd.DataFrame) -> None:
        for key, each in counts.items():
            self._counts[key] += each
        self._examples.append(examples)

    def tables(self) -> dict[str, Any]:
        """The parts of an `Explanation` that need no solver."""
        least, most = self._limits(self._aim)
        examples = _first_few(pd.concat(self._examples))[["kind", "deal", "number", "gain"]]
        examples = examples.sort_values("kind", kind="stable", ignore_index=True)
        choices = sorted(self._choices(), key=lambda row: (-row["worth"], -row["strokes_saved"]))
        firsts, has_baseline = sorted(self._counts["first"].items()), len(self._players) > 1
        return {
            "summary": pd.DataFrame(map(self._summary, self._players)),
            "habits": pd.DataFrame(
                {"player": x.player, "games": x.games, "measure": x.measure, "at": x.at}
                | {"deals": seen.total(), "most": x.most, **_mean(seen, 0, x.most).columns("mean")}
                for x, seen in self._counts.items()
                if isinstance(x, Habit)
            ),
            "gap": _mean(self._counts["gap"], least - most, most - least) if has_baseline else None,
            "choices": pd.DataFrame(choices),
            "first_differences": pd.DataFrame(firsts, columns=["number", "deals"]),
            "examples": examples.assign(kind=examples["kind"].map(KINDS.__getitem__)),
        }

    def _limits(self, aim: Objective) -> list[int]:
        game = self._variant.game
        lowest = 0 if aim.scoring == "strokes" else -game.stock
        return sorted(map(aim.value, (lowest, game.most_strokes)))

    def _summary(self, player: Player) -> dict[str, Any]:
        wins = self._counts[player, WIN]
        row: dict[str, Any] = {"player": player.name, "clairvoyant": player.clairvoyant}
        row |= {"deals": wins.total(), "wins": wins[1]}
        for each in (WIN, STROKES, self._aim):
            row |= _mean(self._counts[player, each], *self._limits(each)).columns(each.mean_column)
        return row

    def _choices(self) -> Iterator[dict[str, Any]]:
        """A row for each kind that was met."""
        lowest, cards = self._limits(STROKES.scored(self._aim.scoring))
        for kind in KINDS:
            first, times, gains, strokes = (self._counts[kind, name] for name in _OF_A_KIND)
            if max(times):
                # One game can gain a win several times. Allow for one more than was ever seen.
                worth = _mean(gains, min(*gains, 0) - 1, max(*gains, 0) + 1)
                saved = _mean(strokes, min(*strokes, lowest - cards), max(*strokes, cards - lowest))
                yield (
                    {"kind": kind, "deals": times.total()}
                    | _mean(first, 0, 1).columns("first")
                    | _mean(times, 0, max(*times, cards)).columns("times")
                    | (worth if self._aim.is_chance else saved).columns("worth")
                    | saved.columns("strokes_saved")
                )


def _counted(values: Numbers) -> Counts:
    least = int(values.min(initial=0))
    found = np.bincount(values - least).tolist()
    return Counter({least + index: count for index, count in enumerate(found) if count})


def _mean(counts: Counts, least: int, greatest: int) -> Estimate:
    """The mean of one number a game, given the least and greatest that it could be."""
    values = sorted(counts)
    return mean_interval(values, [counts[value] for value in values], bounds=(least, greatest))


def _first_few(choices: pd.DataFrame) -> pd.DataFrame:
    """Of each kind, some that gained and some that lost."""
    return choices.groupby([choices["kind"].values, choices["gain"].values > 0]).head(_EXAMPLES)


def strokes_of(game: Game, recorded: Moves, scoring: str = "strokes") -> Numbers:
    strokes = game.most_strokes - np.count_nonzero(_clearing(game, recorded) > DRAW, axis=1)
    if scoring == "strokes" or game.pairs:
        return strokes
    return strokes - game.stock + np.count_nonzero(recorded == DRAW, axis=1)


def _clearing(game: Game, recorded: Moves) -> Moves:
    """Without the plays from the waste and the stock, where those need not be cleared."""
    if game.clears_all or not game.pairs:
        return recorded
    return np.where(recorded < game.layout.places, recorded, NO_MOVE)


def _habits(player: str, block: Block, recorded: Moves) -> Iterator[tuple[Habit, Numbers]]:
    won = strokes_of(block.game, recorded) == 0
    for measure, at, most, values in _pace(block.game, recorded):
        is_the_end = (measure, at) == ("cards_left_after_draws", block.game.most_draws)
        if block.game.stock:  # With none, every won game is one run of all the cards.
            yield Habit(player, "won", measure, at, 0 if is_the_end else most), values[won]
        yield Habit(player, "lost", measure, at, most), values[~won]
    for measure, at, most, values in _stranded(block, recorded):
        yield Habit(player, "lost", measure, at, most), values[~won]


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


def _differences(
    player: Player, variant: Variant, aim: Objective, block: Block, own: Moves, theirs: Moves
) -> pd.DataFrame:
    """The `first` choice of each game on which the two differ, then the second, and so on.

    Each has its game's `row`, the move's `number`, its `kind`, the player's `gain` by the
    objective, and the `strokes` that it saves, by the objective's scoring.
    """
    found, numbers = [np.empty((0, 5), np.int64)], np.arange(own.shape[1])
    while len(rows := np.flatnonzero((own != theirs).any(axis=1))):
        at = (own[rows] != theirs[rows]).argmax(axis=1)
        opening = theirs.copy()
        opening[rows] = np.where(numbers <= at[:, None], theirs[rows], NO_MOVE)
        taught = player.recorded_moves(variant, block, opening)
        before, after = (strokes_of(block.game, each[rows], aim.scoring) for each in (own, taught))
        differing = Block.from_ranks(block.ranks[rows], game=block.game)
        kinds = _kinds(variant, differing, at, own[rows], theirs[rows])
        gains = aim.worth(after) - aim.worth(before)
        found.append(np.column_stack([rows, at + 1, kinds, gains, before - after]))
        own = taught
    table = pd.DataFrame(np.vstack(found), columns=["row", "number", "kind", "gain", "strokes"])
    return table.assign(first=~table["row"].duplicated(), times=1)


def _kinds(variant: Variant, block: Block, at: Numbers, own: Moves, theirs: Moves) -> Numbers:
    is_past = np.arange(own.shape[1]) < at[:, None]

    def play_of(moves: Moves) -> tuple[Numbers, Numbers, Numbers]:
        """The rank and height of the card played, and the length of the run that it starts."""
        facts = np.empty((len(FACTS), moves.size), np.int16)
        lengths = write_facts(variant, block, moves, facts, 0)
        found = dict(zip(FACTS, facts[:, lengths.cumsum() - lengths + at], strict=True))
        run = np.logical_and.accumulate(is_past | (moves > DRAW), 1).sum(1) - at
        return found["rank"], found["height"], run

    (own_rank, own_height, own_run), (rank, height, run) = play_of(own), play_of(theirs)
    # A run that uncovers hidden cards, or that is the whole game, is a result and not a choice.
    sees_runs = bool(block.game.stock) and not block.game.layout.face_down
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
