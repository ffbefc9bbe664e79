"""Play a game in every SIMD lane, with no branches.

One step of the game is written here on symbols. The heuristic's own arithmetic is traced into the
middle of it, and the whole is compiled as a single loop. The game's shape is fixed in that loop;
its rules, the size of its stock and the heuristic's parameters are inputs. In one step:

    foundation   exposed   next in stock    draws   plays
    6            5 9       2                no      the 5
    3            5 9       8                yes     the 9
    3            5 9       Q                yes     nothing

Few places can be played at any time, so a costly score is better worked out for those alone,
even though a move then takes a step for each of them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, pairwise, zip_longest
from operator import eq, gt
from typing import Any, NamedTuple

import numpy as np

from golfsim.compiler.jit import compiled_once, specialised
from golfsim.compiler.tracer.branches import either
from golfsim.compiler.tracer.containers import any_of, count
from golfsim.compiler.tracer.lanes import Carried, LaneLoop
from golfsim.compiler.tracer.nodes import Node, NotVectorisable, in_order, rewritten, substituted
from golfsim.compiler.tracer.reals import Real, binary, real, real_variable
from golfsim.compiler.tracer.symbols import Symbol, maximum, pick, select, symbol, variable, within
from golfsim.compiler.tracer.tracing import Traced
from golfsim.compiler.vector import aligned_stack, store
from golfsim.engines.lane_view import (
    LaneView,
    PairLaneView,
    barred_marks,
    longest_stock,
    view_of_variables,
)
from golfsim.engines.python_engine import PythonEngine
from golfsim.engines.view import NOT_LIFTED, Play, play_of
from golfsim.game.cards import ACE, KING, NO_CARD
from golfsim.game.deals.block import Block, Outcomes
from golfsim.game.games import UNLIMITED, Game
from golfsim.game.rules import Variant, neighbour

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


Choose = Callable[[LaneView], Choice]


def _play(view: LaneView, place: Any) -> Any:
    """A play, with the ranges that hold in the lanes where it can be made."""
    rank, lowest = maximum(view.exposed(place), ACE), 0 if view.game.pairs else 1
    height = maximum(view.height_if_held(place), lowest)
    return play_of(view, place)._replace(rank=rank, height=height)  # type: ignore[arg-type]


def _is_declined(view: LaneView, scores: Sequence[Traced]) -> Symbol:
    return any_of(each.is_none for each in scores) & _play(view, 0).can_draw


def _may_decline(scores: Iterable[Traced]) -> bool:
    return any(each.is_none.constant != 0 for each in scores)


def _choose_in_turn(view: LaneView, scores: Sequence[Score]) -> Choice:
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
        for key in (none ^ 1, either(none, _constant_like(value), value))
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
            Carried(old, _constant_like(old), either(leads, key, old))
            for key, old in zip(keys, held, strict=True)
        ),
    ]
    fails = view.has_play() & any_of(each.fails for each in traced)
    plays, of_leader = (leader >= 0) & (is_deciding ^ 1), partial(pick, leader)
    return Choice(plays, leader, of_leader, fails, _may_decline(traced), is_deciding, state)


def _variable_like(key: Any, name: str) -> Node:
    return real_variable(name) if isinstance(key, Real) else variable(name, key.low, key.high)


def _constant_like(like: Any) -> Node:
    """Some constant that needs no wider lanes than a number does."""
    return real(0.0) if isinstance(like, Real) else symbol(like.low)


def _choose_at_once(view: LaneView, scores: Sequence[Score]) -> Choice:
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
    winner = of_winner(range(view.places))
    return Choice(best > floor, winner, of_winner, fails, _may_decline(chain(*table)))


def _score_of(view: LaneView, score: Score, place: int) -> Traced:
    """A place's score. It counts only in the lanes where that place can be played."""
    if view.game.jokers or view.game.pairs or view.game.foundation == "none":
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


MAX_COST = 40_000
"""Past this many instructions a step, lanes compile slowly and gain little."""

_STEPS_IN_TURN = 1.5  # For each move, in the slowest game of a group.
_CHEAP_PLACE = 40  # A loop that costs more than this for each place is not tried the other way.
_DECLINED, _FAILED = variable("declined", 0, 1), variable("failed", 0, 1)


def trace_game(variant: Variant, scores: Sequence[Score], parameters: Sequence[Any]) -> LaneLoop:
    """The loop that plays by the first score, then the next, then the lowest place.

    Raises `NotVectorisable` if a score cannot be computed in lanes.
    """
    game, inputs = variant.game, [each for each in parameters if isinstance(each, Node)]
    loop = _loop(game, partial(_choose_in_turn, scores=scores), inputs)
    if loop.cost > MAX_COST:
        raise NotVectorisable("its arithmetic is too long")
    if loop.cost < _CHEAP_PLACE * (game.places + 4):
        with suppress(NotVectorisable):
            other = _loop(game, partial(_choose_at_once, scores=scores), inputs)
            return other if other.cost < _STEPS_IN_TURN * loop.cost else loop
    return loop


class Step(NamedTuple):
    choice: Choice
    state: list[Carried]
    busy: Symbol  # Whether the game may go on.
    strokes: Symbol
    stock_left: Symbol


def _loop(game: Game, choose: Choose, parameters: Sequence[Node]) -> LaneLoop:
    deal = [variable(f"card {index}", ACE, game.ranks[-1]) for index in range(len(game.pack))]
    view = view_of_variables(game)
    step = (_step_in_pairs if game.pairs else _step)(view, deal, choose)
    failed = _FAILED | step.choice.fails if step.choice.fails.constant != 0 else symbol(0)
    floats = [each for each in parameters if isinstance(each, Real)]
    wholes = [each for each in parameters if not isinstance(each, Real)]
    rules = [view.must_play, view.set_aside, *view.barred]
    return LaneLoop(
        [deal, [view.key], rules, wholes, floats],
        [*step.state, Carried(_FAILED, symbol(0), failed)],
        step.busy,
        [select(failed, -1, step.strokes), step.stock_left],
    )


def _step_in_pairs(old: LaneView, deal: list[Symbol], choose: Choose) -> Step:
    """A lane lifts or takes a card, or if it has no play or declines them all, draws."""
    view, game, layout = PairLaneView.of(old), old.game, old.game.layout
    assert game.pairs
    choice = choose(view)
    is_playing = choice.plays | choice.is_deciding
    draws = (is_playing ^ 1) & view.has_draw & (view.cards_left > 0)
    place = select(choice.plays, choice.place, NOT_LIFTED)
    rank = choice.of_place([view.exposed(each) for each in range(view.places)])
    plays, is_unlimited = place != NOT_LIFTED, game.pairs.passes == UNLIMITED
    takes = plays & ((view.lifted != NOT_LIFTED) | (rank == KING))
    one, other = (select(takes, each, NOT_LIFTED) for each in (place, view.lifted))
    *taken, from_waste, from_stock = ((one == at) | (other == at) for at in range(view.places))
    cleared = count((at >= 0) & (game.clears_all or at < layout.places) for at in (one, other))
    turns, refills = draws & (view.stock_left > 0), draws & (view.stock_left == 0)
    waste, stock_left = view.waste - from_waste, view.stock_left - (turns | from_stock)

    first_cards = game.most_strokes - view.set_aside * int(game.clears_all)
    first_waste = symbol(game.stock_start - layout.cards)
    passes_left = select(takes & is_unlimited, 1, view.refills - refills)  # Each play earns one.
    lifted = select(takes, NOT_LIFTED, select(plays, place, view.lifted))
    lifted_rank = select(takes, NO_CARD, select(plays, rank, view.lifted_rank))
    state = [
        Carried(view.cards_left, symbol(first_cards), view.cards_left - cleared),
        Carried(view.waste, first_waste, select(refills, 0, waste + turns)),
        Carried(view.stock_left, game.stock - view.set_aside, select(refills, waste, stock_left)),
        Carried(view.refills, symbol(0 if is_unlimited else game.pairs.passes - 1), passes_left),
        Carried(view.has_refilled, symbol(0), view.has_refilled | refills),
        Carried(view.lifted, symbol(NOT_LIFTED), lifted),
        Carried(view.lifted_rank, symbol(NO_CARD), lifted_rank),
    ]
    talon = [*view.talon, NO_CARD, NO_CARD]
    down_one = select(from_waste | from_stock, waste, len(talon))  # From this index on.
    down_two = select(from_waste & from_stock, waste, len(talon))
    for at, card in enumerate(view.talon):
        moved = select(down_two <= at, talon[at + 2], select(down_one <= at, talon[at + 1], card))
        state.append(Carried(card, deal[layout.cards + at], moved))
    for at, pile in enumerate(view.cards):
        if len(pile) > 1:
            state.append(Carried(view.sizes[at], symbol(len(pile)), view.sizes[at] - taken[at]))
        for depth, (card, under) in enumerate(pairwise([*pile, symbol(NO_CARD)])):
            dealt = deal[layout.starts[at] + len(pile) - 1 - depth]
            state.append(Carried(card, dealt, select(taken[at], under, card)))
    return Step(choice, [*state, *choice.state], is_playing | draws, view.cards_left, symbol(0))


def _step(old: LaneView, deal: list[Symbol], choose: Choose) -> Step:
    """A lane draws if it has no play or has declined them all, and then may play."""
    game = old.game
    tableau, stock = deal[: game.layout.cards], deal[game.stock_start : game.dealt]
    first = symbol(NO_CARD) if game.foundation == "none" else deal[game.layout.cards]
    draws = ((old.has_play() ^ 1) | _DECLINED) & (old.stock_left > 0) & (old.cards_left > 0)
    undealt = _in_range_of(old.stock_left, old.stock_left + old.set_aside)
    drawn = _card_at(undealt - 1, _in_pairs(stock[::-1]))
    view = replace(
        old,
        foundation=_in_range_of(old.foundation, select(draws, drawn, old.foundation)),
        stock_left=_in_range_of(old.stock_left, old.stock_left - draws),
        undealt=_without(old.undealt, select(draws, drawn, NO_CARD)),
    )
    choice = choose(view)
    plays, played = choice.plays, choice.of_place([cards[0] for cards in view.cards])
    declined = view.has_play() & ((plays | choice.is_deciding) ^ 1) & choice.may_decline
    cards_left = view.cards_left - plays
    state = [
        Carried(old.foundation, first, select(plays, played, view.foundation)),
        Carried(old.cards_left, symbol(len(tableau)), cards_left),
        Carried(old.stock_left, len(stock) - old.set_aside, view.stock_left),
        Carried(_DECLINED, symbol(0), declined),
        *choice.state,
        *_places(view, choice, tableau),
    ]
    # The counts are slow to trace, so they are left out here, not later, if nothing reads them.
    read = choice.fails.variables.union(*(each.step.variables for each in state))
    if any(each.operation in read for each in old.in_tableau):
        new = _without(old.in_tableau, select(plays, played, NO_CARD))
        state += _counts(old.in_tableau, tableau, new)
    if any(each.operation in read for each in old.undealt):
        state += _counts(old.undealt, deal[game.stock_start :], view.undealt)
    busy = plays | choice.is_deciding | (view.stock_left > 0) & (view.cards_left > 0)
    return Step(choice, state, busy, cards_left, view.stock_left)


def _in_range_of(old: Symbol, new: Symbol) -> Symbol:
    """The next value of a variable, which the rules keep within its range."""
    return within(new, old.low, old.high)


def _without(by_rank: list[Symbol], taken: Symbol) -> list[Symbol]:
    return [_in_range_of(held, held - (taken == rank)) for rank, held in enumerate(by_rank, ACE)]


def _in_pairs(cards: Sequence[Symbol]) -> list[Symbol]:
    """Two ranks to a byte, which halves the selections needed to fetch one."""
    pairs = zip_longest(cards[::2], cards[1::2], fillvalue=symbol(NO_CARD))
    return [low | high << 4 for low, high in pairs]


def _card_at(index: Symbol, pairs: Sequence[Symbol]) -> Symbol:
    pair = pick(index, [each for pair in pairs or [symbol(NO_CARD)] for each in (pair, pair)])
    return select(index & 1, pair >> 4, pair & 15)


def _places(view: LaneView, choice: Choice, tableau: list[Symbol]) -> Iterator[Carried]:
    """The sizes, and the card at each depth. Depths that no one reads cost nothing."""
    layout = view.game.layout
    dealt = [tableau[at:][:size] for at, size in zip(layout.starts, layout.sizes, strict=True)]
    buried = zip_longest(*(_in_pairs(cards[:-1]) for cards in dealt), fillvalue=symbol(NO_CARD))
    pairs, size = [choice.of_place(each) for each in buried], choice.of_place(view.sizes)
    indexes = (size - (depth + 2) for depth in range(max(layout.sizes)))
    uncovered = [select(index >= 0, _card_at(index, pairs), NO_CARD) for index in indexes]
    chosen = select(choice.plays, choice.place, -1)
    for place, cards in enumerate(dealt):
        is_chosen, old = chosen == place, view.sizes[place]
        if len(cards) > 1:
            yield Carried(old, symbol(len(cards)), old - is_chosen)
        for depth, card in enumerate(view.cards[place]):
            yield Carried(card, cards[-1 - depth], select(is_chosen, uncovered[depth], card))


def _counts(by_rank: list[Symbol], cards: list[Symbol], new: list[Symbol]) -> Iterator[Carried]:
    for rank, held in enumerate(by_rank, ACE):
        yield Carried(held, count(card == rank for card in cards), new[rank - ACE])


def _play_groups(deals: Any, keys: Any, rules: Any, wholes: Any, floats: Any, out: Any) -> None:
    aligned_stack()
    for group in range(0, len(deals), _TOGETHER):
        partner = min(group + 1, len(deals) - 1)
        first = deals[group], keys[min(group, len(keys) - 1)], rules, wholes, floats
        second = deals[partner], keys[min(partner, len(keys) - 1)], rules, wholes, floats
        strokes, stock_left = _play_together((first, second))
        store(out, group * deals.shape[2], strokes)
        store(out, out.shape[1] + group * deals.shape[2], stock_left)


# Bound to each heuristic's loop by `specialised`.
_play_together: Any = None
_TOGETHER = 1


def _kernel(loop: LaneLoop, width: int) -> Any:
    key, sets = f"{loop.digest}_{width}", 1 + loop.leaves_room

    def build() -> Any:
        play = loop.function(width, sets)
        return specialised(_play_groups, key, _play_together=play, _TOGETHER=sets)

    return compiled_once(key, build)


class VectorEngine:
    """A traced game, with its rules and some values of its parameters."""

    def __init__(self, loop: LaneLoop, python: PythonEngine, values: Sequence[Any]) -> None:
        """A game in which Python might raise, or compute something else, is left to `python`."""
        self.loop, self.in_python, variant = loop, python.outcome, python.variant
        self._uses_random = loop.reads(view_of_variables(longest_stock(variant.game)).key)
        set_aside = len(variant.game.pack) - variant.game.dealt
        self._uniform = (
            np.array([variant.must_play, set_aside, *barred_marks(variant)], np.uint8),
            np.array([each for each in values if not isinstance(each, float)], np.int64),
            np.array([each for each in values if isinstance(each, float)], np.float64),
        )

    def play(self, block: Block) -> Outcomes:
        groups, _, width = block.lanes.shape
        keys = (block.keys if self._uses_random else np.empty(width, np.uint32)).reshape(-1, width)
        out = np.empty((2, (groups + 1) * width), np.int8)  # The last may be its own partner.
        _kernel(self.loop, width)(block.lanes, keys, *self._uniform, out)
        strokes, stock_left = out[0, : block.count], out[1, : block.count]
        if self.loop.reads(_FAILED):
            for index in np.flatnonzero(strokes < 0).tolist():
                strokes[index], stock_left[index] = self.in_python(block, index)
        return Outcomes(strokes, stock_left)
