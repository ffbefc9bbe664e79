"""`golfsim games`: the games of the Golf family, listed and drawn."""

import click

from golfsim.cli.options import format_option
from golfsim.cli.tables import print_answers, print_display
from golfsim.common.errors import InputError
from golfsim.game.definitions import definition_of, load_game
from golfsim.game.games import GAMES


@click.command(short_help="List and draw the games that --game can choose.")
@click.argument("names", nargs=-1, metavar="[GAME]...")
@click.option("--game", "others", multiple=True, hidden=True)
@click.option("--out", metavar="FILE", help="Also draw one game's layout, as PNG, SVG or PDF.")
@format_option("text", "json")
def command(
    names: tuple[str, ...], others: tuple[str, ...], out: str | None, output_format: str
) -> None:
    """List and draw the built-in games, or those given by name, size, file or folder.

    JSON has the keys of a game file: one object for one GAME, or else a list.

    \b
    Examples:
      golfsim games
      golfsim games tripeaks 6x6
      golfsim games level.toml --out level.png
    """
    from golfsim.studies.balancing.levels import level_specs

    asked = names + others
    games = [load_game(name) for name in level_specs(asked or list(GAMES))]
    if out and len(games) > 1:
        raise InputError("A picture is of one game. Name it, as in `golfsim games tripeaks`.")
    if out:
        click.echo(f"The picture is in {games[0].save_plot(out)}", err=True)
    if output_format == "json":
        print_answers(list(map(definition_of, games)))
        return
    if not asked:
        from golfsim.game.description import games_display

        print_display(games_display(games), "table")
        click.echo()
    click.echo("\n\n".join(str(game.display()) for game in games))
