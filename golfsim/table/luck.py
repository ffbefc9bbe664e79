"""The luck in a game, and a win rate and a handicap with it taken out.

A card's luck is the value after it, less the mean of that value over the cards that might have
come. That averages 0 for any fair player, however rough the values are. See docs/table.md.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golfsim.common.statistics.intervals import NO_ESTIMATE, Estimate, mean_interval
from golfsim.compiler.bits import members
from golfsim.compiler.jit import kernel
from golfsim.compiler.nibbles import total
from golfsim.engines.python_engine import Moves
from golfsim.engines.run_search import end_of
from golfsim.engines.view import View, dealt_world
from golfsim.engines.viewing import opening_view
from golfsim.game.cards import ACE, JOKER
from golfsim.game.deals.decks import Deck
from golfsim.game.position import Position
from golfsim.game.rules import DRAW, Variant
from golfsim.game.scoring import WIN, Objective
from golfsim.players.built_in.expert import expert
from golfsim.players.learned.network import set_deal
from golfsim.players.learned.search import Memo, new_memo, seen, value_ahead, valued_stops, worth

_PLAYOUTS = 1000  # For each value, in a game that `expert` has not learned.
_USUAL_SEED, _USUAL_DEALS = 2**61, 50_000
_BOUNDS = (-0.5, 1.0)  # Of a score that may not have been seen yet. A lucky game lost is below 0.
_FIRST_WEIGHT, _FIRST_TRUST = 0.6, 0.5  # Until some games have shown how much luck decides.
_STROKES_WEIGHT = 0.9  # About what luck is worth to weak and strong alike. Any is unbiased.
HOLES_A_ROUND = 9


@kernel
def _value(network: Any, memo: Memo, view: View, playouts: int, looks_ahead: bool) -> float:
    """Its worth to `expert`; or with no network, the chance of playing from the tallest place."""
    if network is not None:
        set_deal(network, view)
        if not view.packed_waiting:
            runs, values = valued_stops(network, view)
            view = end_of(view, runs, int(values.argmax()))
        # The network's errors pass for luck. A look at the next card averages many of them out.
        value = value_ahead(network, memo, view, 1) if looks_ahead else worth(network, view)
        return max(value, 0.0) if network.payoff.chance else value
    wins = 0
    for stream in range(playouts):
        world = view.sample(stream)
        while not world.fair_view.is_over():
            best = DRAW
            for place in members(world.fair_view.packed_plays):
                is_taller = world.fair_view.height(place) > world.fair_view.height(best)
                best = place if best == DRAW or is_taller else best
            world = world.step(best)
        wins += world.fair_view.cards_left == 0
    return wins / playouts


@kernel
def _luck(
    network: Any, memo: Memo, start: View, deals: NDArray[np.int8], recorded: Moves, playouts: int
) -> NDArray[np.float64]:
    """Each deal's opening value, plus the luck of each card that its moves turned up."""
    found = np.empty(len(deals))
    for game in range(len(deals)):
        world = dealt_world(start, deals[game], game)
        view = world.fair_view
        found[game] = _value(network, memo, view, playouts, False)
        for move in recorded[game]:
            if move < DRAW:
                break
            view, is_drawing = view if move == DRAW else view.after(move + 0), move == DRAW
            while is_drawing or view.packed_waiting:
                for rank in range(ACE, JOKER + 1 if view._hidden_cards() else ACE):
                    if view.unseen(rank):
                        chance = view.unseen(rank) / total(view.packed_unseen)
                        value = _value(network, memo, seen(view, rank), playouts, True)
                        found[game] -= chance * value
                has_chance, view, is_drawing = view._hidden_cards(), world.seen_after(view), False
                found[game] += _value(network, memo, view, playouts, True) if has_chance else 0.0
    return found


def has_luck(variant: Variant) -> bool:
    """Whether hidden cards turn up, and each unseen one is as likely to as any other."""
    game = variant.game
    seen = Position.from_deal(game.pack, game).as_seen().cards
    is_rigged = any(at >= game.stock_start or seen[at].rank > JOKER for at, _ in game.fixed)
    return not game.hides_nothing and not is_rigged


def luck_of(
    variant: Variant, deals: NDArray[np.int8], recorded: Moves, aim: Objective = WIN
) -> NDArray[np.float64]:
    """The wins that the deal and the cards brought, or the strokes that they saved.

    The games may stop at any move. Only `expert` can tell luck in strokes.
    """
    if not has_luck(variant) or not (aim is WIN or expert.plays(variant)):
        return np.zeros(len(deals))
    luck = _luck(*_judge(variant, aim), opening_view(variant), deals, recorded, _PLAYOUTS)
    return luck - _usual_opening(variant, aim)


def _judge(variant: Variant, aim: Objective) -> tuple[Any, Memo]:
    network = expert(objective=aim).network(variant) if expert.plays(variant) else None
    return network, new_memo(variant, slots=2**10)


@cache
def _usual_opening(variant: Variant, aim: Objective) -> float:
    deals = Deck(seed=_USUAL_SEED, game=variant.game).block(1, _USUAL_DEALS).ranks
    no_moves = np.empty((len(deals), 0), np.int8)
    return float(_luck(*_judge(variant, aim), opening_view(variant), deals, no_moves, 10).mean())


def without_luck(won: ArrayLike, luck: ArrayLike) -> Estimate:
    """The win rate of some games, given in the order played.

    Luck is worth less to a weaker player. Its weight in each game is fitted to the earlier games
    alone, which keeps the mean unbiased.
    """
    wins, lucks = np.asarray(won, float), np.asarray(luck, float)
    if not len(wins):
        return NO_ESTIMATE

    def before(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.cumsum(values) - values

    usual = before(wins) / np.maximum(np.arange(len(wins)), 1)
    fitted = _FIRST_TRUST * _FIRST_WEIGHT + before((wins - usual) * lucks)
    scores = wins - (fitted / (_FIRST_TRUST + before(lucks**2))).clip(0, 1) * lucks
    value, low, high = mean_interval(scores, np.ones(len(scores)), bounds=_BOUNDS)
    return Estimate(*np.clip([value, low, high], 0, 1).tolist())


def without_strokes_luck(strokes: ArrayLike, luck: ArrayLike) -> NDArray[np.float64]:
    return np.add(strokes, np.multiply(_STROKES_WEIGHT, luck))


def handicap(scores: ArrayLike, pars: ArrayLike, cards: int, doubt: float = 0) -> Estimate:
    """The strokes above par in nine holes, where the mean par may be out by `doubt`."""
    above = np.subtract(scores, pars)
    bounds = above.mean() - cards / 3, above.mean() + cards / 3  # Of a game not seen yet.
    value, low, high = mean_interval(above, np.ones(len(above)), bounds=bounds)
    most = cards + doubt - (pars if isinstance(pars, int | float) else 0)  # If no card is cleared.
    return Estimate(*(HOLES_A_ROUND * min(x, most) for x in (value, low - doubt, high + doubt)))
