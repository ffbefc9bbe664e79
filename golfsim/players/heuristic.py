"""The heuristic: a plug-in that scores one candidate play."""

from collections.abc import Callable
from numbers import Real
from typing import Any, overload

import numpy as np

from golfsim.common.errors import InputError
from golfsim.compiler.bits import members
from golfsim.compiler.exact.arithmetic import exact
from golfsim.compiler.exact.checked import compile_checked
from golfsim.compiler.jit import with_globals
from golfsim.compiler.records import jitable
from golfsim.engines.python_engine import Choose
from golfsim.engines.scalar_engine import ScalarEngine
from golfsim.engines.view import Play, View, play_of
from golfsim.game.rules import DRAW, Variant
from golfsim.players.back_ends import LANES, SCALAR
from golfsim.players.fair import LARGE_SEARCH_SPEED, FairPlayer
from golfsim.players.plugins.function import Limits, PlayerFunction

Score = Callable[..., Any]
VECTOR_SPEED, SCALAR_SPEED = 2e7, 3e5


class Heuristic(FairPlayer):
    """A player made by `@heuristic`, or several of them that break each other's ties."""

    decorator = "heuristic"
    back_ends = (LANES, SCALAR)

    def then(self, tie_breaker: "Heuristic") -> "Heuristic":
        """This heuristic, with its ties broken by another. A play that either declines is declined.

        >>> import golfsim
        >>> golfsim.load_player("follow-on").then(golfsim.load_player("tallest")).name
        'follow-on+tallest'
        """
        if not isinstance(tie_breaker, Heuristic):
            raise InputError(f"Only heuristics combine, and {tie_breaker!r} is not one.")
        label = f"{self.name}+{tie_breaker.name}" if self.label or tie_breaker.label else None
        parts, needs = self.parts + tie_breaker.parts, [*self.needs, *tie_breaker.needs]
        return Heuristic(parts=parts, label=label, needs=needs)

    def speed_in(self, variant: Variant) -> float:
        if not isinstance(LANES.prepare(self.pin(), variant), str):
            return VECTOR_SPEED
        return LARGE_SEARCH_SPEED if self._searches_many_runs(variant.game) else SCALAR_SPEED

    def chooser(self, variant: Variant) -> Choose:
        def choose(view: View) -> int:
            ranked = [
                ([(score is not None, score or 0) for score in scores], -column)
                for column, scores in self._scores(view).items()
                if view.must_play or not view.has_draw or all(x is not None for x in scores)
            ]
            return -max(ranked)[1] if ranked else DRAW

        return choose

    def scores(self, view: View) -> dict[int, Any]:
        return {at: each if each[1:] else each[0] for at, each in self._scores(view).items()}

    def _scores(self, view: View) -> dict[int, tuple[Any, ...]]:
        plays = (play_of(view, column) for column in view.plays())
        return {play.column: tuple(_score(part, play) for part in self.parts) for play in plays}

    def compile(self, variant: Variant, cache_key: str | None) -> ScalarEngine:
        rank = _no_more_scores
        for part in reversed(self.parts):
            score = compile_checked(part.function)
            rank = jitable(with_globals(_rank, _score_play=score, _rank_by_rest=rank))
        choose = jitable(with_globals(_choose_best, _rank_by_rest=rank))
        return ScalarEngine.of(choose, self.arguments(variant), variant, cache_key)

    def arguments(self, variant: Variant) -> tuple[Any, ...]:
        return (self.values,)


def _score(part: PlayerFunction, play: Play) -> Any:
    score = part.function(play, *part.arguments)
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
    make = Heuristic.maker(limits)
    return make if function is None else make(function)
