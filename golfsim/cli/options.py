"""Options that mean the same in every command."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from golfsim.game.games import GOLF, Game
from golfsim.game.rules import END_RULES, Variant
from golfsim.text import split_list

Command = Callable[..., Any]


def list_option(*names: str, metavar: str, help: str) -> Callable[..., Any]:
    """An option that takes commas or repeats, as a list that is empty if not given."""

    def listed(context: click.Context, option: click.Parameter, values: Iterable[str]) -> list[str]:
        return [item for value in values for item in split_list(value)]

    return click.option(*names, multiple=True, callback=listed, metavar=metavar, help=help)


def rules_option(default: str) -> Callable[..., Any]:
    """`default` says what leaving it out will mean."""
    text = f"End rules, with commas or repeats: {', '.join(END_RULES)}.  [default: {default}]"
    return list_option("--rules", metavar="RULES", help=text)


def draw_option(default: str) -> Callable[..., Any]:
    text = f"any: draw when you like; stuck: only when nothing plays.  [default: {default}]"
    return list_option("--draw", metavar="RULE", help=text)


game_option = click.option(
    "--game",
    metavar="GAME",
    help="A name from `golfsim games`, a size like 6x6, or a file like mine.toml.  [default: golf]",
)


def format_option(*formats: str) -> Callable[..., Any]:
    """`--format`, passed as `output_format`. The first is the default."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats, case_sensitive=False),
        default=formats[0],
        show_default=True,
        help="How to print the answer.",
    )


def variants(rules: list[str], draw: list[str], game: Game = GOLF) -> list[Variant]:
    """Every combination, once; the game's own rules where none was given."""
    own = Variant.of(game)
    pairs = (Variant(end, how, game) for end in rules or [own.rules] for how in draw or [own.draw])
    return list(dict.fromkeys(pairs))
