"""PySolFC's numbered deals."""

import random
from collections.abc import Iterator

from golfsim.game.cards import ACE_OF_SPADES, PACK, RANKS
from golfsim.game.games import GOLF, Game

_FIRST_MERSENNE_DEAL = 32000
_CLUBS_SPADES_HEARTS_DIAMONDS = [4 * rank + suit for suit in (0, 3, 2, 1) for rank in range(RANKS)]


def _congruential_picks(state: int, sizes: range) -> Iterator[int]:
    for size in sizes:
        state = (214013 * state + 2531011) % 2**31
        yield (state >> 16) % size


def pysol_deal(number: int, game: Game = GOLF) -> list[int]:
    """Indexes into the pack, in deal order."""
    layout, count = game.layout, len(game.pack)
    cards = [
        n * len(PACK) + card for n in range(game.decks) for card in _CLUBS_SPADES_HEARTS_DIAMONDS
    ]
    cards += range(len(cards), count)
    sizes = range(count, 1, -1)
    if number < _FIRST_MERSENNE_DEAL:
        cards = sorted(cards) if count == len(PACK) else cards
        picks = _congruential_picks(number, sizes)
    else:
        uniform = random.Random(number).random
        picks = (int(uniform() * size) for size in sizes)
    for size, pick in zip(sizes, picks, strict=True):
        cards[size - 1], cards[pick] = cards[pick], cards[size - 1]
    cards.reverse()
    if game.foundation == "ace" or layout.cards == count:
        cards.remove(PACK.index(ACE_OF_SPADES))
        cards.insert(game.stock_start - 1, PACK.index(ACE_OF_SPADES))
    by_place = [(row, place) for place, size in enumerate(layout.sizes) for row in range(size)]
    row_by_row = dict(zip(sorted(by_place), cards, strict=False))
    return [row_by_row[each] for each in by_place] + cards[layout.cards :]
