"""Many fair views at once, as arrays, for numpy and for models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from golfsim.compiler.records import portable
from golfsim.engines.view import View
from golfsim.game.cards import ACE, JOKER
from golfsim.game.games import Game

Table = NDArray[np.int8]
_TALON_DEPTHS = 4  # In a game of pairs, the cards shown of the waste and of the stock.


def _depths(game: Game) -> int:
    return max(*game.layout.sizes, _TALON_DEPTHS if game.pairs else 1)


def column_names(game: Game) -> list[str]:
    places, ranks = range(1, game.places + 1), range(ACE, JOKER + 1)
    return [
        *("foundation", "cards_left", "stock_left"),
        *(f"{name}_{rank}" for name in ("in_columns", "unseen") for rank in ranks),
        *(f"{name}_{place}" for name in ("height", "exposed") for place in places),
        *(f"card_{place}_{depth}" for place in places for depth in range(_depths(game))),
    ]


@portable
def write_position(view: View, row: Table) -> None:
    """Fill a row in the order of `column_names`."""
    row[0], row[1], row[2] = view.foundation, view.cards_left, view.stock_left
    for rank in range(ACE, JOKER + 1):
        row[2 + rank], row[2 + JOKER + rank] = view.in_columns(rank), view.unseen(rank)
    first, places = 3 + 2 * JOKER, view.places
    depths = (len(row) - first) // places - 2
    for place in range(places):
        row[first + place], row[first + places + place] = view.height(place), view.exposed(place)
        for depth in range(depths):
            row[first + 2 * places + place * depths + depth] = view.card(place, depth)


@dataclass(frozen=True, eq=False)
class Positions:
    """Positions as a person sees them, a row each. Every name means what it does in a `View`.

    `numpy.asarray(positions)` is all of it as one matrix of floats, with the `columns`.
    """

    game: Game
    table: Table

    @classmethod
    def of(cls, views: Sequence[View]) -> Self:
        game = views[0].packed_shape.variant.game
        table = np.empty((len(views), len(column_names(game))), np.int8)
        for view, row in zip(views, table, strict=True):
            write_position(view, row)
        return cls(game, table)

    def __len__(self) -> int:
        return len(self.table)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.table.astype(dtype or np.float32)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions of {self.game}>"

    @property
    def columns(self) -> list[str]:
        return column_names(self.game)

    @property
    def foundation(self) -> NDArray[np.int32]:
        return self._part("foundation")[:, 0]

    @property
    def cards_left(self) -> NDArray[np.int32]:
        return self._part("cards_left")[:, 0]

    @property
    def stock_left(self) -> NDArray[np.int32]:
        return self._part("stock_left")[:, 0]

    @property
    def in_columns(self) -> NDArray[np.int32]:
        """By position and rank, from 0, which is no card, to the joker."""
        return np.pad(self._part("in_columns_"), ((0, 0), (1, 0)))

    @property
    def unseen(self) -> NDArray[np.int32]:
        """The same."""
        return np.pad(self._part("unseen_"), ((0, 0), (1, 0)))

    @property
    def heights(self) -> NDArray[np.int32]:
        """By position and place."""
        return self._part("height_")

    @property
    def exposed(self) -> NDArray[np.int32]:
        """The same."""
        return self._part("exposed_")

    @property
    def cards(self) -> NDArray[np.int32]:
        """By position, place and depth."""
        return self._part("card_").reshape(len(self), self.game.places, -1)

    def _part(self, prefix: str) -> NDArray[np.int32]:
        """Wide enough that a player's arithmetic does not overflow."""
        found = [index for index, name in enumerate(self.columns) if name.startswith(prefix)]
        return self.table[:, found[0] : found[-1] + 1].astype(np.int32)
