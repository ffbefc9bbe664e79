"""The odds of a position, in words."""

from numbers import Real
from typing import Any

from golfsim.common.display import Display, Picture
from golfsim.game.rules import Variant
from golfsim.players.odds.odds import Odds
from golfsim.solver.narration import describe_action, describe_move


def odds_display(odds: Odds) -> Picture:
    answer, board, moves = headline(odds), odds.position, advice(odds)
    text = f"{answer}\n\n{board}\n\n{moves}"
    return Picture(text, answer.html() + board._repr_html_() + moves.html())


def headline(odds: Odds) -> Picture:
    label = "Chance to win" if odds.objective == "win" else "Expected strokes"
    variant = Variant(odds.rules, odds.draw, odds.position.game)
    answer = f"{label}: {_figure(odds, odds.value)}"
    basis = f"The best fair play under {variant}; exact, not sampled."
    if not odds.exact:
        answer = (
            f"{label}: about {_figure(odds, odds.value)} ({_range(odds, next(iter(odds.moves)))})"
        )
        basis = (
            f"An estimate under {variant}: after each move, {odds.played_by} finished the game on "
            f"the same {odds.samples:,} deals of the unseen cards. The best fair play would do a "
            "little better. Ranges are 95% intervals."
        )
    both = Display(answer, [], [basis])
    return Picture(str(both).replace("\n\n", "\n"), both.html())


def advice(odds: Odds) -> Display:
    """A line for each move, best first."""
    rows, notes, choice = [], [_note(odds)] if _note(odds) else [], odds.choice
    shown: set[int] = set()
    for move, value in odds.moves.items():
        partner = odds.partners.get(move)
        if partner in shown and odds.partners.get(partner) == move:
            continue
        shown.add(move)
        row = {"move": describe_action(odds.position, move, partner)}
        row["chance" if odds.objective == "win" else "strokes"] = _figure(odds, value)
        if not odds.exact:
            row["range"] = _range(odds, move)
        if choice and choice.scores:
            row["its score"] = _score(choice.scores[move]) if move in choice.scores else ""
        rows.append(row | {"": "" if notes else _mark(odds, move)})
    if choice:
        name = describe_move if choice.move in odds.partners else describe_action
        notes.append(f"{choice.player} would {name(odds.position, choice.move)}.")
    return Display("", rows, notes)


def _mark(odds: Odds, move: int) -> str:
    if odds.exact:
        return "best" if _figure(odds, odds.moves[move]) == _figure(odds, odds.value) else ""
    return "best" if move == odds.best_move else "" if move in odds.worse else "too close to tell"


def _note(odds: Odds) -> str:
    if not odds.moves:
        return "The game is over."
    if odds.objective == "win" and not odds.value:
        hidden = "the stock" if odds.position.is_known else "the unseen cards"
        cause = f"No order of {hidden} wins." if odds.exact else "No sampled game was won."
        return f"{cause} For the best move, add --objective strokes."
    return ""


def _figure(odds: Odds, value: float) -> str:
    if not odds.exact:
        return f"{value:.1%}" if odds.objective == "win" else f"{value:.2f}"
    if odds.objective != "win":
        return f"{value:.3f}"
    return "<0.001%" if 0 < value < 1e-5 else f"{value:.3%}"  # A small chance is not none.


def _range(odds: Odds, move: int) -> str:
    _, low, high = odds.intervals[move]
    return f"{_figure(odds, low).removesuffix('%')} to {_figure(odds, high)}"


def _score(score: Any) -> str:
    if isinstance(score, tuple):
        return ", ".join(map(_score, score))
    return f"{float(score):.4g}" if isinstance(score, Real) else "declined"
