"""Moves, results and solved lines in words, for a person with the cards in front of them."""

from collections.abc import Sequence

from golfsim.common.text import TIE, counted, paragraph
from golfsim.game.cards import KING, NO_CARD
from golfsim.game.games import GOLF, Game
from golfsim.game.position import Position, line_of
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Outcome
from golfsim.solver.solve import Solution


def describe_outcome(outcome: Outcome, game: Game = GOLF) -> str:
    """How a game ends, to follow the name of its player.

    >>> describe_outcome(Outcome(0, 5)), describe_outcome(Outcome(1, 0))
    ('wins with 5 stock cards left', 'loses with 1 stroke')
    """
    if outcome.won and game.stock and not game.pairs:
        return f"wins with {counted(outcome.stock_left, 'stock card')} left"
    if outcome.won:
        return "wins"
    return f"loses with {counted(outcome.strokes, 'stroke')}"


def describe_move(position: Position, move: int) -> str:
    card = position.card_of(move)
    if move == DRAW:
        return f"draw {card}" if position.stock else "refill"
    if not position.game.pairs:
        return f"play {card}({move + 1})"
    verb = "take" if card.rank == KING else "lift" if position.lifted is None else "pair"
    return f"{verb} {card}"


def describe_action(position: Position, move: int, partner: int | None = None) -> str:
    """A move that is on offer, which names no hidden card."""
    if move == DRAW:
        return "draw" if position.stock else "refill the stock"
    card = position.card_of(move)
    if not position.game.pairs:
        return f"play {card}, {position.game.layout.noun} {move + 1}"
    if partner is None:
        partner = position.lifted
    if partner is None:
        return f"take {card}"
    return f"pair {card} {position.pile(partner)[-1 - (partner == move)]}"


def _pair_line(position: Position, moves: Sequence[int], variant: Variant) -> str:
    """Each pass as a paragraph of moves, which `read_moves` takes back."""
    passes: dict[int, list[str]] = {}
    for at, move in zip(line_of(position, moves, variant), moves, strict=False):
        words = passes.setdefault(at.pass_number, [])
        name = "d" if move == DRAW else str(at.card_of(move))
        words.append(f"{words.pop()}{TIE}{name}" if words and at.lifted is not None else name)
    return "\n".join(
        f"# Pass {number}\n" + paragraph(", ".join(words)) for number, words in passes.items()
    )


def describe_line(position: Position, moves: Sequence[int], variant: Variant) -> str:
    """A line of text for each card turned up, with the cards played on it and their columns.

    >>> position = Position.from_ranks([[9, 5], [6], [], [], [], [], []], 13, [4])
    >>> print(describe_line(position, [DRAW, 0, 1], Variant()))
    On K
    Draw 4   play 5(1) 6(2)
    """
    if position.game.pairs:
        return _pair_line(position, moves, variant)
    is_empty = position.foundation.rank == NO_CARD
    runs: list[tuple[str, list[str]]] = [("Start" if is_empty else f"On {position.foundation}", [])]
    for at, move in zip(line_of(position, moves, variant), moves, strict=False):
        card = at.card_of(move)
        if move == DRAW:
            runs.append((f"Draw {card}", []))
        else:
            runs[-1][1].append(f"{card}({move + 1})")
    return "\n".join(
        paragraph(f"{start:9}play {' '.join(plays)}", hanging=14) if plays else start
        for start, plays in runs[is_empty and not runs[0][1] :]
    )


def solutions_text(position: Position, solutions: dict[Variant, Solution]) -> str:
    """The answers, then the board, then the moves."""
    answers, lines = [], []
    place = position.game.layout.noun
    for variant, solution in solutions.items():
        rules, outcome = f"{variant.rules} rules, draw {variant.draw}", solution.outcome
        result = describe_outcome(outcome, position.game) + ("" if outcome.won else " (cards left)")
        answers.append(
            f"{'Winnable' if outcome.won else 'Not winnable'} under {rules}.\n"
            f"Perfect play, which sees every card, {result}."
        )
        if solution.moves:
            under = f" under {rules}" if len(solutions) > 1 else ""
            key = "d for a draw" if position.game.pairs else f"each card's {place} in brackets"
            line = describe_line(position, solution.moves, variant)
            lines.append(f"The moves{under}, with {key}:\n{line}")
    return "\n\n".join([*answers, str(position), *lines])
