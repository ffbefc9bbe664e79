"""PySolFC's numbered deals."""

import random
from collections.abc import Iterator

from golfsim.game.cards import ACE_OF_SPADES, PACK, RANKS
from golfsim.game.games import GOLF, Game

FIRST_MERSENNE_DEAL = 32000
_CLUBS_SPADES_HEARTS_DIAMONDS = [4 * rank + suit for suit in (0, 3, 2, 1) for rank in range(RANKS)]


def _congruential_picks(seed: int, sizes: range) -> Iterator[int]:
    """Microsoft's generator, as FreeCell Pro extends it to seeds of 32 and 33 bits."""
    state = seed
    for size in sizes:
        state = (214013 * state + 2531011) % 2**32
        bits = state >> 16
        yield (bits + 1 if seed >= 2**32 else bits & 0x7FFF | seed >> 31 << 15) % size


def unshuffled(game: Game, microsoft: bool) -> list[int]:
    """The pack as a deal's shuffle finds it."""
    decks = range(0, game.decks * len(PACK), len(PACK))
    cards = [deck + card for deck in decks for card in _CLUBS_SPADES_HEARTS_DIAMONDS]
    cards += range(len(cards), len(game.pack))
    return sorted(cards) if microsoft and len(cards) == len(PACK) else cards


def ace_goes_last(game: Game) -> bool:
    """Whether the Ace of spades is dealt just before any stock: it starts, or there is no more."""
    return game.foundation == "ace" or game.layout.cards == len(game.pack)


def dealing_order(game: Game) -> list[int]:
    """When each card of a deal is dealt, the tableau going row by row."""
    by_place = [(row, place) for place, size in enumerate(game.layout.sizes) for row in range(size)]
    turns = {each: turn for turn, each in enumerate(sorted(by_place))}
    return [*map(turns.__getitem__, by_place), *range(len(turns), len(game.pack))]


def pysol_deal(number: int, game: Game = GOLF, microsoft: bool = False) -> list[int]:
    """Indexes into the pack, in deal order. Low numbers are always Microsoft's."""
    microsoft |= number < FIRST_MERSENNE_DEAL
    cards, sizes = unshuffled(game, microsoft), range(len(game.pack), 1, -1)
    if microsoft:
        picks = _congruential_picks(number, sizes)
    else:
        uniform = random.Random(number).random
        picks = (int(uniform() * size) for size in sizes)
    for size, pick in zip(sizes, picks, strict=True):
        cards[size - 1], cards[pick] = cards[pick], cards[size - 1]
    cards.reverse()
    if ace_goes_last(game):
        cards.remove(PACK.index(ACE_OF_SPADES))
        cards.insert(game.stock_start - 1, PACK.index(ACE_OF_SPADES))
    return [cards[turn] for turn in dealing_order(game)]
