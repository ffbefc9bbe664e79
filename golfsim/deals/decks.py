"""Sources of numbered deals. A deal is identified by its deck, seed and number together."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import NDArray

from golfsim.deals.block import Block
from golfsim.deals.pysol import pysol_deal
from golfsim.deals.shuffle import LANES, player_keys, shuffled_lanes
from golfsim.errors import InputError, unknown_name
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position

DECKS = ("golfsim", "pysol")
LISTED_DECK = "file"
MAX_SEED = 2**63 - 1
MAX_DEAL = 10**18


@dataclass(frozen=True)
class Deck:
    """Numbered deals, from 1.

    The seed picks the cards of the `golfsim` deck, and players' random streams on every deck.
    The `file` deck is a user's own deals: `listed` holds the indexes of the whole pack for each.
    """

    name: str = "golfsim"
    seed: int = 0
    listed: bytes = field(default=b"", repr=False)
    skipped: int = 0  # Deals cut from the front of `listed`.
    game: Game = GOLF

    def __post_init__(self) -> None:
        if self.name not in ((LISTED_DECK,) if self.listed else DECKS):
            raise unknown_name("deck", self.name, DECKS)
        if not isinstance(self.seed, Integral) or not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed is a whole number from 0 to 2**63 - 1, not {self.seed!r}.")
        object.__setattr__(self, "seed", int(self.seed))

    @cached_property
    def identity(self) -> str:
        """The deck's name, with a hash of the cards if they came from a file."""
        if not self.listed:
            return self.name
        return f"{self.name}:{hashlib.sha256(self.listed).hexdigest()[:16]}"

    @property
    def last_deal(self) -> int:
        return self.skipped + len(self.listed) // len(self.game.pack) or MAX_DEAL

    def cut_to(self, deals: range) -> Self:
        """The same deck without the other listed deals, which a cluster need not be sent."""
        if not self.listed:
            return self
        listed = self.rows(deals.start, len(deals)).tobytes()
        return replace(self, listed=listed, skipped=deals.start - 1)

    def check_range(self, first: int, count: int) -> None:
        """Refuse deal numbers that this deck does not have."""
        for number in (first, first + count - 1):
            if not isinstance(number, Integral) or not 1 <= number <= self.last_deal:
                raise InputError(
                    f"There is no deal {number!r}: this deck's run from 1 to {self.last_deal:,}."
                )

    def block(self, first: int, count: int) -> Block:
        """Consecutive deals, for kernels."""
        self.check_range(first, count)
        if self.name != "golfsim":
            ranks = np.array([card.rank for card in self.game.pack], np.int8)
            return Block.from_ranks(ranks[self.rows(first, count)], self.seed, first, self.game)
        lanes = shuffled_lanes(self.seed, first, -(-count // LANES), as_ranks=True, game=self.game)
        return Block(self.seed, first, count, lanes, self.game)

    def position(self, number: int) -> Position:
        """The opening position of one deal."""
        return Position.from_deal([self.game.pack[i] for i in self.rows(number, 1)[0]], self.game)

    def player_key(self, number: int) -> int:
        """The key of a player's random stream in one deal."""
        return int(player_keys(self.seed, number, groups=1)[0])

    def rows(self, first: int, count: int) -> NDArray[np.int8]:
        """A row of indexes into the pack for each of consecutive deals."""
        self.check_range(first, count)
        if self.listed:
            rows = np.frombuffer(self.listed, np.int8).reshape(-1, len(self.game.pack))
            return rows[first - 1 - self.skipped :][:count]
        if self.name == "pysol":
            return np.array(
                [pysol_deal(n, self.game) for n in range(first, first + count)], np.int8
            )
        cards = shuffled_lanes(self.seed, first, groups=-(-count // LANES), game=self.game)
        return cards.transpose(0, 2, 1).reshape(-1, len(self.game.pack))[:count]


def deal(number: int, *, deck: str = "golfsim", seed: int = 0, game: GameSpec = None) -> Position:
    """The opening position of a numbered deal.

    >>> str(deal(10, deck="pysol").foundation)
    'QS'
    """
    return Deck(deck, seed, game=load_game(game)).position(number)
