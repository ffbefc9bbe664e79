"""`golfsim train`."""

import json
from pathlib import Path
from typing import Any

import click

from golfsim.cli.main import INTERRUPTED
from golfsim.cli.options import format_option, objective_option, request_options, workers_option
from golfsim.cli.tables import PAGE_FORMATS, print_display
from golfsim.common.text import shell_words
from golfsim.game.scoring import as_objective


@click.command("train", short_help="Learn a strong fair player for any game.")
@request_options("game", "rules", "draw", "seed")
@objective_option
@click.option(
    "--budget",
    metavar="AMOUNT",
    help="Games to learn from, like 500k, or a time, like 20min.  [default: five minutes' worth]",
)
@workers_option
@click.option(
    "--out",
    metavar="DIR",
    help="Keep the weights and the learning curve here.  [default: under results/]",
)
@format_option("table", "json", *PAGE_FORMATS)
def command(
    game: str | None,
    rules: list[str] | None,
    draw: list[str] | None,
    seed: Any,
    objective: str,
    budget: str | None,
    workers: int | None,
    out: str | Path | None,
    output_format: str,
) -> None:
    """Teach `expert` and `master` a game by self-play. There is nothing to write.

    The trained player then plays deals that it never saw, and only those are reported. Ctrl-C
    keeps the best so far, and the same command resumes.

    \b
    Examples:
      golfsim train --game mine.toml --objective strokes
      golfsim train --game tripeaks --rules strict --budget 20min --out strict
    """
    from golfsim.players.learned.network import said_of
    from golfsim.results.store.series import game_mark, short_hash
    from golfsim.runner.request import Request
    from golfsim.studies.training.train import train

    if out is None:
        variant = Request.of(game=game, rules=rules, draw=draw).variant
        aim = said_of(as_objective(objective)).values()
        mark = short_hash(*game_mark(variant.game), variant.rules, variant.draw, budget, seed, *aim)
        out = Path("results", f"train-{mark[:12]}")
    training = train(
        game, rules, draw, objective=objective, budget=budget, seed=seed, workers=workers, out=out,
        progress=True,
    )  # fmt: skip
    assert training.path
    if output_format == "json":
        click.echo(json.dumps(training.to_dict(), indent=2))
    else:
        print_display(training.display(), output_format)
        click.echo(f"\nTo play it: --player {shell_words(training.path)}")
        click.echo(f"With search: --player {shell_words(f'{training.path}:master')}")
    click.echo(f"The learning curve is drawn in {training.picture}", err=True)
    if not training.finished:
        click.echo("Stopped early. The same command resumes it.", err=True)
        raise click.exceptions.Exit(INTERRUPTED)
