"""Checking that a player is the one that played before: in a store, or on another machine.

An identity is a hash of source, which cannot see all that a player depends on: a file that it
reads, the environment, a value behind a cache. So some games are always played again.
"""

import itertools
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from golfsim.common.errors import PlayerError
from golfsim.common.notices import log_warning
from golfsim.game.deals.decks import Deck
from golfsim.game.rules import Variant
from golfsim.players.player import Player
from golfsim.results.store.chunks import Chunk, power_of_two, span_text
from golfsim.results.store.folder_reader import DamagedRows
from golfsim.results.store.rows import Columns
from golfsim.results.store.series import Series, count_rows
from golfsim.results.store.store import PlayerChanged, Store

_LARGEST_SAMPLE, _BLOCK = 2**16, 2**13
_PLUGIN_SECONDS, _BUILT_IN_SECONDS = 1, 0.02  # A built-in also has a version to go by.
_TELLING_SAMPLE = 2**14  # It catches 19 in 20 of the edits that change one game in 5,000.
_WORTH_A_NOTICE_SECONDS = 10
_PYTHON_SPEED = 2_000
_PROBE_SEED = 2**40
_PROBE, _THOROUGH_PROBE = (12, 0.5), (14, 1)  # The most checksums, and seconds.
_SPOTS = 3  # An earlier release may have added one player's games to another's.


def speed_of(player: Player, variant: Variant) -> float:
    """Roughly the games a second. Only compiling tells if a player is left in plain Python."""
    speed = player.speed_in(variant)
    return min(speed, _PYTHON_SPEED) if player.engine(variant).path == "python" else speed


def sample_size(speed: float, is_plugin: bool) -> int:
    """How many games a check takes. A built-in that is too slow for any gets none."""
    games = min(speed * (_PLUGIN_SECONDS if is_plugin else _BUILT_IN_SECONDS), _LARGEST_SAMPLE)
    return power_of_two(games) if games >= 1 or is_plugin else 0


def games_to_replay(player: Player, variant: Variant, stored: int) -> int:
    """How many stored games a plug-in must repeat, where all may be played again if they differ.

    That is the sample of `check_reproduces`, or every game if the player is too slow to check well.
    """
    size = sample_size(speed_of(player, variant), is_plugin=True)
    return min(size, stored) if size >= _TELLING_SAMPLE else stored


def checksums(player: Player, variant: Variant) -> Iterator[str]:
    """Those of a player's results on fixed deals, each of twice as many as the last."""
    deck = Deck(seed=_PROBE_SEED, game=variant.game)
    for count in (2**power for power in itertools.count(2)):
        parts = [
            [*part.values()] for part in _played(player, variant, deck, range(count, 2 * count))
        ]
        yield f"{zlib.crc32(np.hstack(parts).astype(np.int8).tobytes()):08x}"


def probe_of(player: Player, variant: Variant, is_thorough: bool = False) -> tuple[str, ...]:
    """The `checksums` that half a second gives, or if thorough, a whole one.

    Two stores can tell by these whether they hold one player, and so can two machines.
    """
    most, seconds = _THOROUGH_PROBE if is_thorough else _PROBE
    player.engine(variant)  # Compiling is no part of the time.
    found, deadline = [], time.monotonic() + seconds
    with suppress(PlayerError):  # If the run's own deals meet the fault, the run will say so.
        for checksum in itertools.islice(checksums(player, variant), most):
            found.append(checksum)
            if time.monotonic() > deadline:
                break
    return tuple(found)


def check_reproduces(store: Store, series: Series, player: Player, deck: Deck) -> None:
    """Raise `PlayerChanged` unless a player, just refreshed, plays a sample of a series alike."""
    speed = speed_of(player, series.variant)
    for chunk, stored in _sample(store, series, speed):
        if len(chunk.deals) > speed * _WORTH_A_NOTICE_SECONDS:
            notice = f"Checking that {series} has not changed. Only totals were kept, so that"
            log_warning(f"{notice} means playing {span_text(chunk.deals)} again.")
        played = _played(player, series.variant, deck, chunk.deals)
        if stored is None:
            is_same = count_rows(series, played) == chunk.counts
        else:
            parts = list(played)
            is_same = all(
                np.array_equal(np.concatenate([part[name] for part in parts]), stored[name])
                for name in parts[0]
            )
        if not is_same:
            raise PlayerChanged(
                f"The player {series} has changed: it no longer plays {span_text(chunk.deals)} as "
                f"{store.folder or 'this run'} has them. Its source is the same, so look at what "
                "it reads: a file, an environment variable, a global or a cached value. Put that "
                "back, or use another folder (--out). Nothing was changed."
            )


def _played(player: Player, variant: Variant, deck: Deck, deals: range) -> Iterator[Columns]:
    play = player.engine(variant).play
    for first in deals[::_BLOCK]:
        yield play(deck.block(first, min(_BLOCK, deals.stop - first)))._asdict()


def _sample(store: Store, series: Series, speed: float) -> Iterator[tuple[Chunk, Any]]:
    """Stored results from the start, end and middle of a series, each with its rows if it has any.

    Counts without rows cannot be cut, so a plug-in may have to play more than it was meant to.
    """
    size, chunks = sample_size(speed, store.entries[series].needs_proof), store.cover(series)
    if not size or not chunks:
        return
    spread = list(dict.fromkeys([chunks[0], chunks[-1], chunks[len(chunks) // 2], *chunks]))
    share, taken, too_large = -(-size // min(len(chunks), _SPOTS)), 0, []
    for index, chunk in enumerate(spread):
        if index >= _SPOTS and taken >= size:
            break
        if rows := _first_rows(store, series, chunk, share):
            chunk = replace(chunk, deals=chunk.deals[:share])
        elif len(chunk.deals) > size or not chunk.counts:
            too_large += [chunk] if chunk.counts else []
            continue
        taken += len(chunk.deals)
        yield chunk, rows
    if too_large and 2 * taken < size and store.entries[series].needs_proof:
        yield min(too_large, key=lambda chunk: len(chunk.deals)), None


def _first_rows(store: Store, series: Series, chunk: Chunk, count: int) -> Columns | None:
    if not chunk.rows:
        return None
    try:
        return next(store.rows(series, [chunk.deals[:count]]))[1]  # No sample passes a row group.
    except DamagedRows:
        return None
