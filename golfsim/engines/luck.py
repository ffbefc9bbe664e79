"""A player's luck is a hash, so that every engine and a replay draw the same numbers."""

from golfsim.compiler.records import portable

RANDOM_RANGE = 2**15
"""`random` gives whole numbers below this."""

_WORD = 0xFFFFFFFF


@portable
def _scramble(word: int) -> int:
    """The constants are those of Chris Wellons's hash prospector."""
    word &= _WORD
    word = (word ^ word >> 16) * 0x21F0AAAD & _WORD
    word = (word ^ word >> 15) * 0x735A2D97 & _WORD
    return word ^ word >> 15


@portable
def random_word(key: int, clock: int, stream: int) -> int:
    """32 random bits for a game's `key`. The `clock` is a number that falls by one each move."""
    return _scramble(key + clock * 0x9E3779B9 ^ _scramble(stream))
