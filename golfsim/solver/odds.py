"""The exact odds of a position under the best fair play, with the stock face down."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import InitVar, dataclass, replace
from html import escape
from typing import Any, ClassVar

import numpy as np

from golfsim.errors import InputError, standard_name
from golfsim.game.drawing import draw_html
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.machine import usable_cores
from golfsim.solver.hidden.memory import memory_limit, too_big
from golfsim.solver.hidden.payoffs import MovePayoffs, Progress, move_payoffs
from golfsim.text import parse_count

OBJECTIVES = {"win": "win_probability", "strokes": "expected_strokes"}
"""What to play for, and the name of the figure that results."""


@dataclass(frozen=True)
class Odds:
    """The value of a position under the best fair play, and of making each legal move first.

    A value is a chance of winning or a mean of strokes, as `objective` says. `moves` runs from
    best to worst; its keys are columns 0 to 6, or `DRAW`.
    """

    value: float
    moves: dict[int, float]
    objective: str
    rules: str
    draw: str
    position: InitVar[Position | None] = None  # Only to be shown, so not a field.
    _board: ClassVar[Position | None] = None

    def __post_init__(self, position: Position | None) -> None:
        object.__setattr__(self, "_board", position and stock_hidden(position))

    @property
    def best_move(self) -> int | None:
        """Of equals, the leftmost play. None if the game is over."""
        return next(iter(self.moves), None)

    @property
    def win_probability(self) -> float:
        return self._value_for("win")

    @property
    def expected_strokes(self) -> float:
        return self._value_for("strokes")

    def _value_for(self, objective: str) -> float:
        if objective != self.objective:
            raise AttributeError(f"For {OBJECTIVES[objective]}, pass objective={objective!r}.")
        return self.value

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [self.headline(), str(self._board or ""), self.advice()]))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        answer, basis = map(escape, self.headline().splitlines())
        cell = '<td style="text-align:left">{}</td>'.format
        rows = "".join(
            f"<tr>{''.join(cell(escape(each)) for each in row)}</tr>" for row in self._rows()
        )
        board = draw_html(self._board) if self._board else ""
        return (
            f"<div><p><b>{answer}.</b> {basis}</p>{board}<table>{rows}</table>{self._note()}</div>"
        )

    def headline(self) -> str:
        label = "Chance to win" if self.objective == "win" else "Expected strokes"
        return (
            f"{label}: {self._shown(self.value)}\n"
            f"The best fair play under {Variant(self.rules, self.draw)}; exact, not sampled."
        )

    def advice(self) -> str:
        """A line for each move, best first."""
        rows = (f"  {move:20}{figure:>9}  {mark}".rstrip() for move, figure, mark in self._rows())
        return "\n".join(filter(None, [self._note(), *rows]))

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        for move, value in self.moves.items():
            action = "draw"
            if move != DRAW:
                card = f" {self._board.columns[move][-1]}," if self._board else ""
                action = f"play{card} column {move + 1}"
            is_best = self._shown(value) == self._shown(self.value) and not self._note()
            yield action, self._shown(value), "best" * is_best

    def _note(self) -> str:
        if not self.moves:
            return "The game is over."
        is_hopeless = self.objective == "win" and not self.value
        return (
            "No order of the stock wins. For the best move, add --objective strokes." * is_hopeless
        )

    def _shown(self, value: float) -> str:
        if self.objective != "win":
            return f"{value:.3f}"
        return "<0.001%" if 0 < value < 1e-5 else f"{value:.3%}"  # A small chance is not none.


def stock_hidden(position: Position) -> Position:
    return replace(position, stock=tuple(sorted(position.stock)), stock_order_known=False)


def odds(
    position: Position,
    rules: str | None = None,
    draw: str = "any",
    objective: str = "win",
    *,
    progress: Progress | None = None,
    max_memory: float | None = None,
    workers: int | None = None,
) -> Odds:
    """The best chance of winning, over all orders of the unseen cards, and that after each move.

    With `objective="strokes"` it is the lowest expected strokes instead. `progress` is called now
    and then with the share done. Past `max_memory` gigabytes (3.5 unless given), or what is
    available, the largest table goes to a temporary file; work that still needs more is refused.
    It uses every core, or as many as `workers`; the answer is the same. The end rule is by default
    the game's own, or else strict.

    >>> position = Position.from_ranks([[9, 5], [], [], [], [], [], []], 13, stock=[4, 8])
    >>> odds(position).win_probability, odds(position, objective="strokes").expected_strokes
    (0.5, 0.5)
    """
    if not isinstance(position, Position):
        raise InputError(f"Give a position, from `deal` or `read_board`, not {position!r}.")
    variant = Variant.of(position.game, rules, draw)
    objective = standard_name("objective", objective, OBJECTIVES)
    return odds_along([position], variant, objective, progress, max_memory, workers)[0]


def odds_along(
    line: Sequence[Position],
    variant: Variant,
    objective: str = "win",
    progress: Progress | None = None,
    max_memory: float | None = None,
    workers: int | None = None,
) -> list[Odds]:
    """The odds of each position of one game, in order, for the price of the first."""
    check_has_odds(line[0].game)
    memory, cards = memory_limit(max_memory), line[0].cards_left
    threads = usable_cores() if workers is None else parse_count(workers, "number of workers")
    # The sweeps maximise a payoff that is never negative: a win, or the cards cleared.
    left = np.arange(cards + 1)
    payoffs = (left == 0 if objective == "win" else cards - left).astype(np.uint8)

    def value(payoff: float) -> float:
        bounded = min(payoff, float(payoffs[0]))  # Rounding may have passed the greatest.
        return bounded if objective == "win" else cards - bounded

    def answer(position: Position, found: MovePayoffs) -> Odds:
        best_first = sorted(position.legal_moves(variant), key=lambda move: -found.get(move, 0.0))
        moves = {move: value(found.get(move, 0.0)) for move in best_first}
        best = moves[best_first[0]] if moves else value(float(payoffs[position.cards_left]))
        return Odds(best, moves, objective, variant.rules, variant.draw, position)

    if not line[0].legal_moves(variant):
        return [answer(line[0], {})]
    try:
        found = move_payoffs(line, variant, payoffs, progress or (lambda _: None), memory, threads)
    except MemoryError:
        raise too_big("more memory than the system would give") from None
    return list(map(answer, line, found))


@contextmanager
def showing_odds_progress(variant: Variant, is_shown: bool = True) -> Iterator[Progress | None]:
    if not is_shown:
        yield None
        return
    from golfsim.progress import showing_progress

    with showing_progress() as report:
        yield lambda share: report(share, f"Finding the odds under {variant}: {share:.0%}")


def check_has_odds(game: Game) -> None:
    if game != GOLF:
        raise InputError(
            f"Exact odds are for standard Golf only, and this game is {game}. Use `solve`, or "
            "`replay` without --fair, for the best play with every card seen."
        )
