"""A position and its moves: the slow, obvious game that tests hold every kernel to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from operator import gt
from typing import Self

from golfsim.common.display import Picture, Shown
from golfsim.common.errors import InputError
from golfsim.game.cards import ACE, JOKER, KING, NO_CARD, RANK_LETTERS, SUITS, UNKNOWN, Card
from golfsim.game.games import GOLF, PAIR_SUM, UNLIMITED, Game
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Outcome


@dataclass(frozen=True)
class Position(Shown):
    """The cards at one moment of a game.

    `columns` has the cards of each place, from buried to exposed, face-down ones too. The stock is
    in draw order; if `stock_order_known` is false, it says only which cards are there. A foundation
    of rank 0 is empty: it takes any card if the game starts so, and otherwise awaits a draw.

    A hidden card may be `UNKNOWN`, and so any card of the pack that is not named here or among the
    `discards`. Once a move shows it, the position waits for `turned` to say what it is.

    In a game of pairs the foundation is the top of the waste, and the stock's top is face up. They
    are the two places after the layout's. A pair is two plays: one lifts a card that has a partner,
    and the next takes both.
    """

    columns: tuple[tuple[Card, ...], ...]
    foundation: Card
    stock: tuple[Card, ...]
    stock_order_known: bool = True
    game: Game = field(default=GOLF, repr=False)
    set_aside: tuple[Card, ...] = field(default=(), repr=False)  # Never dealt, and never seen.
    discards: tuple[Card, ...] = field(default=(), repr=False)  # Kept only while any is unknown.
    # The rest are for games of pairs.
    waste: tuple[Card, ...] = field(default=(), repr=False)  # Under the foundation, buried first.
    pass_number: int = field(default=1, repr=False)
    has_taken: bool = field(default=False, repr=False)  # In this pass, if passes are unlimited.
    lifted: int | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # Kernels size their tables by these limits, so no position may exist outside them.
        game, sizes = self.game, self.game.layout.sizes
        if len(self.columns) != len(sizes) or any(map(gt, map(len, self.columns), sizes)):
            raise InputError(f"A position has {len(sizes)} columns of at most {max(sizes)} cards.")
        if len(self.stock) > (most := game.most_stock(len(self.pile(len(sizes))))):
            raise InputError(f"The stock has at most {most} cards, not {len(self.stock)}.")
        for rank, count in self._named_ranks().items():
            if rank not in game.ranks:
                raise InputError(f"Ranks run from {ACE} (Ace) to {KING} (King); found {rank}.")
            if count > (held := game.jokers if rank == JOKER else len(SUITS) * game.decks):
                pack = "A deck has four" if held == len(SUITS) else f"The pack has {held}"
                raise InputError(f"{pack} cards of rank {RANK_LETTERS[rank]}, not more.")

    @classmethod
    def from_deal(cls, cards: Sequence[Card], game: Game = GOLF) -> Self:
        """Lay out a pack given in deal order: each place, the foundation, then the stock."""
        layout = game.layout
        places = zip(layout.starts, layout.sizes, strict=True)
        columns = tuple(tuple(cards[start : start + size]) for start, size in places)
        foundation = Card(NO_CARD) if game.foundation == "none" else cards[layout.cards]
        stock, rest = cards[game.stock_start : game.dealt], cards[game.dealt :]
        return cls(columns, foundation, tuple(stock), game=game, set_aside=tuple(rest))

    @classmethod
    def from_ranks(
        cls,
        columns: Iterable[Iterable[int]],
        foundation: int,
        stock: Iterable[int],
        game: Game = GOLF,
    ) -> Self:
        """A position without suits."""
        *piles, rest = (tuple(Card(int(rank)) for rank in pile) for pile in (*columns, stock))
        return cls(tuple(piles), Card(int(foundation)), rest, game=game)

    @property
    def cards(self) -> tuple[Card, ...]:
        """Every card still in view or in the stock, in deal order."""
        tableau = (card for column in self.columns for card in column)
        return (*tableau, *self.pile(len(self.columns)), *self.stock)

    def pile(self, place: int) -> tuple[Card, ...]:
        """A place's cards, with the top last. After the layout come the waste and the stock."""
        if place == len(self.columns):
            return () if self.foundation.rank == NO_CARD else (*self.waste, self.foundation)
        return self.columns[place] if place < len(self.columns) else self.stock[::-1]

    @property
    def stock_seen(self) -> int:
        """How many of the stock's cards, from its top, a person has seen."""
        if not self.game.pairs:
            return 0
        return len(self.stock if self.pass_number > 1 else self.stock[:1])

    @property
    def refills(self) -> int:
        """How many more times the waste may become the stock, as things stand."""
        if not self.game.pairs:
            return 0
        passes = self.game.pairs.passes
        return int(self.has_taken) if passes == UNLIMITED else passes - self.pass_number

    @property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that a fair player cannot see: the stock, face-down cards and any set aside."""
        cards = self._hidden()
        if self.is_known:
            return cards
        return (*(card for card in cards if card.rank != UNKNOWN), *self.unnamed())

    def _hidden(self) -> tuple[Card, ...]:
        down = (card for at, pile in enumerate(self.columns) for card in pile[: self.face_down(at)])
        return (*self.stock[self.stock_seen :], *down, *self.set_aside)

    @cached_property
    def is_known(self) -> bool:
        """Whether every card is named. No move changes that, so `_moved` hands it on."""
        return Card(UNKNOWN) not in (*self.cards, *self.set_aside)

    def require_known(self, what: str) -> None:
        if Card(UNKNOWN) in self.cards:
            raise InputError(
                f"{what} needs every card, and this board leaves some unknown (??). Fill them in, "
                "or ask `odds`, which needs only what you can see."
            )

    def as_seen(self) -> Self:
        """The position with all that a fair player cannot see left unknown."""
        unseen, seen = self.unseen, self.stock[: self.stock_seen]
        if len(unseen) == len(self.stock) and not self.game.pairs:  # They can only be the stock.
            return replace(self, stock=tuple(sorted(unseen)), stock_order_known=False, discards=())
        back = (Card(UNKNOWN),)
        columns = tuple(
            back * self.face_down(at) + column[self.face_down(at) :]
            for at, column in enumerate(self.columns)
        )
        return replace(
            self,
            columns=columns,
            stock=seen + back * (len(self.stock) - len(seen)),
            stock_order_known=bool(self.game.pairs) and seen == self.stock,
            set_aside=back * len(self.set_aside),
            discards=tuple(self.unnamed()) if self.is_known else self.discards,
        )

    def _named_ranks(self) -> Counter[int]:
        cards = (*self.cards, *self.set_aside, *self.discards)
        return Counter(card.rank for card in cards if card.rank != UNKNOWN)

    def unnamed(self) -> list[Card]:
        """What the unknown cards may be."""
        ranks = Counter(card.rank for card in self.game.pack) - self._named_ranks()
        return [Card(rank) for rank in ranks.elements()]

    @property
    def cards_left(self) -> int:
        """Those that are still to clear."""
        return len(self.cards) if self.game.clears_all else sum(map(len, self.columns))

    @property
    def outcome(self) -> Outcome:
        """The score of a game that ended here."""
        return Outcome(self.cards_left, 0 if self.game.pairs else len(self.stock))

    def is_covered(self, place: int) -> bool:
        """Whether a card of another place lies on this one."""
        return any(self.columns[above] for above in self.game.layout.covered_by[place])

    def face_down(self, place: int) -> int:
        """How many of a place's cards, from the buried one up, are hidden."""
        if not self.game.layout.hides(place):
            return 0
        return max(len(self.columns[place]) - (not self.is_covered(place)), 0)

    def height(self, place: int) -> int:
        """A place's cards, and all that lie beneath them."""
        own = len(self.columns[place])
        return own and own + len(self.game.layout.beneath[place])

    def plays(self, variant: Variant) -> list[int]:
        """The places whose exposed card fits the foundation, or can be lifted or paired."""
        if self.game.pairs:
            if self.lifted is not None:
                return self.partners(self.lifted)
            free = self._free() if self.cards_left else {}
            return [at for at, rank in free.items() if rank == KING or self._partners(at, free)]
        on, starts_empty = self.foundation.rank, self.game.foundation == "none"
        return [
            place
            for place, column in enumerate(self.columns)
            if column
            and (starts_empty if on == NO_CARD else variant.fits(column[-1].rank, on))
            and not self.is_covered(place)
        ]

    def partners(self, place: int) -> list[int]:
        """The places whose cards pair with the free card of a place."""
        return self._partners(place, self._free())

    def _partners(self, place: int, free: dict[int, int]) -> list[int]:
        wanted = PAIR_SUM - free[place]
        if self.game.pairs and self.game.pairs.cover_pairs and place < len(self.columns):
            left = self._without(place)
            free = free | {
                at: rank
                for at, rank in left._free().items()
                if at < len(self.columns) and len(left.columns[at]) > self.face_down(at)
            }
        return sorted(at for at, rank in free.items() if rank == wanted)

    def _free(self) -> dict[int, int]:
        """The rank on top of each place that nothing covers, the waste and the stock included."""
        piles = enumerate(map(self.pile, range(len(self.columns) + 2)))
        covered = [at for at in range(len(self.columns)) if self.is_covered(at)]
        return {at: pile[-1].rank for at, pile in piles if pile and at not in covered}

    def card_of(self, move: int) -> Card:
        """The card that a move plays or turns. A refill has none."""
        if move == DRAW:
            return self.stock[0] if self.stock else Card(NO_CARD)
        return self.pile(move)[-1 - (move == self.lifted)]

    def legal_moves(self, variant: Variant) -> list[int]:
        """The plays, then `DRAW` if it is allowed. Empty when the game is over, or it waits."""
        if self.waits:
            return []
        plays = self.plays(variant)
        has_draw = self.stock or (self.refills and self.foundation.rank != NO_CARD)
        is_forbidden = self.lifted is not None or (plays and variant.must_play)
        can_draw = has_draw and self.cards_left and not is_forbidden
        return [*plays, DRAW] if can_draw else plays

    def after(self, move: int, variant: Variant) -> Self:
        """The position that a legal move leads to."""
        if move not in self.legal_moves(variant):
            name = "draw" if move == DRAW else move + 1
            raise InputError(f"The move '{name}' is not legal here under {variant}.")
        return self.after_legal(move)

    def after_legal(self, move: int) -> Self:
        """As `after`, for a move that is known to be legal."""
        if self.game.pairs:
            return self._turned_over() if move == DRAW else self._paired(move)
        is_kept = self.foundation.rank != NO_CARD and not self.is_known
        discards = (*self.discards, self.foundation) if is_kept else self.discards
        if move == DRAW:
            return self._moved(foundation=self.stock[0], stock=self.stock[1:], discards=discards)
        columns, card = self._with(move, self.columns[move][:-1]), self.columns[move][-1]
        return self._moved(columns=columns, foundation=card, discards=discards)

    def _moved(self, **changes: object) -> Self:
        """Like `replace`, but unchecked, which is much quicker. No move breaks a limit."""
        moved = object.__new__(type(self))
        vars(moved).update(vars(self), **changes)
        return moved

    def _turned_over(self) -> Self:
        """With the stock's top on the waste, or else the waste as the stock."""
        waste = self.pile(len(self.columns))
        if self.stock:
            return self._moved(waste=waste, foundation=self.stock[0], stock=self.stock[1:])
        emptied = self._moved(waste=(), foundation=Card(NO_CARD), has_taken=False)
        return emptied._moved(stock=waste, pass_number=self.pass_number + 1)

    def _paired(self, place: int) -> Self:
        if self.lifted is None and self.card_of(place).rank != KING:
            return self._moved(lifted=place)
        position = self
        for each in [place] if self.lifted is None else [self.lifted, place]:
            discards = () if self.is_known else (*position.discards, position.pile(each)[-1])
            position = position._without(each)._moved(discards=discards)
        assert self.game.pairs
        return position._moved(lifted=None, has_taken=self.game.pairs.passes == UNLIMITED)

    def _without(self, place: int) -> Self:
        if place < len(self.columns):
            return self._moved(columns=self._with(place, self.columns[place][:-1]))
        if place > len(self.columns):
            return self._moved(stock=self.stock[1:])
        return self._moved(waste=self.waste[:-1], foundation=(Card(NO_CARD), *self.waste)[-1])

    def turns_up(self, move: int) -> bool:
        """Whether a legal move shows a card that was hidden."""
        return len(self.after_legal(move)._hidden()) < len(self._hidden())

    @property
    def waits(self) -> bool:
        """Whether an unknown card has been drawn or uncovered."""
        if self.is_known:
            return False
        shown = self.foundation, *self.stock[: min(self.stock_seen, 1)]
        return Card(UNKNOWN) in shown or self._waiting_place() is not None

    def turned(self, card: Card) -> Self:
        """The position once the card that it waits for is known: the drawn one, or the leftmost."""
        if self.foundation.rank == UNKNOWN:
            return replace(self, foundation=card)
        if not self.waits:
            raise InputError(f"No unknown card has been turned up here, so none can be {card}.")
        if (place := self._waiting_place()) is None:
            rest = self.stock[1:]
            return replace(self, stock=(card, *rest), stock_order_known=not rest)
        return replace(self, columns=self._with(place, (*self.columns[place][:-1], card)))

    def turns(self) -> list[tuple[Fraction, Self]]:
        """The chance of each rank that the card waited for may be, and the position then."""
        cards = self.unnamed() if self.waits else []
        counts = Counter(cards).items()
        return [(Fraction(count, len(cards)), self.turned(card)) for card, count in counts]

    def _waiting_place(self) -> int | None:
        for place, column in enumerate(self.columns):
            if column and column[-1].rank == UNKNOWN and not self.is_covered(place):
                return place
        return None

    def _with(self, place: int, column: tuple[Card, ...]) -> tuple[tuple[Card, ...], ...]:
        return (*self.columns[:place], column, *self.columns[place + 1 :])

    def display(self) -> Picture:
        from golfsim.game.description import draw_html
        from golfsim.game.drawing import draw_text

        return Picture(draw_text(self), draw_html(self))


def move_name(move: int, position: Position) -> int | str:
    """A move as commands and files write it: a place from 1, a card of a pair, or "draw"."""
    if move == DRAW:
        return "draw"
    return str(position.card_of(move)) if position.game.pairs else move + 1


def line_of(start: Position, moves: Iterable[int], variant: Variant) -> list[Position]:
    """The position before each of some moves, and after the last."""
    return list(accumulate(moves, lambda at, move: at.after(move, variant), initial=start))
