"""`golfsim odds`: the best fair play on one board."""

import json
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from golfsim.cli.board_options import board_options, chosen_position
from golfsim.cli.options import draw_option, format_option, rules_option, variants
from golfsim.game.rules import DRAW, Variant

if TYPE_CHECKING:
    from golfsim.game.position import Position
    from golfsim.solver.odds import Odds


def _gigabytes(
    context: click.Context, parameter: click.Parameter, text: str | None
) -> float | None:
    try:
        return None if text is None else float(text.upper().removesuffix("GB").removesuffix("G"))
    except ValueError:
        raise click.BadParameter(f"write gigabytes, like 4 or 0.5GB, not {text!r}.") from None


@click.command(short_help="Find the exact odds of a board, with the stock hidden.")
@board_options
@rules_option("strict")
@draw_option("any")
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
@format_option("text", "json")
def command(
    rules: list[str],
    draw: list[str],
    objective: str,
    max_memory: float | None,
    output_format: str,
    **where: Any,
) -> None:
    """Find the chance of winning under the best fair play, and the same after each legal move.

    BOARD is a file, - for standard input, or a deal's number. The answer is exact, over every
    order of the unseen cards; an order given on the board is ignored. A board with all 35 column
    cards needs no stock line. JSON is one object, or a list of them for several rules.

    \b
    Examples:
      golfsim odds board.txt --rules wrap
      golfsim odds --deck pysol --deal 78 --objective strokes --format json
    """
    chosen = variants(rules, draw)
    position = chosen_position(**where)

    from golfsim.progress import showing_progress
    from golfsim.solver.odds import odds

    answers = []
    for variant in chosen:
        with showing_progress() as report:
            progress = partial(_report, report, variant)
            question = (position, variant.rules, variant.draw, objective)
            answers.append(odds(*question, progress=progress, max_memory=max_memory))
    if output_format == "json":
        objects = [_as_json(position, answer) for answer in answers]
        click.echo(json.dumps(objects if len(objects) > 1 else objects[0]))
        return
    click.echo(_face_down(position))
    for answer in answers:
        click.echo(f"\n{_as_text(position, answer)}")


def _report(report: Callable[[float, str], None], variant: Variant, share: float) -> None:
    report(share, f"Finding the odds under {variant}: {share:.0%}")


def _face_down(position: "Position") -> "Position":
    from dataclasses import replace

    return replace(position, stock=tuple(sorted(position.stock)), stock_order_known=False)


def _as_json(position: "Position", answer: "Odds") -> dict[str, Any]:
    from golfsim.boards.solvitaire import board_json
    from golfsim.game.position import move_name
    from golfsim.solver.odds import OBJECTIVES

    figure = OBJECTIVES[answer.objective]
    return {
        "rules": answer.rules,
        "draw": answer.draw,
        "objective": answer.objective,
        figure: answer.value,
        "best_move": None if answer.best_move is None else move_name(answer.best_move),
        "moves": [{"move": move_name(move), figure: value} for move, value in answer.moves.items()],
        "board": board_json(_face_down(position)),
    }


def _as_text(position: "Position", answer: "Odds") -> str:
    wins = answer.objective == "win"
    shown = _percent if wins else "{:.3f}".format
    lines = [
        f"{'Chance to win' if wins else 'Expected strokes'}: {shown(answer.value)}",
        f"The best fair play under {Variant(answer.rules, answer.draw)}; exact, not sampled.",
        "",
    ]
    if not answer.moves:
        lines.append("The game is over.")
    elif wins and not answer.value:
        lines.append("No order of the stock wins. For the best move, add --objective strokes.")
    for move, value in answer.moves.items():
        action = "draw" if move == DRAW else f"play {position.columns[move][-1]}, column {move + 1}"
        is_best = shown(value) == shown(answer.value) and (value or not wins)
        lines.append(f"  {action:20}{shown(value):>9}{'  best' if is_best else ''}")
    return "\n".join(lines)


def _percent(chance: float) -> str:
    """Never rounds a small chance to none at all."""
    return "<0.001%" if 0 < chance < 1e-5 else f"{chance:.3%}"
