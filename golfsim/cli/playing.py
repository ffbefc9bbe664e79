"""The commands to play and to learn from: `play`, `history`, `odds`, `solve` and `replay`."""

import os
from itertools import chain, product
from typing import TYPE_CHECKING, Any

import click

from golfsim.cli.options import (
    board_options,
    board_or_number,
    format_option,
    list_option,
    objective_option,
    request_options,
    run_plugins_option,
    workers_option,
)
from golfsim.cli.tables import FORMATS, print_answers, print_display, print_note, print_result
from golfsim.common.errors import InputError
from golfsim.common.notices import showing_progress
from golfsim.common.tables import csv_text
from golfsim.common.text import shell_words
from golfsim.game.cards import UNKNOWN
from golfsim.game.deals.numbers import total
from golfsim.game.rules import variants_of

if TYPE_CHECKING:
    from golfsim.game.deals.decks import Deck
    from golfsim.game.position import Position


@click.command("play", short_help="Play in your browser, with a coach.")
@click.argument("board", required=False, metavar="[DEAL or BOARD]")
@click.option("--deal", hidden=True)
@request_options("game", "rules", "draw", "deck")
@click.option(
    "--objective", metavar="GOAL", help="Coach for: win or strokes.  [default: your last, or win]"
)
@click.option("--out", metavar="DIR", help="Keep your games here.  [default: your data folder]")
@click.option("--weights", metavar="FILE", help="From `golfsim train`, for the coach to use.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any]"
)
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
def play_command(port: int, no_browser: bool, **flags: Any) -> None:
    """Play at a table in your browser, with hints, a review of each game, and your own record.

    It takes up the game that you last played, or deals a new one. Every move is saved as it is
    made, and only this machine can reach the table. Ctrl-C closes it.

    \b
    Examples:
      golfsim play
      golfsim play --game tripeaks --objective strokes
      golfsim play 18 --deck pysol --rules wrap
    """
    import threading
    import webbrowser

    from golfsim.table.server import listening, serve
    from golfsim.table.table import open_table

    def announce(address: str) -> None:
        click.echo(address)
        click.echo("Your table is at that address. Ctrl-C closes it.", err=True)
        if not no_browser:  # One that runs in the terminal would keep the server from starting.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    board, deal = flags.pop("board"), flags.pop("deal")
    if board is not None or deal is not None:
        deal = board_or_number(board, deal, flags["deck"], game=flags["game"])
    with listening(port) as listener:
        serve(open_table(deal, **flags), listener, announce)


@click.command("history", short_help="Show your win rate, handicap and games at the table.")
@click.option("--out", metavar="DIR", help="The folder of your games.  [default: your data folder]")
@click.option("--list", "is_list", is_flag=True, help="List the games instead.")
@format_option(*FORMATS)
def history_command(out: str | None, is_list: bool, output_format: str) -> None:
    """Show your win rate, mean strokes and handicap in `golfsim play`.

    Every random deal counts, as far as you got in it without help. Beside your figures are
    the built-in players' on the very same deals. To go through a game that has ended, give its file
    to `golfsim replay`.

    \b
    Examples:
      golfsim history
      golfsim history --list --format csv > games.csv
    """
    from golfsim.table.standing import history, history_display, standing

    if not is_list:
        found = standing(out, progress=True, notify=print_note)
        print_result(found.table, found.display, output_format)
        return
    table = history(out, progress=True, notify=print_note)
    print_result(table, lambda: history_display(table), output_format)
    if output_format == "table" and len(table):
        ended = table[(table["finished"] | table["abandoned"]) & (table["moves"] != "")]
        for file in ended["file"].tail(1):  # On one line, to be copied.
            command = shell_words("golfsim", "replay", file, "--fair")
            click.echo(f"\nTo go through the last that ended: {command}")


MOST_DEALS = 10_000
_NESTED = ["moves", "board", "player"]  # Of JSON's keys: a row of CSV has no room for them.


def _gigabytes(text: str) -> float:
    try:
        return float(text.upper().removesuffix("GB").removesuffix("G"))
    except ValueError:
        raise click.BadParameter(f"write gigabytes, like 4 or 0.5GB, not {text!r}.") from None


@click.command("odds", short_help="Find the odds of a board, from only what a person sees.")
@board_options
@request_options("deals", "start", "rules", "draw", deals="BOARD alone")
@objective_option
@click.option(
    "--max-memory",
    type=_gigabytes,
    metavar="GB",
    help="Past this many gigabytes, use a temporary file too, or refuse.  [default: 3.5]",
)
@click.option("--player", metavar="PLAYER", help="Also show what this player would do, and why.")
@click.option("--samples", metavar="N", help="Estimate, from this many deals of the unseen cards.")
@workers_option
@format_option("text", "json", "csv")
def odds_command(output_format: str, **flags: Any) -> None:
    """Find the chance of winning under the best fair play, and the same after each legal move.

    BOARD is a file, - for standard input, a deal's number, or several, like 3,7,9 or 10-20. Write
    ?? for a card that is face down; no hidden card's place is used, even if the board gives it.
    The answer is exact in standard Golf if it is known which cards are left, and in small positions
    of any game. Otherwise it is a floor and a ceiling. JSON is a list for several deals or rules.

    \b
    Examples:
      golfsim odds board.txt --rules wrap
      golfsim odds 18 --game tripeaks --player tallest
      golfsim odds 1-10 --deck pysol --objective strokes --format csv
    """
    deck, positions = _positions(flags)
    first = next(iter(positions.values()))
    asked = list(product(positions, variants_of(first.game, flags.pop("rules"), flags.pop("draw"))))

    from golfsim.players.odds.odds import odds
    from golfsim.players.odds.result import Odds, advice, by_deal, headline

    if not first.is_known and any(card.rank != UNKNOWN for card in first.stock[first.stock_seen :]):
        print_note("The stock's known cards were taken as unseen, like the rest: these are the "
                   "odds of someone who does not know where they lie.")  # fmt: skip
    answers: list[tuple[Any, Odds]] = []
    flags["ceiling"] = len(positions) == 1 or output_format != "text"
    with showing_progress() as report:

        def progress(share: float) -> None:
            done = (len(answers) + share) / len(asked)
            report(done, f"Finding the odds under {asked[len(answers)][1]}: {done:.0%}")

        for number, variant in asked:
            answers.append((number, odds(positions[number], variant, progress=progress, **flags)))
    source = {"deck": deck and deck.identity, "seed": deck and deck.seed}
    found = [source | {"deal": number} | each.to_dict() for number, each in answers]
    if output_format == "json":
        print_answers(found)
    elif output_format == "csv":
        import pandas as pd

        click.echo(csv_text(pd.DataFrame(found).drop(columns=_NESTED, errors="ignore")), nl=False)
    elif deck and len(positions) > 1:
        print_display(by_deal(answers, deck), output_format)
    elif len(answers) == 1:
        click.echo(answers[0][1])
    else:
        tables = (f"{headline(each)}\n\n{advice(each)}" for _, each in answers)
        click.echo("\n\n".join([*tables, str(answers[0][1].position)]))


def _positions(flags: dict[str, Any]) -> "tuple[Deck | None, dict[int | None, Position]]":
    """A board's position, or a deck and some deals' openings by number. It takes their flags."""
    from golfsim.runner.request import Request, picked

    board, deal, deals, start, game = map(flags.pop, ("board", "deal", "deals", "start", "game"))
    source = {name: flags.pop(name) for name in ("deck", "seed", "deals_file")}
    if deals is None and start is None:
        chosen = board_or_number(board, deal, *source.values(), game=game)
        if not isinstance(chosen, str):
            return None, {None: chosen}
        deals = picked(chosen)
    elif board or deal:
        raise InputError("Give a board or the deals' numbers, or else --deals, but not both.")
    request = Request.of(deals, notify=print_note, start=start, game=game, **source)
    if total(request.numbers) > MOST_DEALS:
        raise InputError(
            f"The limit is {MOST_DEALS:,} deals. Ask for fewer; or in standard Golf, store their "
            "odds with: golfsim run --player fair-optimum"
        )
    return request.deck, {each: request.deck.position(each) for each in chain(*request.numbers)}


@click.command("solve", short_help="Find the best line on a board, with the stock known.")
@board_options
@request_options("rules", "draw")
@format_option("text", "json")
def solve_command(output_format: str, **flags: Any) -> None:
    """Find whether a board can be won, or else the fewest cards left, and the moves to play.

    BOARD is a file, - for standard input, or a deal's number. The solver sees the order of the
    stock; for the best play with the stock hidden, use `golfsim odds`. JSON is one object, or a
    list of them for several rules.

    \b
    Examples:
      golfsim solve board.txt --rules wrap
      golfsim solve 18 --game tripeaks
      golfsim solve --deck pysol --deal 10 --rules strict,wrap --format json
    """
    board, deal, rules, draw, game = map(flags.pop, ("board", "deal", "rules", "draw", "game"))
    position = board_or_number(board, deal, *flags.values(), game=game)
    if isinstance(position, str):
        from golfsim.runner.request import Request

        position = Request.of_one(position, print_note, game=game, **flags).position
    variants = variants_of(position.game, rules, draw)

    from golfsim.game.boards.formats import board_json
    from golfsim.game.position import line_of, move_name
    from golfsim.solver.narration import solutions_text
    from golfsim.solver.solve import solve

    solutions = {variant: solve(position, variant) for variant in variants}
    if output_format == "text":
        click.echo(solutions_text(position, solutions))
        return
    answers = [
        {"rules": best.rules, "draw": best.draw, "won": best.outcome.won, **best.outcome._asdict()}
        | {"moves": list(map(move_name, best.moves, line_of(position, best.moves, variant)))}
        | {"board": board_json(position)}
        for variant, best in solutions.items()
    ]
    print_answers(answers)


@click.command(
    "replay", short_help="Step through a game, a player's or your own, and weigh each move."
)
@board_options
@list_option(
    "--player",
    "players",
    metavar="PLAYER",
    help="Who plays, with commas or repeats.  [default: tallest, or the run's]",
)
@click.option(
    "--moves",
    metavar="MOVES",
    help='Your game, or its file: columns or slots, cards, and d to draw, like "3 5 d 7H".',
)
@click.option("--fair", is_flag=True, help="Weigh each move by its odds, from what could be seen.")
@objective_option
@click.option(
    "--weights",
    metavar="FILE",
    help="With --fair, judge by these, from `train`, in a game that expert has not learned.",
)
@request_options("rules", "draw", rules="the game's own, or the run's", draw="any, or the run's")
@click.option(
    "--run", metavar="DIR", help="Take the game, deck, seed, players and rules from results."
)
@run_plugins_option
@click.option("--boards", is_flag=True, help="Draw the position before every move.")
@format_option("text", "json")
def replay_command(boards: bool, output_format: str, **flags: Any) -> None:
    """Step through a game. See where it parted from perfect play, which sees every card; or, with
    --fair, which moves were poor bets, and how much of the result was luck.

    BOARD is a deal's number, a board's file or one from `golfsim history`, or - for standard
    input. A number gives the very game that a run plays with the same deck and seed. JSON is one
    object, or a list for several games.

    \b
    Examples:
      golfsim replay --deck pysol --deal 18 --player tallest --fair
      golfsim replay board.txt --moves "3 5 d d 1" --fair --objective strokes
      golfsim replay --run results/mine --deal 4711 --player random
    """
    from golfsim.results.played import is_played_file

    board, deal, players = map(flags.pop, ("board", "deal", "players"))
    if board and not board.isdecimal() and os.path.isdir(board):  # noqa: PTH112  Never raises.
        raise InputError(f"{board} is a folder. To replay a run's game: --run {board} --deal N.")
    if not is_played_file(board):
        numbered = map(flags.get, ("deck", "deals_file", "run"))
        board = board_or_number(board, deal, *numbered, game=flags["game"])

    from golfsim.studies.replays.replay import replay_each

    replays = replay_each(board, players or (), **flags, notify=print_note, show_progress=True)
    if output_format == "json":
        print_answers([each.to_dict() for each in replays])
    else:
        click.echo("\n\n".join(each.to_text(boards) for each in replays))
