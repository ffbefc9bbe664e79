"""The `golfsim` command.

Command modules import only click and the rules at the top, so `--help` starts at once.
"""

import atexit
import gc
import sys
from collections import Counter
from importlib import import_module
from typing import Any

import click

from golfsim.common.errors import InputError, abridged, unknown_name
from golfsim.version import __version__

# By module: its heading in the help, and its commands. `run` is the function `run_command`.
GROUPS = {
    "running": ("Run experiments", ("run", "merge", "claims")),
    "reading": ("Read their results", ("report", "compare", "plot", "rounds")),
    "improving": ("Make a better player", ("players", "tune", "train", "explain")),
    "playing": ("Play, and learn from your games", ("play", "history", "odds", "solve", "replay")),
    "designing": ("Design games, levels and deals", ("games", "balance", "grade", "deal")),
}
COMMANDS = {name: module for module, (_, names) in GROUPS.items() for name in names}
INTERRUPTED = 130


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        room = formatter.width - width - 4
        for purpose, names in GROUPS.values():
            rows = [(name.ljust(width), _load(name).get_short_help_str(room)) for name in names]
            with formatter.section(purpose):
                formatter.write_dl(rows)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise unknown_name("command", args[0], COMMANDS)
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from None
        except click.UsageError as error:
            vars(error)["message"] = abridged(error.message)
            raise
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(INTERRUPTED)


def _load(name: str) -> click.Command:
    module = import_module(f"golfsim.cli.{COMMANDS[name]}")
    command: click.Command = getattr(module, f"{name}_command")
    return command


def _refuse_repeats(command: click.Command, args: list[str]) -> None:
    """Of an option that is typed twice, click would keep the last and say nothing."""
    lenient = click.Context(command, resilient_parsing=True)
    *_, typed = command.make_parser(lenient).parse_args(list(args))
    for option, times in Counter(typed).items():
        is_switch = (
            isinstance(option, click.Option) and option.is_flag and not option.secondary_opts
        )
        if times > 1 and not (option.multiple or is_switch):
            raise InputError(
                f"{' / '.join(option.opts + option.secondary_opts)} is given {times} times, and "
                "takes one value. Keep one, or run the command once for each."
            )


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="golfsim")
def golfsim() -> None:
    """Simulate, solve and play Golf solitaire and its relatives.

    Start with `golfsim run`, or `golfsim play`. Data goes to standard output, and progress and
    notices to standard error. Bad input exits 2.
    """


def main() -> None:
    # Loading numba makes a million objects that last. To search them for garbage, while they are
    # made and again at the end, would take a fifth of a small command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # A legacy console may be unable to encode a suit symbol or a player's name. Files are UTF-8.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    golfsim(prog_name="golfsim")
