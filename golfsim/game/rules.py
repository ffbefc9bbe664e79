"""The rules of Golf, stated once. Every engine is handed a `Variant` and knows no rule by name.

Ranks are 1 (Ace) to 13 (King), 14 is a joker, and 0 means no card. Python numbers places from 0;
commands and files number them from 1.
"""

from dataclasses import dataclass, field
from functools import cached_property

from golfsim.common.errors import InputError, standard_name, unknown_name
from golfsim.game.cards import ACE, JOKER, KING, QUEEN, RANKS
from golfsim.game.games import GAMES, GOLF, PAIR_SUM, Game

DRAW = -1
"""The move that turns a stock card. Every other move is a place."""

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
PAIRS = "pairs"
"""What a game of pairs has in the place of an end rule."""

DRAW_RULES = ("any", "stuck")


def neighbour(rank: int, step: int) -> int:
    """The rank one up (`step` 1) or down (-1), counting round the corner from King to Ace."""
    return (rank - ACE + step) % RANKS + ACE


def end_rule_name(name: str) -> str:
    """The standard name of an end rule, given any of its names."""
    spelling = str(name).strip().lower().replace("_", "-")
    spelling = END_RULE_ALIASES.get(spelling, spelling)
    if spelling not in (*END_RULES, PAIRS):
        raise unknown_name("rules", name, [*END_RULES, *END_RULE_ALIASES])
    return spelling


def draw_rule_name(name: str) -> str:
    return standard_name("draw rule", name, DRAW_RULES)


@dataclass(frozen=True, init=False)
class Variant:
    """An end rule and a draw rule, for a game that is standard Golf unless another is given.

    The end rule is by default the game's own, or else strict, and the draw rule is `any`.

    >>> Variant("relaxed").fits(ACE, on=KING), Variant("strict").fits(QUEEN, on=KING)
    (True, False)
    >>> Variant(game="tripeaks").rules
    'wrap'
    """

    rules: str = "strict"
    draw: str = "any"
    game: Game = field(default=GOLF, repr=False)

    def __init__(
        self, rules: str | None = None, draw: str | None = None, game: Game | str = GOLF
    ) -> None:
        if not isinstance(game, Game):
            if str(game) not in GAMES:
                raise InputError(f"{game!r} is no built-in game. Give game=golfsim.load_game(...).")
            game = GAMES[game]
        own = PAIRS if game.pairs else game.rules or Variant.rules
        object.__setattr__(self, "rules", end_rule_name(own if rules is None else rules))
        if game.pairs and self.rules != PAIRS:
            raise InputError(
                f"{game} has no end rule, such as {self.rules}: its cards go in pairs that sum to "
                "13, and none is played on another. Leave the rules out."
            )
        if self.rules == PAIRS and not game.pairs:
            raise InputError(f"{game} is not played in pairs. Try --game pyramid.")
        object.__setattr__(self, "draw", draw_rule_name(Variant.draw if draw is None else draw))
        object.__setattr__(self, "game", game)

    def in_game(self, game: Game) -> "Variant":
        """The same rules for another game."""
        return self if game is self.game else Variant(self.rules, self.draw, game)

    def __str__(self) -> str:
        rules = f"{self.rules} rules, draw {self.draw}"
        return rules if self.game == GOLF else f"{self.game}, {rules}"

    def __getstate__(self) -> dict[str, object]:
        # A plug-in that holds a variant is identified by this, and the first release had no game.
        return {name: value for name, value in vars(self).items() if value != GOLF}

    @property
    def must_play(self) -> bool:
        """Whether drawing is forbidden while a play exists."""
        return self.draw == "stuck"

    def fits(self, rank: int, on: int) -> bool:
        """Whether a card of `rank` may be played on a foundation of rank `on`, or paired."""
        if self.game.pairs:
            return rank + on == PAIR_SUM
        return JOKER in (rank, on) or rank in END_RULES[self.rules].get(on, (on - 1, on + 1))

    @cached_property
    def accepts(self) -> tuple[int, ...]:
        """The end rule for kernels: bit r of `accepts[f]` says that rank r plays on rank f."""
        ranks = self.game.ranks
        on_nothing = sum(1 << rank for rank in ranks) * (self.game.foundation == "none")
        return (
            on_nothing,
            *(sum(1 << rank for rank in ranks if self.fits(rank, on)) for on in ranks),
        )


VARIANTS = tuple(Variant(rules, draw) for draw in DRAW_RULES for rules in END_RULES)
