"""`golfsim run`."""

from dataclasses import replace
from os.path import normpath
from typing import Any

import click

from golfsim.cli.options import (
    format_option,
    is_given,
    list_option,
    objective_option,
    request_options,
    run_plugins_option,
    scoring_option,
    workers_option,
)
from golfsim.cli.tables import FORMATS, print_note, print_summary


@click.command("run", short_help="Play many deals and store the results.")
@click.argument("experiment", required=False)
@request_options(deals="1M, or fewer for a slow player", rules="all four, or the game's own")
@list_option(
    "--player",
    "players",
    metavar="PLAYER",
    help="A name from `golfsim players`, mine.py:name or package.module:name, with commas or "
    "repeats.  [default: tallest]",
)
@objective_option
@scoring_option
@click.option(
    "--rows/--no-rows",
    default=None,
    help="Keep a row for each game, or only counts.  [default: rows]",
)
@click.option(
    "--precision",
    metavar="WIDTH",
    help="Play until each win rate is known to plus or minus this, like 0.001 or 0.1%; or for "
    "strokes each mean, like 0.05. --deals is then the most to play.",
)
@click.option(
    "--baseline",
    metavar="PLAYER",
    help="Apply --precision to each paired difference from this player.",
)
@click.option(
    "--out",
    metavar="DIR",
    help="The folder for results.  [default: under results/, named from the run]",
)
@workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Play on the Dask cluster at this address.")
@run_plugins_option
@format_option(*FORMATS)
def command(experiment: str | None, output_format: str, run_plugins: bool, **flags: Any) -> None:
    """Play every combination of player, end rule and draw rule on the same deals.

    EXPERIMENT is a TOML file of these options, which flags override, or the folder of an earlier
    run. On a folder with results in it, only what is missing is played: that resumes a stopped
    run, or adds deals, players or rules.

    With --objective strokes, expert, master and fair-optimum play for the lowest score.

    \b
    Examples:
      golfsim run --deals 10M --rules strict,wrap --player first,tallest
      golfsim run --player tallest,expert --objective strokes
      golfsim run --game tripeaks --player random,tallest
      golfsim run --player mine.py:name --precision 0.05% --out results/mine
    """
    from golfsim.results.store.manifest import MANIFEST
    from golfsim.results.store.store import PlayerChanged
    from golfsim.runner.api import run_experiment
    from golfsim.runner.experiment import load_experiment

    given = {name: value for name, value in flags.items() if is_given(name)}
    loaded = load_experiment(experiment, given, print_note, run_plugins=run_plugins)
    folders = [loaded.out] if loaded.out else loaded.default_folders()
    for out in folders:
        if out == folders[-1] != folders[0]:
            click.echo("A player has changed since the last run, so this is a new one.", err=True)
        try:
            results = run_experiment(replace(loaded, out=out), progress=True)
            break
        except PlayerChanged:
            if out == folders[-1]:
                raise
        except KeyboardInterrupt:
            if (out / MANIFEST).exists():
                click.echo(f"The work so far is in {out}.\nThe same command resumes it.", err=True)
            raise
    print_summary(results, output_format)
    click.echo(f"Results are in {normpath(out)}", err=True)
