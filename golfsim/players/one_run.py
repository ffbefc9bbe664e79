"""Large games with no stock and nothing face down, such as Black Hole, where a run is the game.

No search could list every run. But nothing is hidden, so the solver is fair, and it can say how
long the longest is. Players who want only that are played by it, exactly.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from golfsim.engines.play import Play
from golfsim.engines.shape import is_large
from golfsim.engines.view import View
from golfsim.game.games import Game
from golfsim.game.position import Position
from golfsim.game.rules import Variant
from golfsim.players.player import Player
from golfsim.plugins.function import PlayerFunction

MOST_SOLVED_CARDS = 60


def is_one_run(game: Game) -> bool:
    is_open = not game.stock and not game.layout.face_down
    return is_open and is_large(game) and game.layout.cards <= MOST_SOLVED_CARDS


def solver() -> Player:
    from golfsim.players.built_in.perfect import perfect  # Late: few players ever need it.

    return perfect


def fewest_left(variant: Variant) -> Callable[[View], int]:
    """A function that gives the cards left after the longest run from a view."""
    from golfsim.solver.solve import solve

    known: dict[View, int] = {}

    def solved(view: View) -> int:
        if view not in known:
            columns = [
                [rank for depth in reversed(range(size)) if (rank := view.card(place, depth))]
                for place, size in enumerate(variant.game.layout.sizes)
            ]
            position = Position.from_ranks(columns, view.foundation, [], variant.game)
            best = solve(position, variant.rules, variant.draw)
            on_the_way = accumulate(best.moves, View.after, initial=view)
            known.update(dict.fromkeys(on_the_way, best.strokes))
        return known[view]

    return solved


def is_longest_run(part: PlayerFunction) -> bool:
    return part.version is not None and part.bare_name == "longest-run"


def made_exact(part: PlayerFunction, variant: Variant) -> PlayerFunction:
    """The tip `longest-run` with the solver in place of its search; any other part as it is."""
    if not is_longest_run(part):
        return part
    left = fewest_left(variant)

    def longest_run(play: Play) -> int:
        view = play.fair_view
        return -left(view.after(play.column)) if len(view.plays()) > 1 else 0

    return replace(part, function=longest_run)
