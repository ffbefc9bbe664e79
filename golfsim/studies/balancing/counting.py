"""One player on one level: what a designer asks about each size of stock, and deals to ship."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from math import ceil, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.statistics.intervals import (
    NO_ESTIMATE,
    Estimate,
    critical_value,
    mean_interval,
    rate_interval,
)
from golfsim.compiler.jit import kernel
from golfsim.compiler.vector import LANES
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.game.deals.block import Block
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.shuffle import player_keys
from golfsim.game.definitions import playing_keys
from golfsim.game.games import MAX_DECKS, Game
from golfsim.game.rules import DRAW, Variant
from golfsim.players.player import Player
from golfsim.results.store.reloading import games_to_replay
from golfsim.results.store.series import ends, short_hash
from golfsim.runner.request import Selection

CLOSE = 2
"""A win is close with at most this many stock cards left, and a loss with this many to clear."""
NEAR_TARGET = 0.05
ROUGH_DEALS = 1000

_VERSION = 1  # Raise it if a figure changes its meaning, so that none that was kept is used.
_DEALS_AT_ONCE, _CANDIDATES_AT_ONCE = 2**14, 64
_FRESH_PACK, _RETRIES = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D  # Each turns a seed into another.
_STARS = {"two_stars": 2, "three_stars": 1}  # The thirds of wins that earn them.

# A seed is played over and over, with new luck each time. At each stage it must come near enough to
# the target. Its chance is then measured on other games, which the choosing has not flattered.
_STAGES, _MEASURED_GAMES = ((32, 0.2), (256, 0.08), (4096, NEAR_TARGET / 2)), 8192
_GAMES_A_DEAL = 2**14


class Points(NamedTuple):
    """The first card after a draw; what each adds to the last; each stock card left by a win."""

    first: int = 0
    step: int = 0
    stock: int = 0


@dataclass
class _Counts:
    games: Counter[str] = field(default_factory=Counter)  # Close wins, near misses and rescues.
    streaks: Counter[int] = field(default_factory=Counter)  # Games, by their longest.
    wins: Counter[int] = field(default_factory=Counter)  # By their points.
    losses: Counter[int] = field(default_factory=Counter)


class _ThreeDecks(Game):
    """Two decks and a fresh pack, which can be played though golfsim cannot shuffle so many."""

    def __post_init__(self) -> None:
        pass


@dataclass
class Trials:
    """A player's games on a level. What was `kept` from an earlier time is not played again."""

    player: Player
    variant: Variant
    deals: Selection
    extra: int
    points: Points | None
    kept: dict[str, Any] = field(default_factory=dict)
    found: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """A name for all that decides what is found."""
        variant, deck = self.variant, self.deals.deck
        rules = playing_keys(variant.game), variant.rules, variant.draw, self.extra, self.points
        which = deck.identity, deck.seed, ends(self.deals.ordinals)
        return short_hash(_VERSION, self.player.identity, rules, which)

    def figures(self, stock: int) -> dict[str, Any]:
        """The columns of a row of the table."""
        name = f"stock {stock}"
        return dict(self._once(name, lambda: self._checked(stock, self.kept.get(name)))["figures"])

    def rough_rate(self, stock: int) -> Estimate:
        """The win rate on the first few deals, with an interval that hardly ever misses."""

        def play() -> Estimate:
            variant, deals = self._with_stock(stock)
            block = deals.first(ROUGH_DEALS).block()
            return rate_interval(int(self._won(variant, block).sum()), block.count, 0.999)

        return Estimate(*self._once(f"rough {stock}", play))

    def seeds(self, stock: int, target: float, count: int, among: int) -> list[dict[str, Any]]:
        """The first `count` deals that the player can win, and wins about as often as `target`."""
        name = f"seeds {stock} {target} {count} {among}"
        return list(self._once(name, lambda: [*islice(self._seeds(stock, target, among), count)]))

    def _once(self, name: str, play: Callable[[], Any]) -> Any:
        if name not in self.found:
            is_kept = name in self.kept and not self.player.is_plugin
            self.found[name] = self.kept[name] if is_kept else play()
        return self.found[name]

    def _with_stock(self, stock: int) -> tuple[Variant, Selection]:
        game, deals = self.variant.game.with_stock(stock), self.deals
        return self.variant.in_game(game), replace(deals, deck=replace(deals.deck, game=game))

    def _checked(self, stock: int, kept: dict[str, Any] | None) -> dict[str, Any]:
        """A plug-in may read anything, so it must repeat some games to be given what was kept."""
        (variant, deals), counts = self._with_stock(stock), _Counts()
        size = games_to_replay(self.player, variant, len(deals)) if self.player.is_plugin else 0
        self._count(variant, deals.first(size), counts)
        sample = short_hash(vars(counts))
        if kept and kept["sample"] == sample and size < len(deals):
            return kept
        self._count(variant, replace(deals, ordinals=deals.ordinals[size:]), counts)
        return {"sample": sample, "figures": self._figures(variant, counts)}

    def _count(self, variant: Variant, deals: Selection, counts: _Counts) -> None:
        game, points, longer = variant.game, self.points or Points(), self._longer(variant)
        for _, batch in deals.batches(_DEALS_AT_ONCE):
            block = batch.block()
            moves = self.player.recorded_moves(variant, block)
            plays, draws, longest, steps = _measured(moves)
            left, stock_left = game.layout.cards - plays, game.stock - draws
            won = left == 0
            scores = points.first * plays + points.step * steps + points.stock * stock_left * won
            counts.games.update(
                close_wins=int((won & (stock_left <= CLOSE)).sum()),
                near_misses=int((~won & (left <= CLOSE)).sum()),
                rescued=self._rescued(longer, block, moves, ~won) if longer else 0,
            )
            counts.streaks.update(_tally(longest))
            counts.wins.update(_tally(scores[won]))
            counts.losses.update(_tally(scores[~won]))

    def _longer(self, variant: Variant) -> Variant | None:
        """The game with the extra cards, if the player can play it."""
        game = variant.game
        if game.dealt + self.extra > len(game.pack):
            if game.decks == MAX_DECKS and (self.player.is_plugin or self.player.clairvoyant):
                return None  # A plug-in is first tried on shuffled deals.
            kind = _ThreeDecks if game.decks == MAX_DECKS else Game
            game = kind(game.name, game.layout, 0, game.decks + 1, game.jokers, game.foundation)
        longer = variant.in_game(game.with_stock(variant.game.stock + self.extra))
        return longer if self.player.plays(longer) else None

    def _rescued(self, longer: Variant, block: Block, moves: Moves, lost: NDArray[np.bool_]) -> int:
        """How many losses are won by playing on: with the cards set aside, then a fresh pack."""
        ranks = block.ranks
        if len(longer.game.pack) > len(block.game.pack):
            fresh = Deck(seed=block.seed ^ _FRESH_PACK).block(block.first, block.count)
            ranks = np.hstack([ranks, fresh.ranks])
        numbers, keys = block.first + np.flatnonzero(lost), block.keys[: block.count][lost]
        opening = np.pad(moves[lost], ((0, 0), (0, self.extra)), constant_values=NO_MOVE)
        if not len(numbers):
            return 0
        return int(self._won(longer, _block(longer, ranks[lost], numbers, keys), opening).sum())

    def _won(self, variant: Variant, block: Block, opening: Moves | None = None) -> Any:
        plays = _measured(self.player.recorded_moves(variant, block, opening))[0]
        return plays == variant.game.layout.cards

    def _figures(self, variant: Variant, counts: _Counts) -> dict[str, Any]:
        cards, wins, losses = variant.game.layout.cards, counts.wins.total(), counts.losses.total()
        rescued = rate_interval(counts.games["rescued"], losses)
        estimates = {
            "win_rate": rate_interval(wins, wins + losses),
            "close_wins": rate_interval(counts.games["close_wins"], wins),
            "near_misses": rate_interval(counts.games["near_misses"], losses),
            "rescued": rescued if self._longer(variant) else NO_ESTIMATE,
            "mean_longest_streak": _mean(counts.streaks, cards),
        }
        if self.points:
            first, step, left = self.points
            most = first * cards + step * cards * (cards - 1) // 2 + left * variant.game.stock
            estimates["mean_points"] = _mean(counts.wins + counts.losses, most)
            estimates |= {name: _reached(counts.wins, _STARS[name], most) for name in _STARS}
        columns = (each.columns(name) for name, each in estimates.items())
        return {"wins": wins} | {key: x for each in columns for key, x in each.items()}

    def _seeds(self, stock: int, target: float, among: int) -> Iterator[dict[str, Any]]:
        variant, deals = self._with_stock(stock)
        game, stages, games = variant.game, list(_STAGES), _MEASURED_GAMES
        if not self.player.uses_luck:  # It wins a deal always, or never.
            if target < 1 - NEAR_TARGET:
                return
            stages, games = [(1, 1 - target)], 1
        seen = set()  # A level whose cards are fixed has few deals.
        for _, batch in replace(deals, ordinals=range(1, among + 1)).batches(_CANDIDATES_AT_ONCE):
            left, used = {}, 0
            for number, ranks in zip(batch.ordinals, batch.block().ranks, strict=True):
                if (dealt := ranks[: game.dealt].tobytes()) not in seen:
                    seen.add(dealt)
                    left[number] = ranks
            for tries, reach in stages:
                wins, used = self._wins(variant, left, range(used, used + tries)), used + tries
                left = {n: left[n] for n in left if abs(wins[n] / tries - target) <= reach}
            for number in (each for each in left if wins[each]):  # A win shows that there is one.
                won = self._wins(variant, {number: left[number]}, range(used, used + games))[number]
                chance = rate_interval(won, games) if games > 1 else Estimate(1.0, 1.0, 1.0)
                if target - NEAR_TARGET <= chance.value <= target + NEAR_TARGET:
                    cards = [str(game.pack[index]) for index in deals.deck.rows(number, 1)[0]]
                    yield {
                        "deal": number,
                        **chance.columns("win_chance"),
                        "slots": cards[: game.layout.cards],
                        "foundation": next(iter(cards[game.layout.cards : game.stock_start]), None),
                        "stock": cards[game.stock_start : game.dealt],
                    }

    def _wins(self, variant: Variant, deals: dict[int, Any], tries: range) -> dict[int, int]:
        """How often each deal, given by its ranks, is won. Every try has luck of its own."""
        if not deals:
            return {}
        seed, count = self.deals.deck.seed ^ _RETRIES, len(tries)
        firsts = (number * _GAMES_A_DEAL + tries.start for number in deals)
        keys = np.hstack([player_keys(seed, n, ceil(count / LANES))[:count] for n in firsts])
        ranks, numbers = np.repeat([*deals.values()], count, axis=0), np.repeat([*deals], count)
        wins = self._won(variant, _block(variant, ranks, numbers, keys)).reshape(-1, count).sum(1)
        return dict(zip(deals, wins.tolist(), strict=True))


def _block(variant: Variant, ranks: Any, numbers: Any, keys: NDArray[np.uint32]) -> Block:
    """Any deals, with their numbers for messages, and the keys of the player's luck in each."""
    block = replace(Block.from_ranks(ranks, game=variant.game), own_numbers=numbers.tolist())
    vars(block).update(ranks=ranks, keys=np.pad(keys, (0, -len(keys) % block.width)))
    return block


@kernel
def _measured(recorded: Moves) -> NDArray[np.int64]:
    """Each game's plays, draws, longest streak, and steps: the nth card of a streak has n - 1."""
    found = np.zeros((4, len(recorded)), np.int64)
    for game in range(len(recorded)):
        plays = draws = streak = longest = steps = 0
        for move in recorded[game]:
            plays, draws = plays + (move > DRAW), draws + (move == DRAW)
            steps += streak * (move > DRAW)
            streak = (streak + 1) * (move > DRAW)
            longest = max(longest, streak)
        found[0, game], found[1, game] = plays, draws
        found[2, game], found[3, game] = longest, steps
    return found


def _tally(values: NDArray[np.int64]) -> dict[int, int]:
    distinct, counts = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def _mean(tally: Counter[int], most: int) -> Estimate:
    values = sorted(tally)
    return mean_interval(values, [tally[value] for value in values], bounds=(0, most))


def _reached(wins: Counter[int], thirds: int, most: int) -> Estimate:
    """The most points that some thirds of the wins reach, between two order statistics."""
    if not (count := wins.total()):
        return NO_ESTIMATE
    points = sorted(wins, reverse=True)
    running, rank = np.cumsum([wins[each] for each in points]), ceil(count * thirds / 3)
    spread = ceil(critical_value(0.95) * sqrt(count * 2 / 9)) + 1

    def ranked(rank: int) -> int:
        return most if rank < 1 else 0 if rank > count else points[np.searchsorted(running, rank)]

    return Estimate(ranked(rank), ranked(rank + spread), ranked(rank - spread))
