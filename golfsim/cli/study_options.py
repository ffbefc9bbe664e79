"""The options of a command that studies many deals under one set of rules."""

from collections.abc import Callable

import click

from golfsim.cli.options import Command, game_option
from golfsim.game.rules import END_RULES


def study_options(deals: str) -> Callable[[Command], Command]:
    """Each is None if not given. `deals` is the help for --deals."""
    options = [
        ("--rules", "RULES", f"{', '.join(END_RULES)}.  [default: the game's own, or strict]"),
        ("--draw", "RULE", "any: when you like; stuck: only when nothing plays.  [default: any]"),
        ("--deals", "COUNT", deals),
        ("--start", "DEAL", "The number of the first deal.  [default: 1]"),
        ("--seed", "N", "Picks the shuffles and players' luck.  [default: 0]"),
        ("--deck", "DECK", "golfsim, or pysol for PySolFC's deals.  [default: golfsim]"),
        ("--deals-file", "FILE", "Take your own deals, or a graded list."),
        ("--workers", "N", "Threads.  [default: one for each core]"),
    ]

    def decorate(command: Command) -> Command:
        for name, metavar, text in reversed(options):
            command = click.option(name, metavar=metavar, help=text)(command)
        return game_option(command)

    return decorate
