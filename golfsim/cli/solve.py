"""`golfsim solve`: perfect play on one board."""

import json
from typing import Any

import click

from golfsim.cli.board_options import board_options, chosen_position
from golfsim.cli.options import draw_option, format_option, rules_option, variants


@click.command(short_help="Find the best line on a board, with the stock known.")
@board_options
@rules_option("strict")
@draw_option("any")
@format_option("text", "json")
def command(rules: list[str], draw: list[str], output_format: str, **where: Any) -> None:
    """Find the fewest strokes on a board, and a line that achieves them.

    BOARD is a file, - for standard input, or a deal's number. The solver sees the order of the
    stock; for the best play with the stock hidden, use `golfsim odds`. JSON is one object, or a
    list of them for several rules.

    \b
    Examples:
      golfsim solve board.txt --rules wrap
      golfsim solve --deck pysol --deal 10 --rules strict,wrap --format json
    """
    position = chosen_position(**where)
    chosen = variants(rules, draw, position.game)

    from golfsim.boards.narration import describe_line, describe_outcome
    from golfsim.boards.solvitaire import board_json
    from golfsim.game.position import move_name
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
                "moves": [move_name(move) for move in solution.moves],
                "board": board_json(position),
            }
            for solution in solutions
        ]
        click.echo(json.dumps(answers if len(answers) > 1 else answers[0]))
        return
    click.echo(position)
    for variant, solution in zip(chosen, solutions, strict=True):
        click.echo(f"\n{'Winnable' if solution.outcome.won else 'Not winnable'} under {variant}.")
        click.echo(f"Perfect play (clairvoyant) {describe_outcome(solution.outcome)}.")
        if solution.moves:
            click.echo("Columns are in brackets.\n")
            click.echo(describe_line(position, solution.moves, variant))
