"""The commands that make a better player: `players`, `tune`, `train` and `explain`."""

import json
from typing import Any

import click

from golfsim.cli.main import INTERRUPTED
from golfsim.cli.options import (
    format_option,
    list_option,
    objective_option,
    request_options,
    scoring_option,
    workers_option,
)
from golfsim.cli.tables import FORMATS, PAGE_FORMATS, print_display, print_note, print_result
from golfsim.common.files import picture_format, save, user_path
from golfsim.common.text import paragraph, parse_count, shell_words
from golfsim.game.scoring import as_objective


@click.command("players")
@click.argument("names", nargs=-1, metavar="[PLAYER]...")
@click.option("--check", is_flag=True, help="Hold each PLAYER to the contract, under every rule.")
@click.option("--deals", default="10", show_default=True, help="Deals to check for each rule.")
@request_options("game")
@format_option(*FORMATS)
def players_command(
    names: tuple[str, ...], check: bool, deals: str, game: str | None, output_format: str
) -> None:
    """List the players, or describe or check the ones named.

    \b
    Wherever a command takes a player, it may be:
      tallest                a built-in
      "careless(miss=0.1)"   with parameters
      follow-on+tallest      a heuristic, its ties broken by another
      mine.py:name           your own, from a file
      package.module:name    or from a module
      "old = mine.py:name"   under another name in results

    The contract: legal moves, the same game for the same seed, the same game compiled as in
    plain Python, and no move that depends on the order of the stock or on a face-down card.
    """
    from golfsim.common.display import Display
    from golfsim.players.contract import check_player
    from golfsim.players.loading import list_players

    if check:
        if not names:
            raise click.UsageError("Name the player to check: golfsim players --check mine.py:name")
        count = parse_count(deals, "number of deals")
        for name in names:
            click.echo("\n".join(check_player(name, count, game=game)))
        return
    if game is not None:
        raise click.UsageError("--game is the game to check a player on: add --check PLAYER.")
    players = list_players(names) if names else list_players()
    if output_format != "table":
        print_result(players, lambda: Display("", players.to_dict("records")), output_format)
        return
    for row in players.itertuples():
        parameters = f"({row.parameters})" if row.parameters and "(" not in row.player else ""
        click.echo(click.style(row.player, bold=True) + f"{parameters}  [{row.sight}]")
        for part in row.description.split("\n\n")[: None if names else 1]:
            click.echo(paragraph(part, indent="    "))


@click.command("tune", short_help="Find a player's best parameters.")
@click.argument("player")
@request_options("game", "rules", "draw", "seed")
@objective_option
@scoring_option
@list_option("--only", metavar="NAMES", help="Tune just these parameters, with commas or repeats.")
@click.option(
    "--budget", metavar="GAMES", help="Games to search with.  [default: a minute's worth]"
)
@workers_option
@click.option("--out", metavar="DIR", help="Keep the search here, to resume it, with its picture.")
@click.option("--plot", metavar="FILE", help="Draw the search.  [default: DIR/search.png]")
@format_option(*FORMATS)
def tune_command(plot: str | None, output_format: str, **asked: Any) -> None:
    """Find the values of PLAYER's numeric parameters with which it plays best.

    The tuned and the starting player then play deals that the search never saw, and only those
    are reported. Ctrl-C gives the best so far.

    \b
    Examples:
      golfsim tune mine.py:dig --rules wrap
      golfsim tune mine.py:dig --rules strict --only bonus --out results/dig
    """
    from golfsim.studies.tuning.tune import tune

    out = asked["out"] and user_path(asked["out"])
    picture = plot or (out and out / "search.png")
    if picture:
        picture_format(picture)  # A bad name is refused before the work.
    tuning = tune(**asked, progress=True)
    answer = json.dumps(tuning.to_dict(), indent=2)
    if output_format == "json":
        click.echo(answer)
    else:
        print_result(tuning.worth, tuning.table, output_format)
        click.echo(f"\nTo play it: --player {shell_words(tuning.spec)}", err=output_format == "csv")
    if out:
        save(out / "result.json", f"{answer}\n".encode())
    if picture:
        click.echo(f"The search is drawn in {tuning.save_plot(picture)}", err=True)
    if not tuning.finished:
        click.echo(f"Stopped early.{' The same command resumes it.' if out else ''}", err=True)
        raise click.exceptions.Exit(INTERRUPTED)


@click.command("train", short_help="Learn a strong fair player for any game.")
@request_options("game", "rules", "draw", "seed")
@objective_option
@scoring_option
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
def train_command(output_format: str, **asked: Any) -> None:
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

    if asked["out"] is None:
        variant = Request.of(game=asked["game"], rules=asked["rules"], draw=asked["draw"]).variant
        rules = *game_mark(variant.game), variant.rules, variant.draw
        aim = said_of(as_objective(asked["objective"])).values()
        mark = short_hash(*rules, asked["budget"], asked["seed"], *aim)
        asked["out"] = f"results/train-{mark[:12]}"
    training = train(**asked, progress=True)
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


@click.command("explain", short_help="Show how a player wins and loses.")
@click.argument("player")
@click.option("--baseline", metavar="PLAYER", help="Price each kind of choice where this differs.")
@objective_option
@scoring_option
@request_options(deals="100k, or fewer for a slow player")
@click.option(
    "--hindsight",
    metavar="COUNT",
    help="Winnable deals for the solver to follow; 0 for none.  [default: 400, or fewer]",
)
@click.option("--out", "--plot", metavar="FILE", help="Write the figure: .png, .svg or .pdf.")
@workers_option
@format_option("table", "json", *PAGE_FORMATS)
def explain_command(out: str | None, output_format: str, **flags: Any) -> None:
    """Show how PLAYER wins and loses: its runs, what it strands, and when it throws deals away.

    With a --baseline, it sorts the choices on which the two differ into kinds, and measures what
    PLAYER would gain by each.

    \b
    Examples:
      golfsim explain tallest --baseline expert --rules wrap
      golfsim explain mine.py:name --baseline expert --objective strokes --out mine.png
    """
    from golfsim.studies.explaining.explain import explain

    if out is not None:
        picture_format(out)
    found = explain(**flags, progress=True, notify=print_note)
    if output_format == "json":
        click.echo(json.dumps(found.to_dict(), indent=2, allow_nan=False))
    else:
        from golfsim.studies.explaining.explanation import explanation_parts

        for index, display in enumerate(explanation_parts(found)):
            if index:
                click.echo()
            print_display(display, output_format)
    if out is not None:
        click.echo(f"The figure is in {found.save_plot(out)}", err=True)
