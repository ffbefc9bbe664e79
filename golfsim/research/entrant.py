"""The player that a study is asked about."""

from golfsim.game.rules import Variant
from golfsim.players.loading import load_player
from golfsim.players.player import Player


def ready_player(spec: str | Player, variant: Variant) -> Player:
    """A player that suits a variant, as `run` would play it now, even after an unseen edit."""
    player = load_player(spec).as_it_is()
    player.refresh()
    player.check(variant)
    return player
