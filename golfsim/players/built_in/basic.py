"""Players that a person could follow: the simplest, tips for Golf and Pyramid, and `caddie`.

A tip scores only what it is about, and leaves the rest to ties, so that `tip+baseline` measures
the tip alone. Tips 1 to 7 come from guides; tip 8 and the second half of tip 5 are golfsim's.
"""

from golfsim.compiler.records import jitable
from golfsim.engines import run_search
from golfsim.engines.view import RANDOM_RANGE, Play, View
from golfsim.game.cards import ACE, JOKER, KING
from golfsim.game.games import PAIR_SUM
from golfsim.game.layout import MAX_COLUMN_HEIGHT
from golfsim.players.evaluator import Evaluator
from golfsim.players.heuristic import Heuristic


@Heuristic.maker(version=1, limits={"stream": (0, 999)})
def random(play: Play, stream: int = 0) -> int:
    """Make any play, at random. Another stream is an independent copy of this player."""
    return play.random(stream)


@Heuristic.maker(version=1)
def first(play: Play) -> int:
    """Make the leftmost play."""
    return 0


@Heuristic.maker(version=1)
def tallest(play: Play) -> int:
    """Tip 2, unblock the most cards: play from the tallest column."""
    return play.height


@Heuristic.maker(version=1)
def shortest(play: Play) -> int:
    """Play from the shortest column."""
    return -play.height


# Beyond `random`'s and `careless`'s, so that each has luck of its own.
_CASUAL_STREAM, _SIGHT_STREAM, _CARE_STREAM = 1001, 1002, 10**6
_MOST_OVERLOOKED = 0.125


@Heuristic.maker(version=1)
def casual(play: Play) -> int | None:
    """Play like a person at ease: lean to tall columns and to runs, but partly on a whim.

    A play scores its height, 2 more if the card beneath will follow it, and a whim from 0 to 7.
    Where it may draw, it passes over one play in 16. `grade` measures deals with this player.
    """
    luck = play.random(_CASUAL_STREAM)
    score = play.height + 2 * play.fits(play.beneath(), on=play.rank) + (luck & 7)
    return None if (luck < RANDOM_RANGE // 16) & play.can_draw else score


@Heuristic.maker(version=1, limits={"skill": (0, 1)})
def person(play: Play, skill: float = 0.5) -> int | None:
    """Play with a `skill` from 0 to 1. It is a yardstick, and is not fitted to real people.

    At skill 0 it plays at random, and overlooks one play in 8. At skill 1 it is `tallest`. Between
    them, `skill` is the share of its moves that it thinks about, and of the lapses that it avoids.
    """
    luck = play.random(_SIGHT_STREAM)
    is_careful = play.fair_view.random(_CARE_STREAM) < skill * RANDOM_RANGE
    is_overlooked = luck < (1 - skill) * _MOST_OVERLOOKED * RANDOM_RANGE
    return None if is_overlooked & play.can_draw else play.height if is_careful else luck & 255


# The tips, each read as exactly as it can be.

_MISSING_STREAM = 1000  # Beyond `random`'s, so that the two are independent when combined.


@jitable
def _is_alone(play: Play) -> bool:
    """Whether there is no other play to weigh this one against, so that no search is needed."""
    plays = play.fair_view.packed_plays
    return plays & plays - 1 == 0


@Heuristic.maker(version=1, needs=["a foundation"])
def longest_run(play: Play) -> int:
    """Tip 1, keep runs going: make the play that starts the longest chain.

    It looks at every face-up card, buried ones too, and at no draw.
    """
    if _is_alone(play):
        return 0
    return run_search.longest_run(play.fair_view.after(play.column))


@Heuristic.maker(version=1, needs=["a foundation", "face-up columns"])
def follow_on(play: Play) -> int:
    """Tip 3: prefer a play whose next card in the column will be playable too.

    That is, the card beneath fits on the card played.
    """
    return play.fits(play.beneath(), on=play.rank)


@jitable
def _chains_from(play: Play, column: int, depth: int) -> int:
    """Whether a column, from `depth` down, is two or more cards that play one after another."""
    view = play.fair_view
    chains = view.height(column) >= depth + 2
    for upper in range(depth, MAX_COLUMN_HEIGHT - 1):
        lower = view.card(column, upper + 1)
        chains &= (lower == 0) | view.fits(lower, on=view.card(column, upper))
    return chains


@Heuristic.maker(version=1, needs=["a foundation", "face-up columns"])
def clear_column(play: Play) -> int:
    """Tip 4: spot columns that clear in one run (4-5-4-5); save and plan for their entry cards.

    A column is ready if it has two or more cards and they chain. Best is a play from a ready
    column, then an entry card: one on which a ready column's exposed card fits. Worst is a card
    that would be the entry to another column that is one play short of ready: it is saved if
    there is a choice.
    """
    enters = wasted = 0
    for column in range(play.places):
        other = column != play.column
        enters |= other & _chains_from(play, column, 0) & play.fits(play.exposed(column), play.rank)
        wasted |= (
            other
            & _chains_from(play, column, 1)
            & play.fits(play.fair_view.card(column, 1), play.rank)
        )
    return 4 * _chains_from(play, play.column, 0) + 2 * enters - wasted


@Heuristic.maker(version=1, needs=["a foundation"])
def king_ace(play: Play) -> int:
    """Tip 5: under wrap, favour King-Ace transitions; without it, get Kings and Aces out.

    Under wrap it prefers a King on an Ace or an Ace on a King; otherwise, any King or Ace.
    """
    is_end = (play.rank == KING) | (play.rank == ACE)
    turns_corner = play.rank + play.foundation == KING + ACE
    return is_end & turns_corner if play.fits(ACE, on=KING) else is_end


@Heuristic.maker(version=1, needs=["a foundation", "columns of five"])
def depth(play: Play) -> int:
    """Tip 6, depth beats width: give up a two-card run to open a five-deep column.

    It prefers a column of five cards unless a run of three or more is on offer.
    """
    if _is_alone(play):
        return False
    return play.height == 5 and run_search.longest_run(play.fair_view) <= 2


@Heuristic.maker(version=1, limits={"miss": (0, 1)}, needs=["a stock", "draw any"])
def careless(play: Play, miss: float = 0.05) -> int | None:
    """Tip 7, scan twice before drawing: this player does not, to show what that costs.

    At every move it overlooks each play with probability `miss` (to within 1/32,768), and draws
    if it sees none. With the stock empty it looks until it finds them all. Needs draw rule `any`.
    """
    overlooked = play.random(_MISSING_STREAM) < miss * RANDOM_RANGE
    return None if overlooked & play.can_draw else 0


@Heuristic.maker(version=1, limits={"unseen": (1, 8)}, needs=["a foundation", "a stock"])
def count_cards(play: Play, unseen: int = 3) -> int | None:
    """Tip 8, count cards: hold a play back when the unseen cards favour it.

    It holds back a column's last card, which uncovers nothing, if no exposed card would follow it
    and at least `unseen` cards in the stock would accept it later.
    """
    followed = False
    for column in range(play.places):
        followed |= play.fits(play.exposed(column), on=play.rank)
    above, below = play.rank % KING + 1, (play.rank + KING - 2) % KING + 1
    chances = play.unseen(above) * play.fits(play.rank, on=above)
    chances += play.unseen(below) * play.fits(play.rank, on=below) + play.unseen(JOKER)
    holds = (play.height == 1) & (followed == 0) & (chances >= unseen) & play.can_draw
    return None if holds else 0


@jitable
def _in_layout(play: Play) -> bool:
    return play.column < play.places - 2


@jitable
def _has_partner_in_layout(play: Play) -> bool:
    return play.fair_view._partners(play.column) & (1 << play.places - 2) - 1 != 0


@Heuristic.maker(version=1, needs=["pairs"])
def kings_first(play: Play) -> int:
    """Pyramid: take a King as soon as it is free."""
    return play.rank == KING


@Heuristic.maker(version=1, needs=["pairs"])
def layout_pairs(play: Play) -> int:
    """Pyramid: pair two cards of the layout before using the waste or the stock."""
    return int(_in_layout(play)) + _has_partner_in_layout(play)


@Heuristic.maker(version=1, limits={"held": (1, 4)}, needs=["pairs", "a stock", "draw any"])
def save_partners(play: Play, held: int = 3) -> int | None:
    """Pyramid: do not pair the waste with the stock if the layout holds `held` of either rank."""
    is_needed = max(play.in_columns(play.rank), play.in_columns(PAIR_SUM - play.rank)) >= held
    is_wasted = play.rank != KING and not _in_layout(play) and not _has_partner_in_layout(play)
    return None if is_needed and is_wasted else 0


@Heuristic.maker(version=1, needs=["pairs", "a stock", "draw any"])
def turn_first(play: Play) -> int | None:
    """Pyramid: before pairing the stock's top with the layout, turn it, and see the next card."""
    stock, partners = 1 << play.places - 1, play.fair_view._partners(play.column)
    with_layout = partners == stock if _in_layout(play) else partners & stock >> 1 == 0
    uses_stock = _in_layout(play) or play.column == play.places - 1
    return None if partners and with_layout and uses_stock else 0


# A strategy that a person can keep in their head.

_SAFE_MARGIN = 3
_WEIGHTS = dict.fromkeys(("buried", "links", "variety", "thin", "tight"), (0, 9))


@jitable
def _takers(view: View, rank: int) -> int:
    """The cards in the columns or still unseen on which a rank could be played."""
    count = 0
    for other in (rank % KING + 1, (rank + KING - 2) % KING + 1, JOKER):
        count += view.fits(rank, other) * (view.in_columns(other) + view.unseen(other))
    return count


@Evaluator.maker(version=1, limits=_WEIGHTS, needs=["a foundation"])
def caddie(
    view: View, buried: int = 2, links: int = 2, variety: int = 1, thin: int = 1, tight: int = 4
) -> int:
    """Stop each run where five things that you can count add up best. See docs/strategy.md.

    Against a position: `buried`, for each card, the cards lying on it; `thin`, how far each rank
    in the columns is from having three cards to spare that it could go on; and `tight`, the same
    for one to spare. For it: `links`, cards that fit on the card just above them; and `variety`,
    the different ranks exposed.
    """
    score = exposed = 0
    for column in range(view.places):
        height = view.height(column)
        score -= buried * (height * (height - 1) // 2)
        for depth in range(1, height):
            score += links * view.fits(view.card(column, depth), view.card(column, depth - 1))
        exposed |= 1 << view.exposed(column)
    for rank in range(ACE, KING + 1):
        held = view.in_columns(rank)
        if held:
            spare = _takers(view, rank) - held
            score += variety * (exposed >> rank & 1)
            score -= thin * max(_SAFE_MARGIN - spare, 0) + tight * max(1 - spare, 0)
    return score
