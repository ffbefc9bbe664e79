"""How a plot tells series apart.

Each end rule has its hue. Players under one rule have hues that no rule has; among several rules,
they are shades of each. Colour is never the only cue: markers or labels differ too.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from golfsim.common.style import MARKERS, RULE_COLOURS, plain
from golfsim.common.text import counted
from golfsim.game.rules import PAIRS
from golfsim.results.naming import RULES_BY_FAME, Naming, sighted
from golfsim.results.store.series import Series, names_games

RULE_WORDS = {
    "dead-ends": "nothing plays on K or A",
    "strict": "nothing plays on a King",
    "no-wrap": "a Queen plays on a King",
    "wrap": "K and A are neighbours",
    PAIRS: "two cards sum to 13",
}
# From Paul Tol's colour-blind safe palettes. Neighbours differ in lightness too, for print.
_PLAYER_COLOURS = ("#332288", "#DDAA33", "#AA3377", "#66CCEE", "#222222", "#999933", "#EE8866")


def rule_look(rules: str) -> dict[str, Any]:
    """Each end rule looks the same in every plot."""
    index = RULES_BY_FAME.index(rules)
    return {"color": RULE_COLOURS[index % len(RULE_COLOURS)], "marker": MARKERS[index]}


def shade(rules: str, depth: float) -> str:
    """An end rule's colour, from white at a depth of -1 to black at 1."""
    own = np.array(to_rgb(rule_look(rules)["color"]))
    return to_hex(tuple(own + abs(depth) * ((depth < 0) - own)))


def shade_look(rules: str, index: int, count: int) -> dict[str, Any]:
    """The colour and marker of one of several lines under an end rule."""
    if count == 1:
        return rule_look(rules)
    depth = -0.5 + 1.1 * index / (count - 1)
    return {"color": shade(rules, depth), "marker": MARKERS[index % len(MARKERS)]}


def player_look(rules: str, index: int, count: int) -> dict[str, Any]:
    """The same for one of several players, where that end rule is the only one drawn."""
    colour = {"color": _PLAYER_COLOURS[index % len(_PLAYER_COLOURS)]} if count > 1 else {}
    return shade_look(rules, index, count) | colour


def series_look(series: Series, among: Sequence[Series]) -> dict[str, Any]:
    players = list(dict.fromkeys(each.player for each in among))
    look_of = player_look if len({each.rules for each in among}) == 1 else shade_look
    look = look_of(series.rules, players.index(series.player), len(players))
    if series.draw != among[0].draw:
        return look | {"linestyle": ":", "markerfacecolor": "white"}
    return look | ({"linestyle": "--"} if series.clairvoyant else {})


def game_label(series: Series) -> str:
    """The start of a list of facts, unless the game is standard Golf."""
    return f"{plain(series.game.name)}, " if names_games([series]) else ""


def split_labels(
    series: Sequence[Series], deals: Sequence[int], naming: Naming | None = None
) -> tuple[list[str], list[str]]:
    """The facts that some series share, for the titles, and what tells each apart, for a legend."""
    naming = naming or Naming(series)
    facts = [
        (
            sighted(plain(naming.label(each.player)), each.clairvoyant),
            f"{game_label(each)}{each.rules} rules",
            f"draw {each.draw}",
            counted(count, "deal"),
        )
        for each, count in zip(series, deals, strict=True)
    ]
    shared = [len(set(column)) == 1 for column in zip(*facts, strict=True)]
    common = [fact for fact, same in zip(facts[0], shared, strict=True) if same]
    return common, [
        ", ".join(fact for fact, same in zip(row, shared, strict=True) if not same) for row in facts
    ]
