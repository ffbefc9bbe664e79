"""Two ways for every lane to choose its play: score all places at once, or its plays in turn.

Few places can be played at any time, so a costly score is better worked out for those alone,
even though a move then takes a step for each of them.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain
from operator import eq, gt
from typing import Any, NamedTuple

from golfsim.compiler.tracer.branches import either
from golfsim.compiler.tracer.containers import any_of
from golfsim.compiler.tracer.lanes import Carried
from golfsim.compiler.tracer.nodes import Node, in_order, rewritten, substituted
from golfsim.compiler.tracer.reals import Real, binary, real, real_variable
from golfsim.compiler.tracer.symbols import Symbol, maximum, pick, select, symbol, variable
from golfsim.compiler.tracer.tracing import Traced
from golfsim.engines.lane_view import LaneView
from golfsim.engines.play import Play, play_of
from golfsim.game.cards import ACE, KING
from golfsim.game.rules import neighbour

Score = Callable[[Play], Traced]
Fetch = Callable[[Sequence[Any]], Symbol]


class Choice(NamedTuple):
    """What each lane does in one step."""

    plays: Symbol
    place: Symbol  # If it plays.
    of_place: Fetch  # That place's entry in a list.
    fails: Symbol
    may_decline: bool
    is_deciding: Symbol = symbol(0)  # Whether it has more plays to score before it moves.
    state: Sequence[Carried] = ()


def _play(view: LaneView, place: Any) -> Any:
    """A play, with the ranges that hold in the lanes where it can be made."""
    rank, height = maximum(view.exposed(place), ACE), maximum(view.height_if_held(place), 1)
    return play_of(view, place)._replace(rank=rank, height=height)  # type: ignore[arg-type]


def _is_declined(view: LaneView, scores: Sequence[Traced]) -> Symbol:
    return any_of(each.is_none for each in scores) & _play(view, 0).can_draw


def _may_decline(scores: Iterable[Traced]) -> bool:
    return any(each.is_none.constant != 0 for each in scores)


def in_turn(view: LaneView, scores: Sequence[Score]) -> Choice:
    """Each step scores one play, from the left, and the step that scores the last also moves."""
    places = range(view.places)
    start = variable("first place to score", 0, view.places)
    best = variable("best place", -1, view.places - 1)
    place = last = symbol(0)
    for left, right in zip(places, reversed(places), strict=True):
        place = select(view.can_play(right) & (start <= right), right, place)
        last = select(view.can_play(left), left, last)
    traced = [score(_play(view, place)) for score in scores]

    # Plays sort by these, and a score of None comes below any other.
    keys = [
        key
        for value, none, _ in traced
        for key in (none ^ 1, either(none, _any_like(value), value))
    ]
    held = [_variable_like(key, f"best key {index}") for index, key in enumerate(keys)]
    is_better = symbol(0)
    for key, old in reversed(list(zip(keys, held, strict=True))):
        is_better = binary(gt, key, old) | binary(eq, key, old) & is_better
    leads = view.has_play() & (_is_declined(view, traced) ^ 1) & ((best < 0) | is_better)

    leader, is_deciding = select(leads, place, best), place < last
    state = [
        Carried(start, symbol(0), select(is_deciding, place + 1, 0)),
        Carried(best, symbol(-1), select(is_deciding, leader, -1)),
        *(
            Carried(old, _any_like(old), either(leads, key, old))
            for key, old in zip(keys, held, strict=True)
        ),
    ]
    fails = view.has_play() & any_of(each.fails for each in traced)
    plays = (leader >= 0) & (is_deciding ^ 1)
    return Choice(
        plays,
        leader,
        lambda items: pick(leader, items),
        fails,
        _may_decline(traced),
        is_deciding,
        state,
    )


def _variable_like(key: Any, name: str) -> Node:
    return real_variable(name) if isinstance(key, Real) else variable(name, key.low, key.high)


def _any_like(like: Any) -> Node:
    """Some constant that needs no wider lanes than a number does."""
    return real(0.0) if isinstance(like, Real) else symbol(like.low)


def at_once(view: LaneView, scores: Sequence[Score]) -> Choice:
    """Each step scores every place and moves. The scores must be whole numbers."""
    table = [[_score_of(view, score, place) for score in scores] for place in range(view.places)]
    playable = [view.can_play(place) for place in range(view.places)]
    pairs = list(zip(playable, table, strict=True))
    fails = any_of(can_play & each.fails for can_play, row in pairs for each in row)
    candidates = [can_play & (_is_declined(view, row) ^ 1) for can_play, row in pairs]
    *earlier, last = zip(*table, strict=True)
    for by_place in earlier:
        values, _ = _masked(candidates, by_place)
        best = reduce(maximum, values)
        candidates = [each & (x == best) for each, x in zip(candidates, values, strict=True)]
    values, floor = _masked(candidates, last)
    best, of_winner = _knock_out(values)
    return Choice(
        best > floor, of_winner(range(view.places)), of_winner, fails, _may_decline(chain(*table))
    )


def _score_of(view: LaneView, score: Score, place: int) -> Traced:
    """A place's score. It counts only in the lanes where that place can be played."""
    if view.game.jokers or view.game.foundation == "none":
        return score(_play(view, place))
    # Only two ranks can be played, so what depends on the rank and not the place is worked out
    # twice for all the places.
    rank = variable("rank", ACE, KING)
    traced = score(_play(view, place)._replace(rank=rank))
    ranks = [
        pick(view.foundation, [neighbour(on, step) for on in range(KING + 1)]) for step in (1, -1)
    ]
    up, down = (substituted(traced, rank, each) for each in ranks)
    common = {each.digest for each in (view.foundation, view.stock_left, *view.undealt)}
    by_place = set()
    for part in in_order(traced):
        is_own = any(each.digest in by_place for each in part.operands)
        if part.operation.startswith("$place") or (is_own and part.digest not in common):
            by_place.add(part.digest)

    def shared(part: Node) -> Node | None:
        if "$rank" not in part.variables or part.digest in by_place:
            return None
        node: Node = either(view.exposed(place) == ranks[0], up[part.digest], down[part.digest])
        return node

    parts = rewritten(traced, shared)
    return Traced(*(parts[each.digest] for each in traced))


def _masked(candidates: list[Symbol], scores: Sequence[Traced]) -> tuple[list[Symbol], int]:
    """The scores with None below them all, and below that a floor for all but the candidates."""
    lowest = min(symbol(each.value).low for each in scores)
    values = [select(each.is_none, lowest - 1, each.value) for each in scores]
    floor = min(value.low for value in values) - 1
    return [select(each, x, floor) for each, x in zip(candidates, values, strict=True)], floor


def _knock_out(values: Sequence[Symbol]) -> tuple[Symbol, Fetch]:
    """The highest value, ties to the left, and a way to fetch whatever else goes with it.

    A tree is half as deep as a scan, and each move has to wait for the one before.
    """
    if len(values) == 1:
        return values[0], lambda items: symbol(items[0])
    half = (len(values) + 1) // 2
    (left, of_left), (right, of_right) = _knock_out(values[:half]), _knock_out(values[half:])
    return maximum(left, right), lambda items: select(
        right > left, of_right(items[half:]), of_left(items[:half])
    )
