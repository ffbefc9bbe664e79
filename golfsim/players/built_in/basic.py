"""The simplest players, which the others are measured against."""

from golfsim.engines.play import Play
from golfsim.players.heuristic import built_in_heuristic


@built_in_heuristic(version=1, limits={"stream": (0, 999)})
def random(play: Play, stream: int = 0) -> int:
    """Make any play, at random. Another stream is an independent copy of this player."""
    return play.random(stream)


@built_in_heuristic(version=1)
def first(play: Play) -> int:
    """Make the leftmost play."""
    return 0


@built_in_heuristic(version=1)
def tallest(play: Play) -> int:
    """Tip 2, unblock the most cards: play from the tallest column."""
    return play.height


@built_in_heuristic(version=1)
def shortest(play: Play) -> int:
    """Play from the shortest column."""
    return -play.height
