"""Options that the commands which read results share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from golfsim.cli.options import Command, request_options
from golfsim.common.text import parse_count
from golfsim.game.scoring import SCORINGS


def _confidence(context: click.Context, parameter: click.Parameter, text: str) -> float:
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = 0.0
    level = round(number / 100, 12) if "%" in text or number > 1 else number
    if not 0.5 <= level < 1:
        raise click.BadParameter(
            f"write at least 50% and under 100%, like 99% or 0.99, not {text!r}."
        )
    return level


folders_argument = click.argument(
    "folders", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="DIR..."
)
confidence_option = click.option(
    "--confidence",
    default="95%",
    show_default=True,
    callback=_confidence,
    metavar="LEVEL",
    help="The confidence of every interval.",
)
scoring_option = click.option(
    "--scoring",
    type=click.Choice(SCORINGS, case_sensitive=False),
    default=SCORINGS[0],
    show_default=True,
    help="strokes: the cards left; traditional: a win also takes off the stock left.",
)


def series_options(command: Command) -> Command:
    """Which of the results to use: --player, --rules, --draw and --game."""
    command = request_options("rules", "draw", rules="all", draw="all")(command)
    for name in ("game", "player"):
        # Names may have commas in them, so only the results can tell how to split them.
        text = f"{name.title()}s in the results, with commas or repeats.  [default: all]"
        command = click.option(f"--{name}", multiple=True, metavar="NAME", help=text)(command)
    return command


def details_option(text: str) -> Callable[..., Any]:
    return click.option("--details", is_flag=True, help=f"Also show {text}.")


def count_option(name: str, text: str, **settings: Any) -> Callable[..., Any]:
    """An option for a count as people type it."""

    def parsed(context: click.Context, parameter: click.Parameter, value: Any) -> int | None:
        return None if value is None else parse_count(value, f"value of {name}")

    return click.option(name, type=str, callback=parsed, metavar="N", help=text, **settings)


holes_option = count_option("--holes", "The holes in a round.", default="9", show_default=True)
target_option = click.option(
    "--target",
    type=int,
    metavar="TOTAL",
    help="The total to get under.  [default: 10 a hole; traditional, 5 a hole]",
)
baseline_option = click.option(
    "--baseline",
    metavar="NAME",
    help="The player, end rule or draw rule to compare with.  [default: the first player; "
    "with one player, strict or the game's own rule]",
)
