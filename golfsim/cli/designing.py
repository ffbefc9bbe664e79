"""The commands that design games, levels and deals: `games`, `balance`, `grade` and `deal`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from golfsim.cli.options import (
    board_options,
    board_or_number,
    format_option,
    list_option,
    request_options,
    workers_option,
)
from golfsim.cli.tables import FORMATS, print_answers, print_display, print_note, print_result
from golfsim.common.errors import InputError
from golfsim.common.text import listed, paragraph, parse_count
from golfsim.game.definitions import definition_of, load_game
from golfsim.game.games import GAMES, GOLF

if TYPE_CHECKING:
    from golfsim.game.deals.decks import Deck
    from golfsim.runner.request import Request


@click.command("games", short_help="List and draw the games that --game can choose.")
@click.argument("names", nargs=-1, metavar="[GAME]...")
@click.option("--game", "others", multiple=True, hidden=True)
@click.option("--out", metavar="FILE", help="Also draw one game's layout, as PNG, SVG or PDF.")
@format_option("text", "json")
def games_command(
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


@click.command("balance", short_help="Find the stock that gives each level its target win rate.")
@click.argument("levels", nargs=-1, required=True, metavar="LEVEL...")
@click.option(
    "--stock",
    metavar="SIZES",
    help="The sizes to try, like 8-24, or `own`.  [default: own, and a search of all]",
)
@list_option(
    "--player",
    metavar="PLAYER",
    help="Who plays. The target is for the middle one.  [default: person at three skills]",
)
@click.option(
    "--target",
    default="50%",
    show_default=True,
    metavar="RATE",
    help="A win rate, or a file with a line like `level-1, 40%` for each level.",
)
@click.option("--deals", default="10,000", show_default=True, metavar="N", help="For each rate.")
@click.option(
    "--extra",
    default="5",
    show_default=True,
    metavar="N",
    help="The cards that a lost game is offered, to rescue it.",
)
@click.option(
    "--points",
    metavar="FIRST,STEP,STOCK",
    help="Score streaks, and set stars. The nth card since a draw scores FIRST + (n - 1) x STEP, "
    "and on a win each stock card left scores STOCK.",
)
@click.option(
    "--seeds",
    metavar="N",
    help="With --out: list this many winnable deals of each level, with a chance of a win that is "
    "within 5 points of the target.",
)
@click.option(
    "--out",
    metavar="DIR",
    help="Write the table, figures, report.html and the balanced levels here. Only what has "
    "changed is played again.",
)
@request_options("rules", "draw", "deck", "seed")
@workers_option
@format_option(*FORMATS)
def balance_command(levels: tuple[str, ...], output_format: str, **asked: Any) -> None:
    """Find the size of stock that brings each level nearest a target win rate.

    LEVEL is a game, a game file, or a folder of them. JSON and CSV have a row for each level,
    player and stock. If a level cannot be played, the others still are, and it exits 2.

    \b
    Examples:
      golfsim balance levels/ --target 40% --out results/levels
      golfsim balance levels/ --points 100,200,500 --seeds 50 --out ready
      golfsim balance tripeaks --stock 12-18 --player tallest --format csv
    """
    if asked["seeds"] is not None and not asked["out"]:
        raise InputError("Seeds are written to files. Add --out DIR.")
    from golfsim.studies.balancing.balance import balance

    found = balance(levels, **asked, progress=True, notify=print_note)
    print_result(found.table, found.display, output_format)
    if asked["out"]:
        files = ["report.html", "balance.csv", "two figures", "levels/"]
        files += ["seeds/"] if found.seeds else []
        click.echo(paragraph(f"{listed(files)} are in {asked['out']}"), err=True)
    if found.problems:
        raise click.exceptions.Exit(2)


@click.command("grade", short_help="Grade deals as easy, medium, hard or unwinnable.")
@click.argument("numbers", required=False)
@request_options(deals="20; with --count it is the most to search")
@click.option("--player", default="casual", show_default=True, help="Whose wins to grade by.")
@list_option("--want", metavar="GRADE", help="Keep only easy, medium, hard or unwinnable deals.")
@click.option("--count", metavar="N", help="Search until this many of them are found.")
@workers_option
@format_option(*FORMATS)
def grade_command(numbers: str | None, output_format: str, **flags: Any) -> None:
    """Grade deals by how often a casual player wins each.

    NUMBERS chooses some deals, like 3,7,9 or 10-20. The CSV can be given to the --deals-file of
    run, replay and deal. A search that finds too few prints those that it found, and exits 2.

    \b
    Examples:
      golfsim grade 18 --deck pysol
      golfsim grade --rules wrap --want easy --count 365 --format csv > easy.csv
    """
    from golfsim.runner.request import picked
    from golfsim.studies.grading.grading import grade, grades_display

    if numbers is not None:
        if flags["deals"] is not None:
            raise InputError("Give the deals' numbers or a count with --deals, not both.")
        flags["deals"] = picked(numbers)
    table = grade(**flags, progress=True, notify=print_note)
    print_result(table, lambda: grades_display(table), output_format)
    if flags["count"] is not None and len(table) < parse_count(flags["count"]):
        raise click.exceptions.Exit(2)


_DEALS_AT_ONCE = 10_000


@click.command("deal", short_help="Print numbered deals, or convert a board file.")
@board_options
@request_options("deals", "start")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "screen", "list"], case_sensitive=False),
    help="text: plain, as black-hole-solver reads it. json: Solvitaire's. screen: as a person "
    "sees it. list: a deal a line, for --deals-file.  [default: text; list for several deals]",
)
def deal_command(style: str | None, game: str | None, **source: Any) -> None:
    """Print numbered deals, or write a board in another format.

    BOARD is a deal's number, several such as 3,7,9 or 10-20, a file, or - for standard input.
    --deals-file alone prints all its deals.

    \b
    Examples:
      golfsim deal 10 --deck pysol > board.txt
      golfsim deal 3,7,10-20 --game tripeaks --format screen
      golfsim deal board.txt --format json
      golfsim deal --deals 1000 --seed 7 > deals.txt
    """
    from golfsim.game.boards.formats import format_board

    board, deal, deals, start = map(source.pop, ("board", "deal", "deals", "start"))
    typed = None
    if board is not None or deal is not None or not (deals or start or source["deals_file"]):
        if start is not None:
            raise InputError("Give the first deal once: as BOARD, --deal or --start.")
        typed = board_or_number(board, deal, *source.values(), deals, game=game)
    if not (typed is None or isinstance(typed, str)):
        if style == "list":
            raise InputError("A deal list holds numbered deals. Choose text, json or screen.")
        click.echo(format_board(typed, style or "text"), nl=False)
        return

    request = _deals_request(typed, deals, start, game=game, notify=print_note, **source)
    deck, spans = request.deck, request.numbers
    is_several = spans[0][0] != spans[-1][-1] or not (typed or deals or start)
    style = style or ("list" if is_several or deals else "text")
    is_choice = is_several and isinstance(request.chosen, list)
    for text in _listed(deck, spans, is_choice) if style == "list" else _boards(deck, spans, style):
        click.echo(text, nl=False)


def _deals_request(
    typed: str | None, deals: str | None, start: str | None, **asked: Any
) -> "Request":
    """`typed` is some deals' numbers, or with a count of `deals`, the first of them."""
    from golfsim.runner.request import Request, picked

    if typed and not deals:
        if re.fullmatch(r"\d{1,3}(,[1-9]\d\d)+", typed):
            print_note(f"{typed} was taken as one number. For several, add a comma at the end.")
        return Request.of(picked(typed), **asked)
    request = Request.of(deals or (start and 1), start=start or typed, **asked)
    if typed and request.deck.own_numbers:
        raise InputError("This list keeps its deals' own numbers. Count from --start instead.")
    return request


def _listed(deck: "Deck", spans: list[range], is_choice: bool) -> Iterator[str]:
    from golfsim.game.deals.decks import MAX_DEAL
    from golfsim.game.deals.lines import KEEPS_NUMBERS
    from golfsim.game.deals.lists import GAME_HEADING, numbered_lines

    if deck.game != GOLF:
        yield f"{GAME_HEADING} {deck.game}\n"
    is_in_place = len(spans) == 1 and spans[0].start == 1
    can_keep = max(span[-1] for span in spans) <= MAX_DEAL
    if (is_choice or deck.own_numbers) and can_keep and not is_in_place:
        yield f"{KEEPS_NUMBERS}\n"
    for span in spans:
        for first in span[::_DEALS_AT_ONCE]:
            numbers = range(first, min(first + _DEALS_AT_ONCE, span.stop))
            yield numbered_lines(numbers, deck.numbered_rows(numbers).tobytes(), deck.game)


def _boards(deck: "Deck", spans: list[range], style: str) -> Iterator[str]:
    from golfsim.game.boards.formats import format_board

    first, last = spans[0][0], spans[-1][-1]
    for number in (number for span in spans for number in span):
        gap = "\n" if number != first and style != "json" else ""
        title = f"# Deal {number}\n" if first != last and style == "screen" else ""
        yield gap + title + format_board(deck.position(number), style)
