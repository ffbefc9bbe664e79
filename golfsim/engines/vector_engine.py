"""Play a game in every SIMD lane, with no branches.

One step of the game is written here on symbols. The heuristic's own arithmetic is traced into the
middle of it, and the whole is compiled as a single loop. The game's shape is fixed in that loop;
its rules and the heuristic's parameters are inputs.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block, Outcomes
from golfsim.engines.lane_choice import Choice, Score, at_once, in_turn
from golfsim.engines.lane_view import ENDS, NOTHING_FITS, LaneView, view_of_variables
from golfsim.game.cards import ACE, NO_CARD
from golfsim.game.games import Game
from golfsim.game.rules import Variant, neighbour
from golfsim.game.scoring import Outcome
from golfsim.kernels.interrupt import check_interrupt
from golfsim.kernels.jit import compiled_once, specialised
from golfsim.kernels.vector import store
from golfsim.tracer.containers import count
from golfsim.tracer.lanes import Carried, LaneLoop
from golfsim.tracer.nodes import Node, NotVectorisable
from golfsim.tracer.reals import Real
from golfsim.tracer.symbols import Symbol, pick, select, symbol, variable

MAX_COST = 40_000
"""Past this many instructions a step, lanes compile slowly and gain little."""

_STEPS_IN_TURN = 1.5  # For each move, in the slowest game of a group.
_CHEAP_PLACE = 40  # A loop that costs more than this for each place is not tried the other way.
_FAILED = variable("failed", 0, 1)


def trace_game(game: Game, scores: Sequence[Score], parameters: Sequence[Node]) -> LaneLoop:
    """The loop that plays by the first score, then the next, then the lowest place.

    Raises `NotVectorisable` if a score cannot be computed in lanes.
    """
    view = view_of_variables(game)
    loop = _loop(view, in_turn(view, scores), parameters)
    if loop.cost > MAX_COST:
        raise NotVectorisable("its arithmetic is too long")
    if loop.cost < _CHEAP_PLACE * (view.places + 4):
        with suppress(NotVectorisable):
            other = _loop(view, at_once(view, scores), parameters)
            return other if other.cost < _STEPS_IN_TURN * loop.cost else loop
    return loop


def _loop(view: LaneView, choice: Choice, parameters: Sequence[Node]) -> LaneLoop:
    game, plays = view.game, choice.plays
    deal = [variable(f"card {index}", ACE, game.ranks[-1]) for index in range(len(game.pack))]
    tableau, stock = deal[: game.layout.cards], deal[game.stock_start : game.dealt]
    first = symbol(NO_CARD) if game.foundation == "none" else deal[game.layout.cards]

    draws = ((plays | choice.is_deciding) ^ 1) & (view.stock_left > 0) & (view.cards_left > 0)
    drawn = _card_at(view.stock_left - 1, _in_pairs(stock[::-1]))
    played = choice.of_place([cards[0] for cards in view.cards])
    state = [
        Carried(
            view.foundation, first, select(plays, played, select(draws, drawn, view.foundation))
        ),
        Carried(view.cards_left, symbol(len(tableau)), view.cards_left - plays),
        Carried(view.stock_left, symbol(len(stock)), view.stock_left - draws),
        Carried(_FAILED, symbol(0), _FAILED | choice.fails),
        *choice.state,
        *_places(view, choice, tableau),
        *_counts(view.in_tableau, tableau, select(plays, played, NO_CARD)),
        *_counts(view.undealt, deal[game.stock_start :], select(draws, drawn, NO_CARD)),
    ]
    rules = [view.must_play, *view.ends.values()]
    floats = [each for each in parameters if isinstance(each, Real)]
    wholes = [each for each in parameters if not isinstance(each, Real)]
    # The last step of a game may fail too, and no step follows to carry that.
    failed = symbol(0) if choice.fails.constant == 0 else _FAILED | choice.fails
    results = [select(failed, -1, view.cards_left), view.stock_left]
    busy = plays | draws | choice.is_deciding
    return LaneLoop([deal, [view.key], rules, wholes, floats], state, busy, results)


def _in_pairs(cards: Sequence[Symbol]) -> list[Symbol]:
    """Two ranks to a byte, which halves the selections needed to fetch one."""
    pairs = zip_longest(cards[::2], cards[1::2], fillvalue=symbol(NO_CARD))
    return [low | high << 4 for low, high in pairs]


def _card_at(index: Symbol, pairs: Sequence[Symbol]) -> Symbol:
    pair = pick(index, [each for pair in pairs or [symbol(NO_CARD)] for each in (pair, pair)])
    return select(index & 1, pair >> 4, pair & 15)


def _places(view: LaneView, choice: Choice, tableau: list[Symbol]) -> Iterator[Carried]:
    """The sizes, and the card at each depth. Depths that no one reads cost nothing."""
    layout = view.game.layout
    dealt = [
        tableau[start:][:size] for start, size in zip(layout.starts, layout.sizes, strict=True)
    ]
    buried = zip_longest(*(_in_pairs(cards[:-1]) for cards in dealt), fillvalue=symbol(NO_CARD))
    pairs, size = [choice.of_place(each) for each in buried], choice.of_place(view.sizes)
    chosen = select(choice.plays, choice.place, -1)
    for place, cards in enumerate(dealt):
        is_chosen, old = chosen == place, view.sizes[place]
        if len(cards) > 1:
            yield Carried(old, symbol(len(cards)), old - is_chosen)
        for depth, card in enumerate(view.cards[place]):
            index = size - (depth + 2)
            uncovered = select(index >= 0, _card_at(index, pairs), NO_CARD)
            yield Carried(card, cards[-1 - depth], select(is_chosen, uncovered, card))


def _counts(by_rank: list[Symbol], cards: list[Symbol], taken: Symbol) -> Iterator[Carried]:
    for rank, held in enumerate(by_rank, ACE):
        yield Carried(held, count(card == rank for card in cards), held - (taken == rank))


def _play_groups(deals: Any, keys: Any, rules: Any, wholes: Any, floats: Any, out: Any) -> None:
    for group in range(len(deals)):
        own_keys = keys[min(group, len(keys) - 1)]
        strokes, stock_left = _play_group((deals[group], own_keys, rules, wholes, floats))
        store(out, group * deals.shape[2], strokes)
        store(out, out.shape[1] + group * deals.shape[2], stock_left)


_play_group: Any = None  # Bound to each heuristic's loop by `specialised`.


def kernel_of(loop: LaneLoop, width: int, is_cached: bool = True) -> Any:
    key = f"{loop.digest}_{width}" if is_cached else None
    return specialised(_play_groups, key, _play_group=loop.function(width))


def play_in_lanes(
    loop: LaneLoop,
    values: Sequence[Any],
    variant: Variant,
    in_python: Callable[[Block, int], Outcome],
    block: Block,
) -> Outcomes:
    """Play a block, with some values of the loop's parameters.

    A game in which Python might raise, or compute something else, is left to `in_python`.
    """
    check_interrupt()
    width = block.width
    kernel = compiled_once(f"{loop.digest} {width}", partial(kernel_of, loop, width))
    uses_random = loop.reads(view_of_variables(variant.game).key)
    keys = block.keys if uses_random else np.zeros(width, np.uint32)
    wholes = np.array([each for each in values if not isinstance(each, float)], np.int64)
    floats = np.array([each for each in values if isinstance(each, float)], np.float64)
    out = np.empty((2, len(block.lanes) * width), np.int8)
    kernel(block.lanes, keys.reshape(-1, width), _rules(variant), wholes, floats, out)
    out = out[:, : block.count]
    if loop.reads(_FAILED):
        for index in np.flatnonzero(out[0] < 0).tolist():
            out[:, index] = in_python(block, index)
    return Outcomes(*out)


@cache
def _rules(variant: Variant) -> NDArray[np.int8]:
    neighbours = [(on, neighbour(on, step)) for on, step in ENDS]
    ends = [rank if variant.fits(rank, on) else NOTHING_FITS for on, rank in neighbours]
    return np.array([variant.must_play, *ends], np.int8)
