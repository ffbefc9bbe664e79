"""Where a baseline chooses otherwise than a player, and what each kind of choice is worth.

Follow the baseline's game. At each move that the player would not make, let the player finish the
game twice: once from its own move, and once from the baseline's. The difference is that choice's
worth. The second game of one choice is the first game of the next, so on every deal the worths
add up exactly to the gap between the two players (the performance difference lemma).
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from golfsim.engines.move_facts import FACTS, write_facts
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.game.deals.block import Block
from golfsim.game.rules import DRAW, Variant
from golfsim.players.player import Player
from golfsim.studies.explaining.habits import Counts, Numbers, counts_of, mean_of, strokes_of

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


def differences(
    player: Player, variant: Variant, block: Block, own: Moves, theirs: Moves
) -> Iterator[pd.DataFrame]:
    """The first choice of each game on which the two differ, then the second, and so on.

    Each has its game's `row`, the move's `number`, its `kind`, and the `wins` and `strokes` that
    the player gains by it.
    """
    game, numbers = variant.game, np.arange(own.shape[1])
    while len(rows := np.flatnonzero((own != theirs).any(axis=1))):
        at = (own[rows] != theirs[rows]).argmax(axis=1)
        opening = theirs.copy()
        opening[rows] = np.where(numbers <= at[:, None], theirs[rows], NO_MOVE)
        taught = player.recorded_moves(variant, block, opening)
        before, after = strokes_of(game, own[rows]), strokes_of(game, taught[rows])
        yield pd.DataFrame(
            {
                "row": rows,
                "number": at + 1,
                "kind": _kinds(variant, block, rows, at, own, theirs),
                "wins": (after == 0).astype(int) - (before == 0),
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
            gains = [ones * (index == 0), ones, found["wins"], found["strokes"]]
            totals[:, found["kind"], found["row"]] += np.array(gains)
        for name, of_kinds in zip(("first", "times", "wins", "strokes"), totals, strict=True):
            for kind, values in enumerate(of_kinds):
                self.counts.setdefault((kind, name), Counter()).update(counts_of(values))
        for first in rounds[:1]:
            self.first_numbers += counts_of(first["number"].to_numpy())
            turning = first[first["wins"] != 0].groupby(["kind", "wins"]).head(_EXAMPLES)
            self._turning.append(turning.assign(deal=deals[turning["row"]]))

    def table(self, cards: int) -> pd.DataFrame:
        """A row for each kind that was met, the most valuable first."""
        rows: list[dict[str, Any]] = []
        for kind, words in enumerate(KINDS):
            first, times, wins, strokes = (
                self.counts[kind, name] for name in ("first", "times", "wins", "strokes")
            )
            if max(times):
                # One game can gain a win several times. Allow for one more than was ever seen.
                worth = mean_of(wins, min(*wins, 0) - 1, max(*wins, 0) + 1)
                saved = mean_of(strokes, min(*strokes, -cards), max(*strokes, cards))
                rows.append(
                    {"kind": words, "deals": times.total()}
                    | mean_of(first, 0, 1).columns("first")
                    | mean_of(times, 0, max(*times, cards)).columns("times")
                    | worth.columns("worth")
                    | saved.columns("strokes_saved")
                )
        rows.sort(key=lambda row: (-row["worth"], -row["strokes_saved"]))
        return pd.DataFrame(rows)

    def examples(self) -> pd.DataFrame:
        """Deals where the first difference alone wins (`gain` 1) or loses (-1) the game."""
        columns = ["kind", "deal", "number", "gain"]
        if not self._turning:
            return pd.DataFrame(columns=columns)
        found = pd.concat(self._turning).groupby(["kind", "wins"]).head(_EXAMPLES)
        found = found.sort_values("kind", kind="stable", ignore_index=True)
        return found.assign(kind=found["kind"].map(KINDS.__getitem__), gain=found["wins"])[columns]
