"""A table of players and what they do."""

import inspect
from collections.abc import Iterable

import pandas as pd

from golfsim.players.built_in import BUILT_IN
from golfsim.players.loading import load_player
from golfsim.players.player import Player
from golfsim.players.plugins.function import format_parameters


def list_players(players: Iterable[str | Player] = BUILT_IN) -> pd.DataFrame:
    """The name, sight, parameters and description of each player; by default, the built-ins.

    >>> list_players(["careless"]).loc[0, "parameters"]
    'miss=0.05'
    """
    return pd.DataFrame(
        {
            "player": player.name,
            "sight": "clairvoyant" if player.clairvoyant else "fair",
            "parameters": format_parameters(player.parameters)[1:-1],
            "description": inspect.cleandoc(player.description),
        }
        for player in map(load_player, players)
    )
