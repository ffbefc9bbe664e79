"""A block of deals whose numbers are not consecutive."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block
from golfsim.deals.shuffle import player_keys


@dataclass(frozen=True, eq=False)
class ChosenBlock(Block):
    """Deals that keep their own numbers, and so the random streams that go with them."""

    numbers: list[int] = field(default_factory=list)

    @cached_property
    def keys(self) -> NDArray[np.uint32]:
        keys = np.array([player_keys(self.seed, number, groups=1)[0] for number in self.numbers])
        return np.pad(keys, (0, -len(keys) % self.width))
