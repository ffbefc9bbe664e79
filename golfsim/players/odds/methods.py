"""How the worth of each move under the best fair play is found: exactly, or else between bounds.

The bounds come from sampled deals of the unseen cards. The floor is what quick fair players get
when they finish the game after each move. The ceiling is what perfect play gets, which sees every
card. The best fair play lies between them.
"""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, reduce
from math import ceil, isnan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.statistics.intervals import Estimate, critical_value, mean_interval, shortfall
from golfsim.common.threads import Pool
from golfsim.compiler.nibbles import Words
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.run_search import fewest_strokes
from golfsim.engines.view import View
from golfsim.engines.viewing import whole_moves
from golfsim.game.cards import ACE, JOKER, UNKNOWN
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import WIN, Objective
from golfsim.players.built_in.basic import caddie, tallest
from golfsim.players.built_in.expert import expert
from golfsim.players.built_in.perfect import perfect, winnable
from golfsim.players.fair import FairPlayer
from golfsim.players.learned.network import payoff_of
from golfsim.players.learned.player import Learned
from golfsim.players.learned.search import Memo, exact_value, new_memo
from golfsim.players.player import Player
from golfsim.solver.general.tables import deal_of
from golfsim.solver.memory import TooHard, memory_cap
from golfsim.solver.solve import scores_like

# Exactly, where that is affordable.

Values = dict[int, float]

MOST_HIDDEN, MOST_STEPS = 20, 10_000_000
"""A search is tried with this many cards in the stock or face down, for about a second."""

_MOST_HIDDEN_IN_PAIRS = 6  # There, each order of them ends in a call of the solver.
_MEMO_SLOTS = 2**21
_lock = threading.Lock()
_golf_known: dict[tuple[Position, Variant, Hashable], Values] = {}


def searched_values(view: View, objective: Objective) -> dict[tuple[int, ...], float] | None:
    """In any game, or None if it would take too long. Later positions of a deal reuse the work."""
    hidden = view._hidden_cards()
    if hidden > (_MOST_HIDDEN_IN_PAIRS if view.packed_tables.pairs else MOST_HIDDEN):
        return None
    payoff = payoff_of(objective, view.packed_tables.variant.game, tie_break=0)
    draw, sign = (DRAW,), objective.sign
    ends = {
        m: view if m == draw else reduce(lambda at, p: at.after(p), m, view)
        for m in whole_moves(view)
    }
    if not hidden:
        ends |= {draw: view._drawn(UNKNOWN)} if draw in ends else {}
        left = {move: fewest_strokes(end, payoff.ranks_losses) for move, end in ends.items()}
        return {move: float(objective.value(cards)) for move, cards in left.items()}
    with _lock:
        memo = _memo(view.packed_tables.variant, objective, view.packed_cards)
        memo.steps_left[0] = MOST_STEPS
        found = {move: exact_value(memo, payoff, 1, ends[move], move == draw) for move in ends}
    return None if any(map(isnan, found.values())) else {m: sign * v + 0 for m, v in found.items()}


@lru_cache(maxsize=1)
def _memo(variant: Variant, objective: Objective, cards: Words) -> Memo:
    return new_memo(variant, _MEMO_SLOTS)


def remembered_values(
    line: Sequence[Position],
    variant: Variant,
    question: Hashable,
    solve: Callable[[list[Position]], list[Values]],
) -> list[Values]:
    """For Golf's sweeps, which keep no table: ask also about all that may be asked next."""
    with _lock:
        if any((each, variant, question) not in _golf_known for each in line):
            asked = list(dict.fromkeys([*line, *_nearby(line[-1], variant, draws=1)]))
            found = zip(asked, solve(asked), strict=True)
            _golf_known.clear()
            _golf_known.update({(each, variant, question): values for each, values in found})
        return [_golf_known[each, variant, question] for each in line]


def _nearby(position: Position, variant: Variant, draws: int) -> Iterator[Position]:
    """The positions that plays and a few draws lead to, but no more than are quickly listed."""
    waiting, met = [(position, draws)], {position}
    for here, left in waiting:
        yield here
        moves = here.legal_moves(variant) if len(waiting) < 500 else []
        later = [(here.after(move, variant), left) for move in moves if move != DRAW]
        for at in range(len(here.stock) if left and DRAW in moves else 0):
            stock = here.stock[:at] + here.stock[at + 1 :]
            later.append((replace(here, foundation=here.stock[at], stock=stock), left - 1))
        waiting += [each for each in later if each[0] not in met]
        met.update(each[0] for each in later)


# Between bounds.

Deals = NDArray[np.int8]
"""Rows for `dealt_world`: the layout, then the stock's hidden cards, then the other unseen ones."""
Marks = NDArray[np.bool_]

_SHARE_SECONDS = 0.25  # Of games, for a thread at a time.
_SURE = critical_value(0.999)  # That a move is worse: a game has dozens, and each has rivals.
_SOLVING_SECONDS, _FEWEST_SOLVED, _MOST_SOLVED = 0.2, 20, 1000
_SOLVING_BYTES = 2**23  # A solver fills this in about a tenth of a second, and then gives up.


class Line(NamedTuple):
    """A whole move, and the player who finishes the game after it."""

    move: tuple[int, ...]
    player: FairPlayer


class Scale(NamedTuple):
    """How games count: by an objective, with at most `cards` left."""

    objective: Objective
    cards: int

    @property
    def most(self) -> int:
        return 1 if self.objective.is_chance else self.objective.value(self.cards)

    def results(self, strokes: NDArray[np.int8]) -> NDArray[np.int64]:
        return self.objective.value(strokes.astype(np.int64))

    def mean(self, results: NDArray[np.int64], confidence: float = 0.95) -> Estimate:
        counts = np.bincount(results, minlength=self.most + 1)
        return mean_interval(range(self.most + 1), counts, confidence)

    def is_surely_worse(self, results: NDArray[np.int64], best: NDArray[np.int64]) -> bool:
        leads = self.objective.sign * (best - results)
        counts = np.bincount(self.most - leads, minlength=2 * self.most + 1).astype(float)
        return shortfall(np.arange(-self.most, self.most + 1.0), counts) > _SURE


class Floor(NamedTuple):
    """What a whole move is worth in the hands of the player who does best after it."""

    estimate: Estimate
    player: str
    is_worse: bool  # Surely, than the best move.


def strongest(variant: Variant, named: Player | None, objective: Objective = WIN) -> FairPlayer:
    """Of those quick enough to play thousands of games while someone waits."""
    own = [expert.using(named.trained)] if isinstance(named, Learned) and named.trained else []
    learned = (each(objective=objective) for each in (*own, expert))
    return next(each for each in (*learned, caddie, tallest) if each.plays(variant))


def finishers(variant: Variant, named: Player | None, objective: Objective) -> list[FairPlayer]:
    """Who plays the samples. A short training may be weaker than no training."""
    players = [strongest(variant, named, objective), strongest(variant, None, objective), tallest]
    return list({each.name: each for each in players}.values())


def sampled_deals(view: View, count: int) -> Deals:
    """The unseen cards, shuffled into the hidden places. A view always gives the same rows."""
    game = view.packed_tables.variant.game
    row, hidden = np.zeros(game.stock_start, np.int8), []
    for place, start in enumerate(game.layout.starts):
        for depth in range(size := view.size(place)):
            row[start + size - 1 - depth] = view.card(place, depth)
            hidden += [] if view.card(place, depth) else [start + size - 1 - depth]
    unseen = [rank for rank in range(ACE, JOKER + 1) for _ in range(view.unseen(rank))]
    chance = np.random.default_rng([view.packed_unseen, view.foundation, *view.packed_sizes])
    shuffled = chance.permuted(np.tile(np.array(unseen, np.int8), (count, 1)), axis=1)
    deals = np.hstack([np.tile(row, (count, 1)), shuffled[:, len(hidden) :]])
    deals[:, hidden] = shuffled[:, : len(hidden)]
    return deals


def played_out(
    view: View,
    players: Sequence[FairPlayer],
    deals: Deals,
    pool: Pool,
    progress: Callable[[float], object],
) -> dict[Line, NDArray[np.int8]]:
    """The strokes of each deal, after each whole move, in each player's hands."""
    variant = view.packed_tables.variant
    engines = {player: player.engine_from(view) for player in players}
    shares = {x: ceil(len(deals) / (_SHARE_SECONDS * x.speed_in(variant))) for x in players}

    def play(line: Line, ranks: Deals) -> NDArray[np.int8]:
        record = np.full((len(ranks), variant.game.most_moves + 1), NO_MOVE, np.int8)
        record[:, : len(line.move)] = line.move
        return engines[line.player](ranks, record).strokes

    lines = [Line(move, player) for move in whole_moves(view) for player in engines]
    work = [pool.submit(play, x, y) for x in lines for y in np.array_split(deals, shares[x.player])]
    for done, each in enumerate(work, start=1):
        each.result()
        progress(done / len(work))
    strokes = np.concatenate([each.result() for each in work]).reshape(len(lines), len(deals))
    return dict(zip(lines, strokes, strict=True))


def floors(
    strokes: dict[Line, NDArray[np.int8]], scale: Scale
) -> tuple[dict[tuple[int, ...], Floor], bool]:
    """Each whole move's floor, and whether a learned player is among those who do best.

    The highest of several close results is partly the luckiest. So the lines that may be the best
    share the 5% that an interval may miss, and all of theirs hold at once.
    """
    results = {line: scale.results(each) for line, each in strokes.items()}
    ranked = sorted(results, key=lambda line: -scale.objective.sign * results[line].sum())
    close = [x for x in ranked if not scale.is_surely_worse(results[x], results[ranked[0]])]
    rivals = len({results[line].tobytes() for line in close})
    found: dict[tuple[int, ...], Floor] = {}
    for line in ranked:
        if line.move not in found:
            estimate = scale.mean(results[line], 1 - 0.05 / (rivals if line in close else 1))
            found[line.move] = Floor(estimate, line.player.name, line not in close)
    return found, any(isinstance(line.player, Learned) for line in close)


def perfect_play(
    position: Position, variant: Variant, deals: Deals, won: Marks, scale: Scale, pool: Pool
) -> tuple[Estimate, int]:
    """Its mean on the first few deals, and how many those were: fewer where solving is slow.

    The deals that some player has `won` need no solving.
    """
    solver = winnable if scale.objective is WIN else perfect
    affordable = max(int(_SOLVING_SECONDS * solver.speed_in(variant)), _FEWEST_SOLVED)
    deals = deals[: min(affordable, _MOST_SOLVED)]
    game, rows = position.game, np.tile(deal_of(position), (len(deals), 1))
    hidden = len(position.stock) - position.stock_seen
    rows[:, : game.layout.cards] = deals[:, : game.layout.cards]
    rows[:, rows.shape[1] - hidden :] = deals[:, game.stock_start :][:, :hidden]

    def solved(some: Deals, wins_only: bool) -> list[int]:
        with memory_cap(_SOLVING_BYTES), suppress(TooHard):
            return scores_like(position, some, variant, wins_only).clip(0).tolist()
        if len(some) == 1:
            return [0 if wins_only else 1]  # What is unproved counts as the best.
        return [each for row in some for each in solved(row[None], wins_only)]

    def strokes(some: Deals) -> NDArray[np.int8]:
        found = np.array(solved(some, wins_only=True), np.int8)  # Far quicker than the best score.
        if solver is perfect and found.any():
            found[found > 0] = solved(some[found > 0], wins_only=False)
        return found

    found, in_doubt = np.zeros(len(rows), np.int8), ~won[: len(rows)]
    if in_doubt.any():
        shares = np.array_split(rows[in_doubt], ceil(_FEWEST_SOLVED * in_doubt.sum() / affordable))
        found[in_doubt] = np.concatenate(list(pool.map(strokes, shares)))
    return scale.mean(scale.results(found)), len(deals)
