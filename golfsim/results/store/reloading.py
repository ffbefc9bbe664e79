"""The deck and players of a stored run, ready to play again. Stored code runs only if trusted."""

import hashlib
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import click
from platformdirs import user_data_path

from golfsim.common.errors import InputError
from golfsim.common.text import paragraph
from golfsim.game.deals.decks import Deck
from golfsim.game.deals.lists import chosen_deck
from golfsim.game.scoring import WIN, Objective
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.players.spec import PlayerSpec
from golfsim.results.store.chunks import short_hash
from golfsim.results.store.manifest import LISTED_DEALS
from golfsim.results.store.migrations import may_have_other_identity
from golfsim.results.store.reproducing import check_reproduces
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import Series
from golfsim.results.store.store import Entry, Store


class Untrusted(InputError):
    """Stored code was not run."""


def _token(files: Mapping[str, bytes]) -> Path:
    digests = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    name = hashlib.sha256(repr(digests).encode()).hexdigest()
    return user_data_path("golfsim") / "trusted" / name


def trust(files: Mapping[str, bytes]) -> None:
    """Note that this user has run the code in some files, given by their bare names."""
    with suppress(OSError):  # With nowhere to write, they are asked next time.
        _token(files).parent.mkdir(parents=True, exist_ok=True)
        _token(files).touch()


def _kept_files(spec: str, sources: Path) -> dict[str, bytes] | None:
    """All that a spec could load, or None if it reaches past a plain folder of files."""
    paths = list(sources.glob("*"))
    named = {
        term.target.rpartition(":")[0] for term in PlayerSpec.parse(spec).terms if term.is_plugin
    }
    is_plain = sources.parent.name == "players" and all(path.is_file() for path in paths)
    if not is_plain or not named <= {path.name for path in paths if path.suffix == ".py"}:
        return None
    return {path.name: path.read_bytes() for path in paths}


def require_trust(spec: str, sources: Path, run_plugins: bool) -> None:
    """Raise `Untrusted` unless a stored spec's code may run. At a terminal, this asks."""
    if not PlayerSpec.parse(spec).has_plugin:
        return
    files = _kept_files(spec, sources)
    if files is None or not _token(files).exists():
        about = (
            f"The player {spec!r} is Python code kept in {sources}, which you have not run "
            "before, or which has been changed. It can do anything that you can."
        )
        if not run_plugins and not _agrees(about):
            raise Untrusted(f"{about} If you trust its author, add --run-plugins. No code was run.")
        if files:
            trust(files)


def _agrees(about: str) -> bool:
    can_ask = sys.stdin and sys.stdin.isatty() and (sys.stderr.isatty() or sys.stdout.isatty())
    return bool(can_ask) and click.confirm(f"{paragraph(about)}\nRun it?", err=sys.stderr.isatty())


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


def load_kept(spec: str, sources: Path, run_plugins: bool, objective: Objective = WIN) -> Player:
    """A player that a folder of results names. Its code runs only if it is trusted."""
    require_trust(spec, sources, run_plugins)
    return load_player(spec, sources, objective=objective)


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
