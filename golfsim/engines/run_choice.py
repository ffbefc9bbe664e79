"""Choose runs by the scores of their ends, as an evaluator does.

On a 6, with columns 4 5 and 7, the runs are none, 5, 7 and 5 4. The end of each is scored, and the
best run is played out, and then a draw. Of equals, the one that leaves the fewest cards is best.

The search is compiled once for each kind of game. It calls a scorer by its address, with a table
of up to `WIDTH` ends, each a column of a view's words. A new evaluator compiles only its scorer.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numba import typeof, types
from numpy.typing import NDArray

from golfsim.compiler.cache import code_digest, short_digest
from golfsim.compiler.calls import (
    address_of,
    call_at,
    column_of,
    column_reader,
    leaves,
    write_column,
)
from golfsim.compiler.exact.arithmetic import exact
from golfsim.compiler.exact.checked import compile_checked
from golfsim.compiler.jit import compiled_once, specialised
from golfsim.compiler.nibbles import PER_WORD
from golfsim.compiler.numba_internals import unrolling_loops
from golfsim.compiler.records import jitable
from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import NotVectorisable
from golfsim.compiler.tracer.reals import Real, select_real
from golfsim.compiler.tracer.symbols import NEVER, Symbol, pick, select, symbol, variable, within
from golfsim.compiler.vector import store
from golfsim.engines.lane_view import LaneView, barred_marks, look_up, most_of_a_rank
from golfsim.engines.python_engine import NO_MOVE
from golfsim.engines.run_search import (
    CARDS_LEFT,
    MOST_SCORED,
    Runs,
    end_of,
    guided_runs,
    longest_row,
    new_plan,
    new_runs,
    next_planned,
    plain_runs,
    search_runs,
    solved_move,
    start_plan,
)
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import View
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import NO_CARD, UNKNOWN
from golfsim.game.rule_tables import tables_of
from golfsim.game.rules import DRAW, Variant

WIDTH = 16
_SCORER = types.int64[:, ::1], types.intp, types.int64[:, ::1], types.float64[::1]


class Scoring(NamedTuple):
    """A scorer takes `ends`, how many there are, and `numbers`. It writes `scores`, or NaN."""

    ends: NDArray[np.int64]  # In each column, an `ending`.
    numbers: NDArray[np.int64]  # A column: the runs' start, the cards set aside, the parameters.
    scores: NDArray[np.float64]
    rows: NDArray[np.int64]  # Of the ends, in their table of runs.
    runs: Runs
    plan: NDArray[np.int64]

    @classmethod
    def of(cls, variant: Variant, values: tuple[Any, ...]) -> "Scoring":
        start = opening_view(variant)
        ends = np.zeros((len([*leaves(ending(start))]), WIDTH), np.int64)
        numbers = column_of((start, tables_of(variant).set_aside, values))
        scores, rows = np.empty(WIDTH), np.empty(WIDTH, np.int64)
        return cls(ends, numbers, scores, rows, new_runs(start), new_plan(variant.game))


@jitable
def ending(end: View) -> tuple[Any, ...]:
    """All that differs among the ends of runs from one start, as `View._ending` takes it."""
    facts = end.foundation, end.cards_left, end.packed_in_columns
    return facts, end.packed_left, end.packed_exposed


def run_engine(scorer: Any, variant: Variant) -> ScalarEngine:
    """Compile a scorer, or raise whatever numba does. The engine's argument is a `Scoring`."""
    with unrolling_loops():
        address = address_of(scorer, _SCORER)
    key = short_digest(code_digest(best_run), typeof(opening_view(variant)))
    example = Scoring.of(variant, ()), address
    search = compiled_once(key, partial(ScalarEngine.of, _next_move, example, variant, key))
    return ScalarEngine(search.kernel, scorer, (address,))


def best_run(view: View, scores: Callable[[list[View]], Sequence[Any]]) -> tuple[int, ...]:
    """The next moves, in plain Python: a run, and a draw if the game goes on."""
    if not view.has_play():
        return (DRAW,)
    if not (runs := plain_runs(view)):
        if (move := solved_move(view)) != DRAW:
            return (move,)
        runs = plain_runs(view, scores=scores)
    longest = min(runs, key=lambda end: (end.cards_left, -len(runs[end])))
    ends = [end for end in runs if end.can_draw()]
    if not longest.cards_left or not ends:
        return runs[longest]
    scored = zip(scores(ends), ends, strict=True)
    return (*runs[max(scored, key=lambda pair: (pair[0], -pair[1].cards_left))[1]], DRAW)


@jitable
def _score(scoring: Scoring, scorer: int, count: int) -> None:
    call_at(scorer, (scoring.ends, count + 0, scoring.numbers, scoring.scores))
    for index in range(count):
        if np.isnan(scoring.scores[index]):
            raise ValueError("only plain Python can tell this score")


@jitable
def _guide(end: View, context: tuple[Scoring, int]) -> float:
    write_column(context[0].ends, 0, ending(end))
    _score(context[0], context[1], 1)
    return context[0].scores[0]


@jitable
def _best_row(view: View, runs: Runs, count: int, scoring: Scoring, scorer: int) -> int:
    """Of the runs after which a draw is allowed, or -1 if there is none."""
    best, highest, fewest, asked = -1, -np.inf, view.cards_left + 1, 0
    for row in range(count):
        end = end_of(view, runs, row)
        write_column(scoring.ends, asked, ending(end))
        scoring.rows[asked] = row
        asked += end.can_draw()
        if asked == WIDTH or (asked and row == count - 1):
            _score(scoring, scorer, asked)
            for index in range(asked):
                value, left = scoring.scores[index], runs[scoring.rows[index], CARDS_LEFT]
                if (value > highest) | (value == highest) & (left < fewest):
                    best, highest, fewest = scoring.rows[index], value, left
            asked = 0
    return best


@jitable
def _next_move(view: View, scoring: Scoring, scorer: int) -> int:
    """The twin of `best_run`."""
    move = next_planned(scoring.plan, view)
    if move != NO_MOVE:
        return move
    if not view.has_play():
        return DRAW
    write_column(scoring.numbers, 0, view)
    runs, count = search_runs(view, False, MOST_SCORED, scoring.runs)
    if view.packed_tables.is_large and not count:
        move = solved_move(view)
        if move != DRAW:
            return move
        runs, count = guided_runs(view, False, _guide, (scoring, scorer))
    longest = longest_row(runs, count)
    best = _best_row(view, runs, count, scoring, scorer) if runs[longest, CARDS_LEFT] else -1
    return start_plan(scoring.plan, view, runs, longest if best < 0 else best)


class _EndView(LaneView):
    """Its face-down cards are `UNKNOWN`, and its counts are already those that a person has."""

    @cached_property
    def _exposed(self) -> list[Symbol]:
        tops, last = (cards[0] for cards in self.cards), self.game.ranks[-1]
        hidden = zip(self._covered, tops, strict=True)
        return [within(select(x | (top > last), NO_CARD, top), 0, last) for x, top in hidden]

    def _counted(self, operation: str, by_rank: list[Symbol], rank: Any) -> Symbol:
        return look_up([0, *by_rank], rank)


def _nibble(row: Any, index: int, most: int) -> Symbol:
    word, place = divmod(index, PER_WORD)
    four = row[word] >> 16 * (place // 4) & 0xFFFF  # To narrow lanes is costly, so four share it.
    return within(four >> 4 * (place % 4) & 15, 0, most)


def _unpacked(words: Any, variant: Variant, set_aside: Symbol) -> LaneView:
    """From a `View` whose every word is a variable."""
    game, most = variant.game, most_of_a_rank(variant.game)
    last = UNKNOWN if game.layout.face_down else game.ranks[-1]
    sizes = [_nibble(words.packed_sizes, *each) for each in enumerate(game.layout.sizes)]

    def pile(place: int, size: Symbol) -> list[Symbol]:
        top = _nibble(words.packed_exposed, place, last)
        if game.layout.overlaps:
            return [select(top, top, size * _nibble(words.packed_cards, place, last))]
        cards = [_nibble([words.packed_cards[place]], h, last) for h in range(1, size.high + 1)]
        depths = range(1, size.high)
        return [top, *(pick(size, [NO_CARD] * (1 + depth) + cards[:-depth]) for depth in depths)]

    return _EndView(
        game,
        foundation=within(words.foundation, NO_CARD, game.ranks[-1]),
        cards_left=within(words.cards_left, 0, game.layout.cards),
        stock_left=within(words.stock_left, 0, game.stock + 1),
        must_play=symbol(variant.must_play),
        set_aside=set_aside,
        cards=[pile(*each) for each in enumerate(sizes)],
        sizes=sizes,
        in_tableau=[_nibble([words.packed_in_columns], rank, most) for rank in game.ranks],
        undealt=[_nibble([words.packed_unseen], rank, most) for rank in game.ranks],
        barred=list(map(symbol, barred_marks(variant))),
        key=within(words.packed_key, 0, 2**32 - 1),
    )


def trace_scorer(variant: Variant, scores: Sequence[Any], parameters: Sequence[Any]) -> LaneLoop:
    """It gives NaN where Python might raise. Raises `NotVectorisable` if lanes cannot score."""
    if variant.game.pairs:
        raise NotVectorisable("lanes do not score the positions of a game of pairs")
    numbers = count()

    def variables(value: Any, uniform: bool) -> Any:
        if isinstance(value, tuple):
            return tuple(variables(each, uniform) for each in value)
        return variable(f"word {next(numbers)}", 0, 16**PER_WORD - 1, uniform=uniform)

    opening = opening_view(variant)
    start, end = View(*variables(opening, True)), variables(ending(opening), False)
    set_aside = variable("set aside", 0, variant.game.stock, uniform=True)
    value, is_none, fails = scores[0](_unpacked(start._ending(*end), variant, set_aside))
    shared = [*leaves(start), set_aside, *parameters]
    wholes = [each if isinstance(each, Symbol) else NEVER for each in shared]
    floats = [each if isinstance(each, Real) else NEVER for each in shared]
    inputs = [list(leaves(end)), wholes, floats]
    return LaneLoop(inputs, [], NEVER, [select_real(fails | is_none, math.nan, value)])


# `specialised` binds these to each evaluator's own.
_in_lanes: Any = None
_evaluate: Any = None
_read_ending: Any = None
_read_numbers: Any = None


def _score_together(ends: Any, count: int, numbers: Any, scores: Any) -> None:
    store(scores, 0, _in_lanes(((ends, numbers, numbers),))[0])  # Whole numbers, then floats.


def lane_scorer(loop: LaneLoop) -> Any:
    build = partial(specialised, _score_together, loop.digest)
    return compiled_once(loop.digest, lambda: build(_in_lanes=loop.function(WIDTH)))


def _score_each(ends: Any, count: int, numbers: Any, scores: Any) -> None:
    start, _, values = _read_numbers(numbers, 0)
    for index in range(count):
        end = start._ending(*_read_ending(ends, index))
        scores[index] = exact(_evaluate(end, *values) + 0.0)


def scalar_scorer(function: Any, values: Any, variant: Variant, key: str | None) -> Any:
    """The scorer of an evaluator that cannot be traced, for values of these types."""
    start = opening_view(variant)
    return specialised(
        _score_each,
        key,
        _evaluate=compile_checked(function),
        _read_ending=column_reader(typeof(ending(start))),
        _read_numbers=column_reader(typeof((start, 0, values))),
    )
