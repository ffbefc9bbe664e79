"""`golfsim solve`: perfect play on one board."""

from typing import Any

import click

from golfsim.cli.board_options import board_options, chosen_position
from golfsim.cli.options import format_option, request_options
from golfsim.cli.tables import print_answers
from golfsim.game.rules import variants_of


@click.command(short_help="Find the best line on a board, with the stock known.")
@board_options
@request_options("rules", "draw")
@format_option("text", "json")
def command(
    rules: list[str] | None, draw: list[str] | None, output_format: str, **where: Any
) -> None:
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
    position = chosen_position(**where)
    chosen = variants_of(position.game, rules, draw)

    from golfsim.game.boards.formats import board_json
    from golfsim.game.position import line_of, move_name
    from golfsim.solver.narration import solutions_text
    from golfsim.solver.solve import solve

    solutions = [solve(position, variant.rules, variant.draw) for variant in chosen]
    if output_format == "json":
        answers = [
            {
                "rules": solution.rules,
                "draw": solution.draw,
                "won": solution.outcome.won,
                "strokes": solution.strokes,
                "stock_left": solution.stock_left,
                "moves": list(
                    map(move_name, solution.moves, line_of(position, solution.moves, variant))
                ),
                "board": board_json(position),
            }
            for variant, solution in zip(chosen, solutions, strict=True)
        ]
        print_answers(answers)
        return
    click.echo(solutions_text(position, dict(zip(chosen, solutions, strict=True))))
