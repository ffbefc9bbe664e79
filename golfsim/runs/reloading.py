"""The deck and players of a stored run, ready to play again."""

from golfsim.errors import InputError
from golfsim.game.deal_list import read_deal_list
from golfsim.game.decks import DECKS, LISTED_DECK, Deck
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.runs.experiment_file import LISTED_DEALS
from golfsim.runs.folder import FolderRun
from golfsim.runs.stored import Series


def stored_deck(run: FolderRun) -> Deck:
    if run.deck in DECKS:
        return Deck(run.deck, run.seed)
    deck = Deck(LISTED_DECK, run.seed, read_deal_list(run.folder / LISTED_DEALS))
    if deck.identity != run.deck:
        raise InputError(f"{run.folder / LISTED_DEALS} has changed since the run. Restore it.")
    return deck


def is_plugin(run: FolderRun, series: Series) -> bool:
    """Whether loading the player would run code that is not golfsim's own."""
    return ":" in run.entries[series].recipe


def stored_player(run: FolderRun, series: Series) -> Player:
    """The player of a series. For a plug-in, this runs the code kept in the folder."""
    entry = run.entries[series]
    player = load_player(entry.recipe, run.folder / entry.sources)
    if (player.name, player.identity) != (series.player, series.identity):
        raise InputError(
            f"The player {series.player!r} has changed since {run.folder} was written, so it may "
            "not play the same games. Use the golfsim and plug-in that wrote it."
        )
    return player
