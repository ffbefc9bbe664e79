"""The simplest players, which the others are measured against, and two with a person's lapses."""

from golfsim.engines.view import RANDOM_RANGE, Play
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


# Beyond `random`'s and `careless`'s, so that each has luck of its own.
_CASUAL_STREAM, _SIGHT_STREAM, _CARE_STREAM = 1001, 1002, 10**6
_MOST_OVERLOOKED = 0.125


@built_in_heuristic(version=1)
def casual(play: Play) -> int | None:
    """Play like a person at ease: lean to tall columns and to runs, but partly on a whim.

    A play scores its height, 2 more if the card beneath will follow it, and a whim from 0 to 7.
    Where it may draw, it passes over one play in 16. `grade` measures deals with this player.
    """
    luck = play.random(_CASUAL_STREAM)
    score = play.height + 2 * play.fits(play.beneath(), on=play.rank) + (luck & 7)
    return None if (luck < RANDOM_RANGE // 16) & play.can_draw else score


@built_in_heuristic(version=1, limits={"skill": (0, 1)})
def person(play: Play, skill: float = 0.5) -> int | None:
    """Play with a `skill` from 0 to 1. It is a yardstick, and is not fitted to real people.

    At skill 0 it plays at random, and overlooks one play in 8. At skill 1 it is `tallest`. Between
    them, `skill` is the share of its moves that it thinks about, and of the lapses that it avoids.
    """
    luck = play.random(_SIGHT_STREAM)
    is_careful = play.fair_view.random(_CARE_STREAM) < skill * RANDOM_RANGE
    is_overlooked = luck < (1 - skill) * _MOST_OVERLOOKED * RANDOM_RANGE
    return None if is_overlooked & play.can_draw else play.height if is_careful else luck & 255
