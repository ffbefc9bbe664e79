"""A round at the table: nine or eighteen holes against a built-in player, on the same deals."""

from collections.abc import Sequence
from typing import Any

from golfsim.common.text import counted
from golfsim.game.scoring import has_tiers
from golfsim.results.played import Played

HOLES = (9, 18)


def next_hole(played: Played) -> dict[str, Any] | None:
    if not played.round or played.round["hole"] == played.round["holes"]:
        return None
    return played.round | {"hole": played.round["hole"] + 1}


def round_card(now: Played, games: Sequence[Played]) -> dict[str, Any]:
    """The opponent's score on a hole is told only once you have yours."""
    assert now.round
    first, holes, opponent = (now.round[key] for key in ("first", "holes", "opponent"))
    done = [x for x in games if x.round and x.round["first"] == first and x.is_over]
    own = [each.line.now.outcome for each in done]
    theirs = [each.measured["rivals"].get(opponent) if each.measured else None for each in done]
    rows = [
        {"hole": str(hole), "you": str(outcome.strokes)}
        | ({"tier": outcome.tier} if has_tiers(now.variant.game) else {})
        | {opponent: "…" if other is None else str(other)}
        for hole, (outcome, other) in enumerate(zip(own, theirs, strict=True), start=1)
    ]
    title = f"Hole {now.round['hole']} of {holes}, against {opponent}."
    if rows and None not in theirs:
        totals = sum(outcome.strokes for outcome in own), sum(filter(None, theirs))
        total = {"hole": "total", "you": str(totals[0]), opponent: str(totals[1])}
        rows.append(dict.fromkeys(rows[0], "") | total)
        lead, is_over = totals[1] - totals[0], len(done) == holes
        verb = ("won" if lead > 0 else "lost") if is_over else ("lead" if lead > 0 else "trail")
        title += f" You {verb} by {counted(abs(lead), 'stroke')}." if lead else " You are level."
    return {"title": title, "rows": rows, "notes": ["Strokes are the cards left. Fewest wins."]}
