"""What earlier releases stored, read as today's."""

from collections.abc import Mapping
from typing import Any

from golfsim.game.definitions import game_of
from golfsim.game.games import GOLF, Game
from golfsim.game.scoring import Kind


def stored_game(about: Mapping[str, Any]) -> Game:
    """The game of a manifest or a file of rows. Format 1 knew only Golf."""
    return GOLF if about["format"] == 1 else game_of(about["game"])


def current_experiment(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of an experiment file. Formats 1 and 2 wrote `games = true` for `rows = true`."""
    current = dict(keys)
    if isinstance(current.get("games"), bool) and "rows" not in current:
        current["rows"] = current.pop("games")
    if isinstance(tables := current.get("players"), list):
        current["players"] = [
            current_experiment(table) if isinstance(table, Mapping) else table for table in tables
        ]
    return current


def current_pair(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row of `pairs.parquet`. Its format 1 held only players with scores."""
    return {"table_a": Kind.GAMES, "table_b": Kind.GAMES, **row}


def may_have_other_play(release: str, game: Game) -> bool:
    """Release 1.1 played a few games other than Golf differently, under today's identities."""
    return release.startswith("1.") and game != GOLF


def may_have_other_identity(release: str) -> bool:
    """Releases 1 and 2 hashed where golfsim's modules lay, and marked play that 2.0 had mended."""
    return release.startswith(("1.", "2."))
