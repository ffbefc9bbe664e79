"""golfsim's own shuffle: deal n of seed s is a pure function of (s, n), and exactly uniform.

The random words are Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), keyed by the seed and
counted by the deal number. Stored results depend on every detail here: none may ever change.
"""

from functools import cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.game.cards import ACE, ACE_OF_SPADES, JOKER, PACK
from golfsim.game.games import GOLF, Game
from golfsim.game.rules import DECK_SIZE
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.vector import convert, load, mask_bits, select, splat, store

LANES = 32
"""Deals side by side: one byte each of a 256-bit register."""

_WORD_LANES = 8
_LOW_WORD = 0xFFFFFFFF
_PLAYER_STREAM = 0xFFFFFFFF
_LANE_OFFSETS = np.arange(_WORD_LANES, dtype=np.uint64)

_NO_DIGIT = 127  # No card steps over it.
_SPADE = PACK.index(ACE_OF_SPADES)


@inlined
def _words(size: int) -> int:
    """Whole blocks of four, with so few digits in each word that hardly any is rejected."""
    return 4 * ((size + 15) // 17)


@cache
def _rejection_limits(size: int) -> NDArray[np.uint64]:
    """Word w of W is read as the digits of a mixed-radix fraction, in bases w + 2, w + 2 + W, ...

    Those digits are exactly uniform unless the fraction left over is below this (Lemire's method).
    """
    words = _words.py_func(size)  # type: ignore[attr-defined]
    bases = (range(word + 2, size + 1, words) for word in range(words))
    return np.array([2**32 % prod(each) for each in bases], np.uint64)


@inlined
def _philox(seed: int, numbers: Any, block: int, attempts: Any) -> tuple[Any, Any, Any, Any]:
    """Four words for each lane. Only the low halves count; 64-bit lanes hold the products."""
    a, b = numbers, numbers >> 32
    c, d = splat(np.uint64(block), _WORD_LANES), attempts
    key_low, key_high = seed & _LOW_WORD, seed >> 32
    for _ in range(10):
        first, second = (a & _LOW_WORD) * 0xD2511F53, (c & _LOW_WORD) * 0xCD9E8D57
        a, b, c, d = (second >> 32) ^ b ^ key_low, second, (first >> 32) ^ d ^ key_high, first
        key_low, key_high = key_low + 0x9E3779B9, key_high + 0xBB67AE85
    return a, b, c, d


@inlined
def _read_digits(word: Any, index: int, size: int, digits: NDArray[np.int8], offset: int) -> Any:
    """Run the digits of word `index`; return the fraction left over."""
    for base in range(index + 2, size + 1, _words(size)):
        word = (word & _LOW_WORD) * base
        store(digits, offset + (base - 1) * LANES, convert(word >> 32, np.int8))
    return word & _LOW_WORD


@inlined
def _draw_digits(
    seed: int, first: int, size: int, limits: Any, digits: NDArray[np.int8], offset: int
) -> None:
    """Give card i of eight deals a uniform digit from 0 to i."""
    numbers = load(_LANE_OFFSETS, 0, _WORD_LANES) + first
    attempts = splat(np.uint64(0), _WORD_LANES)
    while True:
        biased = splat(False, _WORD_LANES)
        for block in range(_words(size) // 4):
            a, b, c, d = _philox(seed, numbers, block, attempts)
            biased |= _read_digits(a, 4 * block, size, digits, offset) < limits[4 * block]
            biased |= _read_digits(b, 4 * block + 1, size, digits, offset) < limits[4 * block + 1]
            biased |= _read_digits(c, 4 * block + 2, size, digits, offset) < limits[4 * block + 2]
            biased |= _read_digits(d, 4 * block + 3, size, digits, offset) < limits[4 * block + 3]
        if not mask_bits(biased):
            return
        attempts = select(biased, attempts + 1, attempts)


@inlined
def _step_over(card: Any, digit: Any) -> Any:
    return card + convert(card > digit - 1, np.int8)


@inlined
def _decode(cards: NDArray[np.int8], size: int) -> None:
    """Turn digits into cards, as a Lehmer code: each steps over every later digit at or below it.

    Unlike swapping, that needs no lane to index memory. Digits go three at a time to save stores.
    """
    for start in range(LANES, size * LANES, 3 * LANES):
        a, b = load(cards, start, LANES), load(cards, start + LANES, LANES)
        c = load(cards, start + 2 * LANES, LANES)
        for place in range(0, start, LANES):
            card = load(cards, place, LANES)
            store(cards, place, _step_over(_step_over(_step_over(card, a), b), c))
        store(cards, start, _step_over(_step_over(a, b), c))
        store(cards, start + LANES, _step_over(b, c))


@inlined
def _shuffle_group(seed: int, first: int, size: int, limits: Any, cards: NDArray[np.int8]) -> None:
    store(cards, 0, splat(np.int8(0), LANES))
    for spare in range(size, size + 2):
        store(cards, spare * LANES, splat(np.int8(_NO_DIGIT), LANES))
    for offset in range(0, LANES, _WORD_LANES):
        _draw_digits(seed, first + offset, size, limits, cards, offset)
    _decode(cards, size)


@kernel
def _shuffle(
    seed: int, first: int, limits: Any, jokers: int, ace_at: int, as_ranks: bool, out: Any
) -> None:
    """The Ace of spades changes places with the card at `ace_at`, unless that is negative."""
    size = out.shape[1]
    cards = np.empty((size + 2) * LANES, np.int8)
    for group in range(len(out)):
        if size == DECK_SIZE:  # With a constant size, the loops are unrolled.
            _shuffle_group(seed, first + group * LANES, DECK_SIZE, limits, cards)
        else:
            _shuffle_group(seed, first + group * LANES, size, limits, cards)
        if ace_at >= 0:
            ousted = load(cards, ace_at * LANES, LANES)
            for place in range(0, size * LANES, LANES):
                card = load(cards, place, LANES)
                store(cards, place, select(card == _SPADE, ousted, card))
            store(cards, ace_at * LANES, splat(np.int8(_SPADE), LANES))
        for place in range(0, size * LANES, LANES):
            card = load(cards, place, LANES)
            rank = (select(card < DECK_SIZE, card, card - DECK_SIZE) >> 2) + ACE
            rank = select(card < size - jokers, rank, JOKER)
            store(out, group * size * LANES + place, rank if as_ranks else card)


@kernel
def _fill_keys(seed: int, first: int, keys: NDArray[np.uint32]) -> None:
    attempts = splat(np.uint64(0), _WORD_LANES)
    for index in range(0, len(keys), _WORD_LANES):
        numbers = load(_LANE_OFFSETS, 0, _WORD_LANES) + (first + index)
        store(keys, index, convert(_philox(seed, numbers, _PLAYER_STREAM, attempts)[0], np.uint32))


def shuffled_lanes(
    seed: int, first: int, groups: int, as_ranks: bool = False, game: Game = GOLF
) -> NDArray[np.int8]:
    """Indexes into the pack, or ranks, for `groups * LANES` deals, laid out as `Block.lanes` is."""
    size, ace_at = len(game.pack), game.layout.cards if game.foundation == "ace" else -1
    cards = np.empty((groups, size, LANES), np.int8)
    _shuffle(seed, first, _rejection_limits(size), game.jokers, ace_at, as_ranks, cards)
    return cards


def player_keys(seed: int, first: int, groups: int) -> NDArray[np.uint32]:
    """A random key for each of `groups * LANES` games, from a stream that no shuffle uses."""
    keys = np.empty(groups * LANES, np.uint32)
    _fill_keys(seed, first, keys)
    return keys
