"""The three sweeps in turn, within a memory limit, and the answers that are read off the last."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError
from golfsim.common.machine import available_memory
from golfsim.compiler.cache import cache_root
from golfsim.game.games import Game
from golfsim.game.layout import Layout
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Objective
from golfsim.solver.golf_odds.pruning import (
    Marks,
    mark_hopeful,
    mark_reachable,
    marks_memory,
    new_marks,
    new_sets,
)
from golfsim.solver.golf_odds.states import (
    COLUMN_HEIGHT,
    COLUMNS,
    OCTET,
    STOCK_SIZE,
    Rows,
    State,
    StockMultisets,
    number_multisets,
    number_rows,
    number_state,
    plan_threads,
    sweep,
)
from golfsim.solver.golf_odds.values import (
    FIRST,
    NEXT,
    QUEUE_ENTRY_BYTES,
    Queues,
    find_values,
    new_queues,
    new_workspace,
    queue_lengths,
)
from golfsim.solver.memory import SETTING

# A step takes a millisecond or two: long beside its start, and short beside what a sweep holds.
_MARKS_A_STEP, _VALUES_A_STEP = 1_000_000, 60_000  # In octets.
_MARKING_SHARE = 0.1  # Of the time, for each of the two marking sweeps.

Progress = Callable[[float], object]
MovePayoffs = dict[int, float]
"""The mean payoff after each move. A move that is left out has none."""

_LEAST_SPILL_BLOCKS = 30


class Budget(NamedTuple):
    """What the sweeps may use, and whom they tell how far they are."""

    memory: float
    workers: int
    progress: Progress


def serves(variant: Variant) -> bool:
    """Golf's columns and stock, from one plain deck, where no card takes more than two ranks."""
    shaped = Game(variant.game.name, Layout.columns(COLUMNS, COLUMN_HEIGHT), STOCK_SIZE)
    return variant.game == shaped and all(taken.bit_count() <= 2 for taken in variant.accepts)


def golf_values(
    positions: Sequence[Position],
    variant: Variant,
    objective: Objective,
    progress: Progress,
    memory: float,
    workers: int,
) -> list[dict[int, float]]:
    """Each legal move's chance of a win, or strokes expected, in positions of one game."""
    # The sweeps maximise a payoff that is never negative: a win, or the cards cleared.
    worths = objective.worth(np.arange(positions[0].cards_left + 1))
    least = int(worths.min())
    payoffs = (worths - least).astype(np.uint8)

    def value(payoff: float) -> float:
        bounded = min(payoff, float(payoffs[0]))  # Rounding may have passed the greatest.
        return objective.sign * bounded + objective.sign * least

    try:
        budget = Budget(min(memory, available_memory()), workers, progress)
        found = _move_payoffs(positions, variant, payoffs, budget)
    except MemoryError:
        raise InputError(
            "These odds need more memory than the system would give. Free some, or lower "
            "--max-memory so that a temporary file is used."
        ) from None
    return [
        {move: value(each.get(move, 0.0)) for move in position.legal_moves(variant)}
        for position, each in zip(positions, found, strict=True)
    ]


def _move_payoffs(
    line: Sequence[Position], variant: Variant, payoffs: NDArray[np.uint8], budget: Budget
) -> list[MovePayoffs]:
    """Those of each position in a line of play. Solving the first solves all that follow from it.

    `payoffs[n]` is the worth of ending with n cards in the columns.
    """
    rows, stocks = number_rows(line[0], variant, payoffs), number_multisets(line[0], variant)
    marks = _mark(rows, stocks, budget)

    order = _lightest_last(line[0], rows, marks)
    marks = _reordered_marks(line[0], marks, order)
    line = [replace(each, columns=tuple(each.columns[at] for at in order)) for each in line]
    rows = number_rows(line[0], variant, payoffs)
    states = [number_state(rows, stocks, line[0], position) for position in line]
    found = _evaluate(rows, stocks, marks, states, budget)
    budget.progress(1.0)
    moves = {DRAW: DRAW, **dict(enumerate(order))}
    return [{moves[move]: payoff for move, payoff in found[state].items()} for state in states]


def _mark(rows: Rows, stocks: StockMultisets, budget: Budget) -> Marks:
    (memory, workers, progress), rows_a_step = budget, max(_MARKS_A_STEP // stocks.width, 1)
    threads = plan_threads(rows, workers, rows_a_step)
    if marks_memory(rows, stocks, threads) > memory:
        threads = plan_threads(rows, 1, rows_a_step)
    _check_memory(marks_memory(rows, stocks, threads), memory)
    marks, sets = new_marks(rows, stocks), new_sets(rows, stocks, threads)

    def marking(mark: Callable[..., None], done: float) -> None:
        def step(_: int, span: range) -> None:
            mark(rows, stocks, sets, marks, span.start, span.stop, span.step)

        sweep(rows, threads, step, lambda share: progress(done + _MARKING_SHARE * share))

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


def _reordered_marks(position: Position, marks: Marks, order: Sequence[int]) -> Marks:
    """Those that the values need. The octets stay where they are."""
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
    rows: Rows, stocks: StockMultisets, marks: Marks, states: Sequence[State], budget: Budget
) -> dict[State, MovePayoffs]:
    memory, workers, progress = budget
    rows_a_step = max(_VALUES_A_STEP * len(marks.live) // (int(marks.live.sum()) + 1), 1)
    room, spill = (memory - marks.octets.nbytes) / QUEUE_ENTRY_BYTES, None
    for sharing in (workers, 1):  # One thread needs a little less.
        threads = plan_threads(rows, sharing, min(rows_a_step, len(marks.live)))
        lengths = queue_lengths(rows, stocks, marks, threads)
        if lengths.sum() <= room:
            break
    else:
        spill = _plan_spill(rows, marks, int(lengths.argmax()))
        lengths[0, spill.column] = 2 * (spill.sizes.max() + stocks.octets)
        threads = threads._replace(span=spill.span)
    _check_memory(marks.octets.nbytes + lengths.sum() * QUEUE_ENTRY_BYTES, memory)
    own = [(queues, new_workspace(stocks)) for queues in new_queues(rows, lengths)]
    found: dict[State, MovePayoffs] = {state: {} for state in states}
    asked = sorted({state.row for state in states if marks.live[state.row]})

    def step(thread: int, span: range) -> None:
        queues, work = own[thread]
        first = span.start
        if spill and file:
            _exchange_spill_blocks(spill, file, queues, first)
        for row in filter(span.__contains__, asked):
            find_values(rows, stocks, marks, queues, work, (first, row, span.step))
            here = [state for state in found if state.row == row]
            for state in here:
                found[state] = _waiting_plays(rows, marks, queues, state)
            first = row + span.step
            find_values(rows, stocks, marks, queues, work, (row, first, span.step))
            for state in here:
                total = work.options[int(work.slots[state.ordinal]) + state.lane]
                found[state][DRAW] = float(total) / state.orders
        find_values(rows, stocks, marks, queues, work, (first, span.stop, span.step))

    with _temporary_file(spill.slots * spill.slot_bytes) if spill else nullcontext() as file:
        done = 2 * _MARKING_SHARE
        sweep(rows, threads, step, lambda share: progress(done + (1 - done) * share))
    return found


def _waiting_plays(rows: Rows, marks: Marks, queues: Queues, state: State) -> MovePayoffs:
    """The payoffs of a state's plays, just before its row takes them from the queues."""
    found = {}
    for column in range(COLUMNS):
        if rows.exposed[column, state.row]:
            head = queues.heads[column, NEXT]
            size = marks.sizes[column, state.row - rows.strides[column]]
            for entry in head + np.flatnonzero(queues.ordinals[head:][:size] == state.ordinal):
                found[column] = float(queues.values[entry * OCTET + state.lane]) / state.orders
    return found


def _check_memory(needed: int, limit: float) -> None:
    if needed > limit:
        raise InputError(
            f"These odds need at least {needed / 1e9:.3g} GB of memory, and the limit is "
            f"{limit / 1e9:.3g} GB. Free some memory, raise --max-memory or {SETTING}, or ask "
            "later in the game. The chance to win needs less than the expected strokes."
        )


# The longest queue on disk.


class Spill(NamedTuple):
    """How one column's queue is cut into blocks. The file has a slot for each that waits.

    What one span of rows adds is read by a single later span, so only two need be in memory.
    """

    column: int
    span: int  # In rows. It divides the column's stride.
    slots: int
    sizes: NDArray[np.int64]  # [span]: the entries that it adds.
    slot_bytes: int


def _plan_spill(rows: Rows, marks: Marks, column: int) -> Spill:
    stride = int(rows.strides[column])
    span = max(int(each) for each in rows.strides if each <= max(stride // _LEAST_SPILL_BLOCKS, 1))
    sizes = marks.sizes[column].reshape(-1, span).sum(axis=1, dtype=np.int64)
    return Spill(column, span, stride // span, sizes, int(sizes.max()) * QUEUE_ENTRY_BYTES)


@contextmanager
def _temporary_file(size: int) -> Iterator[BufferedIOBase]:
    """A file with room for `size` bytes, which the system deletes even after a kill."""

    def refusal(cause: str) -> InputError:
        return InputError(
            f"These odds need a temporary file of {size / 1e9:.3g} GB, and {cause}. Free some "
            "disk, set TMPDIR to a folder with room, or allow that much more memory."
        )

    # The system's temporary folder is often in memory, which is just what has run out.
    folder = Path(os.environ.get("TMPDIR") or cache_root())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if (free := shutil.disk_usage(folder).free) < size:
            raise refusal(f"{folder} has {free / 1e9:.3g} GB free")
        with tempfile.TemporaryFile(prefix="golfsim-", dir=folder) as file:
            yield file
    except OSError as error:
        raise refusal(f"it could not be written in {folder}: {error.strerror or error}") from None


def _exchange_spill_blocks(spill: Spill, file: BufferedIOBase, queues: Queues, first: int) -> None:
    """Before the span from row `first`: file the last span's spill block, and fetch this one's."""
    column, index = spill.column, first // spill.span
    if index:
        tail = queues.tails[column, NEXT]
        file.seek((index - 1) % spill.slots * spill.slot_bytes)
        file.writelines(_entries(queues, tail - spill.sizes[index - 1], tail))
    size = spill.sizes[index - spill.slots] if index >= spill.slots else 0
    head = queues.heads[column, FIRST]
    queues.heads[column, NEXT], queues.tails[column, NEXT] = head, head + size
    file.seek(index % spill.slots * spill.slot_bytes)
    for part in _entries(queues, head, head + size):
        file.readinto(part)


def _entries(queues: Queues, first: int, stop: int) -> list[memoryview]:
    return [queues.values[first * OCTET : stop * OCTET].data, queues.ordinals[first:stop].data]
