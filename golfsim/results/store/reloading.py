"""The deck and players of a stored run, ready to play again and shown to be the same.

An identity is a hash of source, which cannot see all that a player depends on: a file that it
reads, the environment, a value behind a cache. So some games are always played again. Stored code
runs only if it is trusted.
"""

import hashlib
import itertools
import sys
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from platformdirs import user_data_path

from golfsim.common.errors import InputError, PlayerError
from golfsim.common.notices import log_warning
from golfsim.common.text import paragraph
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import chosen_deck
from golfsim.game.rules import Variant
from golfsim.game.scoring import WIN, Objective
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.players.spec import PlayerSpec
from golfsim.results.store.chunks import Chunk, span_text
from golfsim.results.store.folder import DamagedRows
from golfsim.results.store.manifest import LISTED_DEALS
from golfsim.results.store.migrations import may_have_other_identity
from golfsim.results.store.rows import Columns, is_listed
from golfsim.results.store.series import Series, power_of_two, short_hash
from golfsim.results.store.store import Entry, PlayerChanged, Store


def _token(files: Mapping[str, bytes]) -> Path:
    digests = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    name = hashlib.sha256(repr(digests).encode()).hexdigest()
    return user_data_path("golfsim") / "trusted" / name


def trust(files: Mapping[str, bytes]) -> None:
    """Note that this user has run the code in some files, given by their bare names."""
    with suppress(OSError):  # With nowhere to write, they are asked next time.
        _token(files).parent.mkdir(parents=True, exist_ok=True)
        _token(files).touch()


def load_kept(spec: str, sources: Path, run_plugins: bool, objective: Objective = WIN) -> Player:
    """A player that a folder of results names. Its code runs only if it is trusted."""
    if PlayerSpec.parse(spec).has_plugin:
        files = _kept_files(spec, sources)
        if files is None or not _token(files).exists():
            if not run_plugins:
                _ask_consent(spec, sources)
            if files:
                trust(files)
    return load_player(spec, sources, objective=objective)


def _kept_files(spec: str, sources: Path) -> dict[str, bytes] | None:
    """All that a spec could load, or None if it reaches past a plain folder of files."""
    paths, terms = list(sources.glob("*")), PlayerSpec.parse(spec).terms
    named = {term.target.rpartition(":")[0] for term in terms if term.is_plugin}
    is_plain = sources.parent.name == "players" and all(path.is_file() for path in paths)
    if not is_plain or not named <= {path.name for path in paths if path.suffix == ".py"}:
        return None
    return {path.name: path.read_bytes() for path in paths}


def _ask_consent(spec: str, sources: Path) -> None:
    """Raise, unless the user is at a terminal and agrees."""
    about = (
        f"The player {spec!r} is Python code kept in {sources}, which you have not run "
        "before, or which has been changed. It can do anything that you can."
    )
    can_ask = sys.stdin and sys.stdin.isatty() and (sys.stderr.isatty() or sys.stdout.isatty())
    if not (can_ask and click.confirm(f"{paragraph(about)}\nRun it?", err=sys.stderr.isatty())):
        raise InputError(f"{about} If you trust its author, add --run-plugins. No code was run.")


def stored_deck(store: Store) -> Deck:
    if store.live_deck:
        return store.live_deck
    if not is_listed(store.deck):
        return Deck(store.deck, store.seed, game=store.game)
    path = _folder(store) / LISTED_DEALS
    deck = chosen_deck(None, store.seed, path, game=store.game)
    if deck.identity != store.deck:
        raise InputError(f"{path} has changed since the run. Restore it.")
    return deck


def sources_folder(files: Mapping[str, str]) -> str:
    """Where a folder of results keeps a player's files."""
    return f"players/{short_hash(sorted(files.items()))}" if files else ""


def identity_in(store: Store, player: Player) -> str:
    """A player's identity, or the one that an earlier release gave the same player in a store.

    As always, the stored games must then be checked against its play.
    """
    identity = player.identity
    for series, entry in store.entries.items():
        if series.player == player.name and may_have_other_identity(entry.release):
            is_same = series.identity.removeprefix("mended-") == identity or (
                entry.is_plugin and _has_same_source(store, entry, player)
            )
            return series.identity if is_same else identity
    return identity


def _has_same_source(store: Store, entry: Entry, player: Player) -> bool:
    spec, files = player.spec()
    if (spec, sources_folder(files)) == (entry.spec, entry.sources):
        return True
    try:  # Its text may differ though its code does not: by a comment, or as a notebook's does.
        kept = load_kept(entry.spec, _folder(store) / entry.sources, run_plugins=False)
    except InputError:
        return False  # The run is then refused, as another player's.
    return kept.identity == player.identity


def stored_player(store: Store, series: Series, run_plugins: bool) -> Player:
    """The player of a series, which still plays it alike."""
    entry = store.entries[series]
    if series.player in store.live_players:
        player = store.live_players[series.player]
    elif entry.sources or entry.is_plugin:
        player = load_kept(entry.spec, _folder(store) / entry.sources, run_plugins)
    else:
        player = load_player(entry.spec)
    if (player.name, identity_in(store, player)) != (series.player, series.identity):
        raise InputError(
            f"The player {series.player!r} has changed since these results were made, so it may "
            "not play the same games. Use the golfsim and plug-in that made them."
        )
    player.refresh()
    check_reproduces(store, series, player, stored_deck(store))
    return player


def _folder(store: Store) -> Path:
    if store.folder is None:
        raise InputError("Results merged in memory keep no plug-ins or deals. Merge with `out`.")
    return store.folder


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
        parts = _played(player, variant, deck, range(count, 2 * count))
        results = np.hstack([[*part.values()] for part in parts])
        yield f"{zlib.crc32(results.astype(np.int8).tobytes()):08x}"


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
            is_same = series.count_rows(played) == chunk.counts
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
        rows = None
        with suppress(DamagedRows):  # No sample passes a row group.
            rows = chunk.rows and next(store.rows(series, [chunk.deals[:share]]))[1]
        if rows:
            chunk = replace(chunk, deals=chunk.deals[:share])
        elif len(chunk.deals) > size or not chunk.counts:
            too_large += [chunk] if chunk.counts else []
            continue
        taken += len(chunk.deals)
        yield chunk, rows
    if too_large and 2 * taken < size and store.entries[series].needs_proof:
        yield min(too_large, key=lambda chunk: len(chunk.deals)), None
