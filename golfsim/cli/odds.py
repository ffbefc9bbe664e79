"""`golfsim odds`: the best fair play on one board."""

from typing import Any

import click

from golfsim.cli.board_options import board_options, chosen_position
from golfsim.cli.options import format_option, request_options, workers_option
from golfsim.cli.tables import print_answers, print_note
from golfsim.game.cards import UNKNOWN
from golfsim.game.rules import variants_of


def _gigabytes(
    context: click.Context, parameter: click.Parameter, text: str | None
) -> float | None:
    try:
        return None if text is None else float(text.upper().removesuffix("GB").removesuffix("G"))
    except ValueError:
        raise click.BadParameter(f"write gigabytes, like 4 or 0.5GB, not {text!r}.") from None


@click.command(short_help="Find the odds of a board, from only what a person sees.")
@board_options
@request_options("rules", "draw")
@click.option(
    "--objective",
    default="win",
    show_default=True,
    metavar="GOAL",
    help="win: the best chance to win; strokes: the lowest expected strokes.",
)
@click.option(
    "--max-memory",
    callback=_gigabytes,
    metavar="GB",
    help="Past this many gigabytes, use a temporary file too, or refuse.  [default: 3.5]",
)
@click.option("--player", metavar="PLAYER", help="Also show what this player would do, and why.")
@click.option("--samples", metavar="N", help="Estimate, from this many deals of the unseen cards.")
@workers_option
@format_option("text", "json")
def command(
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

    BOARD is a file, - for standard input, or a deal's number. Write ?? for a card that is face
    down; no hidden card's place is used, even if the board gives it. The answer is exact in
    standard Golf and in small positions of any game, and is otherwise a floor and a ceiling.
    JSON is one object, or a list of them for several rules.

    \b
    Examples:
      golfsim odds board.txt --rules wrap
      golfsim odds 18 --game tripeaks --player tallest
      golfsim odds --deck pysol --deal 78 --objective strokes --format json
    """
    position = chosen_position(**where)
    chosen = variants_of(position.game, rules, draw)

    from golfsim.players.odds.odds import advice, headline, odds, showing_odds_progress

    if not position.is_known and any(
        card.rank != UNKNOWN for card in position.stock[position.stock_seen :]
    ):
        print_note("The stock's known cards were taken as unseen, like the rest: these are the "
                   "odds of someone who does not know where they lie.")  # fmt: skip
    answers = []
    for variant in chosen:
        with showing_odds_progress(variant) as progress:
            answer = odds(
                position, variant, objective=objective, player=player, samples=samples,
                progress=progress, max_memory=max_memory, workers=workers,
            )  # fmt: skip
        answers.append(answer)
    if output_format == "json":
        print_answers([each.to_dict() for each in answers])
    elif len(answers) == 1:
        click.echo(answers[0])
    else:
        tables = (f"{headline(each)}\n\n{advice(each)}" for each in answers)
        click.echo("\n\n".join([*tables, str(answers[0].position)]))
