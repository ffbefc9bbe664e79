"""Rules as people ask for them: a name, a `Variant`, or several of either."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from golfsim.common.errors import InputError
from golfsim.common.text import split_list
from golfsim.game.games import Game
from golfsim.game.rules import PAIRS, Variant, draw_rule_name, end_rule_name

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
