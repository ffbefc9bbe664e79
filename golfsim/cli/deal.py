"""`golfsim deal`: numbered deals and board files, in each board format."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from golfsim.cli.board_options import board_options, board_or_number
from golfsim.cli.options import request_options
from golfsim.cli.tables import print_note
from golfsim.common.errors import InputError
from golfsim.game.games import GOLF

if TYPE_CHECKING:
    from golfsim.game.deals.decks import Deck
    from golfsim.runner.request import Request

_DEALS_AT_ONCE = 10_000


@click.command(short_help="Print numbered deals, or convert a board file.")
@board_options
@request_options("deals", "start")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "screen", "list"], case_sensitive=False),
    help="text: plain, as black-hole-solver reads it. json: Solvitaire's. screen: as a person "
    "sees it. list: a deal a line, for --deals-file.  [default: text; list for several deals]",
)
def command(
    board: str | None,
    deal: str | None,
    deals: str | None,
    start: str | None,
    style: str | None,
    game: str | None,
    **source: Any,
) -> None:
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

    request = _request(typed, deals, start, game=game, notify=print_note, **source)
    deck, spans = request.deck, request.numbers
    is_several = spans[0][0] != spans[-1][-1] or not (typed or deals or start)
    style = style or ("list" if is_several or deals else "text")
    is_choice = is_several and isinstance(request.chosen, list)
    for text in _listed(deck, spans, is_choice) if style == "list" else _boards(deck, spans, style):
        click.echo(text, nl=False)


def _request(typed: str | None, deals: str | None, start: str | None, **asked: Any) -> "Request":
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
