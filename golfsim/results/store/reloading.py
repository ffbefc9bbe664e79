"""The deck and players of a stored run, ready to play again."""

from pathlib import Path

from golfsim.common.errors import InputError
from golfsim.game.deals.deal_list import chosen_deck
from golfsim.game.deals.decks import Deck
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.players.spec import PlayerSpec
from golfsim.results.store.manifest import LISTED_DEALS
from golfsim.results.store.migrations import after_loading, before_loading
from golfsim.results.store.reproducing import check_reproduces
from golfsim.results.store.rows import is_listed
from golfsim.results.store.series import Series
from golfsim.results.store.store import Store
from golfsim.results.store.trust import require_trust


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


def load_kept(recipe: str, sources: Path, run_plugins: bool) -> Player:
    """A player that a folder of results names. Its code runs only if it is trusted."""
    require_trust(recipe, sources, run_plugins)
    if not PlayerSpec.parse(recipe).has_plugin:
        return load_player(recipe, sources)
    before_loading(sources)
    player = load_player(recipe, sources)
    for part in getattr(player, "parts", ()):
        after_loading(part.function)
    return player


def stored_player(store: Store, series: Series, run_plugins: bool) -> Player:
    """The player of a series, which still plays it alike."""
    entry = store.entries[series]
    if series.player in store.live_players:
        player = store.live_players[series.player]
    elif entry.sources or entry.is_plugin:
        player = load_kept(entry.recipe, _folder(store) / entry.sources, run_plugins)
    else:
        player = load_player(entry.recipe)
    if (player.name, player.identity_in(series.game)) != (series.player, series.identity):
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
