"""The rules of Golf, stated once. Every engine is handed a `Variant` and knows no rule by name.

Ranks are 1 (Ace) to 13 (King), and 0 means no card. Columns are 0 to 6 in Python; commands and
files number them 1 to 7.
"""

from dataclasses import dataclass
from functools import cached_property

from golfsim.errors import standard_name, unknown_name

COLUMNS = 7
COLUMN_HEIGHT = 5
COLUMN_CARDS = COLUMNS * COLUMN_HEIGHT
STOCK_SIZE = 16
DECK_SIZE = 52
RANKS = 13
NO_CARD, ACE, QUEEN, KING = 0, 1, 12, 13

DRAW = -1
"""The move that turns a stock card. Every other move is a column."""

# Any other rank accepts its two neighbours.
END_RULES: dict[str, dict[int, tuple[int, ...]]] = {
    "dead-ends": {KING: (), ACE: ()},
    "strict": {KING: (), ACE: (2,)},
    "no-wrap": {KING: (QUEEN,), ACE: (2,)},
    "wrap": {KING: (QUEEN, ACE), ACE: (2, KING)},
}
END_RULE_ALIASES = {
    "dead-king": "strict",
    "queens-on-kings": "no-wrap",
    "relaxed": "wrap",
    "putt-putt": "wrap",
}
DRAW_RULES = ("any", "stuck")


def neighbour(rank: int, step: int) -> int:
    """The rank one up (`step` 1) or down (-1), counting round the corner from King to Ace."""
    return (rank - ACE + step) % RANKS + ACE


def end_rule_name(name: str) -> str:
    """The standard name of an end rule, given any of its names."""
    spelling = str(name).strip().lower().replace("_", "-")
    spelling = END_RULE_ALIASES.get(spelling, spelling)
    if spelling not in END_RULES:
        raise unknown_name("rules", name, [*END_RULES, *END_RULE_ALIASES])
    return spelling


def draw_rule_name(name: str) -> str:
    return standard_name("draw rule", name, DRAW_RULES)


@dataclass(frozen=True)
class Variant:
    """An end rule and a draw rule: all that differs between games called Golf.

    >>> Variant("relaxed").fits(ACE, on=KING), Variant("strict").fits(QUEEN, on=KING)
    (True, False)
    """

    rules: str = "strict"
    draw: str = "any"

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", end_rule_name(self.rules))
        object.__setattr__(self, "draw", draw_rule_name(self.draw))

    def __str__(self) -> str:
        return f"{self.rules} rules, draw {self.draw}"

    @property
    def must_play(self) -> bool:
        """Whether drawing is forbidden while a play exists."""
        return self.draw == "stuck"

    def fits(self, rank: int, on: int) -> bool:
        """Whether a card of `rank` may be played on a foundation of rank `on`."""
        return rank in END_RULES[self.rules].get(on, (on - 1, on + 1))

    @cached_property
    def accepts(self) -> tuple[int, ...]:
        """The end rule for kernels: bit r of `accepts[f]` says that rank r plays on rank f."""
        ranks = range(ACE, KING + 1)
        return (0, *(sum(1 << rank for rank in ranks if self.fits(rank, on)) for on in ranks))


VARIANTS = tuple(Variant(rules, draw) for draw in DRAW_RULES for rules in END_RULES)
