"""The exact worth of each move in standard Golf, with the stock hidden."""

from collections.abc import Sequence

import numpy as np

from golfsim.common.errors import InputError
from golfsim.common.machine import available_memory
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.solver.golf_odds.payoffs import Progress, move_payoffs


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
