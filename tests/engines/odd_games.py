"""Designers' games, with what no built-in game has."""

from golfsim.game.definitions import game_of

HIDDEN_COLUMNS = game_of(
    {"name": "hidden", "columns": [13, 1, 4, 6, 3], "face_down": True, "stock": 12, "jokers": 4}
)
WIDEST = game_of(
    {
        "name": "widest",
        "covered_by": [[slot + 5] for slot in range(1, 56)] + [[]] * 5,
        "decks": 2,
        "foundation": "none",
        "stock": 30,
    }
)
ODD_GAMES = [HIDDEN_COLUMNS, WIDEST]
