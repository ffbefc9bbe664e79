"""Which deals can be won, for studies that go on past a deal that is too hard to solve."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.text import listed
from golfsim.game.deals.block import Block
from golfsim.game.rules import Variant
from golfsim.players.built_in.perfect import winnable
from golfsim.solver.memory import SETTING, TooHard
from golfsim.solver.solve import is_winnable


class Verdicts(NamedTuple):
    won: NDArray[np.bool_]
    unknown: NDArray[np.bool_]


def verdicts_of(variant: Variant, block: Block) -> Verdicts:
    found = Verdicts(*np.zeros((2, block.count), np.bool_))
    try:
        found.won[:] = winnable.engine(variant).play(block).won
    except TooHard:
        for index in range(block.count):
            try:
                found.won[index] = is_winnable(block.position(index), variant)
            except TooHard:
                found.unknown[index] = True
    return found


def unsolved_notice(deals: list[int], of_what: str) -> str:
    noun = "deals" if len(deals) > 1 else "deal"
    return (
        f"The solver ran out of memory on {noun} {listed(map(str, deals))}, "
        f"which {of_what} out. Set the environment variable {SETTING} to more gigabytes."
    )
