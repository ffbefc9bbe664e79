"""golfsim's shuffle in plain Python: the twin of `shuffle.py`, and quick to start."""

from itertools import count
from math import prod

from golfsim.game.cards import ACE_OF_SPADES, PACK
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
