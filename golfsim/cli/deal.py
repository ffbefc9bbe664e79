"""`golfsim deal`: numbered deals and board files, in each board format."""

import click

from golfsim.cli.board_options import board_options, board_or_number, print_notice
from golfsim.errors import InputError
from golfsim.text import parse_count

_DEALS_AT_ONCE = 10_000


@click.command(short_help="Print numbered deals, or convert a board file.")
@board_options
@click.option("--deals", metavar="N", help="Print this many consecutive deals.")
@click.option("--start", metavar="N", help="The first of them.  [default: 1]")
@click.option(
    "--format",
    "style",
    type=click.Choice(["text", "json", "screen", "list"], case_sensitive=False),
    help="text: black-hole-solver's. json: Solvitaire's. screen: rows, as a person sees them. "
    "list: a deal a line, for --deals-file.  [default: text; list with --deals]",
)
def command(
    board: str | None,
    deal: str | None,
    deck: str | None,
    seed: int | None,
    deals_file: str | None,
    deals: str | None,
    start: str | None,
    style: str | None,
) -> None:
    """Print a numbered deal, or write a board in another format.

    BOARD is a deal's number, a file, or - for standard input.

    \b
    Examples:
      golfsim deal 10 --deck pysol > board.txt
      golfsim deal board.txt --format json
      golfsim deal --deals 1000 --seed 7 > deals.txt
    """
    from golfsim.boards.formats import format_board
    from golfsim.deals.deal_list import chosen_deck, format_deal_list

    if board is None and deal is None and (deals or start):
        deal = start or "1"
    elif start is not None:
        raise InputError("Give the first deal once: as BOARD, --deal or --start.")
    first = board_or_number(board, deal, deck, seed, deals_file, deals)
    style = style or ("text" if deals is None else "list")
    if not isinstance(first, int):
        if style == "list":
            raise InputError("A deal list holds numbered deals. Choose text, json or screen.")
        click.echo(format_board(first, style), nl=False)
        return

    count = 1 if deals is None else parse_count(deals, "number of deals")
    source = chosen_deck(deck, seed, deals_file, print_notice)
    source.check_range(first, count)
    if style == "list":
        for number in range(first, first + count, _DEALS_AT_ONCE):
            cards = source.rows(number, min(_DEALS_AT_ONCE, first + count - number))
            click.echo(format_deal_list(cards.tobytes(), number), nl=False)
        return
    for number in range(first, first + count):
        gap = "\n" if number > first and style != "json" else ""
        click.echo(gap + format_board(source.position(number), style), nl=False)
