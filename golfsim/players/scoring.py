"""What heuristics and evaluators share: their scores can be traced, and worked out in lanes."""

import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from itertools import islice, starmap
from typing import Any

from golfsim.compiler.cache import code_digest, read_note, write_note
from golfsim.compiler.exact.unsupported import why_not_in_lanes
from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import Node, NotVectorisable
from golfsim.compiler.tracer.tracing import (
    MAX_WORK,
    UNLIMITED,
    Budget,
    Number,
    Range,
    Traced,
    is_input,
    ranges_to_try,
    stand_in,
    trace,
)
from golfsim.engines.lane_view import longest_stock, serves
from golfsim.game.rules import Variant
from golfsim.players.fair import Compiled, FairPlayer
from golfsim.players.plugins.function import PlayerFunction

TracedScore = Callable[[Any], Traced]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ScoringPlayer(FairPlayer):
    """A player made of functions that give numbers."""

    @abstractmethod
    def _trace(
        self, variant: Variant, scores: list[TracedScore], parameters: list[Node | int]
    ) -> LaneLoop:
        """Raises `NotVectorisable` if a score cannot be worked out in lanes."""

    @abstractmethod
    def _lane_play(self, loop: LaneLoop, variant: Variant, inputs: Sequence[Any]) -> Any:
        """A function from a block to its outcomes. `inputs` are the parameters that it reads."""

    def _traced_as(self, variant: Variant) -> Variant:
        """The variant whose trace serves this one."""
        return variant.in_game(longest_stock(variant.game))

    def _in_lanes(self, variant: Variant) -> Compiled | str:
        if not serves(variant):
            return "lanes cannot play these rules"
        numbers = [number for part in self.parts for number in _numbers(part)]
        budget, traced_as = Budget(), self._traced_as(variant)
        for ranges in ranges_to_try(numbers):
            build = partial(self._traced, traced_as, ranges, budget)
            loop = self._remembered(("traced", traced_as, ranges), build)
            if isinstance(loop, LaneLoop):
                pairs = zip(numbers, ranges, strict=True)
                inputs = [each.value for each, ends in pairs if is_input(ends)]
                return Compiled(loop.digest, self._lane_play(loop, variant, inputs))
        return str(loop)

    def _traced(
        self, variant: Variant, ranges: tuple[Range, ...], budget: Budget
    ) -> LaneLoop | str:
        """The scores in lanes, or the reason that they cannot be."""
        code = self.code_identities, code_digest(type(self)), sys.version
        key = repr((code, astuple(variant), ranges))
        if obstacle := self._obstacle(why_not_in_lanes) or read_note(key):
            return obstacle
        parameters = list(starmap(stand_in, enumerate(ranges)))
        supply = iter(parameters)
        scores: list[TracedScore] = [
            partial(_traced_score, part, _arguments_from(supply, part)) for part in self.parts
        ]
        with self._keeping_no_state():
            try:
                return budget.attempt(partial(self._trace, variant, scores, parameters))
            except NotVectorisable as error:
                reason = str(error)
        # A quick failure is not kept, as it may be a passing one, such as a missing file.
        if budget.work > MAX_WORK / 10 and not self.built_in:
            write_note(key, reason)
        return reason


def _numbers(part: PlayerFunction) -> Iterator[Number]:
    for name, value in part.parameters.items():
        for each in value if isinstance(value, tuple) else (value,):
            yield Number(each, part.limits.get(name, UNLIMITED))


def _arguments_from(supply: Iterator[Any], part: PlayerFunction) -> list[Any]:
    """Arguments in the shape of a function's own, made of the next numbers of a supply."""
    return [
        tuple(islice(supply, len(each))) if isinstance(each, tuple) else next(supply)
        for each in part.arguments
    ]


def _traced_score(part: PlayerFunction, arguments: list[Any], seen: Any) -> Traced:
    return trace(part.function, seen, *arguments)
