"""The rules of Golf, stated once. Every engine is handed a `Variant` and knows no rule by name.

Ranks are 1 (Ace) to 13 (King), 14 is a joker, and 0 means no card. Python numbers places from 0;
commands and files number them from 1.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from golfsim.common.errors import InputError, standard_name, unknown_name
from golfsim.common.text import split_list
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


# The rules that a user asks for, as variants.

Rules: TypeAlias = str | Variant | Iterable[str | Variant] | None
Draws: TypeAlias = str | Iterable[str] | None


def items_of(value: object) -> list[Any]:
    """Nothing, one thing or many, with any commas in text taken as separators."""
    if value is None:
        return []
    if isinstance(value, str):
        return split_list(value)
    if isinstance(value, Mapping) or not isinstance(value, Iterable):
        return [value]
    return [
        part for item in value for part in (split_list(item) if isinstance(item, str) else [item])
    ]


def variants_of(
    game: Game, rules: Rules = None, draw: Draws = None, usual: Sequence[str] = ()
) -> list[Variant]:
    """Each end rule with each draw rule, once. A `Variant` stands for itself.

    With no `rules` it is the game's own, or for a game that has none, the `usual` ones or strict.

    >>> from golfsim.game.games import GOLF
    >>> [str(each) for each in variants_of(GOLF, ["relaxed, wrap", Variant("strict", "stuck")])]
    ['wrap rules, draw any', 'strict rules, draw stuck']
    """
    ends = items_of(rules) or items_of(PAIRS if game.pairs else game.rules or usual) or [None]
    draws = items_of(draw) or [None]
    variants: list[Variant] = []
    for end in ends:
        if not isinstance(end, Variant):
            variants += [Variant(end, each, game=game) for each in draws]
        elif end.game != game:
            raise InputError(
                f"That Variant is of {end.game}, not {game}. Give its rules by name, as in "
                f"rules={end.rules!r}, or make it with Variant(game=...)."
            )
        elif any(each is not None and draw_rule_name(each) != end.draw for each in draws):
            raise InputError(f"That Variant has its own draw rule, {end.draw}. Leave out `draw`.")
        else:
            variants.append(Variant(end.rules, end.draw, game))
    return list(dict.fromkeys(variants))


def rules_named(rules: Rules, draw: Draws) -> tuple[list[str], list[str]]:
    """The end rules and the draw rules that are asked for, to choose among results by."""
    ends, draws = items_of(rules), items_of(draw)
    draws += [each.draw for each in ends if isinstance(each, Variant)]
    ends = [each.rules if isinstance(each, Variant) else end_rule_name(each) for each in ends]
    return list(dict.fromkeys(ends)), list(dict.fromkeys(map(draw_rule_name, draws)))


def only_variant(variants: Sequence[Variant]) -> Variant:
    if len(variants) > 1:
        raise InputError("This takes one end rule and one draw rule at a time. Ask for each apart.")
    return variants[0]


def variant_of(game: Game, rules: Rules = None, draw: Draws = None) -> Variant:
    return only_variant(variants_of(game, rules, draw))
