"""A board as its file gave it, and the checks that make it a position, in every format."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache

from golfsim.common.errors import InputError
from golfsim.common.text import counted
from golfsim.game.cards import ACE_OF_SPADES, KING, NO_CARD, UNKNOWN, Card, WrittenCard, check_pack
from golfsim.game.drawing import spell
from golfsim.game.games import PAIR_SUM, UNLIMITED, Game
from golfsim.game.position import Position
from golfsim.game.rules import Variant

PILE_BY_NAME = {
    **dict.fromkeys(["foundation", "foundations", "waste", "discard"], "foundation"),
    **dict.fromkeys(["hole", "top", "current", "face up", "face-up"], "foundation"),
    **dict.fromkeys(["stock", "talon", "deck", "draw"], "stock"),
    **dict.fromkeys(["played", "removed", "taken"], "played"),
    **{"unseen": "unseen", "hidden": "unseen", "set aside": "set aside"},
}
"""The names that files may give the piles other than the columns."""

_BACK, _ACE = Card(UNKNOWN), Card(ACE_OF_SPADES.rank)
_MOST_TRACED, _MOST_TRACED_IN_ONE_RUN = 14, 24  # Cards gone. With more, the search is slow.


class WrongShape(InputError):
    """The cards do not lie as the game deals them, so they may be another game's."""


@dataclass
class WrittenBoard:
    """Piles of cards that know their lines, so that every complaint can name one."""

    game: Game
    columns: list[list[WrittenCard]] = field(default_factory=list)
    piles: dict[str, list[WrittenCard]] = field(default_factory=dict)
    face_down: int | None = None  # The size of the stock, if only that was given.
    read_as: str = ""  # "rows", "run of slots" or "run of columns", if that was assumed.
    pass_number: int | None = None
    is_idle: bool = False  # Whether nothing has been taken in this pass.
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
        check_pack(self.cards, self.game.decks, self.game.jokers)
        game, foundation = self.game, self._foundation()
        columns, absent = tuple(map(_cards, self.columns)), self.absent()
        spare, is_listed = len(game.pack) - game.dealt, "unseen" in self.piles
        _check_size(self.piles.get("set aside", []), spare, "the pile set aside")
        aside, waste = self._pile("set aside") or (_BACK,) * spare, self._pile("foundation")
        # The pool is what a back may be. Unless it is listed, it includes the cards set aside.
        pool = self._pile("unseen") if is_listed else tuple(absent)
        in_play = len(pool) - (0 if is_listed else aside.count(_BACK))
        in_tableau = sum(column.count(_BACK) for column in columns)
        stock = self._stock(in_play - in_tableau, game.most_stock(len(waste)))
        backs = in_tableau + stock.count(_BACK)

        if _BACK in aside and len(absent) == spare and (is_listed or not backs):
            aside, absent, in_play = tuple(absent), [], len(pool)
        elif _BACK in aside and is_listed and len(pool) < backs + spare:
            raise InputError(
                f"{game} sets {counted(spare, 'card')} aside, and they cannot be told from the "
                "others that are not on the board. List them after 'Set aside:'."
            )
        if is_listed and "stock" in self.piles and not backs and _BACK not in aside:
            raise InputError("The board gives both the stock and the unseen cards. Keep one.")
        if backs > in_play:
            source = "'Unseen:' lists" if is_listed else "the rest of the pack has"
            raise InputError(
                f"The board hides {counted(backs, 'card')} that it does not name, and {source} "
                f"only {len(pool)}. Correct the stock; or list every hidden card after 'Unseen:', "
                "or leave that line out."
            )
        is_ordered, played = _BACK not in stock, tuple[Card, ...]()
        assumed = f"Cards not on the board were taken as already played: {spell(absent)}."
        if backs == len(stock) == len(pool) and not in_tableau and _BACK not in aside:
            stock, is_ordered = pool, len(pool) < 2
            if not is_listed:
                taken = "The cards not on the board were taken as the stock, order unknown"
                assumed = f"{taken}: {spell(pool)}."
        elif (backs or _BACK in aside) and is_listed:
            played, absent = self._pile("played") + tuple(absent), []
        elif backs or _BACK in aside:
            played, absent = self._pile("played"), absent if in_play > backs else []
            assumed = (
                f"The board does not say which {counted(in_play - backs, 'card')} went under the "
                "foundation, so any card that it does not name may be hidden. If you know, list "
                "them after 'Played:'."
            )
        position = Position(columns, foundation, stock, is_ordered, game, aside, played, waste[:-1])
        told = [*self.guesses, *_stray_ranks(self.cards), assumed] if absent else []
        if game.pairs:
            passes, is_whole = game.pairs.passes, len(position.cards) == game.dealt
            has_taken = passes == UNLIMITED and not is_whole and not self.is_idle
            position = replace(position, pass_number=self.pass_number or 1, has_taken=has_taken)
            _check_pairs(position)
            if not self.pass_number and passes != 1 and (position.waste or not is_whole):
                told.append("This was taken as the first pass. If not, add a line like 'Pass: 2'.")
        return position, self.notices + told

    def check_it_can_arise(self, position: Position) -> list[str]:
        """Refuse a position that no play leads to, or return a notice if it is so by design."""
        if _can_arise(position):
            return []
        gone, layout, cause = self.absent(), self.game.layout, "No play leads to this board"
        piles = zip(self.columns, layout.sizes, strict=True)
        lacks_whole_columns = all(len(pile) in (0, size) for pile, size in piles)
        if not gone or "unseen" in self.piles or (lacks_whole_columns and min(layout.sizes) > 1):
            return [f"{cause}, so it was taken as a puzzle."]
        drawn = self.game.stock - len(position.stock)
        raise InputError(
            f"{cause}: with {counted(drawn, 'card') if drawn else 'no card'} drawn, the missing "
            f"{spell(gone)} cannot lie under {position.foundation}. Put back any card that was "
            "left out. To solve it as a puzzle, list the missing cards after 'Played:'."
        )

    def _pile(self, name: str) -> tuple[Card, ...]:
        return _cards(self.piles.get(name, []))

    def _stock(self, unplaced: int, most: int) -> tuple[Card, ...]:
        """As it is listed, or else backs: as many as the board says, or as have no other place."""
        if "stock" in self.piles:
            _check_size(self.piles["stock"], most, "the stock")
            return _cards(self.piles["stock"])
        size = (unplaced if most else 0) if self.face_down is None else self.face_down
        if size <= most:
            return (_BACK,) * size
        if self.face_down is not None:
            raise InputError(
                f"The stock is said to have {size} cards, and beside this foundation it holds at "
                f"most {most}. Correct its size, which leaves out any card that has been turned."
            )
        if unseen := self.piles.get("unseen"):
            _check_size(unseen, len(unseen) - size + most, "the stock")
        raise InputError(
            f"The unseen cards cannot be told: {unplaced} cards are not on the board, and the "
            f"stock holds at most {most}. Add a line 'Stock:' with its cards in draw order (none, "
            "if it is empty) or its size, as in 'Stock: 9 cards', or 'Unseen:' with its cards in "
            "any order."
        )

    def _check_tableau(self) -> None:
        layout = self.game.layout
        if len(self.columns) != layout.places:
            found = counted(len(self.columns), layout.noun)
            raise WrongShape(f"The board has {found}; {self.game} has {layout.places}.")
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
            ace = ACE_OF_SPADES if self.has_suits else _ACE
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
        unturned = f" If none is turned yet, give all {game.stock + 1} cards as the stock."
        raise InputError(
            "The board has no foundation card. Add the face-up card that is played on, as in "
            f"'Foundation: QS' (in JSON, \"hole\").{unturned if self.is_untouched else ''}"
        )


def _can_arise(position: Position) -> bool:
    """Whether the cards that are gone may have gone by plays, and by the draws made so far."""
    game, top = position.game, position.foundation.rank
    gone = position.unnamed() if position.is_known else position.discards
    draws = game.stock - len(position.stock)
    plays = game.layout.cards - position.cards_left - (game.foundation == "none")
    most = _MOST_TRACED if draws else _MOST_TRACED_IN_ONE_RUN
    if game.pairs or top == NO_CARD or len(gone) != draws + plays or len(gone) > most:
        return True
    fits = Variant("wrap", game=game).fits  # The most generous rules.

    @cache
    def can_lie_on(top: int, under: tuple[int, ...], draws: int) -> bool:
        if draws < 0 or draws >= len(under):
            return draws >= 0 and (game.foundation != "ace" or _ACE.rank in (top, *under))
        return any(
            can_lie_on(rank, under[:at] + under[at + 1 :], draws - (not fits(top, rank)))
            for at, rank in enumerate(under)
        )

    return can_lie_on(top, tuple(sorted(card.rank for card in gone)), draws)


def _check_pairs(position: Position) -> None:
    """A board of pairs shows all of its waste, and all of its stock that has been seen."""
    has_no_order = not position.stock_order_known and _BACK not in position.stock
    if has_no_order or _BACK in position.stock[: position.stock_seen]:
        raise InputError(
            "The stock's top card is face up, and after the first pass all have been seen. List "
            "them from the top, with ?? for each that has not been seen: 'Stock: 7H ?? ??'."
        )
    held = (*position.cards, *position.set_aside)
    if position.is_known:
        gone = Counter(card.rank for card in position.unnamed())
    elif len(position.unnamed()) == held.count(_BACK):
        gone = Counter(card.rank for card in position.discards)
    else:
        raise InputError(
            "What may yet turn up depends on the cards already taken. List them after 'Played:'."
        )
    for rank in (rank for rank in range(1, KING) if gone[rank] > gone[PAIR_SUM - rank]):
        raise InputError(
            f"Cards go in pairs, yet more of rank {Card(rank)} than of rank "
            f"{Card(PAIR_SUM - rank)} are not on the board. List the whole waste, with its "
            "top card last, and the whole stock, with ?? for each card not yet seen."
        )


def _cards(pile: list[WrittenCard]) -> tuple[Card, ...]:
    return tuple(card for card, _ in pile)


def _stray_ranks(cards: list[WrittenCard]) -> list[str]:
    """A number among suited cards may have been meant as a label or a count."""
    bare = [each for each in cards if not each.card.suit and each.card.rank <= KING]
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
