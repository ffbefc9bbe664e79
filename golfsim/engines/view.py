"""What a person sees of a game. The order of the stock is not in it, so no player can reach it.

A `View` is a handful of integers, and its methods run the same in plain Python and compiled.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from golfsim.game.cards import ACE, KING, NO_CARD
from golfsim.game.position import Position
from golfsim.game.rules import COLUMNS, Variant, neighbour
from golfsim.kernels.records import compiled_methods, portable

RANDOM_RANGE = 2**15
"""`random` gives whole numbers below this."""

_WORD = 0xFFFFFFFF


@portable
def _scramble(word: int) -> int:
    """A 32-bit hash. The constants are those of Chris Wellons's hash prospector."""
    word &= _WORD
    word = (word ^ word >> 16) * 0x21F0AAAD & _WORD
    word = (word ^ word >> 15) * 0x735A2D97 & _WORD
    return word ^ word >> 15


@portable
def random_number(key: int, moves_left: int, stream: int) -> int:
    """A player's randomness is a hash, so that every engine and a replay draw the same."""
    return _scramble(key + moves_left * 0x9E3779B9 ^ _scramble(stream)) >> 17


@compiled_methods
class View(NamedTuple):
    """A fair view of a position. Ranks are 1 to 13, with 0 for no card; columns are 0 to 6.

    The `packed_` fields are for golfsim's own kernels, four bits to an entry; use the methods.
    """

    foundation: int
    cards_left: int
    stock_left: int
    must_play: bool
    packed_columns: tuple[int, ...]  # Entry h of a column is its exposed card when h high.
    packed_heights: int
    packed_unseen: int  # Entry r counts rank r in the stock.
    packed_up: int  # Entry f is the rank one up from f if it plays on f, else 0.
    packed_down: int
    packed_key: int

    def height(self, column: int) -> int:
        """How many cards a column holds."""
        return self.packed_heights >> 4 * column & 15 if 0 <= column < COLUMNS else 0

    def card(self, column: int, depth: int = 0) -> int:
        """The rank `depth` cards beneath a column's exposed card, or 0 if there is none."""
        height = self.height(column)
        if not 0 <= depth < height:
            return NO_CARD
        return self.packed_columns[column] >> 4 * (height - depth) & 15

    def unseen(self, rank: int) -> int:
        """How many cards of a rank are in the stock."""
        return self.packed_unseen >> 4 * rank & 15 if ACE <= rank <= KING else 0

    def fits(self, rank: int, on: int) -> bool:
        """Whether `rank` may be played on the rank `on`. False if either is no card."""
        if not (ACE <= rank <= KING and ACE <= on <= KING):
            return False
        return rank == self.packed_up >> 4 * on & 15 or rank == self.packed_down >> 4 * on & 15

    def can_play(self, column: int) -> bool:
        """Whether a column's exposed card fits the foundation."""
        return self.fits(self.card(column, 0), self.foundation)

    def plays(self) -> list[int]:
        """The columns that can be played, from left to right."""
        return [column for column in range(COLUMNS) if self.can_play(column)]

    def has_play(self) -> bool:
        """Whether any column can be played."""
        found = False
        for column in range(COLUMNS):
            found |= self.can_play(column)
        return found

    def can_draw(self) -> bool:
        """Whether drawing is a legal move."""
        return self.stock_left > 0 and not (self.must_play and self.has_play())

    def after(self, column: int) -> "View":
        """The view after playing a column."""
        if not self.can_play(column):
            raise ValueError("view.after() needs a column that can be played")
        heights = self.packed_heights - (1 << 4 * column)
        rank = self.card(column, 0)
        return self._moved(rank, self.cards_left - 1, self.stock_left, heights, self.packed_unseen)

    def after_draw(self, rank: int) -> "View":
        """The view that would follow if the next stock card were of `rank`."""
        if self.unseen(rank) == 0:
            raise ValueError("view.after_draw() needs a rank that is still unseen")
        unseen = self.packed_unseen - (1 << 4 * rank)
        return self._moved(rank, self.cards_left, self.stock_left - 1, self.packed_heights, unseen)

    def random(self, stream: int = 0) -> int:
        """A number from 0 to 32,767, fixed by the game, the move number and `stream` alone."""
        return random_number(self.packed_key, self.cards_left + self.stock_left, stream)

    def _moved(
        self, foundation: int, cards_left: int, stock_left: int, heights: int, unseen: int
    ) -> "View":
        return View(
            foundation,
            cards_left,
            stock_left,
            self.must_play,
            self.packed_columns,
            heights,
            unseen,
            self.packed_up,
            self.packed_down,
            self.packed_key,
        )


def _pack(entries: Iterable[int]) -> int:
    return sum(entry << 4 * index for index, entry in enumerate(entries))


@cache
def pack_rules(variant: Variant) -> tuple[int, int]:
    """A view's `packed_up` and `packed_down`."""

    def table(step: int) -> int:
        neighbours = {on: neighbour(on, step) for on in range(ACE, KING + 1)}
        return _pack([NO_CARD, *(rank * variant.fits(rank, on) for on, rank in neighbours.items())])

    return table(1), table(-1)


def view_of(position: Position, variant: Variant, key: int = 0) -> View:
    """The fair view of a position, with `key` for the player's random stream.

    >>> import golfsim
    >>> view_of(golfsim.deal(10, deck="pysol"), Variant("strict")).plays()
    [0, 3]
    """
    return View(
        position.foundation.rank,
        position.cards_left,
        len(position.stock),
        variant.must_play,
        tuple(_pack(card.rank for card in column) << 4 for column in position.columns),
        _pack(map(len, position.columns)),
        sum(1 << 4 * card.rank for card in position.stock),
        *pack_rules(variant),
        key,
    )
