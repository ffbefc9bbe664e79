"""Many deals at once, in the arrays that kernels take and return."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.vector import LANES
from golfsim.game.cards import Card
from golfsim.game.deals.shuffle import player_keys
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position

Deals = NDArray[np.int8]
"""Ranks in deal order: of one deal, or a row for each of many."""


class Outcomes(NamedTuple):
    """The result of each game of a block."""

    strokes: NDArray[np.int8]
    stock_left: NDArray[np.int8]


class Wins(NamedTuple):
    """Whether each game of a block was won, where that is all that is known."""

    won: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Block:
    """`count` deals, at consecutive ordinals of their deck from `first`.

    `lanes[g, i, j]` is the rank of card i, in deal order, of the block's deal `g * width + j`.
    The width is the processor's, and no result depends on it. The last group is padded with whole
    deals, which count for nothing.
    """

    seed: int
    first: int
    count: int
    lanes: NDArray[np.int8]
    game: Game = GOLF
    own_numbers: Sequence[int] = ()  # Those that a deal list keeps, if not the ordinals.

    @classmethod
    def from_ranks(
        cls, ranks: Deals, seed: int = 0, first: int = 1, game: Game = GOLF, width: int = LANES
    ) -> Self:
        """A block of the deals given as rows of ranks, the whole pack in each."""
        padded = np.pad(ranks, ((0, -len(ranks) % width), (0, 0)), mode="edge")
        lanes = padded.reshape(-1, width, len(game.pack)).transpose(0, 2, 1)
        return cls(seed, first, len(ranks), np.ascontiguousarray(lanes, dtype=np.int8), game)

    @property
    def width(self) -> int:
        return int(self.lanes.shape[2])

    @cached_property
    def ranks(self) -> Deals:
        """A row for each deal: the ranks of the whole pack, in deal order."""
        return self.lanes.transpose(0, 2, 1).reshape(-1, len(self.game.pack))[: self.count].copy()

    @cached_property
    def keys(self) -> NDArray[np.uint32]:
        """The key of the player's random stream in each game, padded as `lanes` is."""
        if not self.own_numbers:
            return player_keys(self.seed, self.first, len(self.lanes), self.width)
        keys = np.array([player_keys(self.seed, each, groups=1)[0] for each in self.own_numbers])
        return np.pad(keys, (0, -len(keys) % self.width))

    def number(self, index: int) -> int:
        """The number by which a user knows the deal at an index of the block."""
        return self.own_numbers[index] if self.own_numbers else self.first + index

    def position(self, index: int) -> Position:
        """The opening position, without suits, of the deal at an index of the block."""
        return Position.from_deal([Card(rank) for rank in self.ranks[index].tolist()], self.game)
