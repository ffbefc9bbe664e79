"""The exact worth of each move under the best fair play, where that is affordable."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from math import isnan

from golfsim.compiler.nibbles import Words
from golfsim.engines.run_search import fewest_strokes
from golfsim.engines.view import View
from golfsim.engines.viewing import whole_moves
from golfsim.game.cards import UNKNOWN
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import Objective
from golfsim.players.learned.network import payoff_of
from golfsim.players.learned.search import Memo, exact_value, new_memo

Values = dict[int, float]

MOST_HIDDEN, MOST_STEPS = 20, 10_000_000
"""A search is tried with this many cards in the stock or face down, for about a second."""

_MOST_HIDDEN_IN_PAIRS = 6  # There, each order of them ends in a call of the solver.
_MEMO_SLOTS = 2**21
_lock = threading.Lock()
_golf_known: dict[tuple[Position, Variant, Hashable], Values] = {}


def searched_values(view: View, objective: Objective) -> dict[tuple[int, ...], float] | None:
    """In any game, or None if it would take too long. Later positions of a deal reuse the work."""
    hidden = view._hidden_cards()
    if hidden > (_MOST_HIDDEN_IN_PAIRS if view.packed_tables.pairs else MOST_HIDDEN):
        return None
    payoff = payoff_of(objective, view.packed_tables.variant.game, tie_break=0)
    draw, sign = (DRAW,), objective.sign
    ends = {
        m: view if m == draw else reduce(lambda at, p: at.after(p), m, view)
        for m in whole_moves(view)
    }
    if not hidden:
        ends |= {draw: view._drawn(UNKNOWN)} if draw in ends else {}
        left = {move: fewest_strokes(end, payoff.ranks_losses) for move, end in ends.items()}
        return {move: float(objective.value(cards)) for move, cards in left.items()}
    with _lock:
        memo = _memo(view.packed_tables.variant, objective, view.packed_cards)
        memo.steps_left[0] = MOST_STEPS
        found = {move: exact_value(memo, payoff, 1, ends[move], move == draw) for move in ends}
    return None if any(map(isnan, found.values())) else {m: sign * v + 0 for m, v in found.items()}


@lru_cache(maxsize=1)
def _memo(variant: Variant, objective: Objective, cards: Words) -> Memo:
    return new_memo(variant, _MEMO_SLOTS)


def remembered_values(
    line: Sequence[Position],
    variant: Variant,
    question: Hashable,
    solve: Callable[[list[Position]], list[Values]],
) -> list[Values]:
    """For Golf's sweeps, which keep no table: ask also about all that may be asked next."""
    with _lock:
        if any((each, variant, question) not in _golf_known for each in line):
            asked = list(dict.fromkeys([*line, *_nearby(line[-1], variant, draws=1)]))
            found = zip(asked, solve(asked), strict=True)
            _golf_known.clear()
            _golf_known.update({(each, variant, question): values for each, values in found})
        return [_golf_known[each, variant, question] for each in line]


def _nearby(position: Position, variant: Variant, draws: int) -> Iterator[Position]:
    """The positions that plays and a few draws lead to, but no more than are quickly listed."""
    waiting, met = [(position, draws)], {position}
    for here, left in waiting:
        yield here
        moves = here.legal_moves(variant) if len(waiting) < 500 else []
        later = [(here.after(move, variant), left) for move in moves if move != DRAW]
        for at in range(len(here.stock) if left and DRAW in moves else 0):
            stock = here.stock[:at] + here.stock[at + 1 :]
            later.append((replace(here, foundation=here.stock[at], stock=stock), left - 1))
        waiting += [each for each in later if each[0] not in met]
        met.update(each[0] for each in later)
