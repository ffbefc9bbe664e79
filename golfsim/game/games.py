"""The games of the Golf family, as data. No code outside this table knows one by name."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Self

from golfsim.common.display import Picture, Pictured
from golfsim.common.errors import InputError, unknown_name
from golfsim.game.cards import ACE, ACE_OF_SPADES, JOKER, KING, PACK, Card
from golfsim.game.layout import Layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DECKS, MAX_JOKERS = 2, 4
FOUNDATIONS = ("dealt", "ace", "none")
"""A foundation starts with a dealt card, the Ace of spades, or nothing, and then takes any card."""

PAIR_SUM, MAX_PASSES, UNLIMITED = KING, 20, 0


class Pairs(NamedTuple):
    """The rules of a game like Pyramid, whose cards go in pairs that sum to 13."""

    passes: int = 1  # Through the stock, or `UNLIMITED`: until one takes nothing.
    goal: str = "all"  # The cards to clear: "all" or "tableau".
    cover_pairs: bool = False  # Whether a card may pair with the one free card that covers it.


@dataclass(frozen=True, repr=False)
class Game(Pictured):
    """A pack, a layout, how the foundation starts, and the size of the stock.

    A deal runs through the places, the foundation and the stock. Any cards left over are set
    aside, unseen. Two games are equal if they deal and play alike, whatever their names.
    In a game of `pairs`, the foundation is the top of the waste.
    """

    name: str = field(compare=False)
    layout: Layout
    stock: int
    decks: int = 1
    jokers: int = 0
    foundation: str = "dealt"
    rules: str | None = field(default=None, compare=False)  # Its own end rule, if it has one.
    pairs: Pairs | None = None
    fixed: tuple[tuple[int, Card], ...] = ()  # Cards or ranks, by where they come in a deal.

    def __post_init__(self) -> None:
        if not (1 <= self.decks <= MAX_DECKS and 0 <= self.jokers <= MAX_JOKERS):
            raise InputError(f"A pack has 1 to {MAX_DECKS} decks and 0 to {MAX_JOKERS} jokers.")
        if self.foundation not in FOUNDATIONS:
            raise unknown_name("foundation", self.foundation, FOUNDATIONS)
        if self.stock < 0:
            raise InputError(f"A stock has 0 cards or more, not {self.stock}.")
        if self.dealt > len(self.pack):
            raise InputError(
                f"There are too few cards: this game deals {self.dealt:,}, and its pack has "
                f"{len(self.pack)}. Make the layout or the stock smaller, or add a deck."
            )
        if self.pairs and (self.decks > 1 or self.jokers):
            raise InputError("A game of pairs has one deck and no jokers. Take out those keys.")
        self.fixed_cards  # noqa: B018  # It raises if the pack lacks one.

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    @cached_property
    def pack(self) -> tuple[Card, ...]:
        """Each deck in turn, then the jokers. Shuffles work on indexes into it."""
        return PACK * self.decks + (Card(JOKER),) * self.jokers

    @cached_property
    def fixed_cards(self) -> tuple[tuple[int, int], ...]:
        """Where each fixed card comes in a deal, and its index in the pack."""
        free, found = list(range(len(self.pack))), []
        if self.foundation == "ace":
            free.remove(PACK.index(ACE_OF_SPADES))
        for at, card in sorted(self.fixed, key=lambda each: not each[1].suit):
            fitting = [n for n in free if card in (self.pack[n], Card(self.pack[n].rank))]
            if not fitting:
                raise InputError(
                    f"The pack has no {card} left to fix. Fix fewer, or add to `decks` or `jokers`."
                )
            free.remove(fitting[0])
            found.append((at, fitting[0]))
        return tuple(sorted(found))

    def with_stock(self, stock: int) -> Self:
        """The game that deals the same cards, with a longer or a shorter stock."""
        fixed = tuple(each for each in self.fixed if each[0] < self.stock_start + stock)
        return replace(self, stock=stock, fixed=fixed)

    @property
    def ranks(self) -> range:
        return range(ACE, (JOKER if self.jokers else KING) + 1)

    @property
    def places(self) -> int:
        """The layout's, and in a game of pairs the waste and the stock."""
        return self.layout.places + (2 if self.pairs else 0)

    @property
    def stock_start(self) -> int:
        """Where the stock starts in a deal."""
        return self.layout.cards + (self.foundation != "none")

    @property
    def dealt(self) -> int:
        """How many cards take part."""
        return self.stock_start + self.stock

    def most_stock(self, waste: int) -> int:
        """How many cards the stock may hold, beside so many on the foundation or the waste."""
        is_shared = self.pairs or self.foundation == "dealt"
        return self.dealt - self.layout.cards - waste if is_shared else self.stock

    @property
    def clears_all(self) -> bool:
        """Whether the waste and the stock must be cleared too."""
        return self.pairs is not None and self.pairs.goal == "all"

    @property
    def most_strokes(self) -> int:
        """How many cards there are to clear."""
        return self.dealt if self.clears_all else self.layout.cards

    @property
    def hides_nothing(self) -> bool:
        """Whether perfect play is fair play."""
        return not self.stock and not self.layout.face_down

    @property
    def most_moves(self) -> int:
        """The length of the longest playout."""
        return (self.dealt if self.pairs else self.layout.cards) + self.most_draws

    @property
    def most_draws(self) -> int:
        if not self.pairs:
            return self.stock
        # Of unlimited passes, each but the last takes Kings or a pair.
        passes = self.pairs.passes or self.dealt // 2 + 4
        return passes * (self.dealt - self.layout.cards + 1)

    def display(self) -> Picture:
        from golfsim.game.description import game_display

        return game_display(self)

    def _draw(self, figure: "Figure") -> "Figure":
        from golfsim.game.layout_plot import draw_layout

        return draw_layout(figure, self)


GOLF = Game("golf", Layout.columns(7, 5), stock=16)
_TRIPEAKS, _PYRAMID = replace(Layout.peaks(3, 4), face_down=True), Layout.peaks(1, 7)

GAMES = {
    game.name: game
    for game in (
        GOLF,
        Game("thieves", GOLF.layout, stock=18, jokers=2, rules="no-wrap"),
        Game("double-golf", Layout.columns(9, 7), stock=40, decks=2, rules="no-wrap"),
        Game("black-hole", Layout.columns(17, 3), stock=0, foundation="ace", rules="wrap"),
        Game("all-in-a-row", Layout.columns(13, 4), stock=0, foundation="none", rules="wrap"),
        Game("tripeaks", _TRIPEAKS, stock=23, rules="wrap"),
        Game("escalator", _PYRAMID, stock=23, rules="wrap"),
        Game("pyramid", _PYRAMID, stock=23, pairs=Pairs(3, "all")),
        Game("relaxed-pyramid", _PYRAMID, stock=23, pairs=Pairs(3, "tableau")),
        Game("classic-pyramid", _PYRAMID, stock=23, pairs=Pairs(1, "all")),
    )
}
"""Their rules are PySolFC's, but for `classic-pyramid`, whose are Morehead and Mott-Smith's."""

FAMILY = {name: game for name, game in GAMES.items() if not game.pairs}
"""Those that are played on a foundation."""
