"""The heuristic: a plug-in that scores one candidate play."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, overload

import numpy as np

from golfsim.common.errors import InputError
from golfsim.compiler.bits import members
from golfsim.compiler.exact.arithmetic import exact
from golfsim.compiler.exact.checked import compile_checked
from golfsim.compiler.jit import with_globals
from golfsim.compiler.records import jitable
from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import Node
from golfsim.engines.lane_view import longest_stock
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.vector_engine import VectorEngine, trace_game
from golfsim.engines.view import Play, View, play_of
from golfsim.engines.viewing import view_of
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.players.back_ends import LANES, SCALAR, Prepared, TracedScore
from golfsim.players.fair import LARGE_SEARCH_SPEED, FairPlayer
from golfsim.players.plugins.function import Limits, PlayerFunction

Score = Callable[..., Any]
VECTOR_SPEED, SCALAR_SPEED = 2e7, 3e5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Heuristic(FairPlayer):
    """A player made by `@heuristic`, or several of them that break each other's ties."""

    decorator = "heuristic"
    back_ends = (LANES, SCALAR)
    needs_draw_any: bool = False

    def then(self, tie_breaker: "Heuristic") -> "Heuristic":
        """This heuristic, with its ties broken by another. A play that either declines is declined.

        >>> import golfsim
        >>> golfsim.load_player("follow-on").then(golfsim.load_player("tallest")).name
        'follow-on+tallest'
        """
        if not isinstance(tie_breaker, Heuristic):
            raise InputError(f"Only heuristics combine, and {tie_breaker!r} is not one.")
        return Heuristic(
            parts=self.parts + tie_breaker.parts,
            label=f"{self.name}+{tie_breaker.name}" if self.label or tie_breaker.label else None,
            needs_draw_any=self.needs_draw_any or tie_breaker.needs_draw_any,
            needs=self.needs + tie_breaker.needs,
        )

    def check(self, variant: Variant) -> None:
        super().check(variant)
        if self.needs_draw_any and variant.must_play:
            raise InputError(
                f"The player {self.name!r} draws when it could play, which `stuck` forbids. "
                "Run it with the draw rule `any` only."
            )

    @property
    def speed(self) -> float:
        return self.speed_in(Variant())

    def speed_in(self, variant: Variant) -> float:
        if isinstance(LANES.prepare(self.pin(), variant), Prepared):
            return VECTOR_SPEED
        return LARGE_SEARCH_SPEED if self._searches_many_runs(variant) else SCALAR_SPEED

    def chooser(self, variant: Variant) -> Callable[[View], int]:
        def choose(view: View) -> int:
            ranked = [
                ([(score is not None, score or 0) for score in scores], -column)
                for column, scores in self._scores(view).items()
                if view.must_play or not view.has_draw or all(x is not None for x in scores)
            ]
            return -max(ranked)[1] if ranked else DRAW

        return choose

    def weigh(self, position: Position, variant: Variant) -> tuple[int, dict[int, Any]]:
        move, scores = super().weigh(position, variant)[0], self._scores(view_of(position, variant))
        return move, {column: each if each[1:] else each[0] for column, each in scores.items()}

    def _scores(self, view: View) -> dict[int, tuple[Any, ...]]:
        return {
            play.column: tuple(
                _checked(part.function(play, *part.arguments)) for part in self.parts
            )
            for play in map(partial(play_of, view), view.plays())
        }

    def traced_as(self, variant: Variant) -> Variant:
        return Variant(game=longest_stock(variant.game))  # The rules are inputs too.

    def trace(
        self, variant: Variant, scores: list[TracedScore], parameters: list[Node | int]
    ) -> LaneLoop:
        return trace_game(variant.game, scores, [x for x in parameters if isinstance(x, Node)])

    def play_in_lanes(self, loop: LaneLoop, variant: Variant, inputs: Sequence[Any]) -> Any:
        return VectorEngine(loop, variant, inputs, self.python_engine(variant).outcome).play

    def compile(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        rank = _no_more_scores
        for part in reversed(self.parts):
            score = compile_checked(part.function)
            rank = jitable(with_globals(_rank, _score_play=score, _rank_by_rest=rank))
        choose = jitable(with_globals(_choose_best, _rank_by_rest=rank))
        return ScalarEngine(choose, self.arguments(variant), variant, cache_key)

    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        return (self.values,)


def _checked(score: Any) -> Any:
    if score is not None and (not isinstance(score, Real | np.bool_) or score != score):
        raise ValueError(f"a score must be a number, or None to decline the play, not {score!r}")
    return score


# Templates for the compiled twin of `Heuristic.chooser`. `with_globals` binds these names.
_score_play: Any = None
_rank_by_rest: Any = None


@jitable
def _no_more_scores(play: Play, arguments: Any) -> Any:
    return True, (0,)


def _rank(play: Play, arguments: Any) -> Any:
    """Whether no score declines the play, and a tuple by which plays sort."""
    score = _score_play(play, *arguments[0])
    accepted, rest = _rank_by_rest(play, arguments[1:])
    value = 0 if score is None else exact(score + 0)
    return accepted and score is not None, (int(score is not None), value) + rest  # noqa: RUF005


def _choose_best(view: View, arguments: Any) -> int:
    best_column, best_rank = DRAW, None
    for column in members(view.packed_plays):
        play = play_of(view, column)
        accepted, rank = _rank_by_rest(play, arguments)
        if (accepted or not play.can_draw) and (best_rank is None or rank > best_rank):
            best_column, best_rank = column, rank
    return best_column


@overload
def heuristic(function: Score, /) -> Heuristic: ...
@overload
def heuristic(*, limits: Limits | None = None) -> Callable[[Score], Heuristic]: ...
def heuristic(function: Any = None, /, *, limits: Limits | None = None) -> Any:
    """Make a player of a function that scores a `Play`. The highest is played, ties to the left.

    Return None to decline a play; if all are declined, the player draws. Where it may not draw,
    None is merely the lowest score. Further arguments with defaults are the player's parameters,
    and `limits` gives the range of any of them.

    >>> @heuristic
    ... def dig(play, bonus=2):
    ...     return play.height + bonus * play.fits(play.beneath(), on=play.rank)
    >>> dig(bonus=3).name
    'dig(bonus=3)'
    """

    def decorate(function: Score) -> Heuristic:
        return Heuristic(parts=(PlayerFunction.of(function, 1, limits, version=None),))

    return decorate if function is None else decorate(function)


def built_in_heuristic(
    *,
    version: int,
    limits: Limits | None = None,
    needs_draw_any: bool = False,
    needs: Sequence[str] = (),
) -> Callable[[Score], Heuristic]:
    """`@heuristic` for golfsim's own. Raise `version` whenever the play changes."""

    def decorate(function: Score) -> Heuristic:
        part = PlayerFunction.of(function, 1, limits, version)
        return Heuristic(parts=(part,), needs_draw_any=needs_draw_any, needs=tuple(needs))

    return decorate
