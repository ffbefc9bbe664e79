"""PySolFC's deals, compiled. `plain_shuffles.py` is the twin, and takes numbers of any size.

Each step picks one of the cards left, and the last card fills its place. From A B C D, the picks
1 0 1 deal B (leaving A D C), A (leaving C D), D and then C. Each deal has a lane of bytes.

From deal 32000 the generator is Python's Mersenne Twister (Matsumoto and Nishimura, 1998). Nearly
all the work is seeding it, a long chain of steps, so many deals are seeded side by side.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.jit import inlined, kernel
from golfsim.compiler.vector import convert, load, select, splat, store
from golfsim.game.cards import ACE_OF_SPADES, PACK
from golfsim.game.deals.plain_shuffles import (
    FIRST_MERSENNE_DEAL,
    ace_goes_last,
    dealing_order,
    unshuffled,
)
from golfsim.game.games import Game

_BATCH = 64
_STATE, _MIDDLE = 624, 397
_OFFSETS = np.arange(_BATCH, dtype=np.uint64)
_SPADE_MARK = 128  # Tells the Ace of spades from the other Aces until it is in its place.


def pysol_lanes(
    first: int, groups: int, lanes: int, game: Game, as_ranks: bool = False
) -> NDArray[np.int8]:
    """Indexes into the pack, or ranks, of consecutive deals, indexed `[group, card, lane]`.

    `lanes` is a power of two up to 64.
    """
    faces = np.array([card.rank if as_ranks else i for i, card in enumerate(game.pack)], np.uint8)
    faces[PACK.index(ACE_OF_SPADES)] |= _SPADE_MARK
    packs = faces[[unshuffled(game, microsoft) for microsoft in (True, False)]]
    ace_at = game.stock_start - 1 if ace_goes_last(game) else -1
    out = np.empty((-(-groups * lanes // _BATCH), len(faces), _BATCH), np.uint8)
    _deal(first, _unseeded_state(), packs, np.array(dealing_order(game)), ace_at, out)
    regrouped = out.reshape(len(out), len(faces), -1, lanes).swapaxes(1, 2)
    return np.ascontiguousarray(regrouped.reshape(-1, len(faces), lanes)[:groups]).view(np.int8)


@cache
def _unseeded_state() -> NDArray[np.uint32]:
    words = [19650218]
    for index in range(1, _STATE):
        words.append((1812433253 * (words[-1] ^ words[-1] >> 30) + index) % 2**32)
    return np.array(words, np.uint32)


@inlined
def _seed(first: int, unseeded: NDArray[np.uint32], state: NDArray[np.uint32]) -> None:
    """`init_by_array`, with a key of one word or two: the deal's number."""
    numbers = load(_OFFSETS, 0, _BATCH) + first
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
def _shuffle(picks: NDArray[np.uint8], cards: NDArray[np.uint8], dealt: NDArray[np.uint8]) -> None:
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
            _seed(number, unseeded, state)
            _mersenne_picks(state, picks)
        for lane in range(early):
            _congruential_picks(number + lane, picks, lane)
        for place in range(size):
            store(cards, place * _BATCH, splat(packs[1, place], _BATCH))
            for lane in range(early):
                cards[place, lane] = packs[0, place]
        _shuffle(picks, cards, dealt)
        if ace_at >= 0:
            _move_ace(dealt, ace_at)
        for place in range(size):
            card = load(dealt, order[place] * _BATCH, _BATCH) & _SPADE_MARK - 1
            store(out, (batch * size + place) * _BATCH, card)
