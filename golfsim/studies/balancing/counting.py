"""Playing one level at one size of stock, and counting what a designer asks about."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.common.files import save
from golfsim.common.notices import Notify
from golfsim.compiler.jit import kernel
from golfsim.engines.python_engine import NO_MOVE, Moves
from golfsim.game.definitions import playing_keys
from golfsim.game.rules import DRAW, Variant
from golfsim.players.player import Player
from golfsim.results.store.chunks import ends, short_hash
from golfsim.runner.request import Selection

CLOSE = 2
"""A win is close with at most this many stock cards left, and a loss with this many to clear."""

_DEALS_AT_ONCE = 2**14
_PLAYS, _DRAWS, _STREAK = range(3)


class LevelCounts(NamedTuple):
    wins: int
    close_wins: int
    near_misses: int
    rescued: int | None  # None if the pack has too few cards to add.
    streaks: list[int]  # The games whose longest streak has each length.


@kernel
def _measured(recorded: Moves) -> NDArray[np.int64]:
    """The plays, the draws and the longest streak of each game."""
    found = np.zeros((3, len(recorded)), np.int64)
    for game in range(len(recorded)):
        plays = draws = streak = longest = 0
        for move in recorded[game]:
            plays, draws = plays + (move > DRAW), draws + (move == DRAW)
            streak = (streak + 1) * (move > DRAW)
            longest = max(longest, streak)
        found[_PLAYS, game], found[_DRAWS, game], found[_STREAK, game] = plays, draws, longest
    return found


def counts_at(
    player: Player, variant: Variant, deals: Selection, stock: int, extra: int
) -> LevelCounts:
    game = variant.game.with_stock(stock)
    variant, deals = variant.in_game(game), replace(deals, deck=replace(deals.deck, game=game))
    has_extra = game.dealt + extra <= len(game.pack)
    longer = variant.in_game(game.with_stock(stock + extra)) if has_extra else None
    longer = longer if longer and player.plays(longer) else None
    totals, streaks = np.zeros(4, np.int64), np.zeros(game.layout.cards + 1, np.int64)
    for _, batch in deals.batches(_DEALS_AT_ONCE):
        block = batch.block()
        recorded = player.recorded_moves(variant, block)
        plays, draws, longest = _measured(recorded)
        left, won = game.layout.cards - plays, plays == game.layout.cards
        close, near, saved = won & (stock - draws <= CLOSE), ~won & (left <= CLOSE), won
        if longer:  # The cards that a longer stock would hold are the next of those set aside.
            opening = np.pad(recorded, ((0, 0), (0, extra)), constant_values=NO_MOVE)
            again = player.recorded_moves(longer, replace(block, game=longer.game), opening)
            saved = _measured(again)[_PLAYS] == game.layout.cards
        totals += np.count_nonzero([won, close, near, saved & ~won], axis=1)
        streaks += np.bincount(longest, minlength=len(streaks))
    wins, close_wins, near_misses, rescued = totals.tolist()
    return LevelCounts(wins, close_wins, near_misses, rescued if longer else None, streaks.tolist())


def kept_file(out: Path, player: Player, variant: Variant, deals: Selection, extra: int) -> Path:
    """Where some counts are kept, named from all that decides them."""
    who = player.identity, ()
    rules = playing_keys(variant.game), variant.rules, variant.draw, extra
    which = deals.deck.identity, deals.deck.seed, ends(deals.ordinals)
    return out / "counts" / f"{short_hash(who, rules, which)}.json"


def read_counts(path: Path, notify: Notify) -> dict[int, LevelCounts]:
    """By the size of the stock."""
    try:
        kept = json.loads(path.read_bytes())
        if kept["check"] != short_hash(kept["counts"]):
            raise ValueError
        return {int(stock): LevelCounts(*counts) for stock, counts in kept["counts"].items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError):
        notify(f"{path} is damaged, so its games are played again.")
        return {}


def write_counts(path: Path, counts: Iterable[tuple[int, LevelCounts]]) -> None:
    by_stock = {str(stock): each for stock, each in counts}
    save(path, json.dumps({"counts": by_stock, "check": short_hash(by_stock)}).encode())
