"""A board as its file gave it, and the checks that make it a position, in every format."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from golfsim.common.errors import InputError, quoted
from golfsim.common.text import counted
from golfsim.game.cards import (
    ACE_OF_SPADES,
    JOKER,
    NO_CARD,
    RANK_LETTERS,
    SPELLING_HELP,
    SUITS,
    UNKNOWN,
    Card,
    Word,
)
from golfsim.game.drawing import spell
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position

PILE_NAMES = {
    "foundation": ("foundation", "foundations", "waste", "discard", "hole", "top"),
    "stock": ("stock", "talon", "deck", "draw"),
    "unseen": ("unseen", "hidden"),
    "played": ("played",),
    "set aside": ("set aside",),
}
"""The piles other than the columns, and the names that files may give them."""

PILE_BY_NAME = {name: pile for pile, names in PILE_NAMES.items() for name in names}
_BACK = Card(UNKNOWN)


class WrongShape(InputError):
    """The cards do not lie as the game deals them, so they may be another game's."""


class WrittenCard(NamedTuple):
    card: Card
    line: int


def written_cards(words: Iterable[Word], line: int) -> list[WrittenCard]:
    """The cards among some words. Every other word must be a gap."""
    cards = []
    for word in words:
        if word.card:
            cards.append(WrittenCard(word.card, line))
        elif word.is_back and not word.is_gap:
            raise InputError(
                f"Line {line}: {quoted(word.text)} stands for a card that is face down or not "
                "known. Write which it is: only a card that the game hides may be left unknown."
            )
        elif not word.is_gap:
            hint = SPELLING_HELP
            if re.match(r"\w{1,2}\?", word.text):
                hint = f"If the file has lost its suit symbols, save it as UTF-8. {hint}"
            raise InputError(f"Line {line}: {quoted(word.text)} is not a card. {hint}")
    return cards


def check_pack(cards: Iterable[WrittenCard], game: Game) -> None:
    """Refuse more of a card, or of a rank, than the game's pack has."""
    by_rank: dict[int, list[WrittenCard]] = {}
    named = (each for each in cards if each.card.rank != UNKNOWN)
    for card, line in sorted(named, key=lambda written: written.line):
        earlier = by_rank.setdefault(card.rank, [])
        twins = [other.line for other in earlier if card.suit and card == other.card]
        if len(twins) == game.decks:
            times = "twice" if game.decks == 1 else "three times"
            first = "on that line" if twins[0] == line else f"also on line {twins[0]}"
            raise InputError(f"Line {line}: {card} appears {times} ({first}). Correct one.")
        if card.rank == JOKER and len(earlier) == game.jokers:
            raise WrongShape(f"Line {line}: JK is a joker; {_name(game)} has {game.jokers}.")
        if card.rank != JOKER and len(earlier) == len(SUITS) * game.decks:
            lines = ", ".join(str(other.line) for other in earlier)
            raise InputError(
                f"Line {line}: {card} is a {'fifth' if game.decks == 1 else 'ninth'} card of rank "
                f"{RANK_LETTERS[card.rank]} (the others are on lines {lines}). "
                "A deck has four; correct one."
            )
        earlier.append(WrittenCard(card, line))


def miscounted(columns: int, game: Game, where: str = "") -> str:
    found = counted(columns, game.layout.noun)
    return f"The board has {found}{where}; {_name(game)} has {game.layout.places}."


@dataclass
class WrittenBoard:
    """Piles of cards that know their lines, so that every complaint can name one."""

    game: Game
    columns: list[list[WrittenCard]] = field(default_factory=list)
    piles: dict[str, list[WrittenCard]] = field(default_factory=dict)
    face_down: int | None = None  # The size of the stock, if only that was given.
    guesses: list[str] = field(default_factory=list)  # Told unless a full pack bears them out.
    notices: list[str] = field(default_factory=list)  # Told in any case.

    @property
    def cards(self) -> list[WrittenCard]:
        return [card for pile in (*self.columns, *self.piles.values()) for card in pile]

    @property
    def has_suits(self) -> bool:
        return any(card.suit for card, _ in self.cards)

    @property
    def is_untouched(self) -> bool:
        """Whether no card has been played."""
        return tuple(map(len, self.columns)) == self.game.layout.sizes

    def absent(self) -> list[Card]:
        """The rest of the pack. Where a rank was given without a suit, its suits cannot be told."""
        given = _cards(self.cards)
        bare = {card.rank for card in given if not card.suit} if self.has_suits else self.game.ranks

        def counts(cards: Iterable[Card]) -> Counter[Card]:
            return Counter(Card(card.rank) if card.rank in bare else card for card in cards)

        return sorted((counts(self.game.pack) - counts(given)).elements())

    def position(self) -> tuple[Position, list[str]]:
        """The position, and notices of what was assumed on the way."""
        self._check_tableau()
        check_pack(self.cards, self.game)
        game, foundation = self.game, self._foundation()
        columns, absent = tuple(map(_cards, self.columns)), self.absent()
        listed = _cards(self.piles.get("unseen", []))
        in_tableau = sum(column.count(_BACK) for column in columns)
        spare = len(game.pack) - game.dealt
        _check_size(self.piles.get("set aside", []), spare, "the pile set aside")
        aside = _cards(self.piles.get("set aside", [])) or (_BACK,) * spare
        most = game.stock + (foundation.rank == NO_CARD and game.foundation == "dealt")
        waste = _cards(self.piles.get("foundation", []))
        if game.pairs:
            most = game.dealt - game.layout.cards - len(waste)
        is_listed = "unseen" in self.piles
        pool = listed if is_listed else tuple(absent)
        others = in_tableau + (0 if is_listed else aside.count(_BACK))
        stock = self._stock(len(pool) - others, most)
        blanks = in_tableau + stock.count(_BACK)

        if _BACK in aside and len(absent) == spare and (is_listed or not blanks):
            aside, absent = tuple(absent), []
        elif _BACK in aside and is_listed and len(pool) < blanks + spare:
            raise InputError(
                f"{game} sets {counted(spare, 'card')} aside, and they cannot be told from the "
                "others that are not on the board. List them after 'Set aside:'."
            )
        if blanks > len(pool) or (
            is_listed and "stock" in self.piles and not blanks and _BACK not in aside
        ):
            if not blanks:
                raise InputError("The board gives both the stock and the unseen cards. Keep one.")
            raise InputError(
                f"The board hides {counted(blanks, 'card')} that it does not name, and leaves "
                f"{len(pool)} that they could be. Correct the stock, or the list of unseen cards."
            )
        is_ordered, discards = _BACK not in stock, tuple[Card, ...]()
        assumed = f"Cards not on the board were taken as already played: {spell(absent)}."
        if blanks == len(stock) == len(pool) and not in_tableau and _BACK not in aside:
            stock, is_ordered = pool, len(pool) < 2
            if not is_listed and absent:
                taken = "The cards not on the board were taken as the stock, order unknown"
                assumed = f"{taken}: {spell(pool)}."
        elif blanks or _BACK in aside:
            discards = _cards(self.piles.get("played", [])) + (tuple(absent) if is_listed else ())
            if is_listed:
                absent = []
            else:
                gone = len(absent) - blanks - aside.count(_BACK)
                absent = absent if gone > 0 else []
                assumed = (
                    f"The board does not say which {counted(gone, 'card')} went under the "
                    "foundation, so any card that it does not name may be hidden. If you know, "
                    "list them after 'Played:'."
                )
        position = Position(
            columns, foundation, stock, is_ordered, game, aside, discards, waste[:-1]
        )
        told = [*self.guesses, *_stray_ranks(self.cards), assumed] if absent else []
        return position, self.notices + told

    def _stock(self, unplaced: int, most: int) -> tuple[Card, ...]:
        """As it is listed, or else backs: as many as the board says, or as have no other place."""
        if "stock" in self.piles:
            _check_size(self.piles["stock"], most, "the stock")
            return _cards(self.piles["stock"])
        size = (unplaced if most else 0) if self.face_down is None else self.face_down
        if self.face_down is None and size > most and "unseen" in self.piles:
            _check_size(self.piles["unseen"], len(self.piles["unseen"]) - size + most, "the stock")
        if not 0 <= size <= min(most, max(unplaced, 0)):
            holds = self.face_down if 0 < (self.face_down or 0) <= most else f"at most {most}"
            raise InputError(
                f"The unseen cards cannot be told: {unplaced} cards are not on the board, and the "
                f"stock holds {holds}. Add a line 'Stock:' with its cards in draw order (none, if "
                "it is empty) or its size, as in 'Stock: 9 cards', or 'Unseen:' with its cards in "
                "any order."
            )
        return (_BACK,) * size

    def _check_tableau(self) -> None:
        layout = self.game.layout
        if len(self.columns) != layout.places:
            raise WrongShape(miscounted(len(self.columns), self.game))
        for place, (pile, size) in enumerate(zip(self.columns, layout.sizes, strict=True)):
            _check_size(pile, size, f"{layout.noun} {place + 1}")
            above = [card for each in layout.covered_by[place] for card in self.columns[each]]
            if above and not pile:
                raise InputError(
                    f"Line {above[0].line}: {above[0].card} lies on slot {place + 1}, which is "
                    "empty. A card cannot have been played while it was covered; put it back."
                )
            if pile and pile[-1].card == _BACK and not above:
                raise InputError(
                    f"Line {pile[-1].line}: nothing lies on {layout.noun} {place + 1}'s last card, "
                    "so it is face up. Write which it is, or '.' if it has been played."
                )

    def _foundation(self) -> Card:
        """Its top card. Before the first move it may be empty, or left out if the game fixes it."""
        pile, game = self.piles.get("foundation"), self.game
        if game.pairs and (pile is not None or game.foundation == "none"):
            return pile[-1].card if pile else Card(NO_CARD)
        if pile and len(pile) > 1:
            raise InputError(
                f"Line {pile[1].line}: the foundation has {len(pile)} cards, so its top cannot be "
                "told. Keep only the top card, and move the rest to a 'Played:' line."
            )
        if pile:
            return pile[0].card
        if self.is_untouched:
            ace = ACE_OF_SPADES if self.has_suits else Card(ACE_OF_SPADES.rank)
            if game.foundation == "ace" and ace in self.absent():
                self.piles["foundation"] = [WrittenCard(ace, 0)]
                return ace
            stock = self.piles.get("stock", self.piles.get("unseen"))
            size = self.face_down if stock is None else len(stock)
            is_unturned = size == game.stock + 1 or (size is None and pile is not None)
            if game.foundation == "none" or (game.foundation == "dealt" and is_unturned):
                return Card(NO_CARD)
        if game.pairs:
            raise InputError("Add a line 'Waste:', with its top card last, or with none if empty.")
        raise InputError(
            "The board has no foundation card. Add the face-up card that is played on, "
            "as in 'Foundation: QS' (in JSON, \"hole\")."
            + (
                f" If none has been turned yet, give all {game.stock + 1} cards as the stock."
                if self.is_untouched and game.foundation == "dealt"
                else ""
            )
        )


def _name(game: Game) -> str:
    return "Golf" if game == GOLF else game.name


def _cards(pile: list[WrittenCard]) -> tuple[Card, ...]:
    return tuple(card for card, _ in pile)


def _stray_ranks(cards: list[WrittenCard]) -> list[str]:
    """A number among suited cards may have been meant as a label or a count."""
    bare = [each for each in cards if not each.card.suit and each.card.rank < JOKER]
    if len(bare) >= sum(bool(card.suit) for card, _ in cards):
        return []
    return [f"Line {line}: {card} has no suit, and was taken as a card." for card, line in bare[:1]]


def _check_size(pile: list[WrittenCard], limit: int, name: str) -> None:
    if len(pile) > limit:
        card, line = pile[limit]
        raise WrongShape(
            f"Line {line}: {name} has {len(pile)} cards, and holds at most {limit}. "
            f"The first that does not fit is {card}."
        )
