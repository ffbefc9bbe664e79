"""`golfsim players`: list the players, describe one, or check your own."""

import click

from golfsim.cli.options import format_option, request_options
from golfsim.cli.tables import DATA_FORMATS, FORMATS, PAGE_FORMATS, print_display, print_frame
from golfsim.common.text import paragraph, parse_count


@click.command("players")
@click.argument("names", nargs=-1, metavar="[PLAYER]...")
@click.option("--check", is_flag=True, help="Hold each PLAYER to the contract, under every rule.")
@click.option("--deals", default="10", show_default=True, help="Deals to check for each rule.")
@request_options("game")
@format_option(*FORMATS)
def command(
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
    if output_format in DATA_FORMATS:
        print_frame(players, output_format)
        return
    if output_format in PAGE_FORMATS:
        print_display(Display("", players.to_dict("records")), output_format)
        return
    for row in players.itertuples():
        parameters = f"({row.parameters})" if row.parameters and "(" not in row.player else ""
        click.echo(click.style(row.player, bold=True) + f"{parameters}  [{row.sight}]")
        for part in row.description.split("\n\n")[: None if names else 1]:
            click.echo(paragraph(part, indent="    "))
