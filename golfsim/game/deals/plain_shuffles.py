"""golfsim's shuffle and PySolFC's in plain Python: the kernels' twins, and quick to start."""

import random
from collections.abc import Iterator
from itertools import count
from math import prod

from golfsim.game.cards import ACE_OF_SPADES, PACK, RANKS
from golfsim.game.games import GOLF, Game

_WORD = 2**32


def philox(counter: tuple[int, ...], key: tuple[int, int]) -> tuple[int, ...]:
    """Philox4x32-10: four random words for each counter and key."""
    (a, b, c, d), (low, high) = counter, key
    for _ in range(10):
        carry_a, rest_a = divmod(a * 0xD2511F53, _WORD)
        carry_c, rest_c = divmod(c * 0xCD9E8D57, _WORD)
        a, b, c, d = carry_c ^ b ^ low, rest_c, carry_a ^ d ^ high, rest_a
        low, high = (low + 0x9E3779B9) % _WORD, (high + 0xBB67AE85) % _WORD
    return a, b, c, d


def random_words(seed: int, number: int, block: int, attempt: int = 0) -> tuple[int, ...]:
    return philox((number % _WORD, number // _WORD, block, attempt), (seed % _WORD, seed // _WORD))


def plain_digits(seed: int, number: int, attempt: int, size: int) -> list[int] | None:
    """A uniform digit from 0 to i for each card i, or None if this attempt would be biased."""
    blocks, digits = range((size + 15) // 17), [0] * size
    words = [word for block in blocks for word in random_words(seed, number, block, attempt)]
    for index, word in enumerate(words):
        bases = range(index + 2, size + 1, len(words))
        for base in bases:
            digits[base - 1], word = divmod(word * base, _WORD)
        if word < _WORD % prod(bases):
            return None
    return digits


def plain_shuffle(seed: int, number: int, game: Game = GOLF) -> list[int]:
    """Indexes into the pack, in deal order."""
    pack = list(range(len(game.pack)))
    digits = next(filter(None, (plain_digits(seed, number, n, len(pack)) for n in count())))
    cards = [pack.pop(digit) for digit in reversed(digits)][::-1]
    if game.foundation == "ace":
        ace, start = cards.index(PACK.index(ACE_OF_SPADES)), game.layout.cards
        cards[ace], cards[start] = cards[start], cards[ace]
    return cards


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
