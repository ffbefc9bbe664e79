"""Heuristics as a researcher would first write them, for the benchmarks to time and to tune."""

from golfsim import Play, heuristic

ACE, QUEEN, KING = 1, 12, 13
_TERMS = "height fits follows king ace queen takers takers_beneath twin last stock bias"


@heuristic
def five_floats(
    play: Play,
    height: float = 1.0,
    fits: float = 0.7,
    king: float = 0.4,
    unseen: float = -0.2,
    stock: float = 0.05,
) -> float:
    """A weighted sum of five things about a play."""
    return (
        height * play.height
        + fits * play.fits(play.beneath(), on=play.rank)
        + king * (play.rank == KING)
        + unseen * play.unseen(play.rank)
        + stock * play.stock_left
    )


def unseen_takers(play: Play, rank: int) -> int:
    """How many unseen cards a rank could be played on."""
    count = 0
    for other in range(1, 14):
        if play.fits(rank, on=other):
            count += play.unseen(other)
    return count


@heuristic(limits=dict.fromkeys(_TERMS.split(), (-10.0, 10.0)))
def twelve_terms(
    play: Play,
    height: float = 1.0,
    fits: float = 0.0,
    follows: float = 0.0,
    king: float = 0.0,
    ace: float = 0.0,
    queen: float = 0.0,
    takers: float = 0.0,
    takers_beneath: float = 0.0,
    twin: float = 0.0,
    last: float = 0.0,
    stock: float = 0.0,
    bias: float = 0.0,
) -> float | None:
    """Weigh a play by twelve terms, and decline it below 0. It starts out as `tallest`."""
    followers = twins = 0
    for column in range(7):
        if column == play.column:
            continue
        if play.fits(play.exposed(column), on=play.rank):
            followers += 1
        if play.exposed(column) == play.rank:
            twins += 1

    score = bias + height * play.height + stock * play.stock_left / 16
    score += takers * unseen_takers(play, play.rank)
    score += takers_beneath * unseen_takers(play, play.beneath())
    if play.fits(play.beneath(), on=play.rank):
        score += fits
    if followers:
        score += follows
    if twins:
        score += twin
    if play.rank == KING:
        score += king
    elif play.rank == ACE:
        score += ace
    elif play.rank == QUEEN:
        score += queen
    if play.height == 1:
        score += last
    return None if score < 0 else score
