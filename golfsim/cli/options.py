"""Options that mean the same in every command."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from golfsim.game.rules import END_RULES, Variant
from golfsim.text import split_list


def listed(context: click.Context, parameter: click.Parameter, values: Iterable[str]) -> list[str]:
    """The callback of an option that takes commas or repeats."""
    return [item for value in values for item in split_list(value)]


def rules_option(default: str) -> Callable[..., Any]:
    """`--rules`, as a list that is empty if not given; `default` says what that will mean."""
    text = f"End rules, with commas or repeats: {', '.join(END_RULES)}.  [default: {default}]"
    return click.option("--rules", multiple=True, callback=listed, metavar="RULES", help=text)


def draw_option(default: str) -> Callable[..., Any]:
    """`--draw`, in the same way."""
    text = f"any: draw when you like; stuck: only when nothing plays.  [default: {default}]"
    return click.option("--draw", multiple=True, callback=listed, metavar="RULE", help=text)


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


def variants(rules: list[str], draw: list[str]) -> list[Variant]:
    """Every combination, once; strict and any where none was given."""
    pairs = (Variant(end, rule) for end in rules or ["strict"] for rule in draw or ["any"])
    return list(dict.fromkeys(pairs))
