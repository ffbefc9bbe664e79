"""Score the ends of many runs at once, one to a SIMD lane, with an evaluator that is traced."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from golfsim.compiler.jit import compiled_once, specialised
from golfsim.compiler.linking import leaves
from golfsim.compiler.nibbles import PER_WORD
from golfsim.compiler.tracer.lanes import LaneLoop
from golfsim.compiler.tracer.nodes import Node
from golfsim.compiler.tracer.reals import Real, select_real
from golfsim.compiler.tracer.symbols import NEVER, Symbol, pick, select, symbol, variable, within
from golfsim.compiler.tracer.tracing import Traced
from golfsim.compiler.vector import store
from golfsim.engines.lane_view import LaneView, barred_marks, look_up, most_of_a_rank
from golfsim.engines.run_choice import WIDTH, ending
from golfsim.engines.view import View
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import NO_CARD, UNKNOWN
from golfsim.game.rules import Variant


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


def trace_scorer(
    variant: Variant, score: Callable[[LaneView], Traced], parameters: Sequence[Node | int]
) -> LaneLoop:
    """It gives NaN where Python might raise. Raises `NotVectorisable` if lanes cannot score."""
    numbers = count()

    def variables(value: Any, uniform: bool) -> Any:
        if isinstance(value, tuple):
            return tuple(variables(each, uniform) for each in value)
        return variable(f"word {next(numbers)}", 0, 16**PER_WORD - 1, uniform=uniform)

    opening = opening_view(variant)
    start, end = View(*variables(opening, True)), variables(ending(opening), False)
    set_aside = variable("set aside", 0, variant.game.stock, uniform=True)
    value, is_none, fails = score(_unpacked(start._ending(*end), variant, set_aside))
    shared = [*leaves(start), set_aside, *parameters]
    wholes = [each if isinstance(each, Symbol) else NEVER for each in shared]
    floats = [each if isinstance(each, Real) else NEVER for each in shared]
    inputs = [list(leaves(end)), wholes, floats]
    return LaneLoop(inputs, [], NEVER, [select_real(fails | is_none, math.nan, value)])


_in_lanes: Any = None  # Bound to each evaluator's arithmetic by `specialised`.


def _score_together(ends: Any, count: int, numbers: Any, scores: Any) -> None:
    store(scores, 0, _in_lanes(((ends, numbers, numbers.view(np.float64)),))[0])


def lane_scorer(loop: LaneLoop) -> Any:
    def build() -> Any:
        return specialised(_score_together, loop.digest, _in_lanes=loop.function(WIDTH))

    return compiled_once(loop.digest, build)
