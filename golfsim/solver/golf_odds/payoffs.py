"""The three sweeps in turn, within a memory limit, and the answers that are read off the last."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.machine import available_memory
from golfsim.game.games import Game
from golfsim.game.layout import Layout
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.solver.golf_odds.pruning import (
    Marks,
    mark_hopeful,
    mark_reachable,
    marks_memory,
    new_marks,
    new_sets,
)
from golfsim.solver.golf_odds.queues import (
    NEXT,
    QUEUE_ENTRY_BYTES,
    Queues,
    exchange_parcels,
    new_queues,
    plan_overflow,
    queue_lengths,
    temporary_file,
)
from golfsim.solver.golf_odds.states import (
    COLUMN_HEIGHT,
    COLUMNS,
    PACK_HANDS,
    STOCK_SIZE,
    Hands,
    Rows,
    State,
    number_hands,
    number_rows,
    number_state,
)
from golfsim.solver.golf_odds.threads import plan_strands, sweep
from golfsim.solver.golf_odds.values import find_values, new_workspace
from golfsim.solver.memory import SETTING

# A step takes a millisecond or two: long beside its start, and short beside what a sweep holds.
_MARKS_A_STEP, _VALUES_A_STEP = 1_000_000, 60_000  # In packs.
_MARKING_SHARE = 0.1  # Of the time, for each of the two marking sweeps.

Progress = Callable[[float], object]
MovePayoffs = dict[int, float]
"""The mean payoff after each move. A move that is left out has none."""


def serves(variant: Variant) -> bool:
    """Golf's columns and stock, from one plain deck, where no card takes more than two ranks."""
    shaped = Game(variant.game.name, Layout.columns(COLUMNS, COLUMN_HEIGHT), STOCK_SIZE)
    return variant.game == shaped and all(taken.bit_count() <= 2 for taken in variant.accepts)


def move_payoffs(
    line: Sequence[Position],
    variant: Variant,
    payoffs: NDArray[np.uint8],
    progress: Progress,
    memory: float,
    workers: int,
) -> list[MovePayoffs]:
    """Those of each position in a line of play. Solving the first solves all that follow from it.

    `payoffs[n]` is the worth of ending with n cards in the columns.
    """
    rows, hands = number_rows(line[0], variant, payoffs), number_hands(line[0], variant)
    marks = _mark(rows, hands, progress, memory, workers)

    order = _lightest_last(line[0], rows, marks)
    marks = _reordered_marks(line[0], marks, order)
    line = [_reordered_position(position, order) for position in line]
    rows = number_rows(line[0], variant, payoffs)
    states = [number_state(rows, hands, line[0], position) for position in line]
    found = _evaluate(rows, hands, marks, states, progress, memory, workers)
    progress(1.0)
    moves = {DRAW: DRAW, **dict(enumerate(order))}
    return [{moves[move]: payoff for move, payoff in found[state].items()} for state in states]


def _mark(rows: Rows, hands: Hands, progress: Progress, memory: float, workers: int) -> Marks:
    rows_a_step = max(_MARKS_A_STEP // hands.width, 1)
    strands = plan_strands(rows, workers, rows_a_step)
    if marks_memory(rows, hands, strands) > memory:
        strands = plan_strands(rows, 1, rows_a_step)
    _check_memory(marks_memory(rows, hands, strands), memory)
    marks, sets = new_marks(rows, hands), new_sets(rows, hands, strands)

    def marking(mark: Callable[..., None], done: float) -> None:
        sweep(
            rows,
            strands,
            lambda _, span: mark(rows, hands, sets, marks, span.start, span.stop, span.step),
            lambda share: progress(done + _MARKING_SHARE * share),
        )

    marking(mark_reachable, 0)
    marking(mark_hopeful, _MARKING_SHARE)
    return marks


def _lightest_last(position: Position, rows: Rows, marks: Marks) -> list[int]:
    """The columns in order, except that the one with the shortest queue comes last.

    The last column's queue holds all its plays from one height, and is by far the longest. So this
    order saves memory, and changes no value.
    """

    def queue_length(column: int) -> float:
        heights = len(position.columns[column]) + 1
        sizes = marks.sizes[column].reshape(-1, heights, rows.strides[column])
        return float(sizes.sum(axis=0, dtype=np.uint32).sum(axis=1).max()) or np.inf

    last = min(reversed(range(COLUMNS)), key=queue_length)
    return sorted(range(COLUMNS), key=last.__eq__)


def _reordered_position(position: Position, order: Sequence[int]) -> Position:
    return replace(position, columns=tuple(position.columns[column] for column in order))


def _reordered_marks(position: Position, marks: Marks, order: Sequence[int]) -> Marks:
    """Those that the values need. The packs stay where they are."""
    shape = [len(column) + 1 for column in position.columns]

    def renumbered(by_row: NDArray[Any]) -> NDArray[Any]:
        return by_row.reshape(shape, order="F").transpose(order).ravel(order="F")

    return marks._replace(
        starts=renumbered(marks.starts),
        live=renumbered(marks.live),
        sizes=np.array([renumbered(marks.sizes[column]) for column in order]),
        flags=marks.flags[list(order)],
    )


def _evaluate(
    rows: Rows,
    hands: Hands,
    marks: Marks,
    states: Sequence[State],
    progress: Progress,
    memory: float,
    workers: int,
) -> dict[State, MovePayoffs]:
    rows_a_step = max(_VALUES_A_STEP * len(marks.live) // (int(marks.live.sum()) + 1), 1)
    room, overflow = (memory - marks.packs.nbytes) / QUEUE_ENTRY_BYTES, None
    for threads in (workers, 1):  # One thread needs a little less.
        strands = plan_strands(rows, threads, min(rows_a_step, len(marks.live)))
        lengths = queue_lengths(rows, hands, marks, strands)
        if lengths.sum() <= room:
            break
    else:
        overflow = plan_overflow(rows, hands, marks, int(lengths.argmax()))
        lengths[0, overflow.column], strands = overflow.length, strands._replace(span=overflow.span)
    _check_memory(marks.packs.nbytes + lengths.sum() * QUEUE_ENTRY_BYTES, memory)
    own = [(queues, new_workspace(hands)) for queues in new_queues(rows, lengths)]
    found: dict[State, MovePayoffs] = {state: {} for state in states}
    asked = sorted({state.row for state in states if marks.live[state.row]})

    def step(strand: int, span: range) -> None:
        queues, work = own[strand]
        first = span.start
        if overflow:
            exchange_parcels(overflow, file, queues, first)
        for row in filter(span.__contains__, asked):
            find_values(rows, hands, marks, queues, work, first, row, span.step)
            here = [state for state in found if state.row == row]
            for state in here:
                found[state] = _waiting_plays(rows, marks, queues, state)
            first = row + span.step
            find_values(rows, hands, marks, queues, work, row, first, span.step)
            for state in here:
                total = work.options[int(work.slots[state.turn]) + state.lane]
                found[state][DRAW] = float(total) / state.orders
        find_values(rows, hands, marks, queues, work, first, span.stop, span.step)

    with ExitStack() as stack:
        if overflow:
            file = stack.enter_context(temporary_file(overflow.file_bytes))
        done = 2 * _MARKING_SHARE
        sweep(rows, strands, step, lambda share: progress(done + (1 - done) * share))
    return found


def _waiting_plays(rows: Rows, marks: Marks, queues: Queues, state: State) -> MovePayoffs:
    """The payoffs of a state's plays, just before its row takes them from the queues."""
    found = {}
    for column in range(COLUMNS):
        if rows.exposed[column, state.row]:
            head = queues.heads[column, NEXT]
            size = marks.sizes[column, state.row - rows.strides[column]]
            for entry in head + np.flatnonzero(queues.turns[head : head + size] == state.turn):
                found[column] = float(queues.values[entry * PACK_HANDS + state.lane]) / state.orders
    return found


def _check_memory(needed: int, limit: float) -> None:
    if needed > limit:
        raise InputError(
            f"These odds need at least {needed / 1e9:.3g} GB of memory, and the limit is "
            f"{limit / 1e9:.3g} GB. Free some memory, raise --max-memory or {SETTING}, or ask "
            "later in the game. The chance to win needs less than the expected strokes."
        )


def golf_values(
    positions: Sequence[Position],
    variant: Variant,
    objective: str,
    progress: Progress,
    memory: float,
    workers: int,
) -> list[dict[int, float]]:
    """Each legal move's chance of a win, or strokes expected, in positions of one game."""
    cards = positions[0].cards_left
    # The sweeps maximise a payoff that is never negative: a win, or the cards cleared.
    left = np.arange(cards + 1)
    payoffs = (left == 0 if objective == "win" else cards - left).astype(np.uint8)

    def value(payoff: float) -> float:
        bounded = min(payoff, float(payoffs[0]))  # Rounding may have passed the greatest.
        return bounded if objective == "win" else cards - bounded

    try:
        room = min(memory, available_memory())
        found = move_payoffs(positions, variant, payoffs, progress, room, workers)
    except MemoryError:
        raise InputError(
            "These odds need more memory than the system would give. Free some, or lower "
            "--max-memory so that a temporary file is used."
        ) from None
    return [
        {move: value(each.get(move, 0.0)) for move in position.legal_moves(variant)}
        for position, each in zip(positions, found, strict=True)
    ]
