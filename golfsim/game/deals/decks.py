"""Sources of numbered deals. A deal is identified by its deck, seed and number together."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.common.errors import InputError, unknown_name
from golfsim.game.cards import ACE, JOKER, SUITS, Card
from golfsim.game.deals.numbers import MICROSOFT_DECK, PYSOL_DECK, parse_deal, parse_deals
from golfsim.game.deals.plain_shuffles import plain_shuffle, pysol_deal
from golfsim.game.definitions import GameSpec, load_game
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position

# What needs numba is imported where it is used, so that printing a deal need not wait for it.
if TYPE_CHECKING:
    from golfsim.game.deals.block import Block

DECKS = ("golfsim", PYSOL_DECK, MICROSOFT_DECK)
NOT_A_CARD = len(SUITS) * JOKER  # Past every `_card_code`.
LISTED_DECK = "file"
MAX_SEED = 2**63 - 1
MAX_DEAL = 10**18
"""Results and kernels hold a deal's number in 64 bits."""

_LAST_NUMBERS = {"golfsim": MAX_DEAL, PYSOL_DECK: 10**20, MICROSOFT_DECK: 2**33 - 1}
_COMPILED_DECKS = ("golfsim", PYSOL_DECK)


@dataclass(frozen=True)
class Deck:
    """Numbered deals, from 1.

    The seed picks the cards of the `golfsim` deck, and players' random streams on every deck.
    The `file` deck is a user's own deals: `listed` holds the indexes of the whole pack for each.

    A list may keep its deals' own numbers, such as 3, 7 and 9. An argument called `number` is one
    of those. `first` and `count` go by ordinal, 1, 2 and 3, so that a list is always one range.
    """

    name: str = "golfsim"
    seed: int = 0
    listed: bytes = field(default=b"", repr=False)
    skipped: int = 0  # Deals cut from the front of `listed`.
    game: Game = GOLF
    own_numbers: bytes = field(default=b"", repr=False)  # In 64 bits, unless they are ordinals.
    graded_under: tuple[str, str] | None = field(default=None, compare=False)  # The usual rules.

    def __post_init__(self) -> None:
        if self.name not in ((LISTED_DECK,) if self.listed else DECKS):
            raise unknown_name("deck", self.name, DECKS)
        if not isinstance(self.seed, Integral) or not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"The seed is a whole number from 0 to 2**63 - 1, not {self.seed!r}.")
        object.__setattr__(self, "seed", int(self.seed))
        for at, card in self.game.fixed if self.listed else ():
            ranks = np.array([each.rank for each in self.game.pack])[self._listed_rows[:, at]]
            if (wrong := np.flatnonzero(ranks != card.rank)).size:
                raise InputError(
                    f"{self.game} fixes card {at + 1} of every deal as {card}, and deal "
                    f"{wrong[0] + 1} of the list has another. Correct it, or fix no card there."
                )

    @classmethod
    def of_list(cls, listed: bytes, game: Game, numbers: Sequence[int] = (), seed: int = 0) -> Self:
        """Listed deals, which keep any `numbers` that are given."""
        if (last := max(numbers, default=0)) > MAX_DEAL:
            raise InputError(f"A list keeps deal numbers up to 10^18, and {last} is larger.")
        is_in_place = list(numbers) == list(range(1, len(numbers) + 1))
        own = b"" if is_in_place else np.array(numbers, "<i8").tobytes()
        return cls(LISTED_DECK, seed, listed, game=game, own_numbers=own)

    @cached_property
    def identity(self) -> str:
        """The deck's name, with a hash of the cards and their numbers if they came from a file."""
        if not self.listed:
            return self.name
        return f"{self.name}:{hashlib.sha256(self.listed + self.own_numbers).hexdigest()[:16]}"

    @property
    def last_deal(self) -> int:
        """The last ordinal that a run can play."""
        if self.listed:
            return self.skipped + len(self.listed) // len(self.game.pack)
        return min(_LAST_NUMBERS[self.name], MAX_DEAL)

    def cut_to(self, deals: range) -> Self:
        """The same deck without the other listed deals, which a cluster need not be sent."""
        if not self.listed:
            return self
        listed = self.rows(deals.start, len(deals)).tobytes()
        numbers = self.own_numbers and self.numbers(deals.start, len(deals)).tobytes()
        return replace(self, listed=listed, skipped=deals.start - 1, own_numbers=numbers)

    def only(self, numbers: Iterable[int]) -> "Deck":
        """Some of the deals, as a list in which they keep their numbers."""
        spans = parse_deals(numbers)
        rows = np.concatenate([self.numbered_rows(span) for span in spans])
        codes = np.array([_card_code(card) for card in self.game.pack], np.uint8)
        listed = pack_indexes(codes[rows[:, : self.game.dealt]], self.game)[0].tobytes()
        return Deck.of_list(listed, self.game, [n for span in spans for n in span], self.seed)

    def numbers(self, first: int, count: int) -> NDArray[np.int64]:
        """The deals' own numbers, at consecutive ordinals."""
        if not self.own_numbers:
            return np.arange(first, first + count, dtype=np.int64)
        return np.frombuffer(self.own_numbers, "<i8")[first - 1 - self.skipped :][:count]

    def check_range(self, first: int, count: int) -> None:
        """Refuse ordinals that a run cannot play."""
        for ordinal in (first, first + count - 1):
            if self.name == PYSOL_DECK and ordinal > MAX_DEAL:
                raise InputError(
                    f"Results hold deal numbers up to 10^18, so deal {ordinal} cannot be run by "
                    "its number. `solve`, `odds` and `replay` take it. To run it, write it to a "
                    f"file with `golfsim deal {first} --deck pysol --format list`, and use "
                    "--deals-file."
                )
            if self.own_numbers and ordinal > self.last_deal:
                raise InputError(
                    f"The list has {self.last_deal:,} deals, not {ordinal:,}. --start and --deals "
                    "count them by their place in it, not by their own numbers."
                )
            _check_number(ordinal, self.last_deal)

    def check_numbers(self, numbers: range) -> None:
        """Refuse a number that no deal has."""
        for number in numbers if self.own_numbers else (numbers[0], numbers[-1]):
            if not self.own_numbers:
                _check_number(number, _LAST_NUMBERS.get(self.name) or self.last_deal)
            elif number not in self._indexes:
                some = ", ".join(map(str, self.numbers(self.skipped + 1, 5)))
                raise InputError(f"The list has no deal {number}. Its numbers begin {some}.")

    def block(self, first: int, count: int) -> "Block":
        """Deals at consecutive ordinals, for kernels."""
        from golfsim.game.deals.block import Block

        self.check_range(first, count)
        if self.name in _COMPILED_DECKS:
            lanes = self._lanes(first, count, as_ranks=True)
            return Block(self.seed, first, count, lanes, self.game)
        ranks = np.array([card.rank for card in self.game.pack], np.int8)
        block = Block.from_ranks(ranks[self.rows(first, count)], self.seed, first, self.game)
        own = self.numbers(first, count).tolist() if self.own_numbers else ()
        return replace(block, own_numbers=own)

    def position(self, number: int) -> Position:
        """The opening position of one deal."""
        if not isinstance(number, Integral):
            raise InputError(f"There is no deal {number!r}: a deal's number is a whole number.")
        row = self.numbered_rows(range(number, number + 1))[0]
        return Position.from_deal([self.game.pack[index] for index in row], self.game)

    def player_key(self, number: int) -> int:
        """The key of a player's random stream in one deal."""
        from golfsim.game.deals.shuffle import player_keys

        # PySolFC's largest numbers do not fit in 64 bits. They wrap round.
        return int(player_keys(self.seed, (int(number) - 1) % MAX_DEAL + 1, groups=1)[0])

    def rows(self, first: int, count: int) -> NDArray[np.int8]:
        """A row of indexes into the pack for each of the deals at consecutive ordinals."""
        self.check_range(first, count)
        if self.listed:
            return self._listed_rows[first - 1 - self.skipped :][:count]
        return self.numbered_rows(range(first, first + count))

    def numbered_rows(self, numbers: range) -> NDArray[np.int8]:
        """The same, for consecutive numbers."""
        self.check_numbers(numbers)
        if self.own_numbers:
            return self._listed_rows[[self._indexes[number] for number in numbers]]
        if self.listed:
            return self.rows(numbers.start, len(numbers))
        # Plain Python shuffles one deal long before a kernel could be loaded.
        if self.name in _COMPILED_DECKS and len(numbers) > 1 and numbers[-1] <= MAX_DEAL:
            cards = self._lanes(numbers.start, len(numbers), as_ranks=False)
            return cards.transpose(0, 2, 1).reshape(-1, len(self.game.pack))[: len(numbers)]
        return np.array([self._plain_row(int(number)) for number in numbers], np.int8)

    def _plain_row(self, number: int) -> list[int]:
        if self.name == "golfsim":
            cards = plain_shuffle(self.seed, number, self.game)
        else:
            cards = pysol_deal(number, self.game, microsoft=self.name == MICROSOFT_DECK)
        for at, card in self.game.fixed_cards:
            cards[cards.index(card)], cards[at] = cards[at], card
        return cards

    def _lanes(self, first: int, count: int, as_ranks: bool) -> NDArray[np.int8]:
        from golfsim.compiler.vector import LANES
        from golfsim.game.deals.shuffle import fix_cards, pysol_lanes, shuffled_lanes

        groups, game = -(-count // LANES), self.game
        shuffles_ranks = as_ranks and not game.fixed
        if self.name == "golfsim":
            lanes = shuffled_lanes(self.seed, first, groups, shuffles_ranks, game)
        else:
            lanes = pysol_lanes(first, groups, LANES, game, shuffles_ranks)
        if game.fixed:
            faces = [card.rank if as_ranks else index for index, card in enumerate(game.pack)]
            fix_cards(lanes, np.array(game.fixed_cards), np.array(faces, np.int8))
        return lanes

    @property
    def _listed_rows(self) -> NDArray[np.int8]:
        return np.frombuffer(self.listed, np.int8).reshape(-1, len(self.game.pack))

    @cached_property
    def _indexes(self) -> dict[int, int]:
        numbers = np.frombuffer(self.own_numbers, "<i8").tolist()
        return {number: index for index, number in enumerate(numbers)}


def _check_number(number: int, last: int) -> None:
    if not isinstance(number, Integral) or not 1 <= number <= last:
        raise InputError(f"There is no deal {number!r}: this deck's run from 1 to {last:,}.")


def deal(
    number: int | str, *, deck: str | None = None, seed: int = 0, game: GameSpec = None
) -> Position:
    """The opening position of a numbered deal. The deck is `golfsim` unless another is given.

    >>> str(deal(10, deck="pysol").foundation), deal("#10") == deal(10, deck="pysol")
    ('QS', True)
    """
    if isinstance(number, Iterable) and not isinstance(number, str):
        raise InputError(
            f"`deal` takes one number, not a {type(number).__name__}. For several, write "
            "[golfsim.deal(n) for n in numbers], or use golfsim.deal_ranks. Deals count from 1."
        )
    if isinstance(number, str):
        deck, number = parse_deal(number, deck)
    return Deck("golfsim" if deck is None else deck, seed, game=load_game(game)).position(number)


def pack_indexes(
    codes: NDArray[np.uint8], game: Game, suited: bool = True
) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """Rows of dealt cards as rows of indexes into the pack, and whether the game can deal each.

    Equal cards take their indexes in the order met, and any cards set aside follow in order, so
    a deal has just one row, however it was written.
    """
    pack = np.array([_card_code(card if suited else Card(card.rank)) for card in game.pack], "u1")
    if spare := len(pack) - game.dealt:
        left = np.tile(np.bincount(pack, minlength=NOT_A_CARD + 1), (len(codes), 1))
        np.subtract.at(left, (np.arange(len(codes))[:, None], np.minimum(codes, NOT_A_CARD)), 1)
        left[(left < 0).any(axis=1)] = [0] * NOT_A_CARD + [spare]
        rest = np.tile(np.arange(NOT_A_CARD + 1, dtype=np.uint8), len(codes)).repeat(left.ravel())
        codes = np.hstack([codes, rest.reshape(-1, spare)])
    if suited and pack.tolist() == list(range(len(pack))):  # The codes are the indexes already.
        seen = np.bitwise_or.reduce(np.uint64(1) << np.minimum(codes, len(pack)), axis=1)
        cards, whole = codes, seen == 2 ** len(pack) - 1
    else:
        cards = np.empty(codes.shape, np.uint8)
        np.put_along_axis(cards, codes.argsort(1, "stable"), pack.argsort(kind="stable"), axis=1)
        whole = (pack[cards] == codes).all(axis=1)
    if game.foundation == "ace":
        whole &= codes[:, game.layout.cards] < len(SUITS)
    return cards, whole


def listed_deal(cards: Sequence[Card], game: Game) -> bytes:
    """One deal's indexes into the pack, from its cards in deal order."""
    suited = all(card.suit or card.rank == JOKER for card in cards)
    codes = [_card_code(card if suited else Card(card.rank)) for card in cards]
    return pack_indexes(np.array([codes], np.uint8), game, suited)[0].tobytes()


def _card_code(card: Card) -> int:
    """A number for a card, which is the same in either deck. With no suit, it is the club's."""
    return len(SUITS) * (card.rank - ACE) + SUITS.find(card.suit)
