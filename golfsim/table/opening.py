"""Opening a table, for a browser or a notebook."""

from typing import Any

from golfsim.common.errors import InputError
from golfsim.common.files import PathName
from golfsim.game.definitions import GameSpec
from golfsim.game.position import Position
from golfsim.game.rules import Draws, Rules
from golfsim.results.played import History
from golfsim.runner.request import Request
from golfsim.table.sitting import Wish
from golfsim.table.table import Table


def open_table(deal: int | str | Position | None, out: PathName | None, **asked: Any) -> Table:
    """With nothing asked for, it has the rules of the latest game."""
    history = History(out)
    if deal is None and not any(asked.values()) and (games := history.games()):
        latest = games[-1]
        is_beside = latest.kind == "beside" and not latest.is_over
        return Table(history, Wish(latest.variant, latest.deck, beside=is_beside))
    if isinstance(deal, Position):
        asked["game"] = asked["game"] or deal.game
        if (variant := Request.of(**asked).variant).game != deal.game:
            raise InputError(f"These cards are of {deal.game}. Leave the game out.")
        return Table(history, Wish(variant, deal=deal))
    request = Request.of(**asked) if deal is None else Request.of_one(deal, **asked)
    number = None if deal is None else request.number
    return Table(history, Wish(request.variant, request.deck.name, number))


def play(
    deal: int | str | Position | None = None,
    *,
    game: GameSpec = None,
    rules: Rules = None,
    draw: Draws = None,
    deck: str | None = None,
    out: PathName | None = None,
) -> Any:
    """A table to play at in Jupyter, with a coach: that of `golfsim play`, as a widget.

    It takes up the game that you left, or deals a new one. Games are kept in the folder `out`, or
    else in your data folder, where `history` and `standing` read them.

    >>> table = play(18, game="tripeaks", out="my-games")
    """
    from golfsim.table.widget import TableWidget

    return TableWidget(open_table(deal, out, game=game, rules=rules, draw=draw, deck=deck))
