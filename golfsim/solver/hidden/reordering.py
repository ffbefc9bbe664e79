"""Renumbering the rows once they are marked. It changes no value, and saves memory.

The last column's queue holds all its plays from one height, and is by far the longest.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.game.position import Position
from golfsim.game.rules import COLUMNS
from golfsim.solver.hidden.pruning import Marks
from golfsim.solver.hidden.states import Rows


def lightest_last(position: Position, rows: Rows, marks: Marks) -> list[int]:
    """The columns in order, except that the one with the shortest such queue comes last."""

    def queue_length(column: int) -> float:
        heights = len(position.columns[column]) + 1
        sizes = marks.sizes[column].reshape(-1, heights, rows.strides[column])
        return float(sizes.sum(axis=0, dtype=np.uint32).sum(axis=1).max()) or np.inf

    last = min(reversed(range(COLUMNS)), key=queue_length)
    return sorted(range(COLUMNS), key=last.__eq__)


def reordered_position(position: Position, order: Sequence[int]) -> Position:
    return replace(position, columns=tuple(position.columns[column] for column in order))


def reordered_marks(position: Position, marks: Marks, order: Sequence[int]) -> Marks:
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
