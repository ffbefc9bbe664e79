"""What the table says of a game as it goes. A screen reader speaks it."""

from golfsim.game.entering import asked_for
from golfsim.game.position import Position
from golfsim.game.rules import DRAW
from golfsim.results.played import Played
from golfsim.solver.narration import describe_outcome
from golfsim.table.scene import spoken


def title_of(played: Played) -> str:
    which = "a board" if played.board else f"deal {played.deal}"
    if played.kind == "beside":
        which = "your own table"
    rules = [] if played.variant.game.pairs else [f"{played.rules} rules"]
    return " · ".join([played.variant.game.name, *rules, which])


def narration_of(played: Played) -> str:
    """What has just happened, and what to do now."""
    line, variant = played.line, played.variant
    now = line.now
    if played.is_abandoned:
        return "You left this game."
    if played.is_finished:
        ending = describe_outcome(now.outcome, variant.game)
        ending = ending.replace("wins", "won").replace("loses", "lost")
        return f"You {ending}{'!' if now.outcome.won else ': that is the cards left.'}"
    if asked_for(now):
        return "Which card is the one that is marked? Press its rank, or type it."
    if now.lifted is not None:
        return f"Lifted {spoken(now.pile(now.lifted)[-1])}. Now choose its partner."
    stuck = "" if now.plays(variant) else " Nothing plays, so draw."
    if variant.game.pairs:
        first = "Take a King, or two free cards that sum to 13. Or draw."
        return _tops(now) + stuck if line.moves else first
    if not now.foundation.rank:
        return "Play any free card." if now.plays(variant) else "Draw a card."
    if not line.moves:
        return f"Play a free card one rank above or below the {spoken(now.foundation)}.{stuck}"
    return f"{'Drew' if line.moves[-1] == DRAW else 'Played'} the {spoken(now.foundation)}.{stuck}"


def _tops(position: Position) -> str:
    piles = {"Stock": position.stock[:1], "Waste": position.pile(len(position.columns))[-1:]}
    return " ".join(f"{name}: {spoken(*top) if top else 'empty'}." for name, top in piles.items())
