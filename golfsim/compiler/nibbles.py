"""Rows of numbers from 0 to 15, packed in tuples of integers, in plain Python and in kernels.

Each number is one hexadecimal digit, from the right, and a word has 15. A tuple's length is part of
its type, so a kernel pays nothing for words that its game lacks.

>>> row = packed_row([1, 2, 13, 2])
>>> hex(row[0]), nibble(row, 2), hex(without(row, 1)[0]), bin(holding(row, 2, 13))
('0x2d21', 13, '0x2d1', '0b1110')
"""

from collections.abc import Sequence
from typing import Any

from numba import types

from golfsim.compiler.numba_internals import cgutils
from golfsim.compiler.primitives import Code, Integer, primitive
from golfsim.compiler.records import jitable
from golfsim.compiler.vector import gathered

Words = tuple[int, ...]

PER_WORD = 15  # Sixteen would reach the sign bit, where Python and kernels differ.
_LAST = 4 * (PER_WORD - 1)
_ONES = int("1" * PER_WORD, 16)
_LOW_HALVES = 0x0F0F0F0F0F0F0F0F


def packed(numbers: Sequence[int]) -> int:
    """Up to `PER_WORD` numbers in one integer, the first in its lowest four bits."""
    return sum(number << 4 * index for index, number in enumerate(numbers))


def packed_row(numbers: Sequence[int]) -> Words:
    return tuple(packed(numbers[at : at + PER_WORD]) for at in range(0, len(numbers), PER_WORD))


def entry(words: Words, index: int) -> int:
    """`words[index]`, which numba would compile to a jump. The index must be in range."""
    return words[index]


def with_entry(words: Words, index: int, word: int) -> Words:
    return (*words[:index], word, *words[index + 1 :])


@primitive(types.int64, entry)
def _entry(code: Code, words: Any, index: Integer) -> Any:
    builder = code.builder
    row = cgutils.unpack_tuple(builder, words, len(code.kinds[0]))
    if len(row) == 2:  # A vector would go by way of memory.
        return builder.select(cgutils.is_true(builder, index), row[1], row[0])
    return builder.extract_element(gathered(builder, row or [index.type(0)]), index)


@primitive(lambda words, index, word: words, with_entry)
def _with_entry(code: Code, words: Any, index: Integer, word: Integer) -> Any:
    builder = code.builder
    new = [
        builder.select(builder.icmp_signed("==", index, index.type(at)), word, each)
        for at, each in enumerate(cgutils.unpack_tuple(builder, words))
    ]
    return cgutils.pack_array(builder, new)


@jitable
def _word_of(row: Words, index: int) -> int:
    if len(row) <= 2:
        return 1 if len(row) == 2 and index >= PER_WORD else 0
    return index * 137 >> 11  # A quick `index // 15`, for an index under 200.


@jitable
def nibble(row: Words, index: int) -> int:
    """One number of a row. The index must be in range."""
    word = _word_of(row, index)
    return entry(row, word) >> 4 * (index - word * PER_WORD) & 15


@jitable
def added(row: Words, index: int, amount: int) -> Words:
    """A row with one of its numbers changed by `amount`."""
    word = _word_of(row, index)
    return with_entry(row, word, entry(row, word) + (amount << 4 * (index - word * PER_WORD)))


@jitable
def without(row: Words, index: int) -> Words:
    """A row with one of its numbers taken out, and the later ones moved down."""
    for word in range(len(row)):
        at = index - word * PER_WORD
        if at < PER_WORD:
            own, kept = entry(row, word), (1 << 4 * max(at, 0)) - 1
            carried = entry(row, word + 1) & 15 if word + 1 < len(row) else 0
            row = with_entry(row, word, own & kept | own >> 4 & ~kept | carried << _LAST)
    return row


@jitable
def cleared(row: Words) -> Words:
    for word in range(len(row)):
        row = with_entry(row, word, 0)
    return row


@jitable
def total(word: int) -> int:
    """The sum of the numbers in one word."""
    return ((word & _LOW_HALVES) + (word >> 4 & _LOW_HALVES)) % 255


@jitable
def holding(row: Words, one: int, other: int) -> int:
    """A bit for each index of a row that holds either of two numbers."""
    found = 0
    for word in range(len(row)):
        first, second = entry(row, word) ^ one * _ONES, entry(row, word) ^ other * _ONES
        first, second = first | first >> 2, second | second >> 2
        bits = ~((first | first >> 1) & (second | second >> 1)) & _ONES
        # Close the gaps: in pairs, fours, eights and sixteens.
        bits = (bits | bits >> 3) & 0x0303030303030303
        bits = (bits | bits >> 6) & 0x000F000F000F000F
        bits |= bits >> 12
        found |= (bits & 0xFF | bits >> 24 & 0x7F00) << PER_WORD * word
    return found
