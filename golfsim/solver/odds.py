"""The exact odds of a position under the best fair play, with the stock face down."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from golfsim.errors import InputError, standard_name
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.kernels.interrupt import check_interrupt
from golfsim.solver.hidden.memory import check_memory, memory_limit, temporary_file, too_big
from golfsim.solver.hidden.overflow import exchange_parcels, plan_overflow
from golfsim.solver.hidden.pruning import (
    mark_hopeful,
    mark_reachable,
    marks_memory,
    new_marks,
    new_sets,
)
from golfsim.solver.hidden.states import number_hands, number_rows
from golfsim.solver.hidden.values import (
    QUEUE_ENTRY_BYTES,
    find_values,
    last_row_values,
    new_queues,
    new_workspace,
    queue_lengths,
)

OBJECTIVES = {"win": "win_probability", "strokes": "expected_strokes"}
"""What to play for, and the name of the figure that results."""

_PACKS_A_CALL = 8_000_000  # Under a second, even if every one is live.
_MARKING_SHARE = 0.1  # Of the time, for each of the two marking sweeps.

Progress = Callable[[float], object]


@dataclass(frozen=True)
class Odds:
    """The value of a position under the best fair play, and of making each legal move first.

    A value is a chance of winning or a mean of strokes, as `objective` says. `moves` runs from
    best to worst; its keys are columns 0 to 6, or `DRAW`.
    """

    value: float
    moves: dict[int, float]
    objective: str
    rules: str
    draw: str

    @property
    def best_move(self) -> int | None:
        """Of equals, the leftmost play. None if the game is over."""
        return next(iter(self.moves), None)

    @property
    def win_probability(self) -> float:
        return self._value_for("win")

    @property
    def expected_strokes(self) -> float:
        return self._value_for("strokes")

    def _value_for(self, objective: str) -> float:
        if objective != self.objective:
            raise AttributeError(f"For {OBJECTIVES[objective]}, pass objective={objective!r}.")
        return self.value


def odds(
    position: Position,
    rules: str = "strict",
    draw: str = "any",
    objective: str = "win",
    *,
    progress: Progress | None = None,
    max_memory: float | None = None,
) -> Odds:
    """The best chance of winning, over all orders of the unseen cards, and that after each move.

    With `objective="strokes"` it is the lowest expected strokes instead. `progress` is called now
    and then with the share done. Past `max_memory` gigabytes (3.5 unless given), or what is
    available, the largest table goes to a temporary file; work that still needs more is refused.

    >>> position = Position.from_ranks([[9, 5], [], [], [], [], [], []], 13, stock=[4, 8])
    >>> odds(position).win_probability, odds(position, objective="strokes").expected_strokes
    (0.5, 0.5)
    """
    variant, objective = Variant(rules, draw), standard_name("objective", objective, OBJECTIVES)
    if not isinstance(position, Position):
        raise InputError(f"Give a position, from `deal` or `read_board`, not {position!r}.")
    memory, cards = memory_limit(max_memory), position.cards_left
    # The sweeps maximise a payoff that is never negative: a win, or the cards cleared.
    left = np.arange(cards + 1)
    payoffs = (left == 0 if objective == "win" else cards - left).astype(np.uint8)
    legal = position.legal_moves(variant)
    try:
        found = _move_payoffs(position, variant, payoffs, progress, memory) if legal else {}
    except MemoryError:
        raise too_big("more memory than the system would give") from None

    def value(payoff: float) -> float:
        bounded = min(payoff, float(payoffs[0]))  # Rounding may have passed the greatest.
        return bounded if objective == "win" else cards - bounded

    best_first = sorted(legal, key=lambda move: -found.get(move, 0.0))
    moves = {move: value(found.get(move, 0.0)) for move in best_first}
    best = moves[best_first[0]] if legal else value(float(payoffs[cards]))
    return Odds(best, moves, objective, variant.rules, variant.draw)


def _move_payoffs(
    position: Position,
    variant: Variant,
    payoffs: NDArray[np.uint8],
    progress: Progress | None,
    memory: float,
) -> dict[int, float]:
    """The mean payoff after each legal move. A move that is left out has none."""
    rows, hands = number_rows(position, variant, payoffs), number_hands(position, variant)
    count, step = len(rows.payoff), _PACKS_A_CALL // hands.width

    def spans(stop: int, step: int, done: float, share: float) -> Iterator[tuple[int, int]]:
        for first in range(0, stop, step):
            check_interrupt()
            if progress:
                progress(done + share * first / stop)
            yield first, min(first + step, stop)

    check_memory(marks_memory(rows, hands), memory)
    marks, sets = new_marks(rows, hands), new_sets(rows, hands)
    for first, stop in spans(count, step, 0, _MARKING_SHARE):
        mark_reachable(rows, hands, sets, marks, count - stop, count - first)
    for first, stop in spans(count, step, _MARKING_SHARE, _MARKING_SHARE):
        mark_hopeful(rows, hands, sets, marks, first, stop)
    del sets

    lengths, overflow = queue_lengths(rows, hands, marks), None
    if marks.packs.nbytes + lengths.sum() * QUEUE_ENTRY_BYTES > memory:
        overflow = plan_overflow(rows, hands, marks, int(lengths.argmax()))
        lengths[overflow.column], step = overflow.length, overflow.span
    check_memory(marks.packs.nbytes + lengths.sum() * QUEUE_ENTRY_BYTES, memory)
    queues, work = new_queues(lengths), new_workspace(hands)
    with temporary_file(overflow.file_bytes) if overflow else nullcontext() as file:
        for first, stop in spans(count, step, 2 * _MARKING_SHARE, 1 - 2 * _MARKING_SHARE):
            if overflow and file:
                exchange_parcels(overflow, file, queues, first)
            find_values(rows, hands, marks, queues, work, first, min(stop, count - 1))
    totals = last_row_values(rows, hands, marks, queues, work)
    if progress:
        progress(1.0)
    return {move: total / hands.orders for move, total in totals.items()}
