"""golfsim's own shuffle: deal n of seed s is a pure function of (s, n), and exactly uniform.

The random words are Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), keyed by the seed and
counted by the deal number. Stored results depend on every detail here: none may ever change.
"""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.game.rules import DECK_SIZE
from golfsim.kernels.jit import inlined, kernel
from golfsim.kernels.vector import convert, load, mask_bits, select, splat, store

LANES = 32
"""Deals side by side: one byte each of a 256-bit register."""

_WORDS = 12
_WORD_LANES = 8
_LOW_WORD = 0xFFFFFFFF
_PLAYER_STREAM = 0xFFFFFFFF
_LANE_OFFSETS = np.arange(_WORD_LANES, dtype=np.uint64)

# Word w is read as the digits of a mixed-radix fraction, in bases w + 2, w + 14, ... up to 52.
# Those digits are exactly uniform unless the fraction left over is below this (Lemire's method).
_REJECT_BELOW = np.array(
    [2**32 % prod(range(word + 2, DECK_SIZE + 1, _WORDS)) for word in range(_WORDS)], np.uint64
)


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
def _read_digits(word: Any, index: int, digits: NDArray[np.int8], offset: int) -> Any:
    """Run the digits of word `index`; return the lanes in which they would be biased."""
    for base in range(index + 2, DECK_SIZE + 1, _WORDS):
        word = (word & _LOW_WORD) * base
        store(digits, offset + (base - 1) * LANES, convert(word >> 32, np.int8))
    return (word & _LOW_WORD) < _REJECT_BELOW[index]


@inlined
def _draw_digits(seed: int, first: int, digits: NDArray[np.int8], offset: int) -> None:
    """Give card i of eight deals a uniform digit from 0 to i."""
    numbers = load(_LANE_OFFSETS, 0, _WORD_LANES) + first
    attempts = splat(np.uint64(0), _WORD_LANES)
    while True:
        biased = splat(False, _WORD_LANES)
        for block in range(_WORDS // 4):
            a, b, c, d = _philox(seed, numbers, block, attempts)
            biased |= _read_digits(a, 4 * block, digits, offset)
            biased |= _read_digits(b, 4 * block + 1, digits, offset)
            biased |= _read_digits(c, 4 * block + 2, digits, offset)
            biased |= _read_digits(d, 4 * block + 3, digits, offset)
        if not mask_bits(biased):
            return
        attempts = select(biased, attempts + 1, attempts)


@inlined
def _step_over(card: Any, digit: Any) -> Any:
    return card + convert(card > digit - 1, np.int8)


@inlined
def _decode(cards: NDArray[np.int8]) -> None:
    """Turn digits into cards, as a Lehmer code: each steps over every later digit at or below it.

    Unlike swapping, that needs no lane to index memory. Digits go three at a time to save stores.
    """
    for start in range(LANES, DECK_SIZE * LANES, 3 * LANES):
        a, b = load(cards, start, LANES), load(cards, start + LANES, LANES)
        c = load(cards, start + 2 * LANES, LANES)
        for place in range(0, start, LANES):
            card = load(cards, place, LANES)
            store(cards, place, _step_over(_step_over(_step_over(card, a), b), c))
        store(cards, start, _step_over(_step_over(a, b), c))
        store(cards, start + LANES, _step_over(b, c))


@kernel
def _shuffle(seed: int, first: int, as_ranks: bool, out: NDArray[np.int8]) -> None:
    cards = np.empty(DECK_SIZE * LANES, np.int8)
    for group in range(len(out)):
        store(cards, 0, splat(np.int8(0), LANES))
        for offset in range(0, LANES, _WORD_LANES):
            _draw_digits(seed, first + group * LANES + offset, cards, offset)
        _decode(cards)
        for place in range(0, len(cards), LANES):
            card = load(cards, place, LANES)
            store(out, group * len(cards) + place, (card >> 2) + 1 if as_ranks else card)


@kernel
def _fill_keys(seed: int, first: int, keys: NDArray[np.uint32]) -> None:
    attempts = splat(np.uint64(0), _WORD_LANES)
    for index in range(0, len(keys), _WORD_LANES):
        numbers = load(_LANE_OFFSETS, 0, _WORD_LANES) + (first + index)
        store(keys, index, convert(_philox(seed, numbers, _PLAYER_STREAM, attempts)[0], np.uint32))


def shuffled_lanes(seed: int, first: int, groups: int, as_ranks: bool = False) -> NDArray[np.int8]:
    """Indexes into the pack, or ranks, for `groups * LANES` deals, laid out as `Block.lanes` is."""
    cards = np.empty((groups, DECK_SIZE, LANES), np.int8)
    _shuffle(seed, first, as_ranks, cards)
    return cards


def player_keys(seed: int, first: int, groups: int) -> NDArray[np.uint32]:
    """A random key for each of `groups * LANES` games, from a stream that no shuffle uses."""
    keys = np.empty(groups * LANES, np.uint32)
    _fill_keys(seed, first, keys)
    return keys
