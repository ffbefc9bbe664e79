"""Options that mean the same in every command."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from golfsim.common.text import split_list
from golfsim.game.rules import END_RULES

Command = Callable[..., Any]

# Each flag's metavar, help and default. `Request` checks their values.
_REQUEST = {
    "game": ("GAME", "A name from `golfsim games`, a size like 6x6, or a file.", "golf"),
    "rules": ("RULES", f"The end rule: {', '.join(END_RULES)}.", "the game's own, or strict"),
    "draw": ("RULE", "any: draw when you like; stuck: only when nothing plays.", "any"),
    "deals": ("DEALS", "How many, like 5000 or 10M; or which, like 3,7,9 or 10-20.", ""),
    "start": ("DEAL", "The deal to count from.", "1"),
    "deck": ("DECK", "golfsim, or pysol for PySolFC's deals.", "golfsim"),
    "seed": ("N", "Picks the shuffles and players' luck.", "0"),
    "deals_file": ("FILE", "Your own list of deals, or a CSV from `golfsim grade`.", ""),
}


def list_option(*names: str, metavar: str, help: str) -> Callable[..., Any]:
    """An option that takes commas or repeats, as a list, or None if not given."""

    def listed(context: click.Context, option: click.Parameter, values: Iterable[str]) -> object:
        return [item for value in values for item in split_list(value)] or None

    return click.option(*names, multiple=True, callback=listed, metavar=metavar, help=help)


def request_options(*names: str, **otherwise: str) -> Callable[[Command], Command]:
    """The flags of a request, each None if not given. `otherwise` changes their stated defaults."""

    def decorate(command: Command) -> Command:
        for name in reversed(names or tuple(_REQUEST)):
            metavar, text, default = _REQUEST[name]
            if default := otherwise.get(name, default):
                text += f"  [default: {default}]"
            option = list_option if name in ("rules", "draw") else click.option
            command = option(f"--{name.replace('_', '-')}", metavar=metavar, help=text)(command)
        return command

    return decorate


run_plugins_option = click.option(
    "--run-plugins", is_flag=True, help="Run the code that a folder keeps, without asking."
)
workers_option = click.option("--workers", metavar="N", help="Threads.  [default: one a core]")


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
