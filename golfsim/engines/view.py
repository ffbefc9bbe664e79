"""What a person sees of a game. No hidden card is in it, nor the stock's order, so none can leak.

A `View` is a handful of integers, and its methods run the same in plain Python and compiled.
"""

from typing import NamedTuple

from golfsim.engines.shape import Shape, pack_rules, shape_of
from golfsim.errors import InputError
from golfsim.game.cards import ACE, JOKER, NO_CARD
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.kernels.nibbles import Words, added, entry, holding, nibble, packed, packed_row
from golfsim.kernels.records import compiled_methods, portable

RANDOM_RANGE = 2**15
"""`random` gives whole numbers below this."""

_WORD = 0xFFFFFFFF
_NO_RANK = 15  # Unlike 0, it matches no empty place.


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


@portable
def exposed_ranks(columns: Words, sizes: Words, shape: Shape) -> Words:
    """A view's `packed_exposed`, from its other fields."""
    exposed, held = sizes, ~holding(sizes, 0, 0)
    for place in range(len(columns)):
        size = nibble(sizes, place)
        is_free = len(shape.above) == 0 or entry(shape.above, place) & held == 0
        exposed = added(exposed, place, is_free * (entry(columns, place) >> 4 * size & 15) - size)
    return exposed


@compiled_methods
class View(NamedTuple):
    """A fair view of a position. Ranks are 1 to 13, a joker is 14, and 0 is no card in sight.

    A `column` is any of the game's `places`, from 0: a column, or a slot where cards overlap.
    The `packed_` fields are for golfsim's own kernels, four bits to an entry; use the methods.
    """

    foundation: int
    cards_left: int
    stock_left: int
    must_play: bool
    packed_columns: Words  # Entry h of a column is its last card when it holds h, or 0 if hidden.
    packed_sizes: Words  # A row of how many cards each place holds.
    packed_exposed: Words  # A row of each place's `exposed` rank.
    packed_in_columns: int  # Entry r counts rank r.
    packed_unseen: int
    packed_up: int  # Entry f is the rank one up from f if it plays on f, else 0.
    packed_down: int
    packed_key: int
    packed_shape: Shape

    @property
    def places(self) -> int:
        """How many columns or slots the game has."""
        return len(self.packed_columns)

    @property
    def packed_heights(self) -> int:
        """Every column's height, for the code that serves standard Golf alone."""
        return self.packed_sizes[0]

    @property
    def packed_plays(self) -> int:
        """A bit for each place that can be played."""
        on, exposed, shape = self.foundation, self.packed_exposed, self.packed_shape
        has_jokers = shape.last_rank == JOKER
        if (has_jokers and on == JOKER) or (shape.starts_empty and on == NO_CARD):
            return ~holding(exposed, NO_CARD, NO_CARD) & (1 << len(self.packed_columns)) - 1
        up, down = self.packed_up >> 4 * on & 15, self.packed_down >> 4 * on & 15
        plays = holding(exposed, up or _NO_RANK, down or _NO_RANK)
        return plays | holding(exposed, JOKER, JOKER) if has_jokers and on else plays

    def height(self, column: int) -> int:
        """How many cards a column holds; for a slot, its card and all that lie beneath it."""
        if not 0 <= column < len(self.packed_columns):
            return 0
        size, beneath = nibble(self.packed_sizes, column), self.packed_shape.beneath
        return size + size * entry(beneath, column) if len(beneath) else size

    def card(self, column: int, depth: int = 0) -> int:
        """The rank `depth` cards beneath a column's last card, or 0 if none, or if face down."""
        if not 0 <= column < len(self.packed_columns):
            return NO_CARD
        if depth == 0 and len(self.packed_shape.above) == 0:
            return nibble(self.packed_exposed, column)
        size = nibble(self.packed_sizes, column)
        index = size - depth if 0 <= depth < size else 0
        return entry(self.packed_columns, column) >> 4 * index & 15

    def exposed(self, column: int) -> int:
        """The rank of a column's last card, or 0 if there is none, or it is covered."""
        return nibble(self.packed_exposed, column) if 0 <= column < len(self.packed_columns) else 0

    def is_covered(self, column: int) -> bool:
        """Whether a card of another slot lies on this one."""
        above = self.packed_shape.above
        if not 0 <= column < len(above):
            return False
        return entry(above, column) & ~holding(self.packed_sizes, 0, 0) != 0

    def in_columns(self, rank: int) -> int:
        """How many cards of a rank lie face up in the columns, buried or not."""
        return self.packed_in_columns >> 4 * rank & 15 if ACE <= rank <= JOKER else 0

    def unseen(self, rank: int) -> int:
        """How many cards of a rank are in the stock, face down or set aside."""
        return self.packed_unseen >> 4 * rank & 15 if ACE <= rank <= JOKER else 0

    def fits(self, rank: int, on: int) -> bool:
        """Whether `rank` may be played on the rank `on`. False if either is no card."""
        last, shift = self.packed_shape.last_rank, 4 * (on & 15)
        are_cards = (rank >= ACE) & (rank <= last) & (on >= ACE) & (on <= last)
        up, down = self.packed_up >> shift & 15, self.packed_down >> shift & 15
        return are_cards & ((rank == up) | (rank == down) | (rank == JOKER) | (on == JOKER))

    def can_play(self, column: int) -> bool:
        """Whether a column's exposed card may go on the foundation."""
        return self.packed_plays >> column & 1 == 1 if 0 <= column < self.places else False

    def plays(self) -> list[int]:
        """The columns that can be played, from left to right."""
        plays = self.packed_plays
        return [column for column in range(len(self.packed_columns)) if plays >> column & 1]

    def has_play(self) -> bool:
        """Whether any column can be played."""
        return self.packed_plays != 0

    def can_draw(self) -> bool:
        """Whether drawing is a legal move."""
        return self.stock_left > 0 and not (self.must_play and self.has_play())

    def after(self, column: int) -> "View":
        """The view after playing a column. A face-down card that this uncovers stays unseen."""
        if not self.can_play(column):
            raise ValueError("view.after() needs a column that can be played")
        return self._played(column)

    def after_draw(self, rank: int) -> "View":
        """The view that would follow if the next stock card were of `rank`."""
        if self.unseen(rank) == 0 or self.stock_left == 0:
            raise ValueError("view.after_draw() needs a stock, and a rank that is still unseen")
        return View(
            rank, self.cards_left, self.stock_left - 1, self.must_play,
            self.packed_columns, self.packed_sizes, self.packed_exposed, self.packed_in_columns,
            self.packed_unseen - (1 << 4 * rank),
            self.packed_up, self.packed_down, self.packed_key, self.packed_shape,
        )  # fmt: skip

    def random(self, stream: int = 0) -> int:
        """A number from 0 to 32,767, fixed by the game, the move number and `stream` alone."""
        return random_number(self.packed_key, self.cards_left + self.stock_left, stream)

    def _played(self, place: int) -> "View":
        """`after`, unchecked."""
        rank, sizes = nibble(self.packed_exposed, place), added(self.packed_sizes, place, -1)
        if len(self.packed_shape.above):
            exposed = exposed_ranks(self.packed_columns, sizes, self.packed_shape)
        else:
            under = entry(self.packed_columns, place) >> 4 * nibble(sizes, place) & 15
            exposed = added(self.packed_exposed, place, under - rank)
        in_columns = self.packed_in_columns - (1 << 4 * rank)
        return self._run_to(rank, self.cards_left - 1, sizes, exposed, in_columns)

    def _run_to(
        self, foundation: int, cards_left: int, sizes: Words, exposed: Words, in_columns: int
    ) -> "View":
        """This view with other values of all that a run changes."""
        return View(
            foundation, cards_left, self.stock_left, self.must_play,
            self.packed_columns, sizes, exposed, in_columns, self.packed_unseen,
            self.packed_up, self.packed_down, self.packed_key, self.packed_shape,
        )  # fmt: skip

    def _moved(self, foundation: int, cards_left: int, _: int, heights: int, __: int) -> "View":
        """The end of a run in Golf. Plug-ins stored by release 1.0.0 may call this."""
        view = self
        for column in range(len(self.packed_columns)):
            for _card in range(self.height(column) - (heights >> 4 * column & 15)):
                view = view._played(column)
        sizes, exposed = view.packed_sizes, view.packed_exposed
        return self._run_to(foundation, cards_left, sizes, exposed, view.packed_in_columns)


def view_of(position: Position, variant: Variant, key: int = 0) -> View:
    """The fair view of a position, with `key` for the player's random stream.

    >>> import golfsim
    >>> view_of(golfsim.deal(10, deck="pysol"), Variant("strict")).plays()
    [0, 3]
    """
    if not isinstance(position, Position) or not isinstance(variant, Variant):
        raise InputError('Give a position and its rules, like view_of(deal(1), Variant("wrap")).')
    seen = [[card.rank for card in column] for column in position.columns]
    for place, ranks in enumerate(seen):
        hidden = position.face_down(place)
        ranks[:hidden] = [NO_CARD] * hidden
    free = [bool(ranks) and not position.is_covered(place) for place, ranks in enumerate(seen)]
    return View(
        position.foundation.rank,
        position.cards_left,
        len(position.stock),
        variant.must_play,
        tuple(packed(ranks) << 4 for ranks in seen),
        packed_row([len(ranks) for ranks in seen]),
        packed_row([ranks[-1] if free[at] else NO_CARD for at, ranks in enumerate(seen)]),
        sum(1 << 4 * rank for ranks in seen for rank in ranks if rank),
        sum(1 << 4 * card.rank for card in position.unseen),
        *pack_rules(variant),
        key,
        shape_of(position.game),
    )
