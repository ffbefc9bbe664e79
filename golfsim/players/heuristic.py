"""The heuristic: a plug-in that scores one candidate play."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, overload

import numpy as np

from golfsim.engines.play import Play, play_of
from golfsim.engines.vector_engine import compile_game, trace_game
from golfsim.engines.view import View
from golfsim.errors import InputError
from golfsim.game.games import GOLF, Game
from golfsim.game.rules import DRAW, Variant
from golfsim.kernels.jit import compiled_once, inlined, rebound
from golfsim.kernels.subsets import members
from golfsim.players.fair import Compiled, FairPlayer
from golfsim.plugins.exact.arithmetic import exact
from golfsim.plugins.exact.checked import compile_checked
from golfsim.plugins.exact.obstacles import obstacle_to_lanes
from golfsim.plugins.function import Limits, PlayerFunction
from golfsim.plugins.survey import Survey
from golfsim.tracer.lanes import LaneLoop
from golfsim.tracer.symbols import NotVectorisable

Score = Callable[..., Any]
VECTOR_SPEED, SCALAR_SPEED = 2e7, 3e5

NEEDS: dict[str, Callable[[Game], bool]] = {
    "a stock": lambda game: game.stock > 0,
    "face-up columns": lambda game: max(game.layout.sizes) > 1 and not game.layout.face_down,
    "columns of five": lambda game: max(game.layout.sizes) == 5,
}
"""What a built-in tip may be about, and whether a game has it."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Heuristic(FairPlayer):
    """A player made by `@heuristic`, or several of them that break each other's ties."""

    decorator = "heuristic"
    needs_draw_any: bool = False
    needs: tuple[str, ...] = ()  # Of `NEEDS`.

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
        for need in self.needs:
            if not NEEDS[need](variant.game):
                raise InputError(
                    f"The player {self.name!r} has no meaning in {variant.game}, since it needs "
                    f"{need}. Try tallest or longest-run, which play every game."
                )
        if self.needs_draw_any and variant.must_play:
            raise InputError(
                f"The player {self.name!r} draws when it could play, which `stuck` forbids. "
                "Run it with the draw rule `any` only."
            )

    @property
    def speed(self) -> float:
        return VECTOR_SPEED if isinstance(self._traced(), LaneLoop) else SCALAR_SPEED

    def chooser(self, variant: Variant) -> Callable[[View], int]:
        def choose(view: View) -> int:
            ranked = []
            for column in view.plays():
                play = play_of(view, column)
                scores = [_checked(part.function(play, *part.arguments)) for part in self.parts]
                if not play.can_draw or all(score is not None for score in scores):
                    ranked.append(([(score is not None, score or 0) for score in scores], -column))
            return -max(ranked)[1] if ranked else DRAW

        return choose

    def _traced(self) -> LaneLoop | str:
        """The game in lanes, or the reason that it cannot be."""

        def trace() -> LaneLoop | str:
            if obstacle := self._obstacle(obstacle_to_lanes):
                return obstacle
            with self._keeping_no_state():
                try:
                    return trace_game([partial(_score, part) for part in self.parts])
                except NotVectorisable as reason:
                    return str(reason)
                except RecursionError:
                    return "its arithmetic is too long"

        return compiled_once(f"traced {self.identity}", trace)

    def _in_lanes(self, variant: Variant) -> Compiled | str:
        loop = self._traced() if variant.game == GOLF else "lanes play only standard Golf"
        if isinstance(loop, str):
            return loop
        play = compiled_once(loop.digest, partial(compile_game, loop))
        return Compiled(loop.digest, partial(play, variant))

    def _compiled_chooser(self) -> Any:
        rank = inlined(_no_more_scores)
        for part in reversed(self.parts):
            score = compile_checked(part.function, Survey(part.function).uses_numpy)
            rank = inlined(rebound(_rank, _score_play=score, _rank_by_rest=rank))
        return inlined(rebound(_choose_best, _rank_by_rest=rank))

    def _arguments(self, variant: Variant) -> tuple[Any, ...]:
        return (self._values,)


def _score(part: PlayerFunction, play: Play) -> Any:
    return part.function(play, *part.arguments)


def _checked(score: Any) -> Any:
    if score is not None and (not isinstance(score, Real | np.bool_) or score != score):
        raise ValueError(f"a score must be a number, or None to decline the play, not {score!r}")
    return score


# Templates for the compiled twin of `Heuristic.chooser`. `rebound` gives these names a meaning.
_score_play: Any = None
_rank_by_rest: Any = None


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
    *, version: int, limits: Limits | None = None, needs_draw_any: bool = False, needs: str = ""
) -> Callable[[Score], Heuristic]:
    """`@heuristic` for golfsim's own. Raise `version` whenever the play changes."""

    def decorate(function: Score) -> Heuristic:
        part = PlayerFunction.of(function, 1, limits, version)
        return Heuristic(
            parts=(part,), needs_draw_any=needs_draw_any, needs=(needs,) if needs else ()
        )

    return decorate
