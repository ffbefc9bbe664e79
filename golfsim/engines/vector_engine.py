"""Play a game in every SIMD lane, with no branches.

One move of the game is written here on symbols. The heuristic's own arithmetic is traced into the
middle of it, and the whole is compiled as a single loop.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial, reduce
from itertools import chain
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block, Outcomes
from golfsim.engines.lane_view import NOTHING_FITS, LaneView
from golfsim.engines.play import Play, play_of
from golfsim.game.cards import ACE, KING, NO_CARD
from golfsim.game.rules import (
    COLUMN_CARDS,
    COLUMN_HEIGHT,
    COLUMNS,
    DECK_SIZE,
    STOCK_SIZE,
    Variant,
    neighbour,
)
from golfsim.kernels.jit import specialised
from golfsim.kernels.processor import LANES
from golfsim.kernels.vector import store
from golfsim.tracer.lanes import Carried, LaneLoop
from golfsim.tracer.symbols import Symbol, maximum, pick, rewrite, select, symbol, variable
from golfsim.tracer.tracing import Traced, trace

Score = Callable[[Play], Any]
Fetch = Callable[[Sequence[Any]], Symbol]

_ENDS = [(rank, step) for rank in (ACE, KING) for step in (1, -1)]
_DEAL = [variable(f"card {index}", ACE, KING) for index in range(DECK_SIZE)]
_DEALT_COLUMNS = [
    _DEAL[start : start + COLUMN_HEIGHT] for start in range(0, COLUMN_CARDS, COLUMN_HEIGHT)
]
_DEALT_STOCK = _DEAL[COLUMN_CARDS + 1 :]
_NOW = LaneView(
    foundation=variable("foundation", ACE, KING),
    cards_left=variable("cards left", 0, COLUMN_CARDS),
    stock_left=variable("stock left", 0, STOCK_SIZE),
    must_play=variable("must play", 0, 1),
    cards=[
        [variable(f"card {depth} of {column}", NO_CARD, KING) for depth in range(COLUMN_HEIGHT)]
        for column in range(COLUMNS)
    ],
    heights=[variable(f"height {column}", 0, COLUMN_HEIGHT) for column in range(COLUMNS)],
    unseen_counts=[variable(f"unseen {rank}", 0, 4) for rank in range(ACE, KING + 1)],
    ends={end: variable(f"end {end}", NOTHING_FITS, KING) for end in _ENDS},
    key=variable("key", 0, 2**32 - 1),
)


_RANK = variable("rank", ACE, KING)
_BY_COLUMN = frozenset().union(*(each.variables for each in chain(_NOW.heights, *_NOW.cards)))


def _trace_score(score: Score, column: int) -> Traced:
    """A column's score. It counts only in the lanes where that column can be played."""
    play = play_of(_NOW, column)  # type: ignore[arg-type]
    traced = trace(partial(score, play._replace(rank=_RANK, height=maximum(play.height, 1))))  # type: ignore[arg-type]
    up, down = (_NOW.next_rank(_NOW.foundation, step) for step in (1, -1))

    def with_rank(part: Symbol, rank: Symbol) -> Symbol:
        known = Symbol("max", (rank, symbol(ACE)), ACE, KING)
        return rewrite(part, lambda each: known if each.digest == _RANK.digest else None)

    def shared(part: Symbol) -> Symbol | None:
        # Only two ranks can be played, so what depends on the rank and not the column is worked
        # out twice for all seven columns.
        if not part.variables >= _RANK.variables:
            return part
        if part.variables & _BY_COLUMN:
            return None
        return select(_NOW.card(column) == up, with_rank(part, up), with_rank(part, down))

    return Traced(rewrite(traced.value, shared), rewrite(traced.is_none, shared))


def _masked(candidates: list[Symbol], scores: list[Traced]) -> tuple[list[Symbol], int]:
    """The scores with None below them all, and below that a floor for all but the candidates."""
    lowest = min(value.low for value, _ in scores)
    values = [select(is_none, lowest - 1, value) for value, is_none in scores]
    floor = min(value.low for value in values) - 1
    return [
        select(each, value, floor) for each, value in zip(candidates, values, strict=True)
    ], floor


def _choose(scores: Sequence[Score]) -> tuple[Symbol, Fetch]:
    """Whether a column is played, and a way to fetch that column's entry from a list."""
    table = [[_trace_score(score, column) for column in range(COLUMNS)] for score in scores]
    can_draw = play_of(_NOW, 0).can_draw  # type: ignore[arg-type]
    candidates = [
        _NOW.can_play(column)
        & (reduce(or_, (row[column].is_none for row in table)) & can_draw == 0)
        for column in range(COLUMNS)
    ]
    for row in table[:-1]:
        values, _ = _masked(candidates, row)
        best = reduce(maximum, values)
        candidates = [
            each & (value == best) for each, value in zip(candidates, values, strict=True)
        ]
    values, floor = _masked(candidates, table[-1])
    best, of_winner = _knock_out(values)
    return best > floor, of_winner


def _knock_out(values: Sequence[Symbol]) -> tuple[Symbol, Fetch]:
    """The highest value, ties to the left, and a way to fetch whatever else goes with it.

    A tree is half as deep as a scan, and each move has to wait for the one before.
    """
    if len(values) == 1:
        return values[0], lambda items: symbol(items[0])
    half = (len(values) + 1) // 2
    (left, of_left), (right, of_right) = _knock_out(values[:half]), _knock_out(values[half:])
    return maximum(left, right), lambda items: select(
        right > left, of_right(items[half:]), of_left(items[:half])
    )


def _in_pairs(cards: Sequence[Symbol]) -> list[Symbol]:
    """Two ranks to a byte, which halves the selections needed to fetch one."""
    return [cards[index] | cards[index + 1] << 4 for index in range(0, len(cards) - 1, 2)]


def _card_at(index: Symbol, pairs: Sequence[Symbol]) -> Symbol:
    pair = pick(index, [each for pair in pairs for each in (pair, pair)])
    return select(index & 1, pair >> 4, pair & 15)


def trace_game(scores: Sequence[Score]) -> LaneLoop:
    """The loop that plays by the first score, then the next, then the leftmost column.

    Raises `NotVectorisable` if a score cannot be computed in lanes.
    """
    plays, of_chosen = _choose(scores)
    draws = (plays == 0) & (_NOW.stock_left > 0) & (_NOW.cards_left > 0)
    drawn = _card_at(_NOW.stock_left - 1, _in_pairs(_DEALT_STOCK[::-1]))
    played = of_chosen([cards[0] for cards in _NOW.cards])
    foundation = select(plays, played, select(draws, drawn, _NOW.foundation))
    state = [
        Carried(_NOW.foundation, _DEAL[COLUMN_CARDS], foundation),
        Carried(_NOW.cards_left, symbol(COLUMN_CARDS), _NOW.cards_left - plays),
        Carried(_NOW.stock_left, symbol(STOCK_SIZE), _NOW.stock_left - draws),
        *_column_state(plays, of_chosen),
    ]
    for rank, count in enumerate(_NOW.unseen_counts, ACE):
        dealt = symbol(sum(card == rank for card in _DEALT_STOCK))
        state.append(Carried(count, dealt, count - (select(draws, drawn, NO_CARD) == rank)))
    inputs = [_DEAL, [_NOW.key], [_NOW.must_play, *_NOW.ends.values()]]
    return LaneLoop(inputs, state, plays | draws, [_NOW.cards_left, _NOW.stock_left])


def _column_state(plays: Symbol, of_chosen: Fetch) -> Iterator[Carried]:
    """The heights, and the card at each depth. Depths that no one reads cost nothing."""
    height = of_chosen(_NOW.heights)
    dealt_pairs = zip(*map(_in_pairs, _DEALT_COLUMNS), strict=True)
    pairs = [of_chosen(each) for each in dealt_pairs]
    choice = select(plays, of_chosen(range(COLUMNS)), COLUMNS)
    for column, old in enumerate(_NOW.heights):
        is_chosen = choice == column
        yield Carried(old, symbol(COLUMN_HEIGHT), old - is_chosen)
        for depth, card in enumerate(_NOW.cards[column]):
            index = height - (depth + 2)
            uncovered = select(index >= 0, _card_at(index, pairs), NO_CARD)
            dealt = _DEALT_COLUMNS[column][-1 - depth]
            yield Carried(card, dealt, select(is_chosen, uncovered, card))


def _play_lanes(
    deals: NDArray[np.int8],
    keys: NDArray[np.uint32],
    rules: NDArray[np.int8],
    out: NDArray[np.int8],
) -> None:
    for group in range(len(deals)):
        strokes, stock_left = _play_group((deals[group], keys[min(group, len(keys) - 1)], rules))
        store(out[0], group * LANES, strokes)
        store(out[1], group * LANES, stock_left)


_play_group: Any = None  # Bound to each heuristic's loop by `specialised`.
_NO_KEYS = np.zeros((1, LANES), np.uint32)


def compile_game(loop: LaneLoop) -> Callable[[Variant, Block], Outcomes]:
    """A function that plays a block with a traced game."""
    kernel = specialised(_play_lanes, loop.digest, _play_group=loop.function(LANES))
    uses_random = loop.reads(_NOW.key)

    def play(variant: Variant, block: Block) -> Outcomes:
        keys = block.keys.reshape(-1, LANES) if uses_random else _NO_KEYS
        out = np.empty((2, len(block.lanes) * LANES), np.int8)
        kernel(block.lanes, keys, _rule_lanes(variant), out)
        return Outcomes(*out[:, : block.count])

    return play


@cache
def _rule_lanes(variant: Variant) -> NDArray[np.int8]:
    neighbours = [(on, neighbour(on, step)) for on, step in _ENDS]
    ends = [rank if variant.fits(rank, on) else NOTHING_FITS for on, rank in neighbours]
    return np.repeat(np.array([variant.must_play, *ends], np.int8), LANES)
