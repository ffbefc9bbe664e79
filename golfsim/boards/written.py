"""A board as its file gave it, and the checks that make it a position, in every format."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from golfsim.boards.spelling import SPELLING_HELP, Word, quoted
from golfsim.errors import InputError
from golfsim.game.cards import JOKER, PACK, RANK_LETTERS, SUITS, Card
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position
from golfsim.game.rules import COLUMN_HEIGHT, COLUMNS, STOCK_SIZE

PILE_NAMES = {
    "foundation": ("foundation", "foundations", "waste", "discard", "hole", "top"),
    "stock": ("stock", "talon", "deck", "draw"),
    "unseen": ("unseen", "hidden"),
    "played": ("played",),
}
"""The piles other than the columns, and the names that files may give them."""

PILE_BY_NAME = {name: pile for pile, names in PILE_NAMES.items() for name in names}


class WrittenCard(NamedTuple):
    card: Card
    line: int


def written_cards(words: Iterable[Word], line: int) -> list[WrittenCard]:
    """The cards among some words. Every other word must be a gap."""
    cards = []
    for word in words:
        if word.card:
            cards.append(WrittenCard(word.card, line))
        elif word.is_unknown:
            hint = "The file's suit symbols may be lost: save it as UTF-8. " * ("?" in word.text)
            raise InputError(
                f"Line {line}: {quoted(word.text)} is not a card. {hint}{SPELLING_HELP}"
            )
    return cards


def check_pack(cards: Iterable[WrittenCard], game: Game) -> None:
    """Refuse more of a card, or of a rank, than the game's pack has."""
    by_rank: dict[int, list[WrittenCard]] = {}
    for card, line in sorted(cards, key=lambda written: written.line):
        earlier = by_rank.setdefault(card.rank, [])
        twins = [other.line for other in earlier if card.suit and card == other.card]
        if len(twins) == game.decks:
            times = "twice" if game.decks == 1 else "three times"
            first = "on that line" if twins[0] == line else f"also on line {twins[0]}"
            raise InputError(f"Line {line}: {card} appears {times} ({first}). Correct one.")
        if card.rank == JOKER and len(earlier) == game.jokers:
            raise InputError(f"Line {line}: JK is a joker, and {game} has {game.jokers or 'none'}.")
        if card.rank != JOKER and len(earlier) == len(SUITS) * game.decks:
            lines = ", ".join(str(other.line) for other in earlier)
            raise InputError(
                f"Line {line}: {card} is a {'fifth' if game.decks == 1 else 'ninth'} card of rank "
                f"{RANK_LETTERS[card.rank]} (the others are on lines {lines}). "
                "A deck has four; correct one."
            )
        earlier.append(WrittenCard(card, line))


def absent_cards(present: Iterable[Card]) -> list[Card]:
    """The rest of the pack. Where a rank was given without a suit, its suits cannot be told."""
    given = list(present)
    absent = [card for card in PACK if card not in given]
    for rank in (card.rank for card in given if not card.suit):
        absent = [Card(rank) if card.rank == rank else card for card in absent]
        absent.remove(Card(rank))
    return absent if any(card.suit for card in given) else [Card(card.rank) for card in absent]


@dataclass
class WrittenBoard:
    """Piles of cards that know their lines, so that every complaint can name one."""

    columns: list[list[WrittenCard]] = field(default_factory=list)
    piles: dict[str, list[WrittenCard]] = field(default_factory=dict)
    face_down: int | None = None  # The size of the stock, if only that was given.
    guesses: list[str] = field(default_factory=list)  # Told unless a full deck bears them out.

    def position(self) -> tuple[Position, list[str]]:
        """The position, and notices of what was assumed on the way."""
        written = [card for pile in (*self.columns, *self.piles.values()) for card in pile]
        self._check_piles()
        check_pack(written, GOLF)
        absent = absent_cards(card for card, _ in written)
        names = " ".join(map(str, absent))
        given = self.piles.get("stock", self.piles.get("unseen"))
        if given is None:
            self._check_absent_are_the_stock(len(absent))
            stock = tuple(absent)
            assumed = f"The cards not on the board were taken as the stock, order unknown: {names}."
        else:
            stock = _cards(given)
            assumed = f"Cards not on the board were taken as already played: {names}."
        columns = tuple(map(_cards, self.columns))
        foundation = self.piles["foundation"][0].card
        position = Position(columns, foundation, stock, "stock" in self.piles or len(stock) < 2)
        return position, [*self.guesses, *_stray_ranks(written), assumed] if absent else []

    def _check_piles(self) -> None:
        if len(self.columns) != COLUMNS:
            raise InputError(f"The board has {len(self.columns)} columns; Golf has {COLUMNS}.")
        for number, column in enumerate(self.columns, start=1):
            _check_size(column, COLUMN_HEIGHT, f"column {number}")
        if "stock" in self.piles and "unseen" in self.piles:
            raise InputError("The board gives both the stock and the unseen cards. Keep one.")
        _check_size(self.piles.get("stock", self.piles.get("unseen", [])), STOCK_SIZE, "the stock")
        foundation = self.piles.get("foundation")
        if not foundation:
            raise InputError(
                "The board has no foundation card. Add the face-up card that is played on, "
                "as in 'Foundation: QS' (in JSON, \"hole\")."
            )
        if len(foundation) > 1:
            raise InputError(
                f"Line {foundation[1].line}: the foundation has {len(foundation)} cards, so its "
                "top cannot be told. Keep only the top card, and move the rest to a 'Played:' line."
            )

    def _check_absent_are_the_stock(self, absent: int) -> None:
        if absent > STOCK_SIZE or self.face_down not in (None, absent):
            size = f"at most {STOCK_SIZE}" if self.face_down is None else self.face_down
            raise InputError(
                f"The unseen cards cannot be told: {absent} cards are not on the board, and the "
                f"stock holds {size}. Add a line 'Stock:' with its cards in draw order (none, if "
                "it is empty), 'Unseen:' with them in any order, or 'Played:' with all the cards "
                "under the foundation."
            )


def _cards(pile: list[WrittenCard]) -> tuple[Card, ...]:
    return tuple(card for card, _ in pile)


def _stray_ranks(cards: list[WrittenCard]) -> list[str]:
    """A number among suited cards may have been meant as a label or a count."""
    bare = [written for written in cards if not written.card.suit]
    if len(bare) * 2 >= len(cards):
        return []
    return [f"Line {line}: {card} has no suit, and was taken as a card." for card, line in bare[:1]]


def _check_size(pile: list[WrittenCard], limit: int, name: str) -> None:
    if len(pile) > limit:
        card, line = pile[limit]
        raise InputError(
            f"Line {line}: {name} has {len(pile)} cards, and holds at most {limit}. "
            f"The first that does not fit is {card}."
        )
