"""The three sweeps in turn, within a memory limit, and the answers that are read off the last."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from golfsim.game.position import Position
from golfsim.game.rules import COLUMNS, DRAW, Variant
from golfsim.solver.hidden.memory import check_memory, temporary_file
from golfsim.solver.hidden.overflow import exchange_parcels, plan_overflow
from golfsim.solver.hidden.pruning import (
    Marks,
    mark_hopeful,
    mark_reachable,
    marks_memory,
    new_marks,
    new_sets,
)
from golfsim.solver.hidden.queues import (
    NEXT,
    QUEUE_ENTRY_BYTES,
    Queues,
    new_queues,
    queue_lengths,
)
from golfsim.solver.hidden.reordering import lightest_last, reordered_marks, reordered_position
from golfsim.solver.hidden.states import (
    PACK_HANDS,
    Hands,
    Rows,
    State,
    number_hands,
    number_rows,
    number_state,
)
from golfsim.solver.hidden.strands import plan_strands, sweep
from golfsim.solver.hidden.values import find_values
from golfsim.solver.hidden.workspace import new_workspace

# A step takes a millisecond or two: long beside its start, and short beside what a sweep holds.
_MARKS_A_STEP, _VALUES_A_STEP = 1_000_000, 60_000  # In packs.
_MARKING_SHARE = 0.1  # Of the time, for each of the two marking sweeps.

Progress = Callable[[float], object]
MovePayoffs = dict[int, float]
"""The mean payoff after each move. A move that is left out has none."""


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

    order = lightest_last(line[0], rows, marks)
    marks = reordered_marks(line[0], marks, order)
    line = [reordered_position(position, order) for position in line]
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
    check_memory(marks_memory(rows, hands, strands), memory)
    marks, sets = new_marks(rows, hands), new_sets(rows, hands, strands)

    def run(mark: Callable[..., None], done: float) -> None:
        sweep(
            rows,
            strands,
            lambda _, span: mark(rows, hands, sets, marks, span.start, span.stop, span.step),
            lambda share: progress(done + _MARKING_SHARE * share),
        )

    run(mark_reachable, 0)
    run(mark_hopeful, _MARKING_SHARE)
    return marks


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
    check_memory(marks.packs.nbytes + lengths.sum() * QUEUE_ENTRY_BYTES, memory)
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
