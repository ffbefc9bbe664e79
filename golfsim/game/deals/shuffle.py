"""The compiled shuffles: golfsim's own, and then PySolFC's. `plain_shuffles.py` has their twins.

In ours, deal n of seed s is a pure function of (s, n), and exactly uniform. The random words are
Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), keyed by the seed and counted by the deal
number. Each is read as a fraction, whose digits are a Lehmer code:

    0.7 in bases 2 and 14     0.7 * 2 = 1.4, and 0.4 * 14 = 5.6: the digits 1 and 5
    0 1 0 2, for A B C D      from the last, each takes that index of what is left: B D A C

A word is the low half of a 64-bit lane, so its digit is carried into the high half. Each deal has
a lane. Stored results depend on every detail here: none may ever change.
"""

from functools import cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined, kernel, specialised
from golfsim.compiler.pipeline import Constant
from golfsim.compiler.vector import (
    LANES,
    aligned_array,
    aligned_stack,
    byte_of,
    convert,
    load,
    mask_bits,
    select,
    splat,
    store,
)
from golfsim.game.cards import ACE, ACE_OF_SPADES, JOKER, KING, PACK
from golfsim.game.deals.plain_shuffles import (
    FIRST_MERSENNE_DEAL,
    ace_goes_last,
    dealing_order,
    unshuffled,
)
from golfsim.game.games import Game

_DECK = len(PACK)
_LOW_WORD = 0xFFFFFFFF
_PLAYER_STREAM = 0xFFFFFFFF
_KEY_LANES = 16
_LANE_OFFSETS = np.arange(64, dtype=np.uint64)

_MOST_DIGITS = 5  # In one word.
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
    a, b, c, d = numbers, numbers >> 32, (attempts & 0) + block, attempts
    key_low, key_high = seed & _LOW_WORD, seed >> 32
    for _ in range(10):
        first, second = (a & _LOW_WORD) * 0xD2511F53, (c & _LOW_WORD) * 0xCD9E8D57
        a, b, c, d = (second >> 32) ^ b ^ key_low, second, (first >> 32) ^ d ^ key_high, first
        key_low, key_high = key_low + 0x9E3779B9, key_high + 0xBB67AE85
    return a, b, c, d


@inlined
def _read_digits(
    word: Any, index: int, size: int, lanes: Constant, digits: Any, offset: int
) -> Any:
    """Run the digits of word `index`; return the fraction left over."""
    for place in range(_MOST_DIGITS):  # A fixed count, so that the loop unrolls.
        base = index + 2 + place * _words(size)
        if base <= size:
            word = (word & _LOW_WORD) * base
            digit = byte_of(word, 4) if lanes == 64 else convert(word >> 32, np.int8)
            store(digits, offset + (base - 1) * lanes, digit)
    return word & _LOW_WORD


@inlined
def _read_block(
    deals: Any, block: Any, size: int, lanes: Constant, limits: Any, out: Any, at: int
) -> Any:
    """Run the digits of four words; return the lanes in which they are biased."""
    seed, numbers, attempts = deals
    a, b, c, d = _philox(seed, numbers, block, attempts)
    first = 4 * block
    return (
        (_read_digits(a, first, size, lanes, out, at) < limits[first])
        | (_read_digits(b, first + 1, size, lanes, out, at) < limits[first + 1])
        | (_read_digits(c, first + 2, size, lanes, out, at) < limits[first + 2])
        | (_read_digits(d, first + 3, size, lanes, out, at) < limits[first + 3])
    )


@inlined
def _draw_digits(
    seed: int, numbers: Any, size: int, lanes: Constant, limits: Any, out: Any, at: int
) -> None:
    """Give card i of a vector of deals a uniform digit from 0 to i."""
    attempts = numbers & 0
    while True:
        # The blocks of one deck are written out, so that their bases are constants.
        deals = seed, numbers, attempts
        biased = _read_block(deals, np.int64(0), size, lanes, limits, out, at)
        biased |= _read_block(deals, np.int64(1), size, lanes, limits, out, at)
        biased |= _read_block(deals, np.int64(2), size, lanes, limits, out, at)
        for block in range(3, _words(size) // 4):
            biased |= _read_block(deals, block, size, lanes, limits, out, at)
        if not mask_bits(biased):
            return
        attempts = select(biased, attempts + 1, attempts)


@inlined
def _step_over(card: Any, digit: Any, one: int) -> Any:
    return select(card > digit - 1, card + one, card)


@inlined
def _decode(cards: NDArray[np.int8], size: int, lanes: Constant, one: int) -> None:
    """Turn digits into cards, as a Lehmer code: each steps over every later digit at or below it.

    Unlike swapping, that needs no lane to index memory. Digits go three at a time to save stores.
    """
    for start in range(lanes, size * lanes, 3 * lanes):
        a, b = load(cards, start, lanes), load(cards, start + lanes, lanes)
        c = load(cards, start + 2 * lanes, lanes)
        for place in range(0, start, lanes):
            card = _step_over(load(cards, place, lanes), a, one)
            store(cards, place, _step_over(_step_over(card, b, one), c, one))
        store(cards, start, _step_over(_step_over(a, b, one), c, one))
        store(cards, start + lanes, _step_over(b, c, one))


@inlined
def _take(counts: tuple[Any, ...], digit: Any, rank: Any, one: int) -> tuple[Any, Any]:
    """Take a card from each count that is past its digit, and lower its rank for each."""
    for count in counts:
        rank = select(count > digit, rank - one * one, rank)  # LLVM would share a plain `one`.
    a, b, c, d = counts
    a, b = select(a > digit, a - one, a), select(b > digit, b - one, b)
    c, d = select(c > digit, c - one, c), select(d > digit, d - one, d)
    return (a, b, c, d), rank


@inlined
def _decode_ranks(digits: Any, lanes: Constant, one: int, out: Any, start: int) -> None:
    """`_decode` for the ranks of one deck, which needs only how many are left up to each rank."""
    four = splat(np.int8(4), lanes)
    low = four, four * 2, four * 3, four * 4
    middle = four * 5, four * 6, four * 7, four * 8
    high = four * 9, four * 10, four * 11, four * 12
    for place in range((_DECK - 1) * lanes, -1, -lanes):
        digit = load(digits, place, lanes)
        low, rank = _take(low, digit, splat(np.int8(KING), lanes), one)
        middle, rank = _take(middle, digit, rank, one)
        high, rank = _take(high, digit, rank, one)
        store(out, start + place, rank)


_SIZE = _LANES = _WORD_LANES = 0  # Bound to constants by `specialised`, so that loops unroll.


def _shuffle(
    seed: int, first: int, limits: Any, jokers: int, ace_at: int, as_ranks: bool, room: Any
) -> None:
    """The Ace of spades changes places with the card at `ace_at`, unless that is negative."""
    aligned_stack()
    cards, out = room
    # With AVX-512 a masked addition is quickest, and LLVM keeps it only if it cannot see the 1.
    one = out.shape[2] // _LANES if _LANES == 64 else 1
    for group in range(len(out)):
        store(cards, 0, splat(np.int8(0), _LANES))
        for spare in range(_SIZE, _SIZE + 2):
            store(cards, spare * _LANES, splat(np.int8(_NO_DIGIT), _LANES))
        for offset in range(0, out.shape[2], _WORD_LANES):
            numbers = load(_LANE_OFFSETS, offset, _WORD_LANES) + (first + group * _LANES)
            _draw_digits(seed, numbers, _SIZE, _LANES, limits, cards, offset)
        if _SIZE == _DECK and as_ranks and ace_at < 0:
            _decode_ranks(cards, _LANES, one, out, group * _SIZE * _LANES)
            continue
        _decode(cards, _SIZE, _LANES, one)
        if ace_at >= 0:
            ousted = load(cards, ace_at * _LANES, _LANES)
            for place in range(0, _SIZE * _LANES, _LANES):
                card = load(cards, place, _LANES)
                store(cards, place, select(card == _SPADE, ousted, card))
            store(cards, ace_at * _LANES, splat(np.int8(_SPADE), _LANES))
        for place in range(0, _SIZE * _LANES, _LANES):
            card = load(cards, place, _LANES)
            rank = (card >> 2) + ACE
            if _SIZE > _DECK:
                rank = select(card < _DECK, rank, rank - _DECK // 4)
                rank = select(card < _SIZE - jokers, rank, JOKER)
            store(out, group * _SIZE * _LANES + place, rank if as_ranks else card)


@cache
def _shuffler(size: int, lanes: int) -> Any:
    shape = {"_SIZE": size, "_LANES": lanes, "_WORD_LANES": lanes // 4}
    return specialised(_shuffle, f"{size}_{lanes}", **shape)


@kernel
def _fill_keys(seed: int, first: int, keys: NDArray[np.uint32]) -> None:
    attempts = splat(np.uint64(0), _KEY_LANES)
    for index in range(0, len(keys), _KEY_LANES):
        numbers = load(_LANE_OFFSETS, 0, _KEY_LANES) + (first + index)
        store(keys, index, convert(_philox(seed, numbers, _PLAYER_STREAM, attempts)[0], np.uint32))


def shuffled_lanes(
    seed: int, first: int, groups: int, as_ranks: bool, game: Game, lanes: int = LANES
) -> NDArray[np.int8]:
    """Indexes into the pack, or ranks, for `groups * lanes` deals, laid out as `Block.lanes` is."""
    size, ace_at = len(game.pack), game.layout.cards if game.foundation == "ace" else -1
    cards = aligned_array(groups * size * lanes, np.int8, fill=None).reshape(groups, size, lanes)
    shuffle, room = _shuffler(size, lanes), (aligned_array((size + 2) * lanes, np.int8), cards)
    shuffle(seed, first, _rejection_limits(size), game.jokers, ace_at, as_ranks, room)
    return cards


@kernel
def fix_cards(lanes: NDArray[np.int8], fixed: NDArray[np.int64], faces: NDArray[np.int8]) -> None:
    """Swap each of a game's `fixed_cards` into its place, then turn indexes into their `faces`.

    Every order of the other cards comes from equally many shuffles, so they stay uniform.
    """
    for index in range(len(lanes)):
        group = lanes[index]
        for row in range(len(fixed)):
            at, card = fixed[row, 0], fixed[row, 1]
            ousted = load(group, at * LANES, LANES)
            for place in range(0, group.size, LANES):
                held = load(group, place, LANES)
                store(group, place, select(held == card, ousted, held))
            store(group, at * LANES, splat(np.int8(card), LANES))
        for place, lane in np.ndindex(group.shape):
            group[place, lane] = faces[group[place, lane]]


def player_keys(seed: int, first: int, groups: int, lanes: int = LANES) -> NDArray[np.uint32]:
    """A random key for each of `groups * lanes` games, from a stream that no shuffle uses."""
    keys = np.empty(groups * lanes, np.uint32)
    _fill_keys(seed, first, keys)
    return keys


# PySolFC's shuffle. Each step picks one of the cards left, and the last card fills its place. From
# A B C D, the picks 1 0 1 deal B (leaving A D C), A (leaving C D), D and then C.
#
# From deal 32000 the generator is Python's Mersenne Twister (Matsumoto and Nishimura, 1998). Nearly
# all the work is seeding it, a long chain of steps, so many deals are seeded side by side.

_BATCH = 64
_STATE, _MIDDLE = 624, 397
# The state that `init_by_array` starts from.
_UNSEEDED = np.random.RandomState(19650218).get_state(legacy=False)["state"]["key"]
_SPADE_MARK = 128  # Tells the Ace of spades from the other Aces until it is in its place.


def pysol_lanes(
    first: int, groups: int, lanes: int, game: Game, as_ranks: bool = False
) -> NDArray[np.int8]:
    """As `shuffled_lanes`, for PySolFC's deals. `lanes` is a power of two up to 64."""
    faces = np.array([card.rank if as_ranks else i for i, card in enumerate(game.pack)], np.uint8)
    faces[_SPADE] |= _SPADE_MARK
    packs = faces[[unshuffled(game, microsoft) for microsoft in (True, False)]]
    ace_at = game.stock_start - 1 if ace_goes_last(game) else -1
    out = np.empty((-(-groups * lanes // _BATCH), len(faces), _BATCH), np.uint8)
    _deal(first, _UNSEEDED, packs, np.array(dealing_order(game)), ace_at, out)
    regrouped = out.reshape(len(out), len(faces), -1, lanes).swapaxes(1, 2)
    return np.ascontiguousarray(regrouped.reshape(-1, len(faces), lanes)[:groups]).view(np.int8)


@inlined
def _seed_twister(first: int, unseeded: NDArray[np.uint32], state: NDArray[np.uint32]) -> None:
    """`init_by_array`, with a key of one word or two: the deal's number."""
    numbers = load(_LANE_OFFSETS, 0, _BATCH) + first
    low, high = convert(numbers, np.uint32), convert(numbers >> 32, np.uint32)
    key, next_key = low, select(high == 0, low, high + 1)
    word = splat(unseeded[0], _BATCH)
    for index in range(1, _STATE):
        word = ((word ^ word >> 30) * 1664525 ^ unseeded[index]) + key
        store(state, index * _BATCH, word)
        key, next_key = next_key, key
    word = second = ((word ^ word >> 30) * 1664525 ^ load(state, _BATCH, _BATCH)) + key
    for index in range(2, _STATE):
        word = ((word ^ word >> 30) * 1566083941 ^ load(state, index * _BATCH, _BATCH)) - index
        store(state, index * _BATCH, word)
    store(state, _BATCH, ((word ^ word >> 30) * 1566083941 ^ second) - 1)
    store(state, 0, splat(np.uint32(2**31), _BATCH))


@inlined
def _output(state: NDArray[np.uint32], index: int) -> Any:
    """One of the first 227 words, which come from the seeded state alone. No pack needs more."""
    own, later = load(state, index * _BATCH, _BATCH), load(state, (index + 1) * _BATCH, _BATCH)
    mixed = own & 0x80000000 | later & 0x7FFFFFFF
    word = load(state, (index + _MIDDLE) * _BATCH, _BATCH) ^ mixed >> 1 ^ (mixed & 1) * 0x9908B0DF
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    return word ^ word >> 18


@inlined
def _mersenne_picks(state: NDArray[np.uint32], picks: NDArray[np.uint8]) -> None:
    for step in range(len(picks) - 1):
        high, low = _output(state, 2 * step) >> 5, _output(state, 2 * step + 1) >> 6
        uniform = (convert(high, np.float64) * 2.0**26 + convert(low, np.float64)) * 2.0**-53
        pick = convert(uniform * (len(picks) - step), np.int32)
        store(picks, step * _BATCH, convert(pick, np.uint8))


@inlined
def _congruential_picks(state: int, picks: NDArray[np.uint8], lane: int) -> None:
    for step in range(len(picks) - 1):
        state = (214013 * state + 2531011) & 0x7FFFFFFF
        picks[step, lane] = np.uint32(state >> 16) % np.uint32(len(picks) - step)


@inlined
def _deal_picks(
    picks: NDArray[np.uint8], cards: NDArray[np.uint8], dealt: NDArray[np.uint8]
) -> None:
    """Deal from the end of every lane's pack. A swap is a pass over the cards, with no indexing."""
    for step in range(len(cards)):
        last = len(cards) - 1 - step
        pick, spare = load(picks, step * _BATCH, _BATCH), load(cards, last * _BATCH, _BATCH)
        taken = spare
        for place in range(last):
            card = load(cards, place * _BATCH, _BATCH)
            taken = select(pick == place, card, taken)
            store(cards, place * _BATCH, select(pick == place, spare, card))
        store(dealt, step * _BATCH, taken)


@inlined
def _move_ace(dealt: NDArray[np.uint8], ace_at: int) -> None:
    """Close up the gap that the Ace of spades leaves, and open one for it at `ace_at`."""
    highest, last = splat(np.uint8(0), _BATCH), load(dealt, (len(dealt) - 1) * _BATCH, _BATCH)
    for place in range(len(dealt) - 1):
        card, later = load(dealt, place * _BATCH, _BATCH), load(dealt, (place + 1) * _BATCH, _BATCH)
        highest = max(highest, card)
        store(dealt, place * _BATCH, select(highest >= _SPADE_MARK, later, card))
    for place in range(len(dealt) - 1, ace_at, -1):
        store(dealt, place * _BATCH, load(dealt, (place - 1) * _BATCH, _BATCH))
    store(dealt, ace_at * _BATCH, max(highest, last))


@kernel
def _deal(first: int, unseeded: Any, packs: Any, order: Any, ace_at: int, out: Any) -> None:
    size, state = len(order), np.empty(_STATE * _BATCH, np.uint32)
    work = np.zeros((3, size, _BATCH), np.uint8)
    picks, cards, dealt = work[0], work[1], work[2]
    for batch in range(len(out)):
        number = first + batch * _BATCH
        early = min(max(FIRST_MERSENNE_DEAL - number, 0), _BATCH)
        if early < _BATCH:
            _seed_twister(number, unseeded, state)
            _mersenne_picks(state, picks)
        for lane in range(early):
            _congruential_picks(number + lane, picks, lane)
        for place in range(size):
            store(cards, place * _BATCH, splat(packs[1, place], _BATCH))
            for lane in range(early):
                cards[place, lane] = packs[0, place]
        _deal_picks(picks, cards, dealt)
        if ace_at >= 0:
            _move_ace(dealt, ace_at)
        for place in range(size):
            card = load(dealt, order[place] * _BATCH, _BATCH) & _SPADE_MARK - 1
            store(out, (batch * size + place) * _BATCH, card)
