"""`golfsim odds`: the best fair play on one board."""

from itertools import chain, product
from typing import TYPE_CHECKING, Any

import click

from golfsim.cli.board_options import board_options, board_or_number
from golfsim.cli.options import format_option, objective_option, request_options, workers_option
from golfsim.cli.tables import print_answers, print_display, print_frame, print_note
from golfsim.common.errors import InputError
from golfsim.common.notices import showing_progress
from golfsim.game.cards import UNKNOWN
from golfsim.game.deals.numbers import total
from golfsim.game.rules import variants_of

if TYPE_CHECKING:
    from golfsim.game.deals.decks import Deck
    from golfsim.game.position import Position

MOST_DEALS = 10_000
_NESTED = ("moves", "board", "player")  # Of JSON's keys: a row of CSV has no room for them.


def _gigabytes(
    context: click.Context, parameter: click.Parameter, text: str | None
) -> float | None:
    try:
        return None if text is None else float(text.upper().removesuffix("GB").removesuffix("G"))
    except ValueError:
        raise click.BadParameter(f"write gigabytes, like 4 or 0.5GB, not {text!r}.") from None


@click.command(short_help="Find the odds of a board, from only what a person sees.")
@board_options
@request_options("deals", "start", "rules", "draw", deals="BOARD alone")
@objective_option
@click.option(
    "--max-memory",
    callback=_gigabytes,
    metavar="GB",
    help="Past this many gigabytes, use a temporary file too, or refuse.  [default: 3.5]",
)
@click.option("--player", metavar="PLAYER", help="Also show what this player would do, and why.")
@click.option("--samples", metavar="N", help="Estimate, from this many deals of the unseen cards.")
@workers_option
@format_option("text", "json", "csv")
def command(
    board: str | None,
    deal: str | None,
    rules: list[str] | None,
    draw: list[str] | None,
    objective: str,
    max_memory: float | None,
    player: str | None,
    samples: str | None,
    workers: int | None,
    output_format: str,
    **where: Any,
) -> None:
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
    deck, positions = _positions(board, deal, where)
    first = next(iter(positions.values()))
    asked = list(product(positions, variants_of(first.game, rules, draw)))

    from golfsim.players.odds.odds import Odds, advice, by_deal, headline, odds

    if not first.is_known and any(card.rank != UNKNOWN for card in first.stock[first.stock_seen :]):
        print_note("The stock's known cards were taken as unseen, like the rest: these are the "
                   "odds of someone who does not know where they lie.")  # fmt: skip
    answers: list[tuple[Any, Odds]] = []
    with showing_progress() as report:

        def progress(share: float) -> None:
            done = (len(answers) + share) / len(asked)
            report(done, f"Finding the odds under {asked[len(answers)][1]}: {done:.0%}")

        for number, variant in asked:
            answer = odds(
                positions[number], variant, objective=objective, player=player, samples=samples,
                ceiling=len(positions) == 1 or output_format != "text", progress=progress,
                max_memory=max_memory, workers=workers,
            )  # fmt: skip
            answers.append((number, answer))
    source = {"deck": deck and deck.identity, "seed": deck and deck.seed}
    found = [source | {"deal": number} | each.to_dict() for number, each in answers]
    if output_format == "json":
        print_answers(found)
    elif output_format == "csv":
        import pandas as pd

        print_frame(pd.DataFrame(found).drop(columns=[*_NESTED], errors="ignore"), "csv")
    elif deck and len(positions) > 1:
        print_display(by_deal(answers, deck), output_format)
    elif len(answers) == 1:
        click.echo(answers[0][1])
    else:
        tables = (f"{headline(each)}\n\n{advice(each)}" for _, each in answers)
        click.echo("\n\n".join([*tables, str(answers[0][1].position)]))


def _positions(
    board: str | None, deal: str | None, where: dict[str, Any]
) -> "tuple[Deck | None, dict[int | None, Position]]":
    """A board's position, or a deck and the openings of some deals, by their numbers."""
    from golfsim.runner.request import Request, picked

    deals = where.pop("deals")
    if deals is None and where["start"] is None:
        numbered = (where[name] for name in ("deck", "seed", "deals_file"))
        chosen = board_or_number(board, deal, *numbered, game=where["game"])
        if not isinstance(chosen, str):
            return None, {None: chosen}
        deals = picked(chosen)
    elif board or deal:
        raise InputError("Give a board or the deals' numbers, or else --deals, but not both.")
    request = Request.of(deals, notify=print_note, **where)
    if total(request.numbers) > MOST_DEALS:
        raise InputError(
            f"The limit is {MOST_DEALS:,} deals. Ask for fewer; or in standard Golf, store their "
            "odds with: golfsim run --player fair-optimum"
        )
    return request.deck, {each: request.deck.position(each) for each in chain(*request.numbers)}
