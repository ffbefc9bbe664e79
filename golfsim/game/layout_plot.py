"""A game's layout as it lies, for its designer to check."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from matplotlib.transforms import Affine2D

from golfsim.common import style
from golfsim.game.description import describe_game
from golfsim.game.drawing import arrangement
from golfsim.game.games import Game

_BACK, _ROUND = "#46689b", "round,pad=0,rounding_size=0.08"


def draw_layout(figure: Figure, game: Game) -> Figure:
    """Each place's number is in a corner of its top card. Blue cards lie face down."""
    layout, laid, fixed = game.layout, arrangement(game.layout), dict(game.fixed)
    figure.set_size_inches(8, 1.4 + min(max(7.5 * laid.height / laid.width, 1.5), 8))
    ax = figure.subplots()
    size = min(120 / max(laid.width, laid.height), 14)
    for place, spots in enumerate(laid.spots):
        for level, spot in enumerate(spots):
            is_covered = bool(layout.covered_by[place]) or level < len(spots) - 1
            is_down = is_covered and layout.hides(place)
            turned = Affine2D().rotate_deg(spot.angle).translate(spot.x, spot.y) + ax.transData
            look: dict[str, Any] = {"transform": turned, "zorder": spot.layer}
            face = _BACK if is_down else "#E4E4E4" if is_covered else "white"
            top, tall = -laid.card_height / 2, laid.card_height
            ax.add_patch(
                FancyBboxPatch((-0.5, top), 1, tall, _ROUND, fc=face, ec=style.INK, **look)
            )
            card = fixed.get(layout.starts[place] + level, "")
            label = f"{place + 1 if level == len(spots) - 1 else ''} {card and f'[{card}]'}"
            look |= {"va": "top", "rotation": -spot.angle, "rotation_mode": "anchor", "size": size}
            ax.text(-0.42, top + 0.06, label, color="white" if is_down else style.INK, **look)
    ax.set(xlim=(-0.05, laid.width + 0.05), ylim=(laid.height + 0.05, -0.05), aspect="equal")
    ax.axis("off")
    key = " Blue cards lie face down, and white ones are free."
    if any(at < layout.cards for at in fixed):
        key += " A fixed card is in brackets."
    return style.headed(figure, style.plain(game.name), describe_game(game) + key)
