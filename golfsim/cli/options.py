"""Options that mean the same in every command, and the position that a BOARD or a deal names."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from golfsim.cli.tables import print_note
from golfsim.common.errors import InputError
from golfsim.common.files import decode
from golfsim.common.text import split_list
from golfsim.game.rules import END_RULES
from golfsim.game.scoring import OBJECTIVES, SCORINGS, WIN

if TYPE_CHECKING:
    from golfsim.game.position import Position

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


confidence_option = click.option(
    "--confidence",
    default="95%",
    show_default=True,
    callback=_confidence,
    metavar="LEVEL",
    help="The confidence of every interval.",
)
objective_option = click.option(
    "--objective",
    default=WIN.name,
    show_default=True,
    metavar="GOAL",
    help="; ".join(f"{name}: {each.aim}" for name, each in OBJECTIVES.items()) + ".",
)
scoring_option = click.option(
    "--scoring",
    type=click.Choice(SCORINGS, case_sensitive=False),
    default=SCORINGS[0],
    show_default=True,
    help="strokes: the cards left; traditional: a win also takes off the stock left.",
)


def is_given(name: str) -> bool:
    """Whether the user typed an option of the command that is running."""
    source = click.get_current_context().get_parameter_source(name)
    return source is not click.core.ParameterSource.DEFAULT


_NUMBERS = re.compile(r"(?:#|#?ms)?\d(?:[\d\s,;_.–-]|[kmbl]\b|e\d)*", re.IGNORECASE)


def board_options(command: Command) -> Command:
    """BOARD, its game, and the options that name a numbered deal. Each is None if not given."""
    deal = "A numbered deal, in place of BOARD. PySolFC's '#123' and ms123 also work."
    command = request_options("game", "deck", "seed", "deals_file")(command)
    command = click.option("--deal", metavar="N", help=deal)(command)
    return click.argument("board", required=False)(command)


def board_or_number(
    board: str | None, deal: str | None, *deck_choices: object, game: str | None = None
) -> "Position | str":
    """The position in BOARD, or the deal's number as typed, which may stand in place of BOARD."""
    is_file = board and os.path.exists(board)  # noqa: PTH110  A long name would make `Path` raise.
    if board and deal is None and _NUMBERS.fullmatch(board) and not is_file:
        board, deal = None, board
    if board is None:
        if deal is None:
            raise InputError("Give a board file, - for standard input, or a number with --deal N.")
        return deal
    if any(choice is not None for choice in (deal, *deck_choices)):
        raise InputError("Give a board file or a numbered deal (--deal, --deck...), not both.")
    from golfsim.game.boards.formats import MAX_BOARD_BYTES, parse_board, read_board

    if board != "-":
        return read_board(board, game=game, notify=print_note)
    data = sys.stdin.buffer.read(MAX_BOARD_BYTES + 1)
    if len(data) > MAX_BOARD_BYTES:
        raise InputError(
            f"Standard input is too large: the limit for a board is {MAX_BOARD_BYTES:,} bytes."
        )
    return parse_board(decode(data, "Standard input"), game=game, notify=print_note)
