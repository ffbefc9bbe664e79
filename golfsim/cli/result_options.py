"""Options that the commands which read results share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from golfsim.cli.options import listed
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


def player_option(default: str) -> Callable[..., Any]:
    """`--player`, as a list that is empty if not given; `default` says what that will mean."""
    text = f"Players in the results, with commas or repeats.  [default: {default}]"
    return click.option("--player", multiple=True, callback=listed, metavar="NAME", help=text)
