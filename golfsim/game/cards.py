"""Playing cards. Suits never affect play; they are kept so that a board looks like its deal."""

from typing import NamedTuple

from golfsim.game.rules import ACE, KING

RANK_LETTERS = "-A23456789TJQK"
SUITS = "CDHS"


class Card(NamedTuple):
    """A rank from 1 to 13 and a letter of `SUITS`, or no suit if a board gave only ranks."""

    rank: int
    suit: str = ""

    def __str__(self) -> str:
        return RANK_LETTERS[self.rank] + self.suit


PACK = tuple(Card(rank, suit) for rank in range(ACE, KING + 1) for suit in SUITS)
"""AC AD AH AS 2C ... KS. Shuffles work on indexes into it."""
