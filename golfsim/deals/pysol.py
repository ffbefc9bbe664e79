"""PySolFC's numbered deals."""

import random
from collections.abc import Iterator

from golfsim.game.rules import COLUMN_CARDS, COLUMNS, DECK_SIZE, RANKS

_FIRST_MERSENNE_DEAL = 32000
_CLUBS_SPADES_HEARTS_DIAMONDS = [4 * rank + suit for suit in (0, 3, 2, 1) for rank in range(RANKS)]
_SIZES = range(DECK_SIZE, 1, -1)


def _congruential_picks(state: int) -> Iterator[int]:
    for size in _SIZES:
        state = (214013 * state + 2531011) % 2**31
        yield (state >> 16) % size


def pysol_deal(number: int) -> list[int]:
    """Indexes into the pack, in deal order."""
    if number < _FIRST_MERSENNE_DEAL:
        cards, picks = list(range(DECK_SIZE)), _congruential_picks(number)
    else:
        uniform = random.Random(number).random
        cards = _CLUBS_SPADES_HEARTS_DIAMONDS.copy()
        picks = (int(uniform() * size) for size in _SIZES)
    for size, pick in zip(_SIZES, picks, strict=True):
        cards[size - 1], cards[pick] = cards[pick], cards[size - 1]
    cards.reverse()
    columns = [card for column in range(COLUMNS) for card in cards[column:COLUMN_CARDS:COLUMNS]]
    return columns + cards[COLUMN_CARDS:]
