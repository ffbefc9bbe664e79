"""The deck and players of a stored run, ready to play again."""

from pathlib import Path

from golfsim.deals.deal_list import chosen_deck
from golfsim.deals.decks import Deck
from golfsim.errors import InputError
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.store.reproducing import check_reproduces
from golfsim.store.rerun import LISTED_DEALS
from golfsim.store.rows import is_listed
from golfsim.store.run import Run
from golfsim.store.series import Series


def stored_deck(run: Run) -> Deck:
    if run.live_deck:
        return run.live_deck
    if not is_listed(run.deck):
        return Deck(run.deck, run.seed, game=run.game)
    path = _folder(run) / LISTED_DEALS
    deck = chosen_deck(None, run.seed, path, game=run.game)
    if deck.identity != run.deck:
        raise InputError(f"{path} has changed since the run. Restore it.")
    return deck


def runs_stored_code(run: Run, series: Series) -> bool:
    """Whether `stored_player` would load code that is not golfsim's own."""
    return series.player not in run.live_players and run.entries[series].is_plugin


def stored_player(run: Run, series: Series) -> Player:
    """The player of a series, which still plays it alike. This runs a plug-in's stored code."""
    if series.player in run.live_players:
        player = run.live_players[series.player]
    else:
        entry = run.entries[series]
        player = load_player(entry.recipe, _folder(run) / entry.sources if entry.sources else None)
    if (player.name, player.identity) != (series.player, series.identity):
        raise InputError(
            f"The player {series.player!r} has changed since these results were made, so it may "
            "not play the same games. Use the golfsim and plug-in that made them."
        )
    player.refresh()
    check_reproduces(run, series, player, stored_deck(run))
    return player


def _folder(run: Run) -> Path:
    if run.folder is None:
        raise InputError("Results merged in memory keep no plug-ins or deals. Merge with `out`.")
    return run.folder
